"""A document as the extractors read it: sentences, tables and linked mentions, and the way to cite them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NotRequired, TypedDict

import msgspec

from extraction.sentences import Sentence, split_sentences
from extraction.tables import Table
from schemas.concepts import NamedSpan
from schemas.documents import FIGURE_TEXT, Block, Document, PrintedLine, StatedTerm, TableCell
from schemas.identity import digest


class Provenance(TypedDict):
    fact_id: str
    study_id: str | None
    start_char: int
    end_char: int
    quote: str
    locator: str
    page: NotRequired[int | None]


class Reading:
    """Make a new one for each extraction, since it counts the facts cited so far."""

    def __init__(
        self,
        document: Document,
        blocks: Sequence[Block],
        cells: Sequence[TableCell] = (),
        terms: Sequence[StatedTerm] = (),
        mentions: Sequence[NamedSpan] = (),
        study_id: str | None = None,
    ) -> None:
        self.document, self.terms, self.mentions = document, terms, mentions
        self.blocks = [block for block in blocks if FIGURE_TEXT not in block.flags]
        self.study_id = study_id  # the one trial that the document is the record or a report of
        self._cells = cells
        self._sentences: dict[int, list[Sentence]] = {}
        self._cited: dict[str, int] = {}

    def sentences(self, block: Block) -> list[Sentence]:
        """Of any block but a table."""
        if block.start_char not in self._sentences:
            self._sentences[block.start_char] = split_sentences(block)
        return self._sentences[block.start_char]

    @cached_property
    def tables(self) -> list[Table]:
        cells, parts = defaultdict(list), defaultdict(list)
        for cell in self._cells:
            cells[cell.table_id].append(cell)
        for block in self.blocks:
            if block.table_id:
                parts[block.table_id, block.block_type].append(block)
        return [
            Table(
                block,
                cells[block.table_id],
                next(iter(parts[block.table_id, "caption"]), None),
                parts[block.table_id, "footnote"],
            )
            for block in self.blocks
            if block.block_type == "table" and block.table_id and block.table_id in cells
        ]

    def mentions_in(self, start: int, end: int) -> Sequence[NamedSpan]:
        """Those that begin in the span, linked or not."""
        return self.mentions[bisect_left(self._mention_starts, start) : bisect_left(self._mention_starts, end)]

    def cite(self, block: Block, start: int, end: int, *says: object) -> Provenance:
        """`says` is the kind of fact and its values. With the block's place it makes the id, which offsets never do."""
        fact_id = digest(self.document.doc_id, block.locator, *says)
        count = self._cited[fact_id] = self._cited.get(fact_id, 0) + 1
        return {
            "fact_id": fact_id if count == 1 else digest(fact_id, count),
            "study_id": self.study_id,
            "start_char": start,
            "end_char": end,
            "quote": self.document.text[start:end],
            "locator": block.locator,
            "page": _page_of(block, start) if block.boxes else block.page,
        }

    @cached_property
    def _mention_starts(self) -> list[int]:
        return [mention.start_char for mention in self.mentions]


def _page_of(block: Block, start: int) -> int | None:
    """A table or a paragraph may run over the end of a page."""
    if ";" not in block.locator:
        return block.page
    return next((line.page for line in _printed_lines(block.boxes) if start - block.start_char < line.end), block.page)


@lru_cache(4)
def _printed_lines(boxes: str) -> list[PrintedLine]:
    return msgspec.json.decode(boxes, type=list[PrintedLine])


def outermost(mentions: Iterable[NamedSpan]) -> list[NamedSpan]:
    """Without those that a loaded vocabulary adds inside others, so that what a text says does not depend on it."""
    kept: list[NamedSpan] = []
    start = end = -1
    for mention in sorted(mentions, key=attrgetter("start_char")):
        if mention.start_char == start and mention.end_char > end:
            kept.pop()
        elif mention.start_char < end:
            continue
        kept.append(mention)
        start, end = mention.start_char, mention.end_char
    return kept
