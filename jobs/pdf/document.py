"""A layout as a document, each block with the boxes of its words."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby, pairwise

import msgspec

from extraction.building.builder import DocumentBuilder
from extraction.building.grid import Grid
from extraction.canonical import canonical
from jobs.pdf.identity import identify, state_products, title_item
from jobs.pdf.label_sections import section_code, with_highlights, without_contents
from jobs.pdf.layout import RAGGED, Item, Layout, Piece, caption_kind
from jobs.pdf.lists import Lists
from jobs.pdf.mending import mended
from jobs.pdf.outline import Path, bare_title, outlined, with_floats_where_cited
from jobs.pdf.text_layer.geometry import around
from schemas.documents import FIGURE_TEXT, Block, BlockType, PrintedLine

_REFERENCES = re.compile(r"(?i)(?:references|reference list|bibliography|literature cited)\W?")
_DATED = re.compile(r"\b(?:19|20)\d\d\b|https?:|www\.")
_FULL_STOP = re.compile(r"(?:[a-z]{4}|[\d)\]%]|[A-Z]{2})\.(?: \[[\d,–-]+\])?\s$")
Placed = list[tuple[int, int, Piece]]  # with its offsets in the block


def parse_layout(key: str, content: bytes) -> DocumentBuilder:
    layout = msgspec.json.decode(content, type=Layout)
    items = mended(layout.items)
    title = title_item(layout, items)
    document, products = identify(key, layout, items, canonical(title.text) if title else None)
    builder = DocumentBuilder(document, "properties")
    if title and document.title == canonical(title.text):
        _locate(builder.blocks[0], _placed(title.pieces)[1])
        items = [item for item in items if item is not title]
    else:
        builder.blocks[0].page = 1
    if document.is_label:
        outline = with_highlights(outlined(without_contents(items), is_paper=False))
    elif document.is_paper:
        outline = with_floats_where_cited(list(outlined(items, is_paper=True)))
    else:
        outline = outlined(items, is_paper=not document.is_protocol)
    for path, members in groupby(outline, lambda each: each[1]):
        _add_section(builder, path, [item for item, _ in members])
    state_products(builder, products, " ".join(block.text for block in builder.blocks))
    if layout.unread_pages:
        builder.flag("unread_pages")
    return builder


def _add_section(builder: DocumentBuilder, path: Path, items: list[Item]) -> None:
    with ExitStack() as sections:
        for section in path:
            code = section_code(section.title) if builder.document.is_label else None
            sections.enter_context(builder.section(canonical(section.title).rstrip(":"), "", code, heading=False))
        # As from JATS, a reference list stays in the raw record.
        is_references = bool(path and _REFERENCES.fullmatch(bare_title(path[-1].title)))
        lists, table_id = Lists(), None
        for item, after in zip(items, [*items[1:], None], strict=True):
            if is_references and item.kind in ("paragraph", "list_item") and _is_reference(item):
                continue
            heads_table = (
                item.kind == "caption" and after and after.kind == "table" and caption_kind(item.text) != "figure"
            )
            if heads_table or (item.kind == "table" and not (table_id and builder.blocks[-1].block_type == "caption")):
                table_id = builder.new_table_id()
            elif item.kind not in ("table", "footnote"):
                table_id = None
            if item.kind == "table" and table_id:
                _add_table(builder, item, table_id)
            else:
                _add_text(builder, item, lists, table_id)


def _is_reference(item: Item) -> bool:
    return item.kind == "list_item" or len(item.text) < 120 or _DATED.search(item.text) is not None


def _add_text(builder: DocumentBuilder, item: Item, lists: Lists, table_id: str | None) -> None:
    depth, pieces = lists.place(item)
    kind: BlockType = "caption" if item.kind == "figure_text" else "heading" if item.kind == "title" else item.kind
    for part in _by_page(pieces) if kind == "paragraph" and not depth else [pieces]:
        text, placed = _placed(part)
        if block := builder.add("list_item" if depth else kind, text, "", depth, table_id):
            _locate(block, placed)
            block.flags = [FIGURE_TEXT] if item.kind == "figure_text" else ()


def _by_page(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Cut after the sentence that runs over a page's end, so that every sentence begins on its block's page."""
    start = 0
    for number, (before, piece) in enumerate(pairwise(pieces), 1):
        if piece.page != pieces[start].page and _FULL_STOP.search(before.text) and piece.text[:1].isupper():
            yield pieces[start:number]
            start = number
    yield pieces[start:]


def _add_table(builder: DocumentBuilder, item: Item, table_id: str) -> None:
    if not any(cell.pieces for cell in item.cells):
        builder.flag("unread_table", builder.blocks[-1] if builder.blocks[-1].table_id == table_id else None)
        return
    height = max(cell.row + cell.rows for cell in item.cells)
    rows: list[list[str | None]] = [[""] * item.width for _ in range(height)]
    words, spans = {}, {}
    for cell in sorted(item.cells, key=lambda cell: (cell.row, cell.column)):
        for row in rows[cell.row : cell.row + cell.rows]:
            row[cell.column : cell.column + cell.columns] = [None] * cell.columns
        rows[cell.row][cell.column], words[cell.row, cell.column] = _placed(cell.pieces)
        if cell.rows > 1 or cell.columns > 1:
            spans[cell.row, cell.column] = (cell.rows, cell.columns)
    first = len(builder.cells)
    builder.add_table(table_id, Grid(rows, item.header_rows, spans), "")
    block = builder.blocks[-1]
    placed = [
        (start + cell.start_char - block.start_char, end + cell.start_char - block.start_char, piece)
        for cell in builder.cells[first:]
        for start, end, piece in words.get((cell.row_index, cell.column_index), ())
    ]
    # Where the reader knows only that the table goes on overleaf, all of it cites that page too.
    pages = {piece.page for _, _, piece in placed}
    _locate(block, placed + [(0, len(block.text), piece) for piece in item.pieces if piece.page not in pages])
    if RAGGED in item.flags:  # its numbers may stand under the wrong headings, so it has no cells to be read
        del builder.cells[first:]
        builder.flag(RAGGED, block)


def _placed(pieces: Iterable[Piece]) -> tuple[str, Placed]:
    text, placed, is_apart = "", [], False
    for piece in pieces:
        if words := canonical(piece.text):
            text += " " if text and (is_apart or piece.text[0].isspace()) else ""
            placed.append((len(text), len(text) + len(words), piece))
            text += words
        is_apart = piece.text[-1:].isspace() or (is_apart and not words)
    return text, placed


def _locate(block: Block, placed: Placed) -> None:
    lines: list[PrintedLine] = []
    for start, end, piece in placed:
        line = lines[-1] if lines else None
        is_level = line and (line.page, line.top, line.bottom) == (piece.page, piece.top, piece.bottom)
        if line and is_level and 0 <= start - line.end <= 1 and -2 <= piece.left - line.right < 40:
            line.words += [start - line.start, piece.left]
            line.end, line.right = end, piece.right
        else:
            lines.append(PrintedLine(start, end, piece.page, piece.left, piece.top, piece.right, piece.bottom))
    places = {
        page: around(line for line in lines if line.page == page) for page in sorted({line.page for line in lines})
    }
    block.page, block.boxes = lines[0].page, msgspec.json.encode(lines).decode()
    block.locator = "; ".join(f"page {page}, box {' '.join(map(str, box))}" for page, box in places.items())
