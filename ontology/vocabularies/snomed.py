"""SNOMED CT's RF2 snapshot: the concepts whose semantic tag has a family, retired ones included."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ontology.vocabularies.delimited import read_rows
from ontology.vocabularies.files import cut_short, find_members, require_member, require_release, wrong_kind
from ontology.vocabularies.terms import names, prefixed
from ontology.word_lists import rows
from schemas.concepts import Family, Term

EXPECTED = "one SNOMED CT edition in RF2: its zip, its folder or its Snapshot folder"
CONCEPTS = r"sct2_Concept_.*Snapshot.*\.txt"
DESCRIPTIONS = r"sct2_Description_.*Snapshot-en.*\.txt"
RELATIONSHIPS = r"sct2_Relationship_.*Snapshot.*\.txt"
ASSOCIATIONS = r"der2_cRefset_Association.*Snapshot.*\.txt"
FULLY_SPECIFIED_NAME = "900000000000003001"
IS_A = "116680003"
# The other associations, such as "possibly equivalent to", name no sure successor.
REPLACED_BY, SAME_AS = "900000000000526001", "900000000000527005"


def read(path: Path) -> Iterator[Term]:
    require_release(path, r"sct2_.*Snapshot.*\.txt", EXPECTED)
    if path.is_file() and path.parent.name == "Terminology":
        path = path.parent.parent
    if len(editions := find_members(path, CONCEPTS)) > 1:
        raise wrong_kind(path, EXPECTED, f"it holds {len(editions)} concept snapshots")
    active = {concept: flag == "1" for concept, flag in _rows(path, CONCEPTS, "id", "active")}
    full_names, synonyms = _read_descriptions(path, active)
    parents = _read_parents(path, active)
    successors = _read_successors(path)

    by_tag = {f"{tag})": cast(Family, family) for tag, family in rows("snomed_families.tsv")}
    families = {
        concept: by_tag[tag] for concept, name in full_names.items() if (tag := name.rpartition(" (")[2]) in by_tag
    }
    for concept, is_active in active.items():
        successor = successors[concept].pop() if not is_active and len(successors[concept]) == 1 else ""
        # Concepts retired long ago have no tag.
        family = families.get(concept) or families.get(successor)
        if family and concept in full_names:
            label = full_names[concept].rpartition(" (")[0] if concept in families else full_names[concept]
            yield Term(
                f"SNOMEDCT:{concept}",
                family,
                label,
                names(synonyms[concept], label),
                prefixed("SNOMEDCT", (parent for parent in parents[concept] if parent in families)),
                retired=not is_active,
                replaced_by=f"SNOMEDCT:{successor}" if successor else None,
            )


def _read_descriptions(path: Path, active: dict[str, bool]) -> tuple[dict[str, str], defaultdict[str, list[str]]]:
    full_names: dict[str, str] = {}
    synonyms: defaultdict[str, list[str]] = defaultdict(list)
    for flag, concept, type_id, text in _rows(path, DESCRIPTIONS, "active", "conceptId", "typeId", "term"):
        if concept not in active:
            raise cut_short(path, f"concept {concept} is described but not listed")
        if type_id != FULLY_SPECIFIED_NAME:
            if flag == "1":
                synonyms[concept].append(text)
        elif flag == "1" or concept not in full_names:
            full_names[concept] = text
    if nameless := [concept for concept, is_active in active.items() if is_active and concept not in full_names]:
        raise cut_short(path, f"concept {nameless[0]} has no English name")
    return full_names, synonyms


def _read_parents(path: Path, active: dict[str, bool]) -> defaultdict[str, list[str]]:
    parents: defaultdict[str, list[str]] = defaultdict(list)
    for flag, child, parent, type_id in _rows(path, RELATIONSHIPS, "active", "sourceId", "destinationId", "typeId"):
        if flag == "1" and type_id == IS_A:
            parents[child].append(parent)
    roots = [concept for concept, is_active in active.items() if is_active and concept not in parents]
    if len(roots) > 1:
        raise cut_short(path, f"{len(roots)} concepts have no parent, {roots[-1]} among them")
    return parents


def _read_successors(path: Path) -> defaultdict[str, set[str]]:
    successors: defaultdict[str, set[str]] = defaultdict(set)
    for file in find_members(path, ASSOCIATIONS):
        columns = ("active", "refsetId", "referencedComponentId", "targetComponentId")
        for flag, association, old, new in read_rows(file, EXPECTED, columns):
            if flag == "1" and association in (REPLACED_BY, SAME_AS):
                successors[old].add(new)
    return successors


def _rows(path: Path, pattern: str, *columns: str) -> Iterator[list[str]]:
    return read_rows(require_member(path, pattern, EXPECTED), EXPECTED, columns)
