"""The lines of a table whose columns are known, as rows and cells."""

import re
from collections import defaultdict
from itertools import pairwise
from math import inf
from statistics import median

from msgspec import Struct

from jobs.pdf.layout import Cell, Item
from jobs.pdf.text_layer.geometry import Rect
from jobs.pdf.text_layer.lines import Line, rows_of
from jobs.pdf.text_layer.sheets import Sheet

VALUE = re.compile(
    r"[X✓✔](?:\^\S+)?$|[(\[]?[pP]? ?[<>≤≥=±+−–-]? ?[.·]?\d[^A-Za-z]*(?:(?:to|\^[a-z,]+|[a-z]\b)[^A-Za-z]*)*$"
)
_HAS_DIGIT = re.compile(r"\d")
_CARRIES_ON = re.compile(r"[a-z(\[±/]")
_UNFINISHED = re.compile(r"(?:[,;/±=&–−-]|\b(?:to|of|or|and|with|for|in|from|at|by|the|vs\.?|due|per|on))$")


class Box(Struct, eq=False):
    """A cell in the making."""

    first: int  # columns
    last: int
    lines: list[Line]
    row: int = 0
    rows: int = 1

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    def overlaps(self, other: "Box") -> bool:
        return self.first <= other.last and other.first <= self.last


Row = list[Box]


def table_item(sheet: Sheet, extent: Rect, boxes: list[Box], header_rows: int) -> Item:
    boxes = _disjoint(boxes)
    cells = [
        Cell(box.row, box.first, sheet.pieces(in_order(box.lines)), box.rows, box.last - box.first + 1) for box in boxes
    ]
    size = median(line.size for box in boxes for line in box.lines)
    return Item("table", [sheet.piece("", extent)], round(size, 1), cells=cells, header_rows=header_rows)


def _disjoint(boxes: list[Box]) -> list[Box]:
    """A cell spans only as far as the next begins, so that none hides another's text."""
    begins: dict[tuple[int, int], Box] = {}
    for box in boxes:
        box.last = max(box.first, box.last)
        if (other := begins.setdefault((box.row, box.first), box)) is not box:
            other.lines = other.lines + box.lines
    taken = set(begins)
    for (row, first), box in sorted(begins.items(), key=lambda each: each[0]):
        box.last = next((column - 1 for column in range(first + 1, box.last + 1) if (row, column) in taken), box.last)
        columns = range(first, box.last + 1)
        box.rows = next(
            (n for n in range(1, box.rows) if any((row + n, column) in taken for column in columns)), box.rows
        )
        taken.update((row + n, column) for n in range(box.rows) for column in columns)
    return list(begins.values())


def in_order(lines: list[Line]) -> list[Line]:
    return [line for row in rows_of(lines) for line in row]


def has_values(row: Row) -> bool:
    return any(box.first and VALUE.match(box.lines[0].text) for box in row if box.lines)


def logical_rows(printed: list[Row], rules: list[float]) -> list[Row]:
    """Joins the printed lines of cells that wrap. `rules` are the heights of those that cross the whole table."""
    ruled = [any(_base(above) < y < _base(below) for y in rules) for above, below in pairwise(printed)]
    full = [row for row in printed if len(row) > 1 and row[0].first == 0]
    is_ruled = len(full) > 2 and sum(ruled) >= 0.7 * (len(full) - 1)
    steps = [_base(below) - _base(above) for above, below in pairwise(printed) if below[0].first == 0 < len(below) - 1]
    pitch = median(steps) if steps else 0
    edges: dict[int, float] = defaultdict(float)
    for box in (box for row in printed for box in row if box.first == box.last):
        edges[box.first] = max(edges.get(box.first, -inf), box.lines[-1].right)
    rows = printed[:1]
    for (above, below), has_rule in zip(pairwise(printed), ruled, strict=True):
        step = _base(below) - _base(above)
        clashes = any(_both_values(box, other) for box in below for other in rows[-1])
        is_cut = step < 1.9 * below[0].lines[0].size and any(_is_cut(over, below) for over in rows[-1])
        if has_rule or (not is_cut and (clashes or not (is_ruled or _wraps(rows[-1], below, step, pitch, edges)))):
            rows.append(list(below))
            continue
        for box in below:
            if over := next((other for other in rows[-1] if other.overlaps(box)), None):
                over.lines = over.lines + box.lines
            else:
                rows[-1] = sorted([*rows[-1], box], key=lambda each: each.first)
    return rows


def _base(row: Row) -> float:
    return row[0].lines[0].base


def _both_values(below: Box, above: Box) -> bool:
    """Two numbers, one under the other, are in two rows, unless the lower is the upper's interval or share."""
    if not below.first or not below.overlaps(above) or not VALUE.match(below.text) or not VALUE.match(above.text):
        return False
    return not _is_open(above.text) and not (below.text[0] in "([±" and above.text[0] not in "([")


def _is_cut(box: Box, below: Row) -> bool:
    """In the middle of an interval, which settles the whole row."""
    is_open = box.first and _is_open(box.text) and _HAS_DIGIT.search(box.text)
    return bool(is_open) and any(box.overlaps(other) for other in below)


def _is_open(text: str) -> bool:
    return len(text) > 1 and (bool(_UNFINISHED.search(text)) or text.count("(") > text.count(")"))


def _wraps(row: Row, below: Row, step: float, pitch: float, edges: dict[int, float]) -> bool:
    size = below[0].lines[0].size
    if step < 0.85 * size:  # cells that are centred on one another
        return True
    if step > 1.9 * size:
        return False
    pairs = [(next((over for over in row if over.overlaps(box)), None), box) for box in below]
    goes_on = [over is not None and _goes_on(over, box, edges) for over, box in pairs]
    is_tight = step < 0.88 * pitch
    if below[0].first:  # no label
        return all(goes_on) or is_tight or (any(goes_on) and not has_values(below))
    label, over = below[0], pairs[0][0]
    if over and over.lines[-1].font.bold != label.lines[0].font.bold:
        return False
    is_indented = over is not None and label.lines[0].left > over.lines[0].left + 2
    if len(below) > 1 and len(row) == 1:  # the values stand beside a label's last line, or under a group's name
        return over is not None and (
            _is_open(over.text) or (goes_on[0] and (is_tight or (not is_indented and step < 0.95 * pitch)))
        )
    hangs = is_indented and len(row) > 1 and step < 1.02 * pitch
    return all(goes_on) or is_tight or (hangs and not has_values(below))


def _goes_on(over: Box, box: Box, edges: dict[int, float]) -> bool:
    """A word in lower case carries on the line above only if it would not have fitted there."""
    line, word = over.lines[-1], box.lines[0].words[0]
    had_room = line.right + word.right - word.left + line.size < edges[over.first]
    return _is_open(over.text) or (bool(_CARRIES_ON.match(box.text)) and not (had_room and box.text[0].isalpha()))
