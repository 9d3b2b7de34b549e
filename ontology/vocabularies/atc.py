"""The ATC index: level 5 are drugs, and the four levels above are their classes."""

import re
from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.files import cut_short, find_member, wrong_kind
from ontology.vocabularies.spreadsheet import read_sheet
from ontology.word_lists import rows
from schemas.concepts import Family, Term

EXPECTED = "the ATC index as CSV, with the columns atc_code and atc_name"
CODE = re.compile(r"[A-Z](\d\d([A-Z]([A-Z](\d\d)?)?)?)?")
PARENT_LENGTH = {1: 0, 3: 1, 4: 3, 5: 4, 7: 5}
DRUG_LENGTH = 7


def read(path: Path) -> Iterator[Term]:
    file = find_member(path, r"[^/]*ATC[^/]*\.csv", EXPECTED)
    # A drug has one row for each defined daily dose.
    entries = read_sheet(file, EXPECTED, ("atc_code", "atc_name"), full_rows=True)
    labels = {row.cells[0]: row.cells[1] for row in entries}
    leftovers = {name for (name,) in rows("atc_leftovers.txt")}
    for code, label in labels.items():
        if not CODE.fullmatch(code):
            raise wrong_kind(file, EXPECTED, f"{code!r} is not an ATC code")
        parent = code[: PARENT_LENGTH[len(code)]]
        if parent and parent not in labels:
            raise cut_short(file, f"{code} is listed without its class {parent}")
        if label.lower() in leftovers:
            label = f"{labels.get(parent, 'ATC')}, {label}"
        family: Family = "drug" if len(code) == DRUG_LENGTH else "drug_class"
        yield Term(f"ATC:{code}", family, label, parents=(f"ATC:{parent}",) if parent else ())
