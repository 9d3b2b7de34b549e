"""Some rows of a table under its header, from the lines of its text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from markupsafe import Markup

from api.workspace.marking import Marker
from retrieval.answers.units import unmarked_header_rows
from retrieval.rows import Row
from schemas.documents import CELL_SEPARATOR

_TOP_ROWS = 4
_SHORT_HEAD = 130  # characters, down the longest cells of its rows
_SHORT_NUMBER = re.compile(r"[-−–<>≤≥(\s]*\.?\d.{0,24}")


class Cell(NamedTuple):
    html: Markup
    role: Literal["label", "n"] | None  # a row's label stays in view, and a number on one line
    rows: int
    columns: int


class Line(NamedTuple):
    cells: list[Cell]
    is_marked: bool


class Table(NamedTuple):
    head: list[Line]
    body: list[Line]
    rows_before: int  # of the body, that are not shown
    rows_after: int

    @property
    def has_short_head(self) -> bool:
        """A taller one, kept in view, could cover the rows on a phone."""
        return sum(max((len(cell.html) for cell in line.cells), default=0) for line in self.head) <= _SHORT_HEAD


class _Place(NamedTuple):
    start: int
    end: int
    columns: int = 1


def lines_of(block: Row, marker: Marker) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The spans of the header's rows, and of the others. Most of openFDA's tables mark no header."""
    lines = marker.text(block["start_char"], block["end_char"]).split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=block["start_char"])
    spans = [(start, start + len(line)) for start, line in zip(starts, lines, strict=False)]
    header_rows = block["header_rows"] or unmarked_header_rows(lines)
    return spans[:header_rows], spans[header_rows:]


def table_of(block: Row, spans: Sequence[tuple[int, int]], marker: Marker, irregular: Mapping[int, Row]) -> Table:
    """With the rows that these spans touch. `irregular` has those cells by their start."""
    header, others = lines_of(block, marker)
    lines, head = header + others, range(len(header))
    body = [
        at
        for at in range(len(head), len(lines))
        if any(lines[at][0] < end and lines[at][1] > start for start, end in spans)
    ]
    has_irregular = any(block["start_char"] <= at < block["end_char"] for at in irregular)
    # A cell may reach down from a row that is not shown.
    grid = _grid(lines, range(len(lines)) if has_irregular else [*head, *body], marker, irregular)
    before = body[0] - len(head) if body else 0
    shown = [list(_lines([grid[at] for at in part], marker)) for part in (head, body)]
    return Table(shown[0], shown[1], before, len(lines) - len(head) - len(body) - before)


def with_headings(block: Row, spans: Sequence[tuple[int, int]], marker: Marker) -> list[tuple[int, int]]:
    """And above each span the nearest row with only a label; and the top rows, if no header names the columns."""

    def is_label(line: tuple[int, int]) -> bool:
        return not marker.text(*line).partition(CELL_SEPARATOR)[2].strip("| ")

    header, lines = lines_of(block, marker)
    labels = list(filter(is_label, lines))
    top = lines[:_TOP_ROWS] if all(map(is_label, header)) and labels != lines else []
    return [*spans, *top, *(labels[at - 1] for span in spans if (at := bisect_left(labels, span)))]


def _grid(
    lines: Sequence[tuple[int, int]], wanted: Sequence[int], marker: Marker, irregular: Mapping[int, Row]
) -> dict[int, list[_Place]]:
    """For each row and column, the cell that covers it."""
    grid: dict[int, list[_Place]] = {}
    covered: dict[tuple[int, int], _Place] = {}
    for row in wanted:
        (first, last), places = lines[row], grid.setdefault(row, [])
        line, at = marker.text(first, last) + CELL_SEPARATOR, first
        while at <= last:
            if cell := irregular.get(at):
                place = _Place(at, cell["end_char"], cell["column_span"])
                for down in range(cell["row_span"]):
                    covered |= {(row + down, len(places) + across): place for across in range(place.columns)}
            else:
                place = _Place(at, first + line.index(CELL_SEPARATOR, at - first))
            places.append(covered.get((row, len(places)), place))
            at = place.end + len(CELL_SEPARATOR)
    return grid


def _lines(rows: Sequence[list[_Place]], marker: Marker) -> Iterator[Line]:
    heights = Counter(place for places in rows for place in set(places))
    for places in rows:
        cells = [
            Cell(
                marker.html(place.start, place.end),
                _role(marker.text(place.start, place.end), place is places[0] and place.columns == 1 < len(places)),
                heights.pop(place),
                place.columns,
            )
            for place in places
            if place in heights
        ]
        yield Line(cells, any("<mark" in cell.html for cell in cells))


def _role(text: str, leads_its_row: bool) -> Literal["label", "n"] | None:
    return "label" if leads_its_row else "n" if _SHORT_NUMBER.fullmatch(text) else None
