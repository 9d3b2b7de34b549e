"""Tables whose columns are parted by rules."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from jobs.pdf.layout import caption_kind
from jobs.pdf.text_layer.geometry import Rect, around, meet
from jobs.pdf.text_layer.grids import VALUE, Box, has_values, logical_rows
from jobs.pdf.text_layer.lines import Line, line_of, rows_of
from jobs.pdf.text_layer.sheets import Sheet

_NEAR = 3.0
_MOST_RULES = 600  # more are a chart's
_MOST_HEADER_ROWS = 4


def ruled_tables(sheet: Sheet, lines: list[Line]) -> Iterator[tuple[Rect, list[Box], int]]:
    """Each with its extent, its cells and the number of its header rows."""
    for level, upright in sorted(_lattices(sheet), key=lambda lattice: around(lattice[1]).height):  # inner ones first
        extent = around([*level, *upright])
        xs = _distinct([extent.left, extent.right, *(rule.left for rule in upright)])
        ys = _distinct([extent.top, extent.bottom, *(rule.top for rule in level)])
        inside = [line for line in lines if extent.holds(line)]
        shapes = sum(extent.holds(shape) for shape in sheet.drawings.shapes)
        if len(xs) < 3 or len(ys) < 2 or not inside or shapes > max(3, len(inside) / 2):
            continue
        boxes = _cells(xs, ys, level, upright, [part for line in inside for part in _cut(line, upright)])
        filled = [box for box in boxes if box.lines]
        is_divided = any(box.first for box in filled) and len(filled) >= 0.15 * len(boxes)
        # A frame round a figure or a page's columns has rules too, but one of its cells holds a caption or much else.
        if is_divided and not any(_is_a_page(box) for box in filled) and _is_regular(boxes, xs, ys):
            boxes = _split_bands(_without_empty_lines(boxes))
            lines = [line for line in lines if not extent.holds(line)]
            yield extent, boxes, _header_rows(boxes)


def _lattices(sheet: Sheet) -> list[tuple[list[Rect], list[Rect]]]:
    upright = [rule for rule in sheet.upright if rule.height > 7]
    if not upright or len(upright) + len(sheet.level) > _MOST_RULES:
        return []
    groups: list[tuple[set[Rect], list[Rect]]] = []
    for rule in upright:
        level, uprights = {other for other in sheet.level if other.width > 10 and meet(rule, other, 2)}, [rule]
        for group in [group for group in groups if not group[0].isdisjoint(level)]:
            groups.remove(group)
            level, uprights = level | group[0], uprights + group[1]
        groups.append((level, uprights))
    return [(sorted(level), uprights) for level, uprights in groups if len(level) > 1]


def _distinct(places: list[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > _NEAR + 1:
            kept.append(place)
    return kept


def _cut(line: Line, upright: list[Rect]) -> Iterator[Line]:
    cuts = sorted(r.left for r in upright if line.left < r.left < line.right and r.top < line.base - 2 < r.bottom)
    for _, words in groupby(line.words, lambda word: bisect_right(cuts, (word.left + word.right) / 2)):
        yield line_of(list(words), line.base, line.size) if cuts else line


def _cells(xs: list[float], ys: list[float], level: list[Rect], upright: list[Rect], lines: list[Line]) -> list[Box]:
    """Positions that no rule parts are one cell."""
    middles_x, middles_y = ([(a + b) / 2 for a, b in pairwise(places)] for places in (xs, ys))
    walls = [[rule for rule in upright if abs(rule.left - x) <= _NEAR + 1] for x in xs]
    floors = [[rule for rule in level if abs(rule.top - y) <= _NEAR + 1] for y in ys]
    at: dict[tuple[int, int], Box] = {}
    for row, y in enumerate(middles_y):
        starts = [c for c in range(len(middles_x)) if not c or any(w.top < y < w.bottom for w in walls[c])]
        for first, end in pairwise([*starts, len(middles_x)]):
            box = at.get((row - 1, first))
            has_ceiling = any(floor.left < middles_x[first] < floor.right for floor in floors[row])
            if box and not has_ceiling and (box.first, box.last) == (first, end - 1):
                box.rows += 1
            else:
                box = Box(first, end - 1, [], row)
            at.update({(row, column): box for column in range(first, end)})
    for line in lines:
        row, column = bisect_right(ys, (line.top + line.bottom) / 2), bisect_right(xs, (line.left + line.right) / 2)
        at[min(max(row, 1), len(ys) - 1) - 1, min(max(column, 1), len(xs) - 1) - 1].lines.append(line)
    return list(dict.fromkeys(at.values()))


def _is_a_page(box: Box) -> bool:
    """Or several columns that no rules part, which are better read by their alignment."""
    rows = rows_of(box.lines)
    has_columns = sum(sum(bool(VALUE.match(line.text)) for line in row[1:]) > 1 for row in rows) > 2
    return has_columns or (len(rows) > 3 and any(caption_kind(line.text) == "figure" for line in box.lines[:40]))


def _is_regular(boxes: list[Box], xs: list[float], ys: list[float]) -> bool:
    """The boxes and arrows of a flow chart also meet, but cut the area into odd parts."""
    return len(boxes) >= 0.3 * (len(xs) - 1) * (len(ys) - 1)


def _without_empty_lines(boxes: list[Box]) -> list[Box]:
    """Leaves out each row and column in which no text begins, as between double rules."""
    rows, columns = sorted({b.row for b in boxes if b.lines}), sorted({b.first for b in boxes if b.lines})
    kept = []
    for box in boxes:
        first, last = bisect_right(columns, box.first - 1), bisect_right(columns, box.last) - 1
        top, end = bisect_right(rows, box.row - 1), bisect_right(rows, box.row + box.rows - 1)
        if first <= last and top < end:
            kept.append(Box(first, last, box.lines, top, end - top))
    return kept


def _split_bands(boxes: list[Box]) -> list[Box]:
    """Several rows often stand between two rules, each with its label and its numbers on one line."""
    bands: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        bands[box.row].append(box)
    spanned = {row for box in boxes if box.rows > 1 for row in range(box.row, box.row + box.rows)}
    split, added = [], 0
    for number, band in sorted(bands.items()):
        rows = [band]
        if number not in spanned:
            owner = {line: box for box in band for line in box.lines}
            printed = [
                [Box(box.first, box.last, list(lines)) for box, lines in groupby(row, owner.__getitem__)]
                for row in rows_of(list(owner))
            ]
            labelled = [row for row in printed if row[0].first == 0 and has_values(row)]
            if len(labelled) > 1 and (number or len(labelled) > 2):
                rows = logical_rows(printed, [])
        for offset, row in enumerate(rows):
            split += [Box(box.first, box.last, box.lines, number + added + offset, box.rows) for box in row]
        added += len(rows) - 1
    return split


def _header_rows(boxes: list[Box]) -> int:
    rows = [list(row) for _, row in groupby(boxes, lambda box: box.row)]
    if len(rows) < 2 or any(len(box.lines) > 8 for box in rows[0]):
        return 0
    count = 0
    for row in rows[: min(_MOST_HEADER_ROWS, len(rows) - 1)]:
        filled = [box for box in row if box.lines]
        is_bold = all(line.font.bold for box in filled for line in box.lines)
        holds_values = any(box.first and VALUE.match(box.text) for box in filled)
        is_under_a_group = any(box.row == count - 1 and (box.last > box.first or box.rows > 1) for box in boxes)
        is_group_name = len(filled) == 1 and filled[0].first == 0
        if count and (is_group_name or not (is_bold or is_under_a_group or filled[0].first)):
            break
        if holds_values and not is_bold and filled[0].first == 0:
            break
        count += 1
    return count
