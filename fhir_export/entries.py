"""The snapshot's index of FHIR resources. A resource itself is built from its document's rows when it is read."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

from msgspec import Struct

from retrieval.access import Access
from retrieval.rows import Row
from schemas.identity import digest

TABLE = "fhir_entries"
RESOURCE_SYSTEM = "urn:medkg:id"  # an Evidence has its row's `fact_id`
ACTIVITY_SYSTEM = "urn:medkg:activity"
DOCUMENT_SYSTEM = "urn:medkg:document"
WORK_SYSTEM = "urn:medkg:work"
REGISTRY_SYSTEM = "https://clinicaltrials.gov"
PAPER_SYSTEMS = {
    "doi": "https://doi.org",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov",
    "pmcid": "https://www.ncbi.nlm.nih.gov/pmc",
}

IDENTIFIER_SYSTEMS = (REGISTRY_SYSTEM, DOCUMENT_SYSTEM, WORK_SYSTEM, ACTIVITY_SYSTEM, *PAPER_SYSTEMS.values())

Kind = Literal[
    "effect", "recommendation", "outcome", "arm", "eligibility", "population", "study", "citation", "text", "provenance"
]
TYPES: dict[Kind, str] = {
    "effect": "Evidence",
    "recommendation": "Evidence",
    "outcome": "EvidenceVariable",
    "arm": "EvidenceVariable",
    "eligibility": "EvidenceVariable",
    "population": "Group",
    "study": "ResearchStudy",
    "citation": "Citation",
    "text": "DocumentReference",
    "provenance": "Provenance",
}
RESOURCE_TYPES = tuple(dict.fromkeys(TYPES.values()))


class Entry(Struct, kw_only=True):
    """What is needed to find one resource. It and its resource depend on one document alone."""

    kind: Kind
    type: str
    id: str
    fact_id: str | None = None  # the row that it is built from
    terms: str  # the text terms that a reader needs
    last_updated: str
    status: str | None = None
    title: str | None = None
    description: str | None = None
    study_id: str | None = None
    outcome: str | None = None
    outcome_type: str | None = None
    measure: str | None = None
    hypothesis: str | None = None
    phase: str | None = None
    progress: str | None = None
    identifiers: Sequence[str] = ()  # `system|value`
    drugs: Sequence[str] = ()  # concept ids, and `name_term` of what the catalog lacks
    conditions: Sequence[str] = ()
    links: Sequence[str] = ()  # `Type/id` of what it refers to, all of the same document


def instant(time: datetime) -> str:
    """Of one width and zone, so that the order of these texts is that of their times."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds")


def readable_terms(access: Access) -> list[str]:
    return sorted({"open", *access.texts})


def address(entry: Row) -> str:
    return f"{entry['type']}/{entry['id']}"


def id_of(kind: Kind, doc_id: str, *says: object) -> str:
    return digest(kind, doc_id, *says)


def address_of(kind: Kind, doc_id: str, *says: object) -> str:
    return f"{TYPES[kind]}/{id_of(kind, doc_id, *says)}"


def canonical(resource_id: str) -> str:
    """The same wherever the resource is served."""
    return UUID(resource_id).urn


def document_identifiers(document: Row) -> list[str]:
    paper = [f"{system}|{document[column]}" for column, system in PAPER_SYSTEMS.items() if document[column]]
    return [f"{DOCUMENT_SYSTEM}|{document['doc_id']}", f"{WORK_SYSTEM}|{document['work_id']}", *paper]


def study_identifiers(study: Row) -> list[str]:
    return [f"{REGISTRY_SYSTEM}|{study_id}" for study_id in dict.fromkeys([study["study_id"], *study["aliases"]])]
