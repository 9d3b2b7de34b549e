"""Ids from a file: a plain list, or the column of a table as a registry, PubMed or a spreadsheet exports it."""

import re
from collections.abc import Iterator
from pathlib import Path

from jobs.fetch.services import open_service
from jobs.fetch.services.rest import RestService
from jobs.fetch.sources import open_source
from ontology.vocabularies.files import open_text
from ontology.vocabularies.spreadsheet import is_workbook, named_column, read_sheet
from schemas.errors import BadInputError, UsageError
from schemas.home import Home

_COLUMNS = {
    "nct": ("NCT Number", "NCT ID", "NCT"),
    "pmid": ("PMID", "PubMed ID"),
    "pmcid": ("PMCID", "PMC ID"),
    "doi": ("DOI",),
    None: ("Set ID", "URL", "ID"),
}


def ids_in_file(home: Home, source: str, file: Path) -> list[str]:
    service = open_service(open_source(home, source))
    try:
        ids = [
            _checked(service, file, line, text) for line, text in _entries(file, _COLUMNS[service.adapter.id_scheme])
        ]
    except BadInputError as error:
        raise UsageError(str(error)) from error
    if not ids:
        raise UsageError(f"{file} holds no id")
    return ids


def _entries(file: Path, columns: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    if (column := named_column(file, columns)) or is_workbook(file):
        rows = read_sheet(file, f"a list of ids, or a table with the column {columns[0]}", [column or columns[0]])
        yield from ((row.line, row.cells[0]) for row in rows if row.cells[0])
        return
    with open_text(file) as text:
        lines = [(number, cells) for number, line in enumerate(text, 1) if (cells := _cells(line))]
    for number, cells in lines:
        if len(cells) > 1 and len(lines) > 1:  # in a table with no header, a year or a rank would pass for a PMID
            raise UsageError(f"{file}, line {number}: give one id a line, or head the column of ids {columns[0]}")
        yield from ((number, cell) for cell in cells)


def _cells(line: str) -> list[str]:
    # An address or a DOI may hold a comma or a semicolon.
    parts = [] if line.lstrip().startswith("#") else re.split("\t" if "/" in line else "[,;\t]", line)
    return [cell for part in parts if (cell := part.strip().strip("\"'"))]


def _checked(service: RestService, file: Path, line: int, text: str) -> str:
    """It is returned as written: an address's normal form hides its keys."""
    text = re.sub(r"^([0-9]+)\.0$", r"\1", text)  # a column of numbers with a gap in it, from pandas
    try:
        service.normal_id(text)
    except UsageError as error:
        raise UsageError(f"{file}, line {line}: {error}") from error
    return text
