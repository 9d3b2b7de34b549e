"""A question's words as people write them: fillers, the runs that could be a name, and lay words for medical ones."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ontology.word_lists import rows
from retrieval.words import DATA

TOKEN = re.compile(r"[^\W_]+")
_LONGEST_NAME = 6  # words


class Rewording(NamedTuple):
    asked: str
    same: tuple[str, ...]
    wider: tuple[str, ...]  # which a label may use instead


def plain(text: str) -> str:
    return " ".join(TOKEN.findall(text.lower()))


def lower_case(text: str) -> str:
    """Of the same length, which `str.lower` does not promise."""
    return "".join(letter.lower()[0] for letter in text)


def word_runs(text: str) -> list[tuple[tuple[int, int], str]]:
    """Each run of words that could be a name, with its place, the longest first.

    A filler begins or ends one only where its capitals or a hyphen make it part of a name, as in MAKE-IT.
    """
    tokens = list(TOKEN.finditer(lower_case(text)))
    words, is_shouted = [token[0] for token in tokens], text.isupper() and " " in text
    is_edge = [
        token[0] not in fillers() or (text[token.start() : token.end()].isupper() and not is_shouted)
        for token in tokens
    ]
    joined = [text[token.end() : token.end() + 1] == "-" for token in tokens]
    return [
        ((tokens[first].start(), tokens[last].end()), " ".join(words[first : last + 1]))
        for length in range(_LONGEST_NAME, 0, -1)
        for first, last in enumerate(range(length - 1, len(tokens)))
        if (is_edge[first] and is_edge[last])
        or (first < last and all(joined[first:last]) and any(is_edge[first : last + 1]))
    ]


@cache
def fillers() -> frozenset[str]:
    return frozenset(word for (line,) in rows("fillers.txt", DATA) for word in line.split())


def rewordings() -> Iterator[Rewording]:
    for asked, *columns in rows("synonyms.tsv", DATA):
        same, wider = (tuple(filter(None, column.split(", "))) for column in [*columns, ""][:2])
        yield from (Rewording(words, same, wider) for words in asked.split(", "))
