"""Rows of the delimited files that publishers issue, checked for their kind and for being whole."""

import csv
from collections.abc import Iterator, Sequence

from ontology.vocabularies.files import File, cut_short, open_text, wrong_kind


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
        positions: list[int] = []
        try:
            header = next(rows, [])
            missing = missing_columns(header, required)
            if missing:
                raise wrong_kind(file, expected, f"it has no column {', '.join(missing)}")
            positions = column_positions(header, [*required, *optional])
            for row in rows:
                if len(row) >= len(header):
                    yield [row[position] if position >= 0 else "" for position in positions]
                elif row:
                    raise cut_short(file, f"line {rows.line_num} has {len(row)} of {len(header)} columns")
        except csv.Error as error:
            evidence = f"line {rows.line_num} is not a whole row ({error})"
            raise (cut_short(file, evidence) if positions else wrong_kind(file, expected, evidence)) from error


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


def _column_key(name: str) -> str:
    return "".join(name.replace("_", " ").split()).casefold()
