"""A table's values, each with the heading above it and the labels to its left."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from extraction.arm_values.columns import Column, columns_of, own_text
from extraction.arm_values.forms import form_of
from extraction.arm_values.headings import GRADE, LONGEST_HEADING, heading_of, sizes_in, without_size
from extraction.arm_values.printed import read_cell, unmarked
from extraction.tables import Table
from schemas.documents import TableCell

# N, No. of patients, Number of subjects evaluated
_SIZE_LABEL = re.compile(
    r"\(?(?:total )?(?:n|no\.?|number|sample size|(?:patients|subjects|participants)(?:,? \(?n)?)"
    r"(?: of)?(?: (?:evaluable|treated|randomi[sz]ed))?(?: (?:patients|subjects|participants|pts))?"
    r"(?: (?:treated|dosed|analy[sz]ed|evaluated|evaluable|assessed|randomi[sz]ed|at risk|studied))?"
    r"(?: \((?:(?:fe)?males|(?:wo)?men|itt|pp)\))?(?:,? \(?n)?\)?(?: ?[=:])?",
    re.IGNORECASE,
)
_OPENS_WITH_NUMBER = re.compile(
    r"[-−–+<˂>≤≥(\[ ]{0,3}(?:(?:US)?[$€£] ?)?\.?[0-9][0-9.,·]{0,12}+(?: to \S+$|(?! ?[-–]?[0-9. ]{0,6}[A-Za-zµμ]))"
)
_NO_VALUE = re.compile(r"[-−–—‑.… ]*|n/?[adres]|not \w+|none|ref(?:erence)?\.?|p ?[<=>].*", re.IGNORECASE)
_ENDPOINT = re.compile(r"survival|response", re.IGNORECASE)
CAPTION = re.compile(r"table ?[0-9IVX]", re.IGNORECASE)
_MOST_HEADER_ROWS = 8
_MOST_LABEL_COLUMNS = 3
_MOST_COLUMNS = 60  # a wider table is a matrix of data, not a report by arm


class Line(NamedTuple):
    row: int
    labels: tuple[str, ...]  # from left to right, without footnote marks
    cells: Sequence[tuple[Column, Sequence[TableCell]]]  # an `n` and its `%` may stand in two cells
    is_title: bool = False  # it opens a section


class Layout:
    def __init__(self, table: Table, title: str = "", notes: Sequence[str] = ()) -> None:
        """`title` and `notes` are those that stand around the table as ordinary text."""
        self.table, self._rows, self._title_above, self._notes_below = table, table.rows, title, notes

    @cached_property
    def caption(self) -> str:
        """A label's table often has its title as the first row."""
        titles = [text for row in range(self._body_start) if (text := self._title(row))]
        return unmarked(
            " ".join([self.table.caption.text, *titles] if self.table.caption else titles or [self._title_above])
        )

    @cached_property
    def stub(self) -> str:
        """The header of the label columns."""
        return " ".join(dict.fromkeys(text for row in self._header_rows for text in self._labels(row)))

    @cached_property
    def last_stub(self) -> str:
        """The header of the label column that is nearest to the values."""
        cells = (self._rows[row][self._label_columns - 1] for row in reversed(self._header_rows))
        return next((unmarked(cell.text) for cell in cells if cell and cell.text), "")

    @cached_property
    def footnotes(self) -> list[str]:
        """With those that were set as the table's last rows."""
        last = len(self._rows)
        while last > self._body_start and len(self._texts(last - 1)) == 1:
            last -= 1
        rows = (self._texts(row)[0] for row in range(last, len(self._rows)))
        return [*(note.text for note in self.table.footnotes), *rows, *self._notes_below]

    @cached_property
    def columns(self) -> list[Column]:
        headers = [self._rows[row] for row in self._header_rows]
        return columns_of(headers, self._rows[self._body_start :], self._label_columns) if headers else []

    def lines(self) -> Iterator[Line]:
        if len(self._rows[0]) > _MOST_COLUMNS or not self.columns:
            return
        columns, outer, title = self.columns, "", ""
        for row in range(self._header_rows[-1] + 1, len(self._rows)):
            labels = self._labels(row)
            if any(len(label) > LONGEST_HEADING for label in labels):
                continue
            if self._has_values(row) and not self._is_size_row(row):
                if self._label_columns > 1 and labels:
                    first = self._rows[row][0]
                    labels = labels if first and first.text else (outer, *labels)
                    outer = labels[0] if len(labels) > 1 else ""
                # A value merged down from the row above is that row's.
                own = [cell if cell and cell.row_index == row else None for cell in self._rows[row]]
                cells = [(column, found) for column in columns if (found := column.cells(own))]
                yield Line(row, tuple(filter(None, labels)), cells)
                continue
            if labels and not _SIZE_LABEL.fullmatch(labels[-1]):
                title = labels[-1]
            if self._restates_header(row):
                restated = [column.restated(self._rows[row], self._is_size_row(row)) for column in columns]
                columns = [column.scoped(top, title) for column, top in zip(restated, self.columns, strict=True)]
            elif not labels and len(texts := self._texts(row)) == 1 and not _NO_VALUE.fullmatch(texts[0]):
                labels = (unmarked(texts[0][:LONGEST_HEADING]),)
            elif any(not _is_p_value(text) for text in self._value_texts(row, columns)):
                yield Line(row, labels, ())
                continue
            if labels and not _SIZE_LABEL.fullmatch(labels[-1]):
                outer = ""
                yield Line(row, labels, (), is_title=True)

    @cached_property
    def _body_start(self) -> int:
        for row in range(1, min(len(self._rows), _MOST_HEADER_ROWS + 1)):
            first, *others = self._rows[row]
            values = [cell for cell in others if cell and cell is not first and _is_value(cell.text)]
            if row < self.table.block.header_rows:
                # Within a marked header, a bare number is a dose or a visit.
                values = [cell for cell in values if (value := read_cell(cell.text)) and value.second]
            labels = self._rows[row][: values[0].column_index] if values else ()
            # "All % | 3 %" is still a header, of grades.
            if any(
                cell and cell.text and cell.row_index == row and (cell is first or cell.text[-1] != "%")
                for cell in labels
            ):
                return row
        return min(self.table.block.header_rows, len(self._rows))

    @cached_property
    def _label_columns(self) -> int:
        body = self._rows[self._body_start :]
        for column in range(1, min(_MOST_LABEL_COLUMNS + 1, len(self._rows[0]))):
            texts = [text for row in body if not _NO_VALUE.fullmatch(text := own_text(row, column))]
            if 2 * sum(map(_is_value, texts)) > len(texts):
                return column
        return 1

    @cached_property
    def _header_rows(self) -> list[int]:
        rows = [row for row in range(self._body_start) if not self._title(row)]
        # What follows the first section row belongs to the body.
        headed = [row for row in rows if any(own_text(self._rows[row], c) for c in self._value_columns)]
        ends = (row for row in rows if headed and row > headed[0] and row not in headed)
        end = next(ends, self._body_start)
        headed = [row for row in headed if row < max(end, self.table.block.header_rows)]
        return headed[:-1] if len(headed) > 1 and self._is_sized_title(headed[-1]) else headed

    def _is_sized_title(self, row: int) -> bool:
        """`Overall survival | N=444 | N=222` opens a section, though it looks like the header's last row."""
        label, *texts = self._texts(row)
        is_endpoint = own_text(self._rows[row], 0) and _ENDPOINT.search(label)
        return bool(is_endpoint) and all(sizes_in(text) and not without_size(text) for text in texts)

    @property
    def _value_columns(self) -> range:
        return range(self._label_columns, len(self._rows[0]))

    def _title(self, row: int) -> str | None:
        texts, first = self._texts(row), self._rows[row][0]
        is_title = len(texts) == 1 and (
            CAPTION.match(texts[0]) or (row == 0 and first and first.column_span > 1 and first.text)
        )
        return texts[0] if is_title else None

    def _texts(self, row: int) -> list[str]:
        return [text for column in range(len(self._rows[row])) if (text := own_text(self._rows[row], column))]

    def _labels(self, row: int) -> tuple[str, ...]:
        cells = self._rows[row][: self._label_columns]
        return tuple(dict.fromkeys(text for cell in cells if cell and (text := unmarked(cell.text))))

    def _value_texts(self, row: int, columns: Sequence[Column]) -> list[str]:
        return [
            cell.text
            for column in columns
            if not column.heading.is_unreadable
            for cell in column.cells(self._rows[row])
        ]

    def _has_values(self, row: int) -> bool:
        return any(_is_value(own_text(self._rows[row], column)) for column in self._value_columns)

    def _is_size_row(self, row: int) -> bool:
        labels = self._labels(row)
        if not labels or not _SIZE_LABEL.fullmatch(labels[-1]):
            return False
        return all(value.is_bare for text in self._texts(row) if (value := read_cell(text)))

    def _restates_header(self, row: int) -> bool:
        """Sizes, grades or arms, stated anew for the rows below."""
        texts = [text for column in self._value_columns if (text := unmarked(own_text(self._rows[row], column)))]
        if self._is_size_row(row) or any(sizes_in(text) for text in texts):
            return True
        if all(_NO_VALUE.fullmatch(text) for text in texts):
            return False
        if any(len(text) <= LONGEST_HEADING and (GRADE.search(text) or form_of(text).share) for text in texts):
            return True
        labels = self._labels(row)
        is_unlabelled = not labels or labels[0] in self.stub
        return len(set(texts)) > 1 and (
            is_unlabelled or all(text[0].isalpha() and heading_of(((text, 1),)).arm for text in texts)
        )


def _is_value(text: str) -> bool:
    if len(text) > LONGEST_HEADING:
        return False
    return read_cell(text) is not None or (bool(_OPENS_WITH_NUMBER.match(text)) and not sizes_in(text))


def _is_p_value(text: str) -> bool:
    return text[:1] in "pP" and _NO_VALUE.fullmatch(text) is not None
