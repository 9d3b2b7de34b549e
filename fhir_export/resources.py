"""From entries of the index to their resources."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice

from fhir_export.documents import citation, document_reference, provenance
from fhir_export.elements import Json, encode
from fhir_export.eligibility import eligibility_variable
from fhir_export.entries import TABLE, Kind, readable_terms
from fhir_export.evidence import effect_evidence, recommendation_evidence
from fhir_export.source import Source
from fhir_export.studies import research_study
from fhir_export.variables import arm_variable, outcome_variable, population_group
from retrieval.access import Access
from retrieval.rows import Between, Row, Wanted
from retrieval.snapshot import Snapshot

_DOCUMENTS_AT_ONCE = 25
_BUILDERS: dict[Kind, Callable[[Source, Row], Json]] = {
    "effect": effect_evidence,
    "recommendation": recommendation_evidence,
    "outcome": outcome_variable,
    "arm": arm_variable,
    "eligibility": eligibility_variable,
    "population": population_group,
    "study": research_study,
    "citation": citation,
    "text": document_reference,
    "provenance": provenance,
}


def resources(snapshot: Snapshot, access: Access, entries: Iterable[Row]) -> Iterator[Json]:
    """In the entries' order. Neighbours from one document share its reads."""
    groups = (list(neighbours) for _, neighbours in groupby(entries, lambda entry: entry["doc_id"]))
    while together := list(islice(groups, _DOCUMENTS_AT_ONCE)):
        yield from chain.from_iterable(snapshot.each(partial(_of_one_document, snapshot, access), together))


def _of_one_document(snapshot: Snapshot, access: Access, entries: list[Row]) -> list[Json]:
    source = Source(snapshot, access, entries)
    return [
        {"resourceType": entry["type"], "id": entry["id"], "meta": {"lastUpdated": entry["last_updated"]}}
        | _BUILDERS[entry["kind"]](source, entry)
        for entry in entries
    ]


def ndjson(snapshot: Snapshot, access: Access, resource_type: str, since: str | None = None) -> Iterator[bytes]:
    """Every resource of one type that the reader may see, a line each. `since` is the first instant that counts."""
    entries = snapshot.scan(TABLE, **exported(access, resource_type, since))
    return (encode(resource) + b"\n" for resource in resources(snapshot, access, entries))


def exported(access: Access, resource_type: str, since: str | None = None) -> dict[str, Wanted]:
    return {"type": resource_type, "terms": readable_terms(access), "last_updated": Between(since)}
