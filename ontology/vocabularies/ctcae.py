"""CTCAE version 5: adverse events under their organ classes."""

from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.curies import code_from_name
from ontology.vocabularies.files import find_member, wrong_kind
from ontology.vocabularies.spreadsheet import read_sheet
from schemas.concepts import Term

EXPECTED = "the CTCAE v5 workbook, or its first sheet as TSV"
COLUMNS = ("MedDRA Code", "MedDRA SOC", "CTCAE Term")
CATCH_ALL = "Other, specify"


def read(path: Path) -> Iterator[Term]:
    file = find_member(path, r"CTCAE[^/]*\.(xlsx|tsv)", EXPECTED)
    organ_classes: dict[str, str] = {}
    for row in read_sheet(file, EXPECTED, COLUMNS, full_rows=True):
        code, organ_class, label = (" ".join(cell.split()) for cell in row.cells)
        code = code.removesuffix(".0")
        if not code.isdecimal():
            raise wrong_kind(file, EXPECTED, f"{code!r} is not a MedDRA code")
        parent = organ_classes.setdefault(organ_class, code_from_name("CTCAE", organ_class))
        # The text is NCI's and open, so it goes under a code of its own rather than under MedDRA's.
        term = Term(f"CTCAE:{code}", "adverse_event", label, parents=(parent,))
        if label.endswith(CATCH_ALL):  # it borrows the code of its whole organ class
            term.cross_references = (f"MEDDRA:{code}",)
        else:
            term.same_as = (f"MEDDRA:{code}",)
        yield term
    for label, code in organ_classes.items():
        yield Term(code, "adverse_event", label)
