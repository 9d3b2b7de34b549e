"""A table as a grid, with its merged cells put in their places."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from schemas.errors import BadInputError
from schemas.limits import TABLE_COLUMNS, TABLE_LABEL_CHARACTERS, TABLE_POSITIONS

Spans = Mapping[tuple[int, int], tuple[int, int]]  # (row, column) to (rows, columns) covered


class Grid(NamedTuple):
    rows: Sequence[Sequence[str | None]]  # None where a merged cell covers the position
    header_rows: int = 0
    spans: Spans | None = None


def check_table_size(rows: int, columns: int, earlier: int = 0) -> int:
    """Returns the positions with those of the `earlier` tables. Extractors read a table as a full rectangle."""
    if columns > TABLE_COLUMNS:
        raise BadInputError(f"too large: a table spans over {TABLE_COLUMNS} columns")
    if (positions := earlier + rows * columns) > TABLE_POSITIONS:
        raise BadInputError(f"too large: the rows times the columns of its tables are over {TABLE_POSITIONS:,}")
    return positions


def lay_out(rows: Sequence[list[str]], header_rows: int, spans: Spans) -> Grid:
    """Takes cells as markup lists them, so `spans` is keyed by a cell's place in its row. Drops rows with no text."""
    _check_labels(rows, header_rows, spans)
    placed, placed_spans = _place(rows, spans) if spans else (rows, {})
    kept = [any(row) for row in placed]
    if all(kept):
        return Grid(placed, header_rows, placed_spans)
    before = list(accumulate(kept, initial=0))
    return Grid(
        [row for row, keep in zip(placed, kept, strict=True) if keep],
        before[header_rows],
        {
            (before[row], column): (before[row + height] - before[row], width)
            for (row, column), (height, width) in placed_spans.items()
            if kept[row]
        },
    )


def _check_labels(rows: Sequence[list[str]], header_rows: int, spans: Spans) -> None:
    """Extractors read each row against the header, and against the merged cells that reach it."""
    header = sum(len(text) for row in rows[:header_rows] for text in row)
    merged = sum(len(rows[row][place]) * min(height, len(rows)) for (row, place), (height, _) in spans.items())
    if header * (len(rows) - header_rows) + merged > TABLE_LABEL_CHARACTERS:
        raise BadInputError(
            f"too large: a table's header and merged cells, counted for each row, have over "
            f"{TABLE_LABEL_CHARACTERS:,} characters"
        )


def _place(rows: Sequence[list[str]], spans: Spans) -> tuple[Sequence[Sequence[str | None]], Spans]:
    placed: list[Sequence[str | None]] = []
    placed_spans = {}
    covered_until: dict[int, int] = {}  # column to the first row that no cell above reaches
    spanning_rows = {row for row, _ in spans}
    reach = 0
    for index, cells in enumerate(rows):
        if index >= reach and index not in spanning_rows:
            placed.append(cells)
            continue
        row: list[str | None] = []
        for place, text in enumerate(cells):
            while covered_until.get(len(row), 0) > index:
                row.append(None)
            column = len(row)
            row.append(text)
            if span := spans.get((index, place)):
                height, width = min(span[0], len(rows) - index), span[1]
                check_table_size(len(rows), column + width)
                placed_spans[index, column] = (height, width)
                row.extend([None] * (width - 1))
                covered_until.update(dict.fromkeys(range(column, column + width), index + height))
                reach = max(reach, index + height)
        while covered_until.get(len(row), 0) > index:
            row.append(None)
        placed.append(row)
        check_table_size(len(rows), len(row))
    return placed, placed_spans
