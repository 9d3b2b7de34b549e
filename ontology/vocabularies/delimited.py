"""Rows of the delimited files that publishers issue, checked for their kind and for being whole."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from ontology.vocabularies.files import File, cut_short, open_text, wrong_kind


def whole_lines(file: File, encoding: str = "utf-8-sig") -> Iterator[str]:
    """Lines without their ends, for a publisher that ends every line: a last one without an end was cut."""
    with open_text(file, encoding) as text:
        for number, line in enumerate(text, 1):
            if number > 1 and not line.endswith("\n"):
                raise cut_short(file, f"it ends in the middle of line {number}")
            yield line.rstrip("\n")


def read_rows(
    file: File,
    expected: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    delimiter: str = "\t",
    quoted: bool = False,
    encoding: str = "utf-8-sig",
) -> Iterator[list[str]]:
    """The `required` then the `optional` cells of each row under a header line, which is matched in any case.

    `expected` completes "Give ..." in a refusal. An optional column that the file lacks reads as empty.
    """
    with open_text(file, encoding) as text:
        rows = csv.reader(
            text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, strict=True
        )
        header: list[str] = []
        try:
            header = next(rows, [])
            yield from _under_columns(file, expected, header, rows, required, optional, len(header))
        except csv.Error as error:
            evidence = f"line {rows.line_num} is not a whole row ({error})"
            is_right_kind = not missing_columns(header, required)
            raise (cut_short(file, evidence) if is_right_kind else wrong_kind(file, expected, evidence)) from error


def named_cells(
    file: File, expected: str, lines: Iterator[str], required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[list[str]]:
    """As `read_rows`, from tab-separated lines with `#` comments, of which the first is the header."""
    header = next(lines, "").split("\t")
    rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    # These publishers leave out the empty cells at the end of a row.
    width = max(column_positions(header, [*required, *optional])) + 1
    cells = None
    for cells in _under_columns(file, expected, header, rows, required, optional, width):
        yield [cell.strip() for cell in cells]
    if cells is None:
        raise cut_short(file, "it has a header and no rows")


def _under_columns(
    file: File,
    expected: str,
    header: list[str],
    rows: Iterable[list[str]],
    required: Sequence[str],
    optional: Sequence[str],
    width: int,
) -> Iterator[list[str]]:
    if missing := missing_columns(header, required):
        raise wrong_kind(file, expected, f"it has no column {', '.join(missing)}; {_first_line(header)}")
    positions = column_positions(header, [*required, *optional])
    for number, row in enumerate(rows, 2):  # as a spreadsheet counts
        if not any(map(str.strip, row)):
            continue
        if len(row) >= width:
            yield [row[position] if position >= 0 else "" for position in positions]
        else:
            raise cut_short(file, f"row {number}, {row[0][:40]!r}, has {len(row)} of {len(header)} columns")


def _first_line(header: list[str]) -> str:
    """A spreadsheet may have changed the separators, added quotes or put a title first."""
    return f"its header is read as {[name[:30] for name in header[:3]]}" if header else "it is empty"


def read_records(
    file: File, expected: str, fields: int, *, terminator: str = "|", encoding: str = "utf-8-sig"
) -> Iterator[list[str]]:
    """Rows of a file without a header in which `terminator` ends each of `fields` fields, as in NLM's RRF."""
    with open_text(file, encoding) as text:
        for number, line in enumerate(text, 1):
            record = line.split(terminator)
            if len(record) == fields + 1:
                yield record
            elif line.strip():
                evidence = f"line {number} has {len(record) - 1} fields ending in {terminator}, not {fields}"
                raise wrong_kind(file, expected, evidence) if number == 1 else cut_short(file, evidence)


def column_positions(header: Sequence[str], columns: Sequence[str]) -> list[int]:
    """Where each column is, whatever its case, spaces and underscores; -1 where the header lacks it."""
    names = [_column_key(name) for name in header]
    return [names.index(key) if key in names else -1 for key in map(_column_key, columns)]


def missing_columns(header: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [name for name, position in zip(columns, column_positions(header, columns), strict=True) if position < 0]


def split_list(cell: str, separator: str = "|") -> list[str]:
    return [item for part in cell.split(separator) if (item := part.strip())]


def _column_key(name: str) -> str:
    return "".join(name.replace("_", " ").split()).casefold()
