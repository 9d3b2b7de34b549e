"""The header of a table without upright rules: where it ends, and which columns each heading covers."""

import re
from itertools import pairwise

from jobs.pdf.text_layer.geometry import Rect, shared_width
from jobs.pdf.text_layer.grids import VALUE, Box, Row
from jobs.pdf.text_layer.lines import Line

_MOST_HEADER_LINES = 8
_OF_ALL_GROUPS = re.compile(r"(?i)p\b|total\b")  # as the last column
_DECIMAL = re.compile(r"[<>+−–-]?\d+[.·]\d+(?! ?[a-zμ])")
_NUMBER = re.compile(f"{VALUE.pattern}|{_DECIMAL.pattern}")


def header_lines(rows: list[list[Line]], rules: list[float]) -> int:
    """As far as the first rule; or else the bold lines; or else those above the first label with a number."""
    top, fullest = rows[: _MOST_HEADER_LINES + 1], max(map(len, rows))
    stub_end = min(row[1].left for row in rows if len(row) == fullest)
    is_bold = [all(line.font.bold for line in row) for row in top]
    has_data = [
        any(_NUMBER.match(line.text) for line in row[1:])
        if row[0].right < stub_end
        else sum(bool(_DECIMAL.match(line.text)) for line in row) > max(1, len(row) / 2)
        for row in top
    ]
    first_data = next((n for n in range(len(top)) if has_data[n] and not is_bold[n]), None)
    ruled = [
        n
        for n, (above, below) in enumerate(pairwise(top), 1)
        if any(above[0].base < y < below[0].base for y in rules) and any(len(row) > 1 for row in top[:n])
    ]
    if ruled and (first_data is None or ruled[0] <= max(first_data, 1)):
        # A header's first row may be ruled off too, when it only groups the columns.
        has_more = len(ruled) > 1 and ruled[1] <= (first_data or 0) and len(rows[ruled[0]]) > len(rows[ruled[0] - 1])
        return ruled[1] if has_more else ruled[0]
    count = is_bold.index(False) if is_bold[0] and not all(is_bold) else 1 if first_data is None else first_data
    while count < (first_data or 0) and top[count][0].left >= stub_end - 2 * top[count][0].size:
        count += 1  # units, in plain type
    while count > 1 and len(rows[count - 1]) == 1 and rows[count - 1][0].left < rows[0][0].left + 1:
        if (
            rows[count - 1][0].base - rows[count - 2][0].base < 1.25 * rows[0][0].size
            and rows[count - 2][0].left < stub_end
        ):
            break  # the stub's own heading wraps
        count -= 1  # the name of the first group of rows
    return count


def header_cells(printed: list[Row], columns: list[Rect], rules: list[Rect], pitch: float) -> list[Box]:
    """Lines over the same columns are one heading. A heading over several columns stands above theirs."""
    boxes: list[Box] = []
    for number, row in enumerate(printed):
        below = printed[number + 1 :]
        is_ruled = below and any(row[0].lines[0].base < rule.top < below[0][0].lines[0].base for rule in rules)
        if below and not is_ruled and _holds_groups(row, below, pitch):
            _spread(row, [box for each in printed[:number] for box in each if box.first == box.last], below, columns)
        for box in row:
            above = [other for other in boxes if other.overlaps(box)]
            over = above[-1] if above else None
            if over and _carries_on(box, over, row, rules):
                over.lines += box.lines
                box = over
            else:
                box.row = max((other.row + 1 for other in above), default=0)
                boxes.append(box)
            if below and box.first:
                _widen(box, row, below, columns, rules)
    depth = max((box.row + 1 for box in boxes), default=0)
    for box in boxes:
        lower = [other.row for other in boxes if other.overlaps(box) and other.row > box.row]
        box.rows = min(lower, default=depth) - box.row
    return boxes


def _holds_groups(row: Row, below: list[Row], pitch: float) -> bool:
    """It is as far from the next line as the body's rows are, or the headings hang from the top."""
    line = row[0].lines[0]
    step = below[0][0].lines[0].base - line.base
    under = [other for other in below[0] if any(box.overlaps(other) for box in row)]
    is_own_row = step > max(1.42 * line.size, 0.93 * pitch) and not any(other.text[0] in "([" for other in under)
    return is_own_row or any(not any(box.overlaps(other) for each in below for other in each) for box in row)


def _spread(row: Row, earlier: list[Box], below: list[Row], columns: list[Rect]) -> None:
    """Over the columns beside it whose headings begin lower: all to its right, or those that it is centred on."""
    later = [box for each in below for box in each]
    groups = [box for box in row if box.first and any(box.overlaps(other) for other in later)]
    is_flush = all(any(abs(box.lines[0].left - other.lines[0].left) < 1 for other in later) for box in groups)
    free = {column for box in later for column in range(max(box.first, 1), box.last + 1)}
    free -= {column for box in (*row, *earlier) for column in range(box.first, box.last + 1)}
    if sum(bool(_OF_ALL_GROUPS.match(box.text)) for box in later) == 1 and _OF_ALL_GROUPS.match(
        max(later, key=lambda box: box.last).text
    ):
        free.discard(len(columns) - 1)
    for box in groups:
        line, low, high = box.lines[0], box.first, box.last
        while low - 1 in free:
            low -= 1
        while high + 1 in free:
            high += 1
        spans = [(first, last) for first in range(low, box.first + 1) for last in range(box.last, high + 1)]
        centred = [
            (first, last)
            for first, last in spans
            if abs(columns[first].left + columns[last].right - line.left - line.right) < 3 * line.size
        ]
        if is_flush or (low == box.first and len(groups) > 1 and not centred):
            box.last = high
        elif centred:
            box.first, box.last = max(centred, key=lambda span: span[1] - span[0])
        free -= set(range(box.first, box.last + 1))


def _carries_on(box: Box, over: Box, row: Row, rules: list[Rect]) -> bool:
    last, line = over.lines[-1], box.lines[0]
    if any(last.base < rule.top < line.base and shared_width(rule, line) > 0 for rule in rules):
        return False
    is_alone = sum(other.overlaps(over) for other in row) == 1
    return (box.first, box.last) == (over.first, over.last) or (
        is_alone and over.last > over.first and box.text[0] in "(abcdefghijklmnopqrstuvwxyz"
    )


def _widen(box: Box, row: Row, below: list[Row], columns: list[Rect], rules: list[Rect]) -> None:
    """To the rule under it; or else evenly, where each heading of its row stands over the same run of headings."""
    line, others = box.lines[-1], [other for other in row if other.lines[0] not in box.lines]
    for rule in rules:
        if 0 < rule.top - line.base < 1.3 * line.size and shared_width(rule, line) > 0.6 * line.width:
            under = [n for n, column in enumerate(columns) if rule.left < (column.left + column.right) / 2 < rule.right]
            is_own = under and not any(under[0] <= other.first <= under[-1] for other in others)
            if is_own:
                box.first, box.last = min(box.first, max(under[0], 1)), max(box.last, under[-1])
                return
    lower = [each for each in below[0] if each.first]
    for size in range(2, len(lower) // 2 + 1):
        for start in range(len(lower) - 2 * size + 1):
            names = [each.text for each in lower[start:]]
            count = next(n for n in range(1, len(lower) + 1) if names[n * size : (n + 1) * size] != names[:size])
            groups = [
                Box(lower[start + n * size].first, lower[start + (n + 1) * size - 1].last, []) for n in range(count)
            ]
            if count > 1 and all(sum(group.overlaps(each) for each in row) == 1 for group in groups):
                if own := next((group for group in groups if group.overlaps(box)), None):
                    box.first, box.last = own.first, own.last
                return
