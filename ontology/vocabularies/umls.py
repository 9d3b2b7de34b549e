"""The UMLS Metathesaurus: its English, unsuppressed concepts of the semantic types that have a family."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import cast

from ontology.vocabularies.delimited import read_records
from ontology.vocabularies.files import cut_short, find_members, require_member, require_release, wrong_kind
from ontology.vocabularies.rrf import Atom, read_atoms, read_relations
from ontology.vocabularies.terms import alone_in_vocabulary, names, prefixed
from ontology.word_lists import rows
from schemas.concepts import Family, Term

EXPECTED = "the UMLS Metathesaurus in RRF: its zip, or the META folder that MetamorphoSys writes"
ABBREVIATION_TYPES = ("AB", "ACR", "AA")


def read(path: Path) -> Iterator[Term]:
    require_release(path, r"MR(CONSO|STY|REL)\.RRF", EXPECTED)
    file = require_member(path, r"MRCONSO\.RRF", EXPECTED)
    families, last_typed = _read_families(path)
    parents = _read_parents(path, families)
    former_codes = _read_former_codes(path)
    sources = {source: (prefix, types.split()) for source, prefix, types in rows("umls_sources.tsv")}
    previous = ""
    for cui, group in groupby(read_atoms(file, EXPECTED), attrgetter("concept")):
        if cui <= previous or not cui.startswith("C"):
            raise wrong_kind(file, EXPECTED, f"{cui!r} is not the next CUI in order")
        previous = cui
        atoms = [atom for atom in group if atom.language == "ENG" and atom.suppress == "N"]
        if atoms and cui in families:
            term = _term(atoms, families[cui], sources)
            term.parents = prefixed("UMLS", parents.get(cui, ()))
            yield term
            for old in former_codes.get(cui, ()):
                yield Term(f"UMLS:{old}", term.family, term.label, retired=True, replaced_by=term.code)
    # Every concept has a name and a semantic type, so both files end at the same one.
    if previous != last_typed:
        raise cut_short(path, f"MRCONSO.RRF ends at {previous!r} and MRSTY.RRF at {last_typed!r}")


def _term(atoms: list[Atom], family: Family, sources: dict[str, tuple[str, list[str]]]) -> Term:
    best = max(atoms, key=lambda atom: (atom.term_status == "P", atom.string_type == "PF", atom.preferred == "Y"))
    codes: set[str] = set()
    exact: set[str] = set()
    for atom in atoms:
        if atom.source in sources:
            prefix, naming_types = sources[atom.source]
            code = f"{prefix}:{atom.code.removeprefix(f'{prefix}:')}"
            codes.add(code)
            if atom.term_type in naming_types:
                exact.add(code)
    same_as = alone_in_vocabulary(exact)
    abbreviations = dict.fromkeys(atom.text for atom in atoms if atom.term_type in ABBREVIATION_TYPES)
    return Term(
        f"UMLS:{best.concept}",
        family,
        best.text,
        names((atom.text for atom in atoms if atom.text not in abbreviations), best.text)
        + names(abbreviations, best.text, "abbreviation"),
        same_as=same_as,
        cross_references=tuple(sorted(codes.difference(same_as))),
    )


def _read_families(path: Path) -> tuple[dict[str, Family], str]:
    """The family of each concept that has one, and the last concept that has any semantic type."""
    by_type = {type_id: cast(Family, family) for type_id, family, _ in rows("umls_families.tsv")}
    families: dict[str, Family] = {}
    last = ""
    for cui, type_id, *_ in read_records(require_member(path, r"MRSTY\.RRF", EXPECTED), EXPECTED, 6):
        last = max(last, cui)
        if type_id in by_type:
            families.setdefault(cui, by_type[type_id])
    return families, last


def _read_parents(path: Path, families: dict[str, Family]) -> dict[str, set[str]]:
    parents: defaultdict[str, set[str]] = defaultdict(set)
    for file in find_members(path, r"MRREL\.RRF")[:1]:
        # Other parent relations include parts and mere groupings.
        for child, parent, attribute, _, suppress in read_relations(file, EXPECTED):
            if attribute == "inverse_isa" and suppress == "N" and child != parent and parent in families:
                parents[child].add(parent)
    return parents


def _read_former_codes(path: Path) -> dict[str, list[str]]:
    former: defaultdict[str, list[str]] = defaultdict(list)
    for file in find_members(path, r"MRCUI\.RRF")[:1]:
        for old, _, relation, _, _, new, *_ in read_records(file, EXPECTED, 7):
            if relation == "SY":
                former[new].append(old)
    return former
