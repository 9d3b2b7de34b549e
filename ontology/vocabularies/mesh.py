"""MeSH descriptors and supplementary records: NLM's XML, or a TSV of id, name, synonyms and place in the tree."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from lxml import etree

from ontology.vocabularies.delimited import split_list, whole_lines
from ontology.vocabularies.files import cut_short, open_bytes, wrong_kind
from ontology.vocabularies.markup import read_elements
from ontology.word_lists import rows
from schemas.concepts import Family, Name, Term

_EXPECTED = "MeSH's descriptor or supplementary XML, or a TSV made from one"
_ID = re.compile(r"[CD]\d{6,9}")
_UNII = re.compile(r"[0-9A-Z]{10}")
_TERMS = "TermList/Term/String"
# A heading in the plural names a group: "Benzodiazepines", "Heparins, Low-Molecular-Weight"; not "Sirolimus".
_PLURAL = re.compile(r"[^,]*(?<![uois])s(?:, .*)?")
# A heading in several branches takes the first of these.
_PRECEDENCE: tuple[Family, ...] = (
    "condition",
    "phenotype",
    "drug_class",
    "drug",
    "lab",
    "procedure",
    "device",
    "other",
)
_SUPPLEMENTARY_CLASSES: dict[str, Family] = {"1": "drug", "2": "procedure", "3": "condition"}


class _Record(NamedTuple):
    term: Term
    tree_numbers: list[str]


def read(path: Path) -> Iterator[Term]:
    with open_bytes(path) as stream:
        is_xml = b"<" in stream.read(4)
    descriptors = []
    for record in _read_xml(path) if is_xml else _read_tsv(path):
        if record.term.code.startswith("MESH:D"):
            descriptors.append(record)  # held back, as a parent is known only by its tree number
        else:
            yield record.term
    yield from _placed_in_tree(descriptors)


def _placed_in_tree(descriptors: list[_Record]) -> Iterator[Term]:
    by_number = {number: term for term, numbers in descriptors for number in numbers}
    for term, numbers in descriptors:
        term.family = _family(term, numbers)
    for term, numbers in descriptors:
        above = (_parent(term, number, by_number) for number in numbers)
        term.parents = tuple(dict.fromkeys([*term.parents, *(parent.code for parent in above if parent)]))
        yield term


def _parent(term: Term, number: str, by_number: dict[str, Term]) -> Term | None:
    """The tree files a derivative under its model, simvastatin under lovastatin. Only a group is a drug's parent."""
    while number := number.rpartition(".")[0]:
        parent = by_number.get(number)
        if parent and not (parent.family == "drug" and term.family in ("drug", "drug_class")):
            return parent
    return None


def _family(term: Term, tree_numbers: Iterable[str]) -> Family:
    found = {_branch_family(number) for number in tree_numbers}
    family = min(found, key=_PRECEDENCE.index) if found else _PRECEDENCE[-1]
    if family == "drug" and _PLURAL.fullmatch(term.label):
        return "drug_class"
    # A protein with a pharmacological action is a medicine.
    return "drug" if family == "other" and term.parents else family


def _branch_family(number: str) -> Family:
    name = next((family for branch, family in _branches() if number.startswith(branch)), "other")
    return cast(Family, name)


@cache
def _branches() -> list[list[str]]:
    return sorted(rows("mesh_families.tsv"), key=lambda row: -len(row[0]))


def _read_tsv(path: Path) -> Iterator[_Record]:
    empty = True
    for line in filter(str.strip, whole_lines(path)):
        cells = line.split("\t")
        if len(cells) not in (4, 5) or not _ID.fullmatch(cells[0]):
            evidence = f"{line[:40]!r} is not a MeSH id with its name, synonyms and places"
            raise wrong_kind(path, _EXPECTED, evidence) if empty else cut_short(path, evidence)
        empty = False
        term = Term(f"MESH:{cells[0]}", "other", cells[1], tuple(map(Name, split_list(cells[2]))))
        if cells[0].startswith("D"):
            yield _Record(term, split_list(cells[3]))
        else:
            # The table does not say what a supplementary record is; the merge tells that from its headings.
            term.parents = tuple(f"MESH:{heading.lstrip('*')}" for heading in split_list(cells[3], ","))
            yield _Record(term, [])
    if empty:
        raise wrong_kind(path, _EXPECTED, "it is empty")


def _read_xml(path: Path) -> Iterator[_Record]:
    for record in read_elements(path, _EXPECTED, "DescriptorRecord", "SupplementalRecord"):
        identifier = record.findtext("DescriptorUI") or record.findtext("SupplementalRecordUI")
        label = record.findtext("DescriptorName/String") or record.findtext("SupplementalRecordName/String")
        if not identifier or not label:
            raise wrong_kind(path, _EXPECTED, f"the record at line {record.sourceline} has no id or name")
        family = _SUPPLEMENTARY_CLASSES.get(record.get("SCRClass", "1"), "other")
        names: list[Name] = []
        uniis: list[str] = []
        for concept in record.iterfind("ConceptList/Concept"):
            preferred = concept.get("PreferredConceptYN") == "Y"
            if preferred:
                uniis += filter(_UNII.fullmatch, _texts(concept, ".//RegistryNumber"))
            # A record's other concepts are narrower or related: brands, salts, subtypes.
            names += (Name(text, "exact" if preferred else "related") for text in _texts(concept, _TERMS))
        groups = _texts(record, "PharmacologicalActionList//DescriptorUI")
        groups += _texts(record, "HeadingMappedToList//DescriptorUI")
        term = Term(
            f"MESH:{identifier}",
            family,
            label,
            synonyms=tuple(name for name in names if name.text != label),
            parents=tuple(f"MESH:{group.lstrip('*')}" for group in groups),
            same_as=tuple(f"UNII:{unii}" for unii in uniis[:1]),
        )
        yield _Record(term, _texts(record, "TreeNumberList/TreeNumber"))


def _texts(element: etree._Element, where: str) -> list[str]:
    return [found.text.strip() for found in element.iterfind(where) if found.text]
