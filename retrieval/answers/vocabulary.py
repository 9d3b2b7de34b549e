"""The word lists in `data/`, and the form in which words are compared."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

from ontology.word_lists import rows
from retrieval.lexical import index_words

DATA = Path(__file__).parent / "data"
TOKEN = re.compile(r"[^\W_]+")
TopicKind = Literal["fact", "group", "section", "hint"]

# CYP3A4, CYP 3A4, 3A4 and CYP3A are written for one another.
_ENZYME = re.compile(r"\b(?:cyp ?-?)?(?:(3a)(?:4/5|4|5)?|([12][a-e][0-9]{1,2}))\b")


class Topic(NamedTuple):
    name: str
    kind: TopicKind
    sections: tuple[str, ...]
    asked: str
    said: str
    full: str


class Synonyms(NamedTuple):
    same: tuple[str, ...]
    wider: tuple[str, ...]


def stems(text: str) -> str:
    """Between spaces, so that `stems(phrase) in stems(sentence)` matches whole words."""
    words = index_words(_ENZYME.sub(r"cyp\1\2", text.lower()))
    return f" {' '.join(words)} "


def plain(text: str) -> str:
    return " ".join(TOKEN.findall(text.lower()))


@cache
def topics() -> list[Topic]:
    return [
        Topic(name, cast(TopicKind, kind), tuple(sections.split()), rf"(?<!\w)(?:{asked})(?!\w)", said, full)
        for name, kind, sections, asked, said, full in rows("topics.tsv", DATA)
    ]


@cache
def sections() -> dict[str, str]:
    """By LOINC code."""
    return {code: name for name, codes in rows("sections.tsv", DATA) for code in codes.split()}


@cache
def routes() -> dict[str, str]:
    return {word: route for route, words in rows("routes.tsv", DATA) for word in words.split()}


@cache
def fillers() -> frozenset[str]:
    return frozenset(word for (line,) in rows("fillers.txt", DATA) for word in line.split())


@cache
def synonyms() -> dict[str, Synonyms]:
    """By the words that ask, in the singular and the plural."""
    found = {}
    for asked, *columns in rows("synonyms.tsv", DATA):
        same, wider = (tuple(map(stems, filter(None, column.split(", ")))) for column in [*columns, ""][:2])
        for words in map(plain, asked.split(", ")):
            found[words] = found[f"{words}s"] = Synonyms(same, wider)
    return found
