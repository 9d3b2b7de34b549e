"""The optional parts of the installation."""


def how_to_install(extra: str) -> str:
    """The environment that `make` builds has no pip."""
    return f'in the checkout, run `make install EXTRAS={extra}`, or install the command again as ".[{extra}]"'
