"""Rows of a table as a spreadsheet saves it: a workbook, or text separated by commas, semicolons or tabs."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ontology.vocabularies.delimited import column_positions, missing_columns
from ontology.vocabularies.files import File, cut_short, open_bytes, open_text, plain_suffix, wrong_kind
from ontology.vocabularies.metering import check_workbook
from schemas.errors import BadInputError

DELIMITERS = ",;\t"
HEADER_WITHIN_LINES = 100

_Lines = Iterable[tuple[int, list[str]]]
# A possible header: its line, its cells, and a function that reads the lines below it.
_Candidate = tuple[int, list[str], Callable[[], _Lines]]


class Row(NamedTuple):
    line: int
    cells: list[str]  # the required columns, then the optional ones
    surplus: list[str]  # filled cells to the right of the header


def is_workbook(file: File) -> bool:
    return plain_suffix(file) in {".xlsx", ".xlsm", ".xls", ".ods"}


def read_sheet(
    file: File,
    expected: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    quoted: bool = True,
    full_rows: bool = False,
) -> Iterator[Row]:
    """The filled rows under the first header that names the `required` columns, in the first sheet that has one.

    With `full_rows`, as a publisher writes them, a row with fewer cells than the header was cut.
    """
    missing = list(required)
    for line, header, below in _headers(file, quoted):
        lacking = missing_columns(header, required)
        if not lacking:
            return _rows(file, line, header, below(), [*required, *optional], full_rows)
        missing = min(missing, lacking, key=len)
    raise wrong_kind(file, expected, f"no header row has the column {', '.join(missing)}")


def named_column(file: File, names: Sequence[str]) -> str | None:
    """The first of the names in the first row that could be a header with any of them."""
    headers = (header for _, header, _ in _headers(file, quoted=True))
    return next((name for header in headers for name in names if not missing_columns(header, [name])), None)


def _headers(file: File, quoted: bool) -> Iterator[_Candidate]:
    return _workbook_headers(file) if is_workbook(file) else _text_headers(file, quoted)


def _rows(
    file: File, header_line: int, header: list[str], body: _Lines, columns: list[str], full_rows: bool
) -> Iterator[Row]:
    positions = column_positions(header, columns)
    for column, position in zip(columns, positions, strict=True):
        if not missing_columns(header[position + 1 :], [column]):
            raise BadInputError(f"{file}, line {header_line}: two columns are named {column!r}. Rename one.")
    width = max(index for index, name in enumerate(header) if name.strip()) + 1
    present = [column for column, position in zip(columns, positions, strict=True) if position >= 0]
    for line, raw in body:
        wanted = [_tidy(raw[position]) if 0 <= position < len(raw) else "" for position in positions]
        # Tables pasted together repeat their header.
        if not any(map(str.strip, raw)) or not missing_columns(wanted, present):
            continue
        if full_rows and len(raw) < width:
            raise cut_short(file, f"line {line}, {raw[0][:40]!r}, has {len(raw)} of {width} columns")
        yield Row(line, wanted, [cell for cell in map(_tidy, raw[width:]) if cell])


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip()


def _text_headers(file: File, quoted: bool) -> Iterator[_Candidate]:
    """The header decides the delimiter, so each line at the top is split by each."""
    with open_text(file) as text:
        top = [line[: csv.field_size_limit()] for line in islice(text, HEADER_WITHIN_LINES)]
    for number, line in enumerate(top, 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, cells, partial(_text_below, file, number, delimiter, quoted)


def _text_below(file: File, header_line: int, delimiter: str, quoted: bool) -> _Lines:
    with open_text(file) as text:
        rows = csv.reader(
            islice(text, header_line, None),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = header_line + 1
        try:
            for cells in rows:
                yield line, cells
                line = header_line + rows.line_num + 1
        except csv.Error as error:
            raise BadInputError(
                f"{file}, line {line}: a quoted cell does not end at a separator ({error}). Close the quotation "
                "mark and double any inside the cell; if the file is cut short, save it again."
            ) from error


def _workbook_headers(file: File) -> Iterator[_Candidate]:
    from python_calamine import CalamineError, CalamineWorkbook

    with open_bytes(file) as stream:
        content = stream.read()
        check_workbook(content, str(file))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            values = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            lines = [(number, [_cell_text(value) for value in row]) for number, row in enumerate(values, 1)]
            for number, cells in lines[:HEADER_WITHIN_LINES]:
                yield number, cells, partial(islice, lines, number, None)
    except CalamineError as error:
        raise cut_short(file, f"it cannot be read as a workbook ({error})") from error


def _cell_text(value: object) -> str:
    # A workbook stores every number as a float, numeric codes too.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
