"""Moves the conditions that a source files where a clinician would not look for them.

MeSH's tree is for indexing papers and not a list of kinds, and merging adds up the slips of every source.
"""

from ontology.word_lists import rows
from schemas.concepts import FINDINGS, Concept


def correct_parents(concepts: list[Concept]) -> None:
    """A concept that a user's table describes, or that only HPO has, loses no parent."""
    by_id = {concept.concept_id: concept for concept in concepts}
    by_label = {concept.label: concept for concept in reversed(concepts) if concept.family in FINDINGS}

    def listed(cell: str) -> list[Concept]:
        return [by_label[label] for label in cell.split("|") if label in by_label]

    for label, strangers, kinds in rows("placements.tsv"):
        for broader in listed(label):
            for concept in listed(strangers):
                if not concept.user_tables and concept.vocabulary != "hpo":
                    concept.parents = tuple(sorted(_parents_outside(broader, concept, by_id)))
            for concept in listed(kinds):
                concept.parents = tuple(sorted({*concept.parents, broader.concept_id}))


def _parents_outside(broader: Concept, concept: Concept, by_id: dict[str, Concept]) -> set[str]:
    """A parent that is itself under `broader` gives way to its own other parents."""
    kept, seen, waiting = set(), {concept.concept_id, broader.concept_id}, list(concept.parents)
    while waiting:
        if (code := waiting.pop()) not in seen:
            seen.add(code)
            if _leads_to(broader, code, by_id):
                waiting += by_id[code].parents
            else:
                kept.add(code)
    return kept


def _leads_to(broader: Concept, start: str, by_id: dict[str, Concept]) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        above = set(by_id[waiting.pop()].parents) - seen
        seen |= above
        waiting += above
    return broader.concept_id in seen
