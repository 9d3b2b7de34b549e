"""The columns of a table that hold arms' values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extraction.arm_values.forms import form_of
from extraction.arm_values.headings import Heading, heading_of, without_size
from extraction.arm_values.printed import read_cell, unmarked
from schemas.documents import TableCell

Row = Sequence[TableCell | None]

# A column that completes the one before it: `n | %`, `Mean | SD`.
_SECOND_PART = re.compile(
    r"[(\[]?(?:%|percent(?:age)?|±? ?s\.?d\.?|±? ?sem?|(?<=\()n|iqr|range|9[0-9] ?% ?ci)[)\]]?", re.IGNORECASE
)
_COUNT = re.compile(r"n|no\.?|number|n/n|count|frequency|incidence", re.IGNORECASE)


class Column(NamedTuple):
    first: int
    last: int  # a header may span several positions, of which a row fills one or two
    heading: Heading
    holds_sizes: bool = False  # a column of `n` beside the values, rather than counts of an outcome

    def cells(self, row: Row) -> list[TableCell]:
        """A cell that reaches into another column's place belongs to neither."""
        cells = [
            cell
            for position in range(self.first, self.last + 1)
            if (cell := row[position]) and cell.text and cell.column_index == position
            if position + cell.column_span <= self.last + 1
        ]
        is_unexplained_pair = len(cells) == 2 and not self.heading.form.is_stated and cells[1].text[0] not in "([±"
        return [] if is_unexplained_pair else cells

    def restated(self, row: Row, is_size_row: bool) -> "Column":
        cell = next(
            (cell for cell in row[self.first : self.last + 1] if cell and cell.text and cell.column_index), None
        )
        if cell is None:
            return self._replace(heading=self.heading._replace(size=None)) if is_size_row else self
        if is_size_row:
            value = read_cell(cell.text.removesuffix("(%)"))
            size = int(value.lead.value) if value and value.lead.is_count else heading_of(((cell.text, 1),)).size
            return self._replace(heading=self.heading._replace(size=size))
        later = heading_of(((cell.text, 1),))
        if later.arm and cell.column_span > self.last - self.first + 1 and not later.size:
            later = later._replace(arm=f"{later.arm}: {self.heading.arm}" if self.heading.arm else later.arm)
        return self._replace(heading=self.heading.overridden_by(later))

    def scoped(self, top: "Column", title: str) -> "Column":
        differs = top.heading.size not in (None, self.heading.size) and top.heading.arm == self.heading.arm
        return self._replace(heading=self.heading._replace(sized_under=title * differs))


def own_text(row: Row, position: int) -> str:
    """Empty where the position is covered by a cell that begins further left."""
    cell = row[position]
    return cell.text if cell and cell.column_index == position else ""


def joined_text(cells: Sequence[TableCell]) -> str:
    """`12 | 4.0` as `12 (4.0)`."""
    if len(cells) != 2:
        return cells[0].text if len(cells) == 1 else ""
    first, second = (unmarked(cell.text) for cell in cells)
    return f"{first} {second}" if second.startswith(("(", "[", "±")) else f"{first} ({second})"


def columns_of(header_rows: Sequence[Row], body: Sequence[Row], first: int) -> list[Column]:
    """None where values stand under no header, since the headers are then not above their own columns."""
    stacks: list[tuple[int, int, list[TableCell]]] = []
    for position in range(first, len(header_rows[0])):
        cells = (row[position] for row in header_rows)
        stack = list({id(cell): cell for cell in cells if cell and cell.text}.values())
        texts = [] if stack else [text for row in body if (text := own_text(row, position))]
        if 2 * sum(_is_arm_value(text) for text in texts) > len(body):
            return []
        if stacks and (stack == stacks[-1][2] or (not stack and all(text.startswith("(") for text in texts))):
            stacks[-1] = (stacks[-1][0], position, stacks[-1][2])
        elif stacks and _completes(stack, stacks[-1][2]):
            stacks[-1] = (stacks[-1][0], position, [*stacks[-1][2], stack[-1]])
        else:
            stacks.append((position, position, stack))
    return [
        Column(start, end, _heading(stack), _holds_sizes(stack, following))
        for (start, end, stack), (_, _, following) in zip(stacks, [*stacks[1:], (0, 0, [])], strict=False)
        if stack
    ]


def _is_arm_value(text: str) -> bool:
    """Rather than a p-value, whose column often has no header."""
    value = read_cell(text)
    return value is not None and (not value.is_bare or value.lead.value > 1)


def _holds_sizes(stack: Sequence[TableCell], following: Sequence[TableCell]) -> bool:
    """Before a column of means, "No. of patients" is how many were measured."""
    header = unmarked(stack[-1].text)
    return bool(_COUNT.fullmatch(header) or (form_of(header).share == "count" and _heading(following).form.average))


def _heading(stack: Sequence[TableCell]) -> Heading:
    return heading_of(tuple((cell.text, cell.column_span) for cell in stack))


def _completes(stack: Sequence[TableCell], before: Sequence[TableCell]) -> bool:
    if (
        not stack
        or not before
        or stack[:-1] != before[:-1]
        or not _SECOND_PART.fullmatch(unmarked(stack[-1].text).replace(" )", ")"))
    ):
        return False
    lead = unmarked(before[-1].text)
    if form_of(stack[-1].text).share == "percent":
        return _COUNT.fullmatch(lead) is not None or not without_size(lead)
    return len(lead.split()) <= 2 and bool(form_of(lead).average or form_of(lead).share == "percent")
