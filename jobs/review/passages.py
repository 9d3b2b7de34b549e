"""The words by which a fact is judged: its paragraph, or its table's row with the caption, header and notes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from schemas.documents import Block
from schemas.identity import digest


class Span(NamedTuple):
    start: int
    end: int


class Passage(NamedTuple):
    blocks: list[Block]  # a table's are all there
    spans: list[Span]  # of a table, only the header and the quoted rows
    hash: str  # the same wherever in the document these words stand
    offset: int  # of the quote in its paragraph or row


class Passages:
    def __init__(self, text: str, blocks: Sequence[Block]) -> None:
        self._text, self._blocks = text, sorted(blocks, key=lambda block: block.start_char)
        self._starts = [block.start_char for block in self._blocks]
        self._tables: defaultdict[str, list[Block]] = defaultdict(list)
        for block in self._blocks:
            if block.table_id:
                self._tables[block.table_id].append(block)

    def around(self, start: int, end: int) -> Passage:
        quoted = self._blocks[max(bisect_right(self._starts, start) - 1, 0) : bisect_left(self._starts, end)]
        parts = (part for block in quoted for part in self._tables.get(block.table_id or "", [block]))
        blocks = list({block.start_char: block for block in parts}.values())
        spans = [span for block in blocks for span in _judged(block, start, end)]
        words = (self._text[slice(*span)] for span in spans)
        opening = max((span.start for span in spans if span.start <= start), default=start)
        return Passage(blocks, spans, digest(*(block.path for block in quoted), *words), start - opening)


def lines_of(block: Block) -> list[Span]:
    lines, start = [], block.start_char
    for line in block.text.split("\n"):
        lines.append(Span(start, start + len(line)))
        start += len(line) + 1
    return lines


def _judged(block: Block, start: int, end: int) -> list[Span]:
    if block.block_type != "table":
        return [Span(block.start_char, block.end_char)]
    header = block.header_rows or 1
    return [line for row, line in enumerate(lines_of(block)) if row < header or (line.start < end and start < line.end)]
