"""The pieces that a chunk may not cut: a sentence with its effect, a criterion, a table row, an analysis."""

import re
import string
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from extraction.sentences import split_sentences
from schemas.documents import Block

_PUNCTUATION = string.punctuation.encode()
# A sentence that opens with a result belongs to the outcome named before it.
_OPENS_WITH_EFFECT = re.compile(
    r"[(\[]|(?:(?:The|This|That|Its) )?(?:(?:[Aa]djusted|corresponding|[Ee]stimated|[Pp]ooled|between-group) )?"
    r"(?:a?(?:HR|RR|OR)|S?MD|[Pp] ?[<=>]|9[059]% ?CI"
    r"|(?i:(?:hazard|odds|risk|rate|win) ratio|relative risk|(?:mean |risk )?difference))"
    r"(?![a-z]{2})"
)
# Past this many times the target, a piece is cut after all: at its sub-items, its sentences or its words.
_LONGEST = 4
_LONGEST_ITEM = 1150  # tokens, so that with its heading no chunk has over 1,200
_LONGEST_WORD = 10  # bytes a token at most, on average, for scripts and sequences that have no spaces


class Unit(Struct, frozen=True, gc=False):
    start: int
    end: int
    tokens: int
    block: Block
    is_sentence: bool = False


def count_tokens(text: str) -> int:
    """Words and punctuation marks. It needs no model, so chunks don't change with the encoder."""
    encoded = text.encode()
    marks = len(encoded) - len(encoded.translate(None, _PUNCTUATION))
    return max(text.count(" ") + text.count("\n") + 1 + marks, len(encoded) // _LONGEST_WORD)


def units(blocks: Sequence[Block], target: int) -> Iterator[Unit]:
    item: Unit | None = None  # a list item, gathering those nested in it
    longest_item = min(_LONGEST * target, _LONGEST_ITEM)
    for block in blocks:
        whole = Unit(block.start_char, block.end_char, count_tokens(block.text), block)
        if item and block.depth > item.block.depth and item.tokens + whole.tokens <= longest_item:
            item = replace(item, end=whole.end, tokens=item.tokens + whole.tokens)
            continue
        if item:
            yield item
            item = None
        if block.block_type == "table":
            yield from _rows(block) if whole.tokens > target else [whole]
        elif block.block_type == "list_item" and whole.tokens <= longest_item:
            item = whole
        elif "/analyses/" in block.locator:
            yield whole
        else:
            yield from (
                _sentences(block, target) if whole.tokens > target / 4 or len(block.text) > 8 * target else [whole]
            )
    if item:
        yield item


def _rows(table: Block) -> Iterator[Unit]:
    """The header stays with the first row."""
    lines = table.text.split("\n")
    first = table.header_rows + 1
    start = table.start_char
    for line in ["\n".join(lines[:first]), *lines[first:]]:
        yield Unit(start, start + len(line), count_tokens(line), table)
        start += len(line) + 1


def _sentences(block: Block, target: int) -> Iterator[Unit]:
    text, start = block.text, 0
    longest = _LONGEST * target * 6  # characters
    for following in [*split_sentences(block)[1:], None]:
        end = following.start - block.start_char if following else len(text)
        if following and _OPENS_WITH_EFFECT.match(following.text) and end - start < longest / 4:
            continue
        while start < end:
            stop = (
                end
                if end - start <= longest
                else text.rfind(" ", start + 1, start + longest // 4) + 1 or start + longest
            )
            if piece := text[start:stop].rstrip():
                at = block.start_char + start
                yield Unit(at, at + len(piece), count_tokens(piece), block, is_sentence=True)
            start = stop
