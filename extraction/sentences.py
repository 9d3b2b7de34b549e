"""A block's sentences, with their offsets in the document."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

from schemas.documents import Block

# sentencex runs on past a quote or bracket left open, and over stops that it takes for an abbreviation's.
_FULL_STOP = re.compile(
    r"\([^()]{0,999}+\)|\[[^\[\]]{0,999}+\]"  # a stop within brackets is passed over
    r"|(?P<stop>\.(?<=[a-z]{3}\.|..[0-9%)\]]\.) (?=[A-Z][A-Za-z]+,? [a-z]))"
)
_LONGEST_BRACKET = 1000  # characters; a bracket that is open for longer was never closed


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    block: Block


def split_sentences(block: Block) -> list[Sentence]:
    sentences, start = [], 0
    for end in _ends(block.text):
        if words := block.text[start:end].rstrip():
            sentences.append(Sentence(block.start_char + start, block.start_char + start + len(words), words, block))
        start = end
    return sentences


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
        yield from (stop.end() for stop in _FULL_STOP.finditer(text, start, end) if stop["stop"])
        yield end
        start = end
