"""Joins lines. The document's own words decide whether a hyphen at a line's end belongs to the word."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib import resources
from itertools import pairwise

from jobs.pdf.layout import LINE_END, Piece

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"([^\W\d_]+)-$")
_TAIL = re.compile(r"[^\W\d_]+")
_KEEPS_HYPHEN = frozenset(resources.files("jobs.pdf").joinpath("hyphenated_words.txt").read_text("utf-8").split())
_SUSPENDED = ("and", "or", "to")  # short- and long-term
_SHORTEST_WORD = 4


class Vocabulary:
    def __init__(self, texts: list[list[Piece]]) -> None:
        whole = (re.sub(r"\S*-\n\S*", " ", "".join([piece.text for piece in pieces])) for pieces in texts)
        self._words = Counter(word for text in whole for word in _WORD.findall(text.lower()))
        self._parts = {part for word in self._words for part in word.split("-")}
        self._pairs = Counter(pair for word in self._words.elements() for pair in pairwise(word.split("-")))
        known = Counter(self._as_written(*broken) for broken in _broken_words(texts))
        # A word processor breaks lines only at hyphens that were typed.
        self._splits_words = known["joined"] >= 0.2 * known["hyphenated"]

    def keeps_hyphen(self, head: str, tail: str) -> bool:
        if written := self._as_written(head.lower(), tail.lower()):
            return written == "hyphenated"
        if head.isupper() != tail[0].isupper() or len(head) == 1 or not self._splits_words:
            return True
        are_words = all(len(part) >= _SHORTEST_WORD and part.lower() in self._parts for part in (head, tail))
        return are_words or head.isupper() or f"{head.lower()}-" in _KEEPS_HYPHEN or f"-{tail}" in _KEEPS_HYPHEN

    def _as_written(self, head: str, tail: str) -> str | None:
        joined = max(self._words[head + tail], head + tail in self._parts)
        hyphenated = self._pairs[head, tail]
        return None if not joined and not hyphenated else "joined" if joined > hyphenated else "hyphenated"


def join_lines(pieces: list[Piece], vocabulary: Vocabulary, in_cell: bool = False) -> None:
    for piece, after in pairwise(pieces):
        if piece.text.endswith(LINE_END):
            piece.text = _line_end(piece.text.rstrip(), after.text.lstrip(), vocabulary, in_cell)


def _line_end(text: str, after: str, vocabulary: Vocabulary, in_cell: bool) -> str:
    head, tail = _HEAD.search(text[-60:]), _TAIL.match(after)
    if head and tail:
        if tail[0] in _SUSPENDED and after[tail.end() :][:1] in ("", " ") and vocabulary.keeps_hyphen(head[1], tail[0]):
            return f"{text} "
        return text if vocabulary.keeps_hyphen(head[1], tail[0]) else text[:-1]
    is_inside_word = len(text) > 1 and not text[-2].isspace()
    if (text[-1:] in "-–—/" and is_inside_word) or text[-1:] in "([" or (text[-1:] == "−" and after[:1].isdigit()):
        return text
    # Two numbers on lines of their own must not read as one with a space in it.
    return f"{text}; " if in_cell and text[-1:].isdigit() and after[:1].isdigit() else f"{text} "


def _broken_words(texts: Iterable[list[Piece]]) -> Iterable[tuple[str, str]]:
    for pieces in texts:
        for piece, after in pairwise(pieces):
            if piece.text.endswith(f"-{LINE_END}"):
                head, tail = _HEAD.search(piece.text[-60:-1]), _TAIL.match(after.text)
                if head and tail:
                    yield head[1].lower(), tail[0].lower()
