"""Reads the word lists and small tables in `ontology/data`."""

import gzip
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


def rows(name: str, folder: Path = DATA) -> list[list[str]]:
    """The tab-separated cells of each line that is neither blank nor a `#` comment."""
    lines = (folder / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def classes(name: str, folder: Path, separator: str | None = None) -> dict[str, list[str]]:
    """Of a table whose lines each hold a class's name and some of its words or phrases."""
    members: dict[str, list[str]] = {}
    for key, *cells in rows(name, folder):
        members.setdefault(key, []).extend(member for cell in cells for member in cell.split(separator))
    return members


def entries(name: str, folder: Path) -> frozenset[str]:
    """Of a list with one word or phrase a line."""
    return frozenset(entry for (entry,) in rows(name, folder))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(word for row in rows(name) for cell in row for word in cell.split())


@cache
def english_words() -> frozenset[str]:
    return frozenset(gzip.decompress((DATA / "english_words.txt.gz").read_bytes()).decode().split())
