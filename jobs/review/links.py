"""A fact's concept, once a reviewer has named it or changed the words that it was linked by."""

from collections.abc import Collection, Sequence

from extraction.arm_values.terms import link_term
from ontology.catalog import Catalog
from ontology.linking.codes import own_codes
from schemas.concepts import Concept
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.errors import UsageError
from schemas.facts import AdverseEvent, Fact, Flag
from schemas.links import MentionRow

Linked = AdverseEvent | Dose | MentionRow | Threshold
REVIEWED = "reviewed"  # among a mention's reasons


def relink(fact: Fact, changed: Collection[str], mentions: Sequence[MentionRow], catalog: Catalog) -> None:
    if not isinstance(fact, Linked):
        return
    if "concept_id" in changed:
        concept = catalog.get(fact.concept_id) if fact.concept_id else None
        if fact.concept_id and not concept:
            raise UsageError(f"the catalog has no concept {fact.concept_id}; find one with `med catalog search WORDS`")
        set_concept(fact, concept)
    elif isinstance(fact, AdverseEvent) and "term" in changed:
        fact.concept_id, fact.codes = link_term(fact.term, catalog)
    elif isinstance(fact, Dose | Threshold) and not {"drug", "subject"}.isdisjoint(changed):
        words = (linked_words(fact) or "").lower()
        named = next((row.concept_id for row in mentions if row.concept_id and row.quote.lower() == words), None)
        set_concept(fact, catalog.get(named) if named else None)


def linked_words(fact: Linked) -> str | None:
    if isinstance(fact, Dose | Threshold):
        return fact.drug if isinstance(fact, Dose) else fact.subject
    return fact.term if isinstance(fact, AdverseEvent) else fact.quote


def set_concept(fact: Linked, concept: Concept | None) -> None:
    concept_id = concept.concept_id if concept else None
    if isinstance(fact, Threshold):
        fact.concept_ids = [concept_id] if concept_id else []
    if isinstance(fact, AdverseEvent | MentionRow):
        fact.codes = own_codes(concept) if concept else ()
    if isinstance(fact, MentionRow):
        fact.matched_name = fact.matched_name if list(fact.candidates[:1]) == [concept_id] else None
        if concept:
            fact.family, fact.confidence, fact.reasons = concept.family, 1.0, [REVIEWED]
        else:
            fact.flags = [Flag.UNLINKED]
    fact.concept_id = concept_id
