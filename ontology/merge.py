"""Joins the terms of several vocabularies into concepts, by exact mappings only."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ontology.equivalence import Groups, Retirements
from ontology.hierarchy import fill_ancestors
from ontology.misnomers import drop_misnomers
from ontology.placements import correct_parents
from ontology.vocabularies.curies import prefix_of
from schemas.concepts import LEADING_VOCABULARIES, Code, Concept, Family, Synonym, Term

_SUPPLEMENTARY = "MESH:C"
# The branches of HPO and MONDO that hold no findings: modifiers such as "Left", inheritance, frequency, blood groups,
# past medical history.
_QUALIFIERS = frozenset({"HP:0012823", "HP:0000005", "HP:0040279", "HP:0032223", "HP:0032443", "MONDO:0021125"})


class Vocabulary(NamedTuple):
    name: str
    terms: Iterable[Term]
    local: bool = False  # a user's own table, whose codes every mention of its names carries


def merge(vocabularies: Iterable[Vocabulary], base: Iterable[Concept] = ()) -> list[Concept]:
    """The concepts of `base` and the vocabularies, in order of precedence.

    A concept of `base` keeps its id, label and place unless a vocabulary retires it in favour of another.
    A new one takes them from the first vocabulary that names it. The order of a vocabulary's terms does not matter.
    """
    entries = list(base)
    base_count = len(entries)
    retired: Retirements = {}
    for vocabulary in vocabularies:
        live = []
        leads = vocabulary.local or (base_count > 0 and vocabulary.name in LEADING_VOCABULARIES)
        for term in vocabulary.terms:
            if term.retired:
                if term.replaced_by or term.code not in retired:
                    retired[term.code] = (term.replaced_by, vocabulary.name)
            else:
                live.append(_entry(term, vocabulary, leads))
        for entry in live:
            if entry.label and entry.concept_id in retired and retired[entry.concept_id][1] != vocabulary.name:
                del retired[entry.concept_id]
        entries += sorted(live, key=_precedence)
    groups = Groups(entries, base_count, retired)
    concepts = {root: _joined(members, retired) for root, members in groups.members().items()}
    concepts = {root: concept for root, concept in concepts.items() if concept.label}
    for root in concepts:
        concepts[root].is_new |= 0 < base_count <= root
    for code, (_, vocabulary_name) in sorted(retired.items()):
        if concept := concepts.get(groups.root_of(code)):
            kept = (known for known in concept.codes if known.curie != code)
            concept.codes = (*kept, Code(code, "retired", vocabulary_name))
    for concept in concepts.values():
        parents = [parent for code in concept.parents if (parent := concepts.get(groups.root_of(code)))]
        if concept.concept_id.startswith(_SUPPLEMENTARY):
            parents = _place_supplementary(concept, parents)
        concept.parents = tuple(sorted({parent.concept_id for parent in parents if parent is not concept}))
    merged = list(concepts.values())
    correct_parents(merged)
    fill_ancestors(merged)
    for concept in merged:
        if not _QUALIFIERS.isdisjoint(concept.ancestors):
            concept.family = "other"
    drop_misnomers(merged)
    return merged


def _entry(term: Term, vocabulary: Vocabulary, leads: bool) -> Concept:
    source = vocabulary.name
    label = [Synonym(term.label, "label", source)] if term.label else []
    return Concept(
        term.code,
        term.family,
        term.label,
        source,
        synonyms=(*label, *(Synonym(name.text, name.kind, source) for name in term.synonyms if name.text)),
        codes=(
            *(Code(code, "exact", source) for code in (term.code, *term.same_as)),
            *(Code(code, "cross_reference", source) for code in term.cross_references),
        ),
        parents=term.parents,
        user_tables=(source,) if vocabulary.local else (),
        leading=(source,) if leads else (),
    )


def _precedence(entry: Concept) -> tuple[bool, str, str, tuple[str, ...]]:
    """A term that maps to another of its own system, as a salt to its drug, yields the id to that one."""
    codes = entry.exact_codes
    system = f"{prefix_of(entry.concept_id)}:"
    return any(code.startswith(system) for code in codes[1:]), entry.concept_id, entry.label, codes


def _joined(members: list[Concept], retired: Retirements) -> Concept:
    first = min(members, key=lambda member: (not member.label, member.concept_id in retired))
    synonyms: dict[tuple[str, str], Synonym] = {}
    for member in members:
        for synonym in member.synonyms:
            synonyms.setdefault((synonym.text.casefold(), synonym.vocabulary), synonym)
    families: Iterator[Family] = (member.family for member in (first, *members) if member.family != "other")
    return replace(
        first,
        family=next(families, "other"),
        synonyms=tuple(synonyms.values()),
        codes=tuple(dict.fromkeys(code for member in members for code in member.codes)),
        parents=tuple(code for member in members for code in member.parents),
        user_tables=tuple(dict.fromkeys(table for member in members for table in member.user_tables)),
        leading=tuple(dict.fromkeys(name for member in members for name in member.leading)),
    )


def _place_supplementary(concept: Concept, headings: list[Concept]) -> list[Concept]:
    """A MeSH supplementary record is of its headings' family. A drug among them is only what it derives from."""
    families = {heading.family for heading in headings}
    if concept.family == "other" and families & {"condition", "phenotype"}:
        concept.family = "condition"
    elif concept.family == "other" and families and families <= {"drug", "drug_class"}:
        concept.family = "drug"
    return [heading for heading in headings if heading.family != "drug"]
