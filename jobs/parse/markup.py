"""Paragraphs, lists, tables and footnotes, which JATS and SPL mark up alike under different tags."""

from collections.abc import Callable, Mapping
from typing import Any

from extraction.building.builder import DocumentBuilder
from extraction.building.grid import Grid, lay_out
from extraction.canonical import canonical
from extraction.xml_parser import Element, locate
from jobs.parse.inline import Line, flatten
from schemas.documents import BlockType

# These interrupt a sentence in the markup but not on the page, so they follow the paragraph that holds them.
_FLOATS = frozenset(
    {"table-wrap", "table-wrap-group", "fig", "fig-group", "boxed-text", "supplementary-material", "fn", "footnote"}
)
_BLOCKS = _FLOATS | {"p", "paragraph", "list", "def-list", "table", "array", "disp-quote", "sec", "title"}
_IN_CELLS = frozenset({"footnote"})
_NOTE_SIGNS = "*†‡§¶#"


class MarkupReader:
    """A format adds readers for the tags that are its own."""

    def __init__(self, builder: DocumentBuilder, readers: Mapping[str, Callable[[Element], None]]) -> None:
        self._builder = builder
        self._readers: dict[str, Callable[[Element], object]] = {
            "list": self._list,
            "table": self.table,
            "array": self.table,
            "footnote": self.footnote,
            **readers,
        }
        self._marks: dict[Any, str] = {}
        self._depth = 0

    def mark_footnotes(self, scope: Element) -> None:
        """SPL leaves footnote signs to its stylesheet."""
        numbers: dict[Element | None, int] = {}
        for note in scope.iter("footnote"):
            table = next(note.iterancestors("table"), None)
            number = numbers[table] = numbers.get(table, -1) + 1
            sign = _NOTE_SIGNS[number] if number < len(_NOTE_SIGNS) else f"[note {number + 1}]"
            self._marks[note] = self._marks[note.get("ID", note)] = sign

    def read(self, element: Element, block_type: BlockType = "paragraph", table_id: str | None = None) -> None:
        if reader := self._readers.get(str(element.tag)):
            reader(element)
        else:
            self.flow(element, block_type, table_id)

    def flow(self, element: Element, block_type: BlockType = "paragraph", table_id: str | None = None) -> None:
        """Text with blocks nested in it."""
        if not len(element):
            self._add(block_type, element.text or "", element, table_id)
            return
        line = Line(_BLOCKS, self._marks)
        text, *following = line.pieces(element)
        floats = []
        for nested, after in zip(line.nested, following, strict=True):
            if nested.tag in _FLOATS:
                floats.append(nested)
                text += after
            elif nested.tag in ("p", "paragraph") and 0 < len(text.strip()) <= 4:
                # A label, such as `a.`, belongs on the line after it, and a bare number must not run into another.
                nested.text = f"{text.strip()}{'.' if text.strip().isdigit() else ''} {nested.text or ''}"
                self.read(nested, block_type, table_id)
                text = after
            else:
                self._add(block_type, text, element, table_id)
                self.read(nested, block_type, table_id)
                text = after
        self._add(block_type, text, element, table_id)
        for nested in floats:
            self.read(nested)

    def table(self, table: Element, table_id: str | None = None) -> bool:
        """Returns whether it had any cell with text."""
        table_id = table_id or self._builder.new_table_id()
        notes: list[Element] = []
        if (caption := table.find("caption")) is not None:
            self._builder.add("caption", self._cell_text(caption, notes), locate(caption), table_id=table_id)
        grid = self._grid(table, notes)
        self._builder.add_table(table_id, grid, locate(table))
        for row in table.iterfind("tfoot/tr"):
            cells = [text for cell in row if (text := self._cell_text(cell, notes))]
            self._builder.add("footnote", " | ".join(cells), locate(row), table_id=table_id)
        for note in notes:
            self.footnote(note, table_id)
        return bool(grid.rows)

    def footnote(self, note: Element, table_id: str | None = None) -> None:
        text = f"{self._marks.get(note, '')} {flatten(note, self._marks)}".strip()
        self._builder.add("footnote", text, locate(note), table_id=table_id)

    def _add(self, block_type: BlockType, text: str, element: Element, table_id: str | None) -> None:
        if text := canonical(text):
            depth = self._depth if block_type == "list_item" else 0
            self._builder.add(block_type, text, locate(element), depth, table_id)

    def _list(self, element: Element) -> None:
        self._depth += 1
        for child in element:
            self.read(child, "list_item" if child.tag in ("item", "list-item") else "paragraph")
        self._depth -= 1

    def _grid(self, table: Element, notes: list[Element]) -> Grid:
        head = table.findall("thead/tr")
        elements = head + [
            row for part in table for row in (part if part.tag == "tbody" else [part]) if row.tag == "tr"
        ]
        rows, spans = [], {}
        for index, row in enumerate(elements):
            texts: list[str] = []
            for cell in row:
                height, width = cell.get(b"rowspan", "1"), cell.get(b"colspan", "1")
                if height != "1" or width != "1":
                    # A cell of the head cannot reach into the body, and rowspan="0" reaches to the end.
                    room = (len(head) if index < len(head) else len(elements)) - index
                    spans[index, len(texts)] = (min(_span(height) or room, room), _span(width) or 1)
                texts.append(self._cell_text(cell, notes) if len(cell) else canonical(cell.text or ""))
            rows.append(texts)
        header_rows = len(head) or next(
            (index for index, row in enumerate(elements) if row.find("td") is not None), min(len(elements), 1)
        )
        return lay_out(rows, header_rows, spans)

    def _cell_text(self, cell: Element, notes: list[Element]) -> str:
        line = Line(_IN_CELLS, self._marks)
        text = canonical("".join(line.pieces(cell)))
        notes += line.nested
        return text


def _span(attribute: str) -> int:
    digits = attribute.strip()
    return int(digits[:9]) if digits.isascii() and digits.isdigit() else 1
