"""Word lists are data files beside the code that uses them."""

from importlib import resources


def word_list(package: str, name: str) -> frozenset[str]:
    """One entry a line; `#` opens a comment line."""
    lines = resources.files(package).joinpath(name).read_text("utf-8").splitlines()
    return frozenset(line for line in lines if line and not line.startswith("#"))
