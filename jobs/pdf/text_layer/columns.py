"""The columns of a table that has no upright rules, from how its text lines up."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise

from jobs.pdf.text_layer.geometry import Rect, around, shared_width
from jobs.pdf.text_layer.grids import VALUE, Box, Row, logical_rows
from jobs.pdf.text_layer.headers import header_cells, header_lines
from jobs.pdf.text_layer.lines import Line, line_of


def aligned_cells(rows: list[list[Line]], rules: list[Rect]) -> tuple[list[Box], int]:
    """The cells, and the number of header rows. `rules` are the level ones within the table."""
    extent = around(line for row in rows for line in row)
    across = [rule.top for rule in rules if shared_width(rule, extent) > 0.9 * extent.width]
    head = header_lines(rows, across)
    columns = _columns(rows[head:], rows[:head])
    if len(columns) < 2:
        return [], 0
    steps = sorted(below[0].base - above[0].base for above, below in pairwise(rows[head:]) if len(below) > 1)
    pitch = steps[len(steps) // 2] if steps else 0
    header = header_cells([_boxes(row, columns) for row in rows[:head]], columns, rules, pitch)
    depth = max((box.row + box.rows for box in header), default=0)
    printed = [_boxes([part for line in row for part in _cut(line, columns, row)], columns) for row in rows[head:]]
    for number, row in enumerate(body := logical_rows(printed, across), depth):
        for box in row:
            box.row = number
    return [*header, *(box for row in body for box in row)], depth


def _columns(body: list[list[Line]], header: list[list[Line]]) -> list[Rect]:
    """The fullest rows set the columns; a line of another row widens the one column that it overlaps."""
    columns: list[Rect] = []
    for row in sorted((row for row in body if len(row) > 1), key=lambda row: (-len(row), sum(c.width for c in row))):
        for line in row:
            under = [n for n, column in enumerate(columns) if shared_width(column, line) > 0]
            if not under:
                columns.append(around([line]))
            elif len(under) == 1:
                columns[under[0]] = around([columns[under[0]], line])
    columns.sort()
    merged = columns[:1]
    for column in columns[1:]:
        if _are_one(merged[-1], column, body, header):
            merged[-1] = around([merged[-1], column])
        else:
            merged.append(column)
    # A heading with nothing under it still has a column, unless it stands close to one that has no heading.
    for line in header[-1] if header else ():
        if all(shared_width(column, line) < -line.size for column in merged) and len(header[-1]) > len(merged):
            merged.append(around([line]))
    return sorted(merged)


def _are_one(left: Rect, right: Rect, body: list[list[Line]], header: list[list[Line]]) -> bool:
    """Labels at two indents, or a number and its bracket that are aligned apart."""

    def pairs(rows: list[list[Line]]) -> list[tuple[Line, Line]]:
        return [
            (one, other)
            for row in rows
            for one, other in pairwise(row)
            if shared_width(one, left) > 0 and shared_width(other, right) > 0
        ]

    together = pairs(body)
    is_split = all(other.text[0] in "([±" or one.text.endswith("±") or one.text in "•–-" for one, other in together)
    return is_split and not pairs(header)


def _cut(line: Line, columns: list[Rect], row: list[Line]) -> Iterator[Line]:
    """Two cells that all but touch were read as one line."""
    places = [
        [n for n, column in enumerate(columns) if column.left < w.right and w.left < column.right] for w in line.words
    ]
    if all(len(place) == 1 for place in places) and places[0] != places[-1]:
        parts = [
            line_of([word for _, word in same], line.base, line.size)
            for _, same in groupby(zip(places, line.words, strict=True), lambda each: each[0])
        ]
        if len(row) > 1 and all(VALUE.match(part.text) for part in parts[1:]):
            yield from parts
            return
    yield line


def _boxes(row: list[Line], columns: list[Rect]) -> Row:
    boxes: Row = []
    for line in row:
        shared = [shared_width(column, line) for column in columns]
        under = [n for n, width in enumerate(shared) if width > 0] or [shared.index(max(shared))]
        after = bisect_right(columns, (line.left + line.right) / 2, key=lambda column: column.right)
        if 1 < after < len(columns) and _is_between(line, columns[after - 1], columns[after], row):
            under = [after - 1, after]
        if boxes and under[-1] <= boxes[-1].last:
            if boxes[-1].first == under[0] or len(under) > 1:
                boxes[-1].lines.append(line)
                continue
            boxes[-1].last = under[0] - 1
        boxes.append(Box(max(under[0], boxes[-1].last + 1 if boxes else 0), under[-1], [line]))
    return boxes


def _is_between(line: Line, left: Rect, right: Rect, row: list[Line]) -> bool:
    """It is centred on two columns, and nothing else in its row stands in either."""
    both = around([left, right])
    is_centred = abs(both.left + both.right - line.left - line.right) < 0.3 * both.width
    is_in_gutter = left.right < (line.left + line.right) / 2 < right.left
    return is_centred and is_in_gutter and not any(shared_width(other, both) > 0 for other in row if other is not line)
