"""Reads the word lists and small tables in `ontology/data`."""

import gzip
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


def rows(name: str, folder: Path = DATA) -> list[list[str]]:
    """The tab-separated cells of each line that is neither blank nor a `#` comment."""
    lines = (folder / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def entries(name: str, folder: Path) -> frozenset[str]:
    """Of a list with one word or phrase a line."""
    return frozenset(entry for (entry,) in rows(name, folder))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(word for row in rows(name) for cell in row for word in cell.split())


@cache
def english_words() -> frozenset[str]:
    return frozenset(gzip.decompress((DATA / "english_words.txt.gz").read_bytes()).decode().split())
