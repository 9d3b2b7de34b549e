"""A result for Excel, which would read the text of a CSV file in the wrong encoding, and make dates of some."""

from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa

from cli.sql.rows import rows_of
from schemas.errors import MedkgError
from schemas.spreadsheets import as_text

_ROWS, _CHARACTERS, _EXACT = 1_048_575, 32_767, 10**15  # the most that Excel holds under a header, and in a cell
_COLUMN_WIDTH = 18


def write_workbook(result: pa.RecordBatchReader, out: BinaryIO) -> None:
    from xlsxwriter import Workbook

    names = result.schema.names
    with TemporaryDirectory() as spill, Workbook(out, {"constant_memory": True, "tmpdir": spill}) as book:
        sheet, bold = book.add_worksheet("rows"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(names) - 1, _COLUMN_WIDTH)
        for column, name in enumerate(names):
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(rows_of(result), 1):
            if number > _ROWS:
                raise MedkgError(f"a sheet holds {_ROWS:,} rows, and the result has more; write CSV or Parquet")
            for column, value in enumerate(row):
                _write_cell(sheet, number, column, value, names[column])


def _write_cell(sheet: Any, row: int, column: int, value: object, name: str) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | Decimal) and abs(float(value)) < _EXACT:  # which is false of NaN too
        sheet.write_number(row, column, value)
    elif value is not None:
        if len(text := as_text(value)) > _CHARACTERS:
            raise MedkgError(
                f"a cell holds {_CHARACTERS:,} characters, and {name} in row {row:,} has {len(text):,}; "
                "leave that column out, or write CSV or Parquet"
            )
        sheet.write_string(row, column, text)
