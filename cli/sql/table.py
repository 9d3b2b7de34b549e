"""A result for a person to read."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

import pyarrow as pa

from cli.printing import printable, shortened, warn
from cli.sql.rows import rows_of
from schemas.spreadsheets import as_text

TABLE_ROWS = 1000
_CELL_WIDTH = 200
_NARROWEST = 20  # of a wrapped value, whatever the terminal
_GAP = "  "


def write_table(result: pa.RecordBatchReader, out: BinaryIO) -> None:
    rows = rows_of(result)
    names, *shown = ([_cell(value) for value in row] for row in (result.schema.names, *islice(rows, TABLE_ROWS)))
    widths = [max(map(len, column)) for column in zip(names, *shown, strict=True)]
    room = shutil.get_terminal_size().columns
    wraps = out.isatty() and shown and len(names) > 1 and sum(widths) + len(_GAP) * (len(widths) - 1) > room
    lines = _stacked(names, shown, room) if wraps else _side_by_side(names, shown, widths)
    out.writelines(f"{line.rstrip()}\n".encode() for line in lines)
    if next(rows, None) is not None:
        warn(f"these are the first {TABLE_ROWS:,} rows; another --format, or --out rows.xlsx, gives them all")


def _cell(value: object) -> str:
    return "NULL" if value is None else shortened(printable(as_text(value)), _CELL_WIDTH)


def _side_by_side(names: Sequence[str], rows: Sequence[Sequence[str]], widths: Sequence[int]) -> Iterator[str]:
    for row in (names, ["─" * width for width in widths], *rows):
        yield _GAP.join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))


def _stacked(names: Sequence[str], rows: Sequence[Sequence[str]], room: int) -> Iterator[str]:
    """A line that the terminal wraps would put numbers under the wrong headings."""
    margin = max(map(len, names)) + len(_GAP)
    for number, row in enumerate(rows, 1):
        yield f"─ {number} ".ljust(room, "─")
        for name, cell in zip(names, row, strict=True):
            # Not at hyphens, or a minus could part from its number.
            first, *rest = textwrap.wrap(cell, max(room - margin, _NARROWEST), break_on_hyphens=False) or [""]
            yield name.ljust(margin) + first
            yield from (" " * margin + line for line in rest)
