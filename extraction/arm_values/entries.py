"""A table as a list of entries: one arm's value for one row, whether the arms stand in columns or in rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from extraction.arm_values.columns import Column, joined_text
from extraction.arm_values.forms import form_of, without_form
from extraction.arm_values.headings import TOTAL, VISIT, Heading, heading_of, is_comparison
from extraction.arm_values.layout import Layout, Line
from extraction.arm_values.printed import Printed, read_cell
from extraction.arm_values.stacks import unstacked
from schemas.documents import TableCell

CONTROL = re.compile(
    r"\b(?:placebo|controls?|sham|vehicle|usual care|standard (?:of )?care|comparator|(?-i:TAU|PBO))\b", re.IGNORECASE
)
_ARM_STUB = re.compile(
    r"(?:study |treatment |dose )?(?:treatments?|groups?|arms?|regimens?|dose)(?: \(n\))?", re.IGNORECASE
)


class Entry(Struct, frozen=True, gc=False):
    labels: tuple[str, ...]  # what was measured
    heading: Heading = Heading()
    printed: Printed | None = None
    cell_text: str | None = None
    column: int = 0  # tells the arms of one table apart
    start: int = 0  # of the row, or of two where the interval stands under its value
    end: int = 0
    is_title: bool = False  # of a section. Any other entry without `printed` is a row that was not read


def entries_of(layout: Layout) -> list[Entry]:
    lines = list(layout.lines())
    place = _arm_label(layout, lines)
    return list(_arms_in_columns(layout, lines) if place is None else _arms_in_rows(layout, lines, place))


def total_arms(entries: Sequence[Entry]) -> set[str]:
    """Where there are no others to add up, "All patients" is the arm."""
    arms = {entry.heading.arm for entry in entries if entry.heading.arm}
    totals = {arm for arm in arms if TOTAL.fullmatch(arm)}
    return totals if arms - totals else set()


def _arms_in_columns(layout: Layout, lines: Sequence[Line]) -> Iterator[Entry]:
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        values = [(column, cells, joined_text(cells)) for column, cells in _values(line)]
        start, end = layout.table.row_span(line.row)
        if not values:
            # A section's row may still hold a p-value.
            if line.labels:
                yield Entry(line.labels, is_title=line.is_title or bool(line.cells))
            continue
        if stacked := unstacked(line.labels, [text for _, _, text in values]):
            for label, texts in stacked:
                if not texts:
                    yield Entry((label,), is_title=True)
                for (column, _, _), text in zip(values, texts, strict=False):
                    if printed := read_cell(text):
                        yield Entry((label,), column.heading, printed, text, column.first, start, end)
            continue
        if is_own_row := bool(line.labels) and not _is_second_part(line):
            yield Entry(line.labels)
        below = _second_parts(line, following)
        for column, cells, text in values:
            if following and column.first in below and (both := read_cell(joined_text([*cells, *below[column.first]]))):
                labels = (*line.labels[:-1], " ".join(line.labels[-1:] + following.labels[-1:]))
                yield Entry(
                    labels, column.heading, both, None, column.first, start, layout.table.row_span(following.row)[1]
                )
            elif is_own_row and (printed := read_cell(text)):
                yield Entry(line.labels, column.heading, printed, _text(layout, cells), column.first, start, end)


def _values(line: Line) -> Iterator[tuple[Column, Sequence[TableCell]]]:
    """A column of `n` gives its size to the other columns of the same arm and visit."""
    readable = [(column, cells) for column, cells in line.cells if not column.heading.is_unreadable]
    groups: defaultdict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    for place, (column, _) in enumerate(readable):
        groups[column.heading.arm, column.heading.visit].append(place)
    for places in groups.values():
        counts = [place for place in places if readable[place][0].holds_sizes]
        size = read_cell(joined_text(readable[counts[0]][1])) if len(counts) == 1 else None
        for place in places:
            column, cells = readable[place]
            if len(counts) == len(places) or not counts:
                yield column, cells
            elif place not in counts:
                own = int(size.lead.value) if size and size.is_bare and size.lead.is_count else None
                yield column._replace(heading=column.heading._replace(size=own)), cells


def _is_second_part(line: Line) -> bool:
    """`(95% CI)` or `SD` as a row of its own."""
    if not line.labels:
        return False
    form = form_of(line.labels[-1])
    return bool(form.limits or form.spread) and not (form.average or form.share or without_form(line.labels[-1]))


def _second_parts(line: Line, following: Line | None) -> dict[int, Sequence[TableCell]]:
    if following and following.row == line.row + 1 and line.labels and _is_second_part(following):
        return {column.first: cells for column, cells in following.cells}
    return {}


def _arm_label(layout: Layout, lines: Sequence[Line]) -> int | None:
    """Which of a row's labels is its arm, the first or the last; None where the arms stand in columns."""
    headings = [column.heading for column in layout.columns if not column.heading.is_unreadable]
    if any(CONTROL.search(heading.arm or "") for heading in headings) or sum(bool(h.size) for h in headings) > 1:
        return None
    for place in (-1, 0):
        labels = (line.labels[place] for line in lines if line.cells and line.labels)
        if any(CONTROL.match(label) and not is_comparison(label) for label in labels):
            return place
    return -1 if _ARM_STUB.fullmatch(layout.last_stub) else None


def _arms_in_rows(layout: Layout, lines: Sequence[Line], place: int) -> Iterator[Entry]:
    if layout.stub and place and not _ARM_STUB.search(layout.stub):
        yield Entry((layout.stub,), is_title=True)  # with the arms under it, the stub may name the outcome
    for line in filter(lambda line: line.labels, lines):
        if line.is_title:
            yield Entry(line.labels, is_title=True)
        others = list(line.labels)
        arm = heading_of(((others.pop(place), 1),))
        if not arm.arm or arm.is_unreadable or len(CONTROL.findall(arm.arm)) > 1:
            continue
        if any(VISIT.fullmatch(without_form(cell.text)) for _, cells in line.cells for cell in cells):
            continue  # what was measured stands among the values
        # One column of `n` serves the whole row.
        counts = [read_cell(joined_text(cells)) for column, cells in line.cells if column.holds_sizes]
        size = int(counts[0].lead.value) if len(counts) == 1 and counts[0] and counts[0].lead.is_count else None
        for column, cells in _values(line):
            if (printed := read_cell(joined_text(cells))) and not column.holds_sizes:
                heading = column.heading._replace(arm=arm.arm, size=column.heading.size or size or arm.size)
                labels = (*others, column.heading.arm) if column.heading.arm else (*others,) or ("",)
                yield Entry(labels, heading, printed, _text(layout, cells), line.row, *layout.table.row_span(line.row))


def _text(layout: Layout, cells: Sequence[TableCell]) -> str:
    block = layout.table.block
    return block.text[cells[0].start_char - block.start_char : cells[-1].end_char - block.start_char]
