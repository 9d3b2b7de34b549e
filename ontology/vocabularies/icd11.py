"""ICD-11 for mortality and morbidity statistics: WHO's simple tabulation, or GNU Health's XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ontology.vocabularies.files import File, cut_short, find_member, plain_suffix, wrong_kind
from ontology.vocabularies.markup import read_elements
from ontology.vocabularies.spreadsheet import read_sheet
from schemas.concepts import Family, Term

EXPECTED = "WHO's simple tabulation of ICD-11 MMS (zip, txt or xlsx), or GNU Health's diseases.xml"
COLUMNS = ("Foundation URI", "Code", "BlockId", "Title", "ClassKind", "ChapterNo", "isLeaf")
# A residual category ("other", "unspecified") adds a suffix to its parent's entity, and is not that entity.
FOUNDATION_ENTITY = re.compile(r"id\.who\.int/icd/entity/(\d+)$")
DEPTH_MARKS = re.compile(r"(?:- )*")
# Chapter 21 holds symptoms and signs. Causes of injury, contacts with care, functioning and extensions are no diseases.
FAMILY_BY_CHAPTER: dict[str, Family] = {"21": "phenotype", "23": "other", "24": "other", "V": "other", "X": "other"}
CHAPTER_BY_INITIAL = {"M": "21", "P": "23", "Q": "24", "V": "V", "X": "X"}


def read(path: Path) -> Iterator[Term]:
    file = find_member(path, r"(SimpleTabulation|LinearizationMiniOutput)[^/]*\.(txt|xlsx)|diseases\.xml", EXPECTED)
    return _read_xml(file) if plain_suffix(file) == ".xml" else _read_tabulation(file)


def _read_tabulation(file: File) -> Iterator[Term]:
    lineage: list[tuple[int, str]] = []
    is_leaf = "true"
    # Coding notes hold unquoted line breaks and stray quotation marks, so quoting cannot delimit the rows.
    for row in read_sheet(file, EXPECTED, COLUMNS, quoted=False):
        uri, code, block, title, class_kind, chapter, leaf = row.cells
        if class_kind not in ("chapter", "block", "category"):
            if FOUNDATION_ENTITY.search(uri):
                raise cut_short(file, f"line {row.line} is not a whole row")
            continue
        is_leaf = leaf.lower()
        if title.startswith('"'):
            title = title[1:-1].replace('""', '"')
        label = DEPTH_MARKS.sub("", title, count=1)
        depth = len(title) - len(label)
        while lineage and lineage[-1][0] >= depth:
            lineage.pop()
        if class_kind == "chapter":
            code = f"chapter-{chapter.zfill(2) if chapter.isdecimal() else chapter}"
        # Some blocks have no id of their own.
        code = code or block or f"entity-{uri.rpartition('/')[2]}"
        yield _term(code, label, chapter, uri, lineage[-1][1] if lineage else "")
        lineage.append((depth, code))
    if is_leaf != "true":
        raise cut_short(file, f"it ends at {lineage[-1][1]}, before that entry's children")


def _read_xml(file: File) -> Iterator[Term]:
    seen: set[str] = set()
    for record in read_elements(file, EXPECTED, "record"):
        fields = {field.get("name"): (field.text or "").strip() for field in record}
        code, label = fields.get("code"), fields.get("name")
        if record.get("model") != "gnuhealth.pathology" or not code or not label:
            raise wrong_kind(file, EXPECTED, f"the record on line {record.sourceline} is not a coded disease")
        seen.add(code)
        # The file has no blocks. Below them a code extends its parent's: 1A03, 1A03.0, 1A03.0Y.
        parent = code[:-1].removesuffix(".") if "." in code else ""
        chapter = CHAPTER_BY_INITIAL.get(code[0], "")
        yield _term(code, label, chapter, unquote(fields.get("uri", "")), parent if parent in seen else "")


def _term(code: str, label: str, chapter: str, uri: str, parent: str) -> Term:
    entity = FOUNDATION_ENTITY.search(uri)
    return Term(
        f"ICD11:{code}",
        FAMILY_BY_CHAPTER.get(chapter, "condition"),
        label,
        parents=(f"ICD11:{parent}",) if parent else (),
        same_as=(f"ICD11.FOUNDATION:{entity[1]}",) if entity else (),
    )
