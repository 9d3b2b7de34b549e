"""The word lists in `data/`, and the form in which words are compared."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

from ontology.word_lists import rows
from retrieval.phrasing import plain, rewordings
from retrieval.words import index_words

DATA = Path(__file__).parent / "data"
TopicKind = Literal["fact", "value", "group", "section", "hint"]

# CYP3A4, CYP 3A4, 3A4 and CYP3A are written for one another.
_ENZYME = re.compile(r"\b(?:cyp ?-?)?(?:(3a)(?:4/5|4|5)?|([12][a-e][0-9]{1,2}))\b")
_SIGN = re.compile("[<≤>≥]")
_BRITISH = re.compile(r"[ao]e(?=[mds][a-z]{2}|a\b)|(?<=[a-z]{4})is(?=ation|e[ds]?\b)")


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
    words = index_words(_ENZYME.sub(r"cyp\1\2", _respelled(text.lower())))
    return f" {' '.join(words)} "


def _respelled(lower: str) -> str:
    lower = _SIGN.sub(lambda found: " below " if found[0] in "<≤" else " above ", lower)
    return _BRITISH.sub(lambda found: "iz" if found[0] == "is" else "e", lower)


@cache
def topics(file: str = "topics.tsv") -> list[Topic]:
    return [
        Topic(name, cast(TopicKind, kind), tuple(sections.split()), rf"(?<![^\W_])(?:{asked})(?![^\W_])", said, full)
        for name, kind, sections, asked, said, full in rows(file, DATA)
    ]


@cache
def sections() -> dict[str, str]:
    """By LOINC code."""
    return {code: name for name, codes in rows("sections.tsv", DATA) for code in codes.split()}


@cache
def routes() -> dict[str, str]:
    return {word: route for route, words in rows("routes.tsv", DATA) for word in words.split()}


@cache
def synonyms() -> dict[str, Synonyms]:
    """By the words that ask, in the singular and the plural."""
    return {
        plain(asked) + plural: Synonyms(tuple(map(stems, same)), tuple(map(stems, wider)))
        for asked, same, wider in rewordings()
        for plural in ("", "s")
    }
