"""The text around a quote, cut into pieces that are marked or not, so that no reader has to count offsets."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from jobs.review.documents import Source
from jobs.review.passages import Span, lines_of
from schemas.documents import CELL_SEPARATOR, Block, TableCell
from schemas.facts import Fact

_REACH = 600  # characters of prose on either side
_ROWS = 2  # of a table on either side


class Piece(Struct, array_like=True):
    text: str
    is_quoted: bool


class Cell(Struct):
    pieces: list[Piece]
    columns: int = 1


class Line(Struct):
    cells: list[Cell]  # prose has one; none stands for rows that are left out
    is_header: bool = False


class Paragraph(Struct):
    block_type: str
    lines: list[Line]


def context_of(fact: Fact, source: Source) -> list[Paragraph]:
    quote, text, own = Span(fact.start_char, fact.end_char), source.document.text, source.passage(fact).blocks
    # A list item says little without what leads into it, and a registry's analysis without its groups' values.
    is_analysis = "/analyses/" in own[0].locator
    before = (
        block for block in source.extracted(Block) if block.path == own[0].path and block.end_char <= own[0].start_char
    )
    lead = [
        block
        for block in before
        if (is_analysis if block.table_id else own[0].start_char - block.end_char < _REACH and not own[0].table_id)
    ]
    return [
        Paragraph(
            block.block_type,
            list(_rows(block, quote, source)) if block.block_type == "table" else [_prose(block, quote, text)],
        )
        for block in (*lead, *own)
    ]


def _prose(block: Block, quote: Span, text: str) -> Line:
    start, end = block.start_char, block.end_char
    if start <= quote.start < end:
        start = (
            start if quote.start - start < _REACH else text.find(" ", quote.start - _REACH, quote.start) + 1 or start
        )
        end = end if end - quote.end < _REACH else max(text.rfind(" ", quote.end, quote.end + _REACH), quote.end)
    opening, closing = ([Piece("…", False)] * is_cut for is_cut in (start > block.start_char, end < block.end_char))
    return Line([Cell([*opening, *_pieces(Span(start, end), quote, text), *closing])])


def _rows(table: Block, quote: Span, source: Source) -> Iterator[Line]:
    lines, text = lines_of(table), source.document.text
    quoted = [row for row, line in enumerate(lines) if line.start < quote.end and quote.start < line.end] or [0]
    widths = {
        cell.start_char: cell.column_span
        for cell in source.extracted(TableCell)
        if cell.table_id == table.table_id and cell.column_span > 1 and cell.text
    }
    header, last = table.header_rows or 1, -1
    # A row with words in its first cell alone heads those below it.
    heads = [row for row in range(quoted[0]) if not text[slice(*lines[row])].partition(CELL_SEPARATOR)[2].strip(" |")]
    for row, line in enumerate(lines):
        if row < header or row in heads[-1:] or quoted[0] - _ROWS <= row <= quoted[-1] + _ROWS:
            yield from [Line([])] * (row > last + 1)
            yield Line(list(_cells(line, quote, text, widths)), row < header)
            last = row
    yield from [Line([])] * (last < len(lines) - 1)


def _cells(line: Span, quote: Span, text: str, widths: dict[int, int]) -> Iterator[Cell]:
    start, covered = line.start, 0
    for words in text[slice(*line)].split(CELL_SEPARATOR):
        if covered and not words.strip():
            covered -= 1
        else:
            covered = widths.get(start, 1) - 1
            yield Cell(_pieces(Span(start, start + len(words)), quote, text), covered + 1)
        start += len(words) + len(CELL_SEPARATOR)


def _pieces(span: Span, quote: Span, text: str) -> list[Piece]:
    cuts = sorted({*span, *(edge for edge in quote if span.start < edge < span.end)})
    return [Piece(text[start:end], quote.start <= start < quote.end) for start, end in pairwise(cuts)]
