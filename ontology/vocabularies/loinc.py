"""LOINC: the full table, the core table, or a Top 2000 list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.delimited import read_rows
from ontology.vocabularies.files import find_member, find_members, wrong_kind
from ontology.vocabularies.spreadsheet import read_sheet
from ontology.vocabularies.terms import names
from schemas.concepts import Term

EXPECTED = "the LOINC release, or its Loinc.csv, LoincTableCore.csv or Top 2000 CSV"
OPTIONAL = ("LOINC_NUM", "LOINC #", "SHORTNAME", "DisplayName", "COMPONENT", "CLASSTYPE", "SCALE_TYP", "STATUS")
# The check digit is not tested: the publisher's table decides which codes exist.
CODE = re.compile(r"\d+-\d")
LABORATORY, CLINICAL = "1", "2"


def read(path: Path) -> Iterator[Term]:
    file = find_member(path, r"Loinc(TableCore)?\.csv", EXPECTED)
    successors = _successors(path)
    seen: set[str] = set()
    for row in read_sheet(file, EXPECTED, ("LONG_COMMON_NAME",), OPTIONAL, full_rows=True):
        label, table_code, list_code, short_name, display_name, component, class_type, scale, status = row.cells
        code, class_type = table_code or list_code, class_type.removesuffix(".0")
        if not CODE.fullmatch(code):
            raise wrong_kind(file, EXPECTED, f"the code of {label!r}, {code!r}, is not a LOINC code")
        if code in seen:
            continue
        seen.add(code)
        # The Top 2000 lists hold only laboratory tests and have no class type.
        measured = class_type in (LABORATORY, "") or (class_type == CLINICAL and scale == "Qn")
        retired = status == "DEPRECATED"
        yield Term(
            f"LOINC:{code}",
            "lab" if measured else "other",
            label,
            # Many tests share a component, each with its own specimen and method, so it is no exact name.
            names((short_name, display_name), label) + names((component,), label, "related"),
            retired=retired,
            replaced_by=f"LOINC:{successors[code].pop()}" if retired and len(successors[code]) == 1 else None,
        )


def _successors(path: Path) -> defaultdict[str, set[str]]:
    successors = defaultdict(set)
    for file in find_members(path, r"MapTo\.csv")[:1]:
        for old, new in read_rows(file, "LOINC's own MapTo.csv", ("LOINC", "MAP_TO"), delimiter=",", quoted=True):
            successors[old].add(new)
    return successors
