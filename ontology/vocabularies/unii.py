"""FDA's list of substance names (`UNII_Names.txt`)."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ontology.vocabularies.curies import SUBSTANCE_PREFIX, code_from_name
from ontology.vocabularies.delimited import named_cells, whole_lines
from ontology.vocabularies.files import cut_short, find_member
from ontology.word_lists import english_words
from schemas.concepts import Name, NameKind, SynonymKind, Term

_EXPECTED = "FDA's UNII_Names.txt"
_KINDS: dict[str, NameKind] = {"bn": "brand", "cd": "code", "sys": "systematic"}
_UNII = re.compile(r"[0-9A-Z]{10}")
_SOURCE = re.compile(r"(?<!\s)\s++\[[^\[\]]++\]$")  # EMPAGLIFLOZIN [INN]
_GREEK = re.compile(r"\.([A-Z]{2,7})\.")  # .ALPHA.-TOCOPHEROL
_DEVELOPMENT_CODE = re.compile(r"[A-Z]{1,5}[- ]?\d[\w-]*")
# These name a product or another substance: GLYXAMBI COMPONENT EMPAGLIFLOZIN, ASPIRIN IMPURITY C.
_OF_ANOTHER = re.compile(r"\b(?:COMPONENT|IMPURITY|RELATED COMPOUND)\b")


def read(path: Path) -> Iterator[Term]:
    for (unii, display), rows in groupby(name_rows(path), key=itemgetter(2, 3)):
        label = _readable(display, "label")
        names: dict[str, NameKind] = {}
        for text, type_, *_ in rows:
            if not _OF_ANOTHER.search(text):
                kind = _KINDS.get(type_, "exact")
                names.setdefault(_readable(text, kind), kind)
        yield Term(
            f"UNII:{unii}",
            "drug",
            label,
            synonyms=tuple(Name(text, kind) for text, kind in names.items() if text.lower() != label.lower()),
            same_as=(code_from_name(SUBSTANCE_PREFIX, display),),  # the NDC directory uses the display name
        )


def name_rows(path: Path) -> Iterator[list[str]]:
    """Each name as published, with its type, UNII and display name."""
    file = find_member(path, r"UNII_Names[^/]*\.txt", _EXPECTED)
    for row in named_cells(file, _EXPECTED, whole_lines(file), ("Name", "TYPE", "UNII", "Display Name")):
        if not _UNII.fullmatch(row[2]):
            raise cut_short(file, f"{row[2]!r} is not a UNII")
        yield row


def _readable(text: str, kind: SynonymKind) -> str:
    """The list is all in capitals, which elsewhere mark an abbreviation."""
    text = _GREEK.sub(r"\1", _SOURCE.sub("", text))
    if kind == "label" and _DEVELOPMENT_CODE.fullmatch(text):
        return text
    if kind == "brand":
        return text.title()
    is_abbreviation = len(text) <= 5 and kind != "label" and text.lower() not in english_words()
    return text if kind == "code" or is_abbreviation else text.lower()
