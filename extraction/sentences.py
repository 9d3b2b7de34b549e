"""A block's sentences, with their offsets in the document."""

import re
from collections.abc import Iterator

import sentencex
from msgspec import Struct

from schemas.documents import Block
from schemas.limits import SENTENCE_CHARACTERS

# sentencex runs on past a quote or bracket left open, and over stops that it takes for an abbreviation's.
_FULL_STOP = re.compile(
    r"\([^()]{0,999}+\)|\[[^\[\]]{0,999}+\]"  # a stop within brackets is passed over
    r"|\.(?<=[a-z]{3}\.|..[0-9%)\]]\.)(?P<stop> )(?=[A-Z][A-Za-z]+,? [a-z])"
)
_LONGEST_BRACKET = 1000  # characters; a bracket that is open for longer was never closed


class Sentence(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    block: Block


def split_sentences(block: Block) -> list[Sentence]:
    sentences, start = [], 0
    for end in _within_limit(block.text, _ends(block.text)):
        if words := block.text[start:end].rstrip():
            sentences.append(Sentence(block.start_char + start, block.start_char + start + len(words), words, block))
        start = end
    return sentences


def _within_limit(text: str, ends: Iterator[int]) -> Iterator[int]:
    """An endless sentence is cut at a space, since grammars weigh its parts against each other and facts quote it."""
    start = 0
    for end in ends:
        while end - start > SENTENCE_CHARACTERS:
            limit = start + SENTENCE_CHARACTERS
            start = max(text.rfind("; ", start, limit) + 2, text.rfind(". ", start, limit) + 2, start)
            if limit - start > SENTENCE_CHARACTERS // 2:
                start = text.rfind(" ", start + 1, limit) + 1 or limit
            yield start
        yield (start := end)


def _ends(text: str) -> Iterator[int]:
    start = 0
    for boundary in sentencex.get_sentence_boundaries("en", text):
        end = boundary["end_index"]
        if (
            end < len(text)
            and end - start < _LONGEST_BRACKET
            and text.count("(", start, end) > text.count(")", start, end)
        ):
            continue
        if text.find(". ", start, end - 1) >= 0:
            yield from (stop.end() for stop in _FULL_STOP.finditer(text, start, end) if stop["stop"])
        yield end
        start = end
