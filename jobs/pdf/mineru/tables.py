"""MinerU's HTML tables as cells."""

from extraction.building.grid import lay_out
from extraction.canonical import canonical
from extraction.xml_parser import Element
from jobs.parse.html import parse_html
from jobs.pdf.layout import RAGGED, Cell, Item, Piece
from jobs.pdf.mineru.formulas import plain_text
from jobs.pdf.text_layer.grids import VALUE

_MOST_HEADER_ROWS = 4
_MARKS = {"sup": "<sup>{}</sup>", "sub": "<sub>{}</sub>", "eq": "${}$", "br": " {}", "p": " {} "}


def table_item(markup: str, place: Piece, continues: bool = False) -> Item:
    rows: list[list[str]] = []
    spans = {}
    for row in parse_html(markup).iter("tr") if markup.strip() else ():
        cells = list(row.iterchildren("td", "th"))
        for number, cell in enumerate(cells):
            span = (_span(cell, "rowspan"), _span(cell, "colspan"))
            if span != (1, 1):
                spans[len(rows), number] = span
        rows.append([canonical(plain_text(_content(cell))) for cell in cells])
    grid = lay_out(rows, 0, spans)
    item = Item("table", [place], continues=continues)
    for r, texts in enumerate(grid.rows):
        for c, text in enumerate(texts):
            if text is not None:
                pieces = [Piece(text, place.page, place.left, place.top, place.right, place.bottom)] if text else []
                item.cells.append(Cell(r, c, pieces, *(grid.spans or {}).get((r, c), (1, 1))))
    # A row that holds only a group's name is often short, and misplaces nothing.
    if any(len(texts) != item.width and any(texts[1:]) for texts in grid.rows):
        item.flags = [RAGGED]
    item.header_rows = _header_rows(item.cells)
    return item


def _header_rows(cells: list[Cell]) -> int:
    first = [cell for cell in cells if cell.row == 0 and cell.pieces]
    if first and first[0].column == 0 and any(VALUE.match(cell.pieces[0].text) for cell in first[1:]):
        return 0
    count = 1
    while count < _MOST_HEADER_ROWS and any(
        cell.row + cell.rows > count or (cell.row == count - 1 and cell.columns > 1 and cell.column)
        for cell in cells
        if cell.row < count
    ):
        count += 1
    return min(count, max((cell.row for cell in cells), default=0))


def _span(cell: Element, name: str) -> int:
    given = cell.get(name, "1").strip()
    return max(1, int(given[:6])) if given.isascii() and given.isdigit() else 1


def _content(element: Element) -> str:
    inner = (_MARKS.get(str(child.tag), "{}").format(_content(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
