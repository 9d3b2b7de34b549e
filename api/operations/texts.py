"""Linking and extraction of a text sent in the request. Nothing of it is stored."""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import Meta, Struct

from api.observability import metrics
from api.operations.operation import Reader, operation
from extraction.building.reading import read_text
from extraction.facts import document_facts
from extraction.gates import check_quotes
from ontology.licences import redacted
from ontology.linking.linker import link
from schemas.concepts import Assertion, Family, Mention
from schemas.doses import Dose
from schemas.eligibility import Criterion, Threshold
from schemas.facts import AdverseEvent, ArmResult, Effect
from schemas.pico import Pico
from schemas.recommendations import Recommendation

MAX_CHARACTERS = 50_000

TextKind = Literal["text", "abstract", "guideline", "label_dosage", "label_adverse_reactions", "label_clinical_studies"]
# The source, heading and LOINC section under which a run would meet such a text.
_PLACES: dict[TextKind, tuple[str, str, str | None]] = {
    "text": ("text", "", None),
    "abstract": ("pubmed", "Abstract", None),
    "guideline": ("guideline", "Recommendations", None),
    "label_dosage": ("dailymed", "Dosage and administration", "34068-7"),
    "label_adverse_reactions": ("dailymed", "Adverse reactions", "34084-4"),
    "label_clinical_studies": ("dailymed", "Clinical studies", "34092-7"),
}
_EXAMPLE = (
    "Patients with heart failure were randomly assigned to examplamide 10 mg once daily or placebo. The risk of death "
    "was lower with examplamide than with placebo (hazard ratio, 0.80; 95% CI, 0.70 to 0.91; P<0.001)."
)


class LinkRequest(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHARACTERS)]


class ExtractRequest(LinkRequest):
    read_as: Annotated[TextKind, Meta(description="Each kind of document has rules of its own")] = "text"


class LinkedMention(Struct):
    start_char: int
    end_char: int
    quote: str
    family: Family
    concept_id: Annotated[str | None, Meta(description="Null where the link is too doubtful; see `candidates`")]
    label: str | None
    codes: tuple[str, ...]
    confidence: float
    assertion: Assertion
    reasons: tuple[str, ...]
    candidates: tuple[str, ...]


class Links(Struct):
    mentions: list[LinkedMention]


class Extraction(Struct):
    text: Annotated[str, Meta(description="The text as it was read, in NFC with single spaces. Offsets count in this")]
    effects: list[Effect]
    arm_results: list[ArmResult]
    adverse_events: list[AdverseEvent]
    doses: list[Dose]
    criteria: list[Criterion]
    thresholds: list[Threshold]
    pico: list[Pico]
    recommendations: list[Recommendation]


def link_text(reader: Reader, request: LinkRequest) -> Links:
    mentions = link(request.text, reader.snapshot.catalog)
    labels: dict[str | None, str] = {
        concept_id: redacted(concept, reader.access.vocabularies).label
        for concept_id in {mention.concept_id for mention in mentions}
        if concept_id and (concept := reader.snapshot.catalog.get(concept_id))
    }
    return Links([_shown(mention, labels.get(mention.concept_id)) for mention in mentions])


def extract_text(reader: Reader, request: ExtractRequest) -> Extraction:
    catalog, (source, path, section_code) = reader.snapshot.catalog, _PLACES[request.read_as]
    reading = read_text(request.text, catalog, source, path, section_code, wrapped=True)
    facts = list(document_facts(reading, catalog, bytes))
    try:
        check_quotes(facts, reading.document.text)
    except ValueError:
        metrics.GROUNDING_FAILURES.inc()
        raise
    found = defaultdict(list)
    for fact in facts:
        found[type(fact)].append(fact)
    kinds = (Effect, ArmResult, AdverseEvent, Dose, Criterion, Threshold, Pico, Recommendation)
    return Extraction(reading.document.text, *(found[kind] for kind in kinds))  # type: ignore[arg-type]


def _shown(mention: Mention, label: str | None) -> LinkedMention:
    """Without `matched_name`, which may be a restricted vocabulary's."""
    own = {name: getattr(mention, name) for name in LinkedMention.__struct_fields__ if name != "label"}
    return LinkedMention(label=label, **own)


OPERATIONS = (
    operation(
        link_text,
        "POST /v1/link",
        "Link a text to concepts. Offsets count the code points of the text as it was sent. Nothing is stored.",
        {"text": "No history of heart failure. She takes Jardiance."},
        "extract:run",
    ),
    operation(
        extract_text,
        "POST /v1/extract",
        "Extract facts from a text. A blank line ends a paragraph. A row with `flags` is doubtful. Nothing is stored.",
        {"text": _EXAMPLE},
        "extract:run",
    ),
)
