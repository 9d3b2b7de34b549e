"""A table as its reader sees it: for any position, the cell that covers it and the headers above it."""

from collections.abc import Sequence
from functools import cached_property

from schemas.documents import Block, TableCell

_MOST_HEADER_ROWS = 6


class Table:
    def __init__(
        self, block: Block, cells: Sequence[TableCell], caption: Block | None, footnotes: Sequence[Block]
    ) -> None:
        self.block, self.caption, self.footnotes = block, caption, footnotes
        self._cells = cells

    @cached_property
    def rows(self) -> list[list[TableCell | None]]:
        """A rectangle in which a merged cell stands at every position that it covers."""
        width = max(cell.column_index + cell.column_span for cell in self._cells)
        height = max(cell.row_index + cell.row_span for cell in self._cells)
        rows: list[list[TableCell | None]] = [[None] * width for _ in range(height)]
        for cell in self._cells:
            for row in rows[cell.row_index : cell.row_index + cell.row_span]:
                row[cell.column_index : cell.column_index + cell.column_span] = [cell] * cell.column_span
        return rows

    @cached_property
    def header_rows(self) -> int:
        """As marked; else those above the first row that has a label and a cell that opens with a number."""
        if self.block.header_rows:
            return self.block.header_rows
        for index, row in enumerate(self.rows[:_MOST_HEADER_ROWS]):
            label, *others = row
            if (
                index
                and label
                and label.text
                and label.row_index == index
                and any(_is_value(cell, label) for cell in others)
            ):
                return index
        return 1

    def headers(self, column: int) -> list[TableCell]:
        """From the top down, each once, without the empty ones."""
        above = (row[column] for row in self.rows[: self.header_rows])
        return list({id(cell): cell for cell in above if cell and cell.text}.values())

    def row_span(self, index: int) -> tuple[int, int]:
        """The offsets of a row's line."""
        return self._lines[index]

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        spans, start = [], self.block.start_char
        for line in self.block.text.split("\n"):
            spans.append((start, start + len(line)))
            start += len(line) + 1
        return spans


def _is_value(cell: TableCell | None, label: TableCell) -> bool:
    return cell is not None and cell is not label and cell.text.lstrip("<>≤≥-−–( ")[:1].isdigit()
