"""Our values and the catalog's concepts as FHIR codes."""

from collections.abc import Collection
from pathlib import Path

from fhir_export.elements import Json, element, one_line
from ontology.licences import redacted
from ontology.word_lists import rows
from schemas.concepts import Concept

OWN_CODES = "urn:medkg:code"
OWN_CONCEPTS = "urn:medkg:concept"  # its codes are concept ids, for the vocabularies that FHIR has no system for
_DATA = Path(__file__).parent / "data"

CODINGS: dict[tuple[str, str], Json] = {
    (group, value): {"system": system, "code": code, "display": display}
    for group, value, system, code, display in rows("codes.tsv", _DATA)
}
_VOCABULARIES = {prefix: (system, "".join(lead)) for prefix, system, *lead in rows("vocabularies.tsv", _DATA)}


def coded(group: str, value: str | None, text: str | None = None) -> Json:
    """A CodeableConcept. A value that has no code is left to its text, and never given the nearest one."""
    coding = CODINGS.get((group, value or ""))
    return element(coding=coding and [coding], text=one_line(text))


def coded_concept(concept: Concept, vocabularies: Collection[str], text: str | None = None) -> Json:
    codings = [_coding(code) for code in concept.exact_codes if code.partition(":")[0] in _VOCABULARIES]
    if (own := _coding(concept.concept_id)) not in codings:
        codings.append(own)
    return {"coding": codings, "text": one_line(text) or redacted(concept, vocabularies).label}


def curies(system: str | None, code: str) -> list[str]:
    """What the catalog may call a FHIR code. With no system, it may be any vocabulary's."""
    own = [code] if system in (None, OWN_CONCEPTS) else []
    return own + [
        f"{prefix}:{code.removeprefix(lead)}"
        for prefix, (known, lead) in _VOCABULARIES.items()
        if system == known or (system is None and not lead)
    ]


def _coding(curie: str) -> Json:
    prefix, _, local = curie.partition(":")
    if prefix not in _VOCABULARIES:
        return {"system": OWN_CONCEPTS, "code": one_line(curie)}
    system, lead = _VOCABULARIES[prefix]
    return {"system": system, "code": one_line(lead + local)}
