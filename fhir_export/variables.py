"""The population, groups and outcome of a result, each as a resource of its own."""

from typing import Literal, NamedTuple

from fhir_export.codes import coded
from fhir_export.elements import Json, element, markdown, one_line, present, reference
from fhir_export.entries import Kind, address_of
from fhir_export.source import Source
from fhir_export.wording import is_registered
from ontology.licences import is_open_name
from ontology.words import name_key
from retrieval.rows import Row
from schemas.concepts import MEASURABLE

_SHORTEST_NAME = 7  # shorter ones are mostly abbreviations, whose meaning is the document's own


class Variable(NamedTuple):
    kind: Kind
    role: Literal["population", "arm", "comparator", "outcome"]
    words: str
    address: str


def effect_variables(effect: Row) -> list[Variable]:
    """Those that the row names. Where no comparator is known, every group is an exposure and none the reference."""
    doc_id, found = effect["doc_id"], []
    population = effect["population"] or (is_registered(effect) and f"Participants in {effect['study_id']}")
    if population:
        found.append(Variable("population", "population", population, address_of("population", doc_id, population)))
    # Two of a record's groups can have one title, and are still two groups.
    arms = effect["arms"] if not effect["comparator"] and effect["arms"] else present(effect["intervention"])
    found += [Variable("arm", "arm", arm, address_of("arm", doc_id, arm)) for arm in arms]
    if comparator := effect["comparator"]:
        found.append(Variable("arm", "comparator", comparator, address_of("arm", doc_id, comparator)))
    if outcome := effect["outcome"]:
        says = outcome, effect["time_frame"], is_registered(effect) and effect["outcome_unit"]
        found.append(Variable("outcome", "outcome", outcome, address_of("outcome", doc_id, *says)))
    return [variable for variable in found if variable.words.strip()]


def population_group(source: Source, entry: Row) -> Json:
    eligibility = [
        {"code": coded("group", "eligibility"), "valueReference": reference(link), "exclude": False}
        for link in entry["links"]
    ]
    return element(
        type="person",
        membership="definitional",
        name=entry["title"],
        description=markdown(entry["title"]),
        characteristic=eligibility,
    )


def arm_variable(source: Source, entry: Row) -> Json:
    """The group as it is named, then each treatment that the name or the protocol's arm of that name gives it."""
    treatments = [{"definitionCodeableConcept": concept} for concept in source.concepts(entry["drugs"])]
    return source.artifact(entry, actual=True, characteristic=[{"description": markdown(entry["title"])}, *treatments])


def outcome_variable(source: Source, entry: Row) -> Json:
    effect = source.facts("effects")[entry["fact_id"]]
    characteristic = element(
        description=markdown(effect["outcome"]),
        definitionCodeableConcept=_outcome_concept(source, effect["outcome"]),
        timeFromEvent=present(element(description=markdown(effect["time_frame"]))),
    )
    return source.artifact(entry, actual=True, characteristic=[characteristic])


def outcome_description(effect: Row) -> str:
    unit = is_registered(effect) and effect["outcome_unit"]
    details = [effect["time_frame"] and f"Time frame: {effect['time_frame']}", unit and f"Reported in: {unit}"]
    return one_line("; ".join(present(effect["outcome"], *details)))


def _outcome_concept(source: Source, outcome: str) -> Json:
    """Coded only where the whole outcome is a name: "death or stroke" is not a stroke."""
    name = outcome.strip().casefold()
    concepts = [
        concept.concept_id
        for concept in (source.catalog.with_key(name_key(name)) if len(name) >= _SHORTEST_NAME else ())
        if concept.family in MEASURABLE
        and any(
            each.text.casefold() == name and each.kind in ("label", "exact") and is_open_name(concept, each.text)
            for each in concept.synonyms
        )
    ]
    return source.concepts(concepts, outcome)[0] if len(concepts) == 1 else {"text": one_line(outcome)}
