"""What the pages call the codes of the records."""

from functools import cache
from pathlib import Path

from ontology.word_lists import rows

_DATA = Path(__file__).with_name("data")


def name_of(code: str | None, kind: str = "") -> str:
    """A code that the list lacks is spelled out, so a new source or view needs no entry."""
    spelled = (code or "").replace("_", " ").lower().replace("phase", "phase ").replace("/phase ", "/")
    return _names().get((kind, code or "")) or spelled.capitalize()


def kind_of(source: str) -> str:
    """Sources of one kind, such as PubMed and PMC, hold the same works."""
    return _names().get(("kind_of", source), source)


def sources_of(kind: str) -> tuple[str, ...]:
    return tuple(code for (group, code), name in _names().items() if (group, name) == ("kind_of", kind)) or (kind,)


@cache
def _names() -> dict[tuple[str, str], str]:
    return {(kind, code): name for kind, code, name in rows("names.tsv", _DATA)}
