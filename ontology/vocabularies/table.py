"""A user's own lexicon: `code`, `family`, `label`, and optional `synonyms` and `parents` split by `|`."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import get_args

from ontology.vocabularies.files import File, find_member
from ontology.vocabularies.spreadsheet import Row, read_sheet
from ontology.vocabularies.terms import names
from schemas.concepts import Family, Term
from schemas.errors import BadInputError

EXPECTED = "a CSV, TSV or xlsx table with the columns code, family and label"
REQUIRED = ("code", "family", "label")
LOCAL = "LOCAL:"
FAMILIES: dict[str, Family] = {family: family for family in get_args(Family)}
CURIE = re.compile(r"[A-Za-z][\w.-]*:\S.*")
# What a spreadsheet makes of a code that it takes for a number or a date: 1.23E+11, 2160-01-01, 1-Mar.
MANGLED = re.compile(r"\d[.,]\d+E\+\d+|\d{4}-\d\d-\d\d( .*)?|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


def read(path: Path) -> Iterator[Term]:
    file = find_member(path, r"[^/]*\.(csv|tsv|xlsx)", EXPECTED) if path.suffix.lower() == ".zip" else path
    terms: dict[str, Term] = {}
    lines: dict[str, int] = {}
    for row in read_sheet(file, EXPECTED, REQUIRED, ("synonyms", "parents")):
        term = _term(file, row)
        first = terms.setdefault(term.code, term)
        first_line = lines.setdefault(term.code, row.line)
        if (first.family, first.label) != (term.family, term.label):
            problem = f"code {row.cells[0]!r} is already the {first.family} {first.label!r} on line {first_line}"
            raise _refusal(file, row.line, problem, "Give each concept its own code, and other names as synonyms")
        first.synonyms = tuple(dict.fromkeys(first.synonyms + term.synonyms))
        first.parents = tuple(dict.fromkeys(first.parents + term.parents))
    _check_parents(file, terms, lines)
    yield from terms.values()


def _check_cells(file: File, row: Row) -> None:
    code, _, _, synonyms, parents = row.cells
    if row.surplus:
        problem = f"{row.surplus[0]!r} is under no column"
        raise _refusal(file, row.line, problem, "Name its column, or quote the cell that holds the separator")
    for column, cell in zip(REQUIRED, row.cells, strict=False):
        if not cell:
            problem = f"the row {' '.join(filter(None, row.cells))!r} has no {column}"
            raise _refusal(file, row.line, problem, "Fill it in, or remove the row")
    for cell in row.cells:
        if SPREADSHEET_ERROR.fullmatch(cell):
            raise _refusal(file, row.line, f"{cell!r} is a spreadsheet's error", "Mend the formula or empty the cell")
        if CONTROL_CHARACTER.search(cell):
            raise _refusal(file, row.line, f"{cell!r} holds a control character", "Retype the cell")
    for cell in (code, synonyms, parents):
        if any("\n" in item.strip() for item in cell.split("|")):
            problem = f"the line break in {cell!r} may or may not separate two entries"
            raise _refusal(file, row.line, problem, "Replace it with | or a space")
    if MANGLED.fullmatch(code):
        problem = f"code {code!r} looks like a spreadsheet's date or rounded number"
        raise _refusal(file, row.line, problem, f"Retype it as text; if it is right, write {LOCAL}{code}")


def _term(file: File, row: Row) -> Term:
    _check_cells(file, row)
    code, family, label, synonyms, parents = row.cells
    known = FAMILIES.get(re.sub(r"[\s-]+", "_", family.lower()))
    if known is None:
        raise _refusal(file, row.line, f"family {family!r} is unknown", f"Use one of {', '.join(FAMILIES)}")
    label = " ".join(label.split())
    return Term(_curie(code), known, label, names(_items(synonyms), label), tuple(map(_curie, _items(parents))))


def _items(cell: str) -> list[str]:
    return [" ".join(item.split()) for item in cell.split("|") if item.strip()]


def _curie(code: str) -> str:
    return code if CURIE.fullmatch(code) else LOCAL + code


def _check_parents(file: File, terms: dict[str, Term], lines: dict[str, int]) -> None:
    for term in terms.values():
        for parent in term.parents:
            if parent.startswith(LOCAL) and parent not in terms:
                problem = f"parent {parent.removeprefix(LOCAL)!r} is not a code of this table"
                fix = "Add its row, or give another vocabulary's code with its prefix; separate parents by |"
                raise _refusal(file, lines[term.code], problem, fix)
            if parent not in terms and re.search(r"[\s,;]", parent):
                raise _refusal(file, lines[term.code], f"parent {parent!r} is not one code", "Separate parents by |")
    try:
        TopologicalSorter({code: term.parents for code, term in terms.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        problem = f"{cycle[0]!r} is its own ancestor ({' > '.join(cycle)})"
        raise _refusal(file, lines[cycle[0]], problem, "Remove one of these parents") from error


def _refusal(file: File, line: int, problem: str, fix: str) -> BadInputError:
    return BadInputError(f"{file}, line {line}: {problem}. {fix}.")
