"""Builds a document's text block by block, so that every offset is known without searching."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct

from extraction.building.grid import Grid, check_table_size
from extraction.canonical import canonical
from schemas.documents import (
    CELL_SEPARATOR,
    PATH_SEPARATOR,
    Block,
    BlockType,
    Document,
    StatedTerm,
    TableCell,
    TermKind,
)
from schemas.errors import BadInputError
from schemas.limits import ID_CHARACTERS, PATH_CHARACTERS

_BETWEEN_BLOCKS = "\n\n"


class DocumentBuilder:
    """Text given to it is already canonical. Empty text adds nothing."""

    def __init__(self, document: Document, title_locator: str = "") -> None:
        if len(document.source_id) > ID_CHARACTERS:
            raise BadInputError(f"too large: the record's id has over {ID_CHARACTERS:,} characters")
        self.document = document
        self.blocks: list[Block] = []
        self.cells: list[TableCell] = []
        self._terms: dict[StatedTerm, None] = {}
        self._next_start = 0
        self._tables = self._table_positions = 0
        self._path = "Title"
        self._section_code: str | None = None
        self.add("title", document.title, title_locator)
        self._path = ""

    @contextmanager
    def section(self, title: str | None, locator: str, code: str | None = None, heading: bool = True) -> Iterator[None]:
        """With `heading=False` the title goes into the path only, as when it is not the source's own words."""
        outer = self._path, self._section_code
        if title:
            self._path = _shortened(f"{self._path}{PATH_SEPARATOR}{title}" if self._path else title)
        self._section_code = code or self._section_code
        if heading:
            self.add("heading", title, locator)
        yield
        self._path, self._section_code = outer

    def add(
        self, block_type: BlockType, text: str | None, locator: str, depth: int = 0, table_id: str | None = None
    ) -> Block | None:
        if not text:
            return None
        start, end = self._next_start, self._next_start + len(text)
        block = Block(block_type, self._path, start, end, text, locator, self._section_code, depth, table_id)
        self.blocks.append(block)
        self._next_start = end + len(_BETWEEN_BLOCKS)
        return block

    def new_table_id(self) -> str:
        self._tables += 1
        return f"{self.document.doc_id}#T{self._tables}"

    def add_table(self, table_id: str, grid: Grid, locator: str, row_locators: Sequence[str] = ()) -> None:
        columns = max(map(len, grid.rows), default=0)
        self._table_positions = check_table_size(len(grid.rows), columns, self._table_positions)
        lines = []
        position = self._next_start
        gap = len(CELL_SEPARATOR)
        add_cell, spans = self.cells.append, grid.spans
        for row_index, row in enumerate(grid.rows):
            is_header = row_index < grid.header_rows
            for column, text in enumerate(row):
                if text is None:
                    position += gap
                    continue
                end = position + len(text)
                cell = TableCell(table_id, row_index, column, text, position, end, is_header)
                if spans and (span := spans.get((row_index, column))):
                    cell.row_span, cell.column_span = span
                add_cell(cell)
                position = end + gap
            position += 1 - gap
            lines.append(CELL_SEPARATOR.join([text or "" for text in row]))
        if block := self.add("table", "\n".join(lines), locator, table_id=table_id):
            block.header_rows, block.row_locators = grid.header_rows, row_locators

    def state(self, kind: TermKind, name: str | None, code: str | None = None, subject: str | None = None) -> None:
        if name := canonical(name or ""):
            self._terms[StatedTerm(kind, name, code, subject)] = None

    def flag(self, flag: str, block: Block | None = None) -> None:
        self.document.flags = sorted({*self.document.flags, flag})
        if block:
            block.flags = [flag]

    def finish(self) -> Mapping[type[Struct], Sequence[Struct]]:
        self.document.title = self.document.title and _shortened(self.document.title)
        self.document.text = _BETWEEN_BLOCKS.join([block.text for block in self.blocks])
        return {Document: [self.document], Block: self.blocks, TableCell: self.cells, StatedTerm: list(self._terms)}


def _shortened(name: str) -> str:
    """For a title or a path. The text has the heading whole."""
    return name if len(name) <= PATH_CHARACTERS else f"{name[: PATH_CHARACTERS - 1]}…"
