"""A PDF's text layer as a layout."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from jobs.pdf.layout import FIELD_NAME, Item, Layout, caption_kind
from jobs.pdf.running_heads import Printed, running_heads
from jobs.pdf.text_layer.figures import figure_labels
from jobs.pdf.text_layer.geometry import Rect, around, meet, shared_height, shared_width
from jobs.pdf.text_layer.glyphs import Font
from jobs.pdf.text_layer.grids import Box, in_order, table_item
from jobs.pdf.text_layer.lines import Line
from jobs.pdf.text_layer.paragraphs import Body, items_of
from jobs.pdf.text_layer.passages import Passage, passages_of, reading_order, running_text, usual_pitch, whole_lines
from jobs.pdf.text_layer.ruled import ruled_tables
from jobs.pdf.text_layer.sheets import Sheet, read_sheets
from jobs.pdf.text_layer.unruled import unruled_tables

_FEWEST_CHARACTERS = 120  # a scan may carry a stamp
_SCAN_SHARE = 0.5  # of the page
_OUTLINED_LETTERS = 300
_LINES_OF_A_FORM = 9  # in one cell of two columns


def read_text_layer(pdf: Any, on_page: Callable[[], object] = lambda: None) -> Layout:
    sheets = _sheets(pdf, on_page)
    heads = _remove_running_heads(sheets)
    body, items = _body(sheets), []
    for sheet in sheets:
        on_page()
        items += _sheet_items(sheet, body)
    return Layout(len(pdf), items, heads, _properties(pdf), _scans(sheets))


def read_words(pdf: Any, on_page: Callable[[], object]) -> Layout:
    """One item for each sheet, with all its words row by row, against which to check another reader."""
    sheets = _sheets(pdf, on_page)
    items = [Item("paragraph", sheet.pieces(in_order(sheet.lines))) for sheet in sheets if sheet.lines]
    return Layout(len(pdf), items, _remove_running_heads(sheets), _properties(pdf), _scans(sheets))


def _sheets(pdf: Any, on_page: Callable[[], object]) -> list[Sheet]:
    sheets = []
    for number in range(len(pdf)):
        on_page()
        page = pdf[number]
        sheets += read_sheets(page, number + 1)
        page.close()
    return sheets


def _properties(pdf: Any) -> dict[str, str]:
    with suppress(UnicodeDecodeError):
        return {name: value[:2000] for name in ("Title", "Subject", "doi") if (value := pdf.get_metadata_value(name))}
    return {}


def _scans(sheets: list[Sheet]) -> list[int]:
    return sorted({sheet.page for sheet in sheets} - {sheet.page for sheet in sheets if not _is_scan(sheet)})


def _remove_running_heads(sheets: list[Sheet]) -> list[str]:
    def printed(sheet: Sheet, line: Line) -> Printed:
        frame = sheet.frame
        return Printed(
            sheet.page, line.text, (line.top - frame.top) / frame.height, (line.bottom - frame.top) / frame.height
        )

    def is_in_grid(sheet: Sheet, line: Line) -> bool:
        return sum(rule.height > 90 and rule.top < line.base < rule.bottom for rule in sheet.upright) > 2

    heads = running_heads([[printed(sheet, line) for line in sheet.lines] for sheet in sheets])
    for sheet in sheets:
        sheet.lines = [line for line in sheet.lines if printed(sheet, line) not in heads or is_in_grid(sheet, line)]
    return list(dict.fromkeys(head.text for head in sorted(heads) if head.page <= 3))


def _body(sheets: list[Sheet]) -> Body:
    settings: Counter[tuple[Font, float]] = Counter()
    for sheet in sheets:
        for line in sheet.lines:
            # Weighted by size, since references and tables in small type can outnumber the text.
            settings[line.font, round(line.size, 1)] += (
                len(line.text) * round(line.size) * (1 + 3 * (len(line.words) > 5))
            )
    font, size = max(settings, key=settings.__getitem__, default=(Font("", False, False), 10.0))
    return Body(font, size, usual_pitch([sheet.lines for sheet in sheets], size))


def _is_scan(sheet: Sheet) -> bool:
    if sum(len(line.text) for line in sheet.lines) >= _FEWEST_CHARACTERS or any(
        caption_kind(line.text) for line in sheet.lines
    ):
        return False
    covered = (
        sum(image.width * image.height for image in sheet.drawings.images) / sheet.frame.width / sheet.frame.height
    )
    return covered > (_SCAN_SHARE if sheet.lines else 0.1) or len(sheet.drawings.shapes) > _OUTLINED_LETTERS


def _sheet_items(sheet: Sheet, body: Body) -> list[Item]:
    lines, parts = sheet.lines, []
    prose = running_text(lines)
    in_body_type = {line for line in lines if line.font == body.font and abs(line.size - body.size) < 0.1}
    sentences = {line for line in in_body_type if len(line.words) > 7 or line.text.endswith(".")}
    for labels in figure_labels(sheet, prose | sentences):
        parts.append(Passage(around(labels), [], [Item("figure_text", sheet.pieces(in_order(labels)))]))
        lines = [line for line in lines if line not in labels]
    for extent, boxes, header_rows in ruled_tables(sheet, lines):
        lines, inner, parts = [line for line in lines if not extent.holds(line)], *_parted(parts, extent)
        parts.append(Passage(extent, [], list(_ruled_items(sheet, extent, boxes, header_rows, inner, body))))
    for extent, boxes, header_rows in list(unruled_tables(sheet, lines, prose)):
        parts.append(Passage(extent, [], [table_item(sheet, extent, boxes, header_rows)]))
        lines = [line for line in lines if not extent.holds(line)]
    for panel in _panels(sheet, lines, prose):
        inside, inner, parts = [line for line in lines if panel.holds(line)], *_parted(parts, panel)
        items = _flow(sheet, inside, inner, body)
        for item in items:
            item.in_panel = True
        parts += [Passage(panel, [], items)] if items else []
        lines = [line for line in lines if not panel.holds(line)]
    # Columns end at a rule that crosses the page.
    across = [rule for rule in sheet.level if rule.width > 0.7 * sheet.frame.width]
    parts += [Passage(rule, []) for rule in across if not any(meet(rule, part.box, 3) for part in parts)]
    return _flow(sheet, lines, parts, body)


def _parted(parts: list[Passage], extent: Rect) -> tuple[list[Passage], list[Passage]]:
    """Those inside, and the others."""
    return [p for p in parts if extent.holds(p.box)], [p for p in parts if not extent.holds(p.box)]


def _panels(sheet: Sheet, lines: list[Line], prose: set[Line]) -> list[Rect]:
    """Shaded boxes of text, which are read apart from the columns around them."""
    large = [
        shade for shade in sheet.drawings.shades if shade.width > 120 and 50 < shade.height < 0.85 * sheet.frame.height
    ]
    return [
        shade
        for shade in sorted(large, key=lambda shade: -shade.height)[:20]
        if sum(shade.holds(line) for line in prose) > 2
        and not any(
            shade.holds(line) and not shade.left - 2 < line.left < line.right < shade.right + 2 for line in lines
        )
    ]


def _flow(sheet: Sheet, lines: list[Line], parts: list[Passage], body: Body) -> list[Item]:
    passages = passages_of(whole_lines(lines), body.pitch, body.size)
    # A short caption or note is as wide as its table, and so is never taken for the end of the left column.
    boxes = {
        passage: around([passage.box, part.box._replace(top=passage.box.top, bottom=passage.box.bottom)])
        for part in parts
        for passage in passages
        if part.items and _goes_with(passage, part.box, body)
    }
    placed = {Passage(boxes.get(passage, passage.box), passage.lines): passage for passage in passages}
    return [
        item
        for passage in reading_order([*placed, *parts])
        for item in (items_of(sheet, placed[passage], passages, body) if passage.lines else passage.items)
    ]


def _goes_with(passage: Passage, extent: Rect, body: Body) -> bool:
    first = passage.lines[0]
    is_note = first.size < 0.9 * body.size and passage.box.top > extent.top
    is_near = shared_width(passage.box, extent) > 0 and -2.5 * first.size < shared_height(passage.box, extent) < 2
    return is_near and (is_note or caption_kind(first.text) is not None)


def _ruled_items(
    sheet: Sheet, extent: Rect, boxes: list[Box], header_rows: int, inner: list[Passage], body: Body
) -> Iterator[Item]:
    """A protocol's synopsis is pages of text in a frame, with headings down its left side."""
    labels = [line for box in boxes if box.first == box.last == 0 for line in box.lines]
    width = max(box.last for box in boxes) + 1
    is_form = width <= 2 and all(line.right < extent.left + 0.36 * extent.width for line in labels)
    if width > 1 and not (is_form and any(len(box.lines) >= _LINES_OF_A_FORM for box in boxes)):
        yield table_item(sheet, extent, boxes, header_rows)
    else:
        for box in (box for box in boxes if box.lines):
            if width > 1 and box.last == 0:
                yield Item("heading", sheet.pieces(in_order(box.lines)), round(box.lines[0].size, 1), FIELD_NAME)
            else:
                own, inner = _parted(inner, around(box.lines).grown(20))
                yield from _flow(sheet, box.lines, own, body)
    yield from (item for part in inner for item in part.items)
