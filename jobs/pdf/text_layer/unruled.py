"""Finds the tables that have only level rules, or shading, or nothing but their alignment."""

from collections.abc import Iterator

from jobs.pdf.layout import CONTENTS_LINE, MARKER, SECTION_NUMBER, caption_kind
from jobs.pdf.text_layer.columns import aligned_cells
from jobs.pdf.text_layer.drawings import level_rules
from jobs.pdf.text_layer.geometry import Rect, around, shared_height, shared_width
from jobs.pdf.text_layer.grids import VALUE, Box
from jobs.pdf.text_layer.lines import Line, rows_of
from jobs.pdf.text_layer.sheets import Sheet

Rows = list[list[Line]]
_WIDEST_STEP = 3.6  # ems between two rows


def unruled_tables(sheet: Sheet, lines: list[Line], prose: set[Line]) -> Iterator[tuple[Rect, list[Box], int]]:
    """A table grows from a row of short lines, within the rule or shading that lies along that row."""
    edges = [Rect(shade.left, y, shade.right, y) for shade in sheet.drawings.shades for y in (shade.top, shade.bottom)]
    bounds = [*sheet.level, *level_rules(edges)]
    seeds = [seed for row in rows_of(lines) for seed in _seeds(row, prose)]
    tried: set[Line] = set()
    for number, seed in enumerate(seeds):
        if not tried.isdisjoint(seed):
            continue
        for span, is_bounded in _spans(seed, seeds[number + 1 :], bounds, prose):
            inside = [line for line in lines if shared_width(line, span) > min(line.width / 2, 30)]
            rows = _grown(rows_of(inside), seed[0], span, prose, bounds)
            extent = around(line for row in rows for line in row)
            rules = [r for r in sheet.level if shared_width(r, extent) > 0 and shared_height(r, extent) >= 0]
            if sum(len(row) > 1 for row in rows) < 2:
                continue
            boxes, header_rows = aligned_cells(rows, rules)
            if boxes and _is_a_table(boxes, header_rows, is_bounded, _has_caption(extent, lines)):
                taken = {line for row in rows for line in row}
                tried |= taken
                lines = [line for line in lines if line not in taken]
                yield extent, boxes, header_rows
                break
        else:
            tried.update(line for row in rows[:-3] for line in row)


def _seeds(row: list[Line], prose: set[Line]) -> Iterator[list[Line]]:
    seed: list[Line] = []
    for line in [*row, None]:
        if line and line not in prose and not caption_kind(line.text):
            seed.append(line)
            continue
        if len(seed) > 2 or (len(seed) == 2 and not _is_marked(seed)):
            yield seed
        seed = []


def _is_marked(row: list[Line]) -> bool:
    """An item of a list, or a numbered heading."""
    start = f"{row[0].text} {row[1].text}"
    found = MARKER.match(start) or SECTION_NUMBER.match(start)
    is_number = found and found.end() >= len(row[0].text) and row[1].left - row[0].right < 4 * row[1].size
    return bool(is_number) or row[0].text == "o" or row[0].text[0] in "^¹²³⁴⁵⁶⁷⁸⁹*†‡§"


def _spans(seed: list[Line], later: Rows, bounds: list[Rect], prose: set[Line]) -> Iterator[tuple[Rect, bool]]:
    """The widths that the table may have, and whether a rule gives it."""
    own, size = around(seed), seed[0].size
    near = [rule for rule in bounds if -3.5 * size < rule.top - seed[0].base < 5 * size and rule.width > 8 * size]
    covering = [
        rule for rule in near if sum(rule.left - 3 < line.left and line.right < rule.right + 3 for line in seed) > 1
    ]
    for rule in sorted(covering, key=lambda rule: -rule.width):
        reach = Rect(rule.left, own.top, rule.right, own.bottom + 2 * size)
        beside = [line for line in prose if reach.holds(line) and shared_width(line, own) < 0]
        if rule.left - 3 < own.left and not beside:
            yield rule, True
            break
    for other in later:
        box = around(other)
        if box.top - own.bottom > _WIDEST_STEP * size:
            break
        if shared_width(box, own) > 0:
            own = around([own, box])
    yield own, False


def _grown(rows: Rows, seed: Line, span: Rect, prose: set[Line], bounds: list[Rect]) -> Rows:
    first = last = next((n for n, row in enumerate(rows) if seed in row), 0)
    rules = [rule.top for rule in bounds if shared_width(rule, span) > 0.85 * span.width]
    size = seed.size

    def is_ruled(above: int) -> bool:
        return any(rows[above][0].base < y < rows[above + 1][0].base for y in rules)

    def may_belong(row: list[Line]) -> bool:
        overhangs = row[0].left < span.left - 2 * size or row[-1].right > span.right + 4 * size
        is_other_type = any(line.size > (1.06 if len(line.words) > 5 else 1.2) * size for line in row)
        is_body = all(line in prose for line in row) and (len(row) > 1 or abs(row[0].size - size) > 0.4)
        return not (caption_kind(row[0].text) or overhangs or is_other_type or is_body)

    def is_cells(row: list[Line]) -> bool:
        return len(row) > 1 and not (len(row) == 2 and _is_marked(row))

    for n in range(first + 1, len(rows)):
        row, step = rows[n], rows[n][0].base - rows[n - 1][0].base
        is_across = (
            not is_cells(row) and row[-1].right - row[0].left > 0.62 * span.width and row[0].left < span.left + 3 * size
        )
        if not may_belong(row) or step > _WIDEST_STEP * size or n - last > 12:
            break
        if is_across and not (n + 1 < len(rows) and is_cells(rows[n + 1]) and n - last == 1):
            break
        # The last row's cells may wrap, as far as the rule that closes the table.
        wraps = n - last == 1 and step < 1.5 * size and not is_ruled(n - 1) and abs(row[0].size - size) < 0.3
        if is_cells(row) or (wraps and (row[0].left > rows[first][0].left + size / 3 or row[0].text[0].islower())):
            last = n
    while first and may_belong(row := rows[first - 1]) and rows[first][0].base - row[0].base < 2.4 * size:
        is_over_values = row[0].left > span.left + 0.15 * span.width
        is_under_rule = any(0 < row[0].base - y < 4 * size for y in rules)
        is_wrapped = row[0] not in prose and not is_ruled(first - 1) and rows[first][0].base - row[0].base < 1.4 * size
        is_group = is_over_values and (is_under_rule or is_wrapped or (row[0].font.bold and row[0].font == seed.font))
        if not (is_cells(row) or is_group or (is_wrapped and is_under_rule)):
            break
        first -= 1
    return rows[first : last + 1]


def _has_caption(extent: Rect, lines: list[Line]) -> bool:
    return any(
        caption_kind(line.text) == "table"
        and shared_width(line, extent) > -8 * line.size
        and shared_height(line, extent) > -7 * line.size
        for line in lines
    )


def _is_a_table(boxes: list[Box], header_rows: int, is_bounded: bool, has_caption: bool) -> bool:
    body = [box for box in boxes if box.row >= header_rows and box.first]
    rows, values = len({box.row for box in body}), sum(bool(VALUE.match(box.text)) for box in body)
    if not body or sum(bool(CONTENTS_LINE.search(box.text)) for box in boxes) > 1:
        return False
    labels = [box for box in boxes if not box.first]
    starts = [line for box in labels for line in box.lines]
    if 2 * sum(len(line.words) > 7 and line.text[0].islower() for line in starts) > len(starts) > 0:
        return False  # a paragraph whose spaces were stretched
    # Abbreviations, or the fields of a title page.
    is_glossary = rows >= 4 and len(labels) >= 0.8 * rows and all(len(box.text) < 45 for box in labels)
    is_glossary = is_glossary and len({round(line.size) for box in boxes for line in box.lines}) == 1
    is_numeric = 2 * values > len(body)
    return (
        has_caption or is_glossary or (rows >= 2 and is_numeric) or (rows >= 3 and is_bounded and len(body) >= 2 * rows)
    )
