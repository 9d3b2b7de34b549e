"""Read, search and a study's evidence."""

from urllib.parse import urlencode

import msgspec
from litestar import Response, get, post
from litestar.concurrency import sync_to_thread
from litestar.di import NamedDependency
from litestar.exceptions import HTTPException, NotFoundException
from litestar.params import FromPath

from api.fhir.bundles import bundle_entry, searchset, subset, warning_entries
from api.fhir.definitions import DEFINITION_PARAMETERS, DEFINITIONS, capability_statement
from api.fhir.index import Index
from api.fhir.query import read_query
from api.fhir.references import STUDY, study_entries
from api.fhir.requests import FhirRequest, Pairs, base_url, parameters, refuse_if_strict
from api.fhir.responses import fhir_response
from fhir_export.elements import Json, element
from fhir_export.entries import RESOURCE_TYPES
from retrieval.access import Access
from retrieval.snapshot import Snapshot

_FORM = "application/x-www-form-urlencoded"


@get("/metadata", sync_to_thread=False)
def metadata(request: FhirRequest) -> Response[bytes]:
    return _reply(capability_statement(base_url(request)), parameters(request))


@get("/{resource_type:str}", sync_to_thread=True)
def search(
    request: FhirRequest,
    resource_type: FromPath[str],
    snapshot: NamedDependency[Snapshot],
    access: NamedDependency[Access],
) -> Response[bytes]:
    return _search(request, Index(snapshot, access), resource_type, parameters(request))


@post("/{resource_type:str}/_search", status_code=200)
async def search_by_post(
    request: FhirRequest,
    resource_type: FromPath[str],
    snapshot: NamedDependency[Snapshot],
    access: NamedDependency[Access],
) -> Response[bytes]:
    if (form := await request.body()) and request.content_type[0] != _FORM:
        raise HTTPException(f"the body of a search must be {_FORM}", status_code=415)
    return await sync_to_thread(_search, request, Index(snapshot, access), resource_type, parameters(request, form))


@get("/{resource_type:str}/{resource_id:str}", sync_to_thread=True)
def read(
    request: FhirRequest,
    resource_type: FromPath[str],
    resource_id: FromPath[str],
    snapshot: NamedDependency[Snapshot],
    access: NamedDependency[Access],
) -> Response[bytes]:
    pairs, index = parameters(request), Index(snapshot, access)
    _require_type(resource_type)
    found = [each for each in DEFINITIONS.get(resource_type, ()) if each["id"] == resource_id]
    found += index.resources(index.at([f"{resource_type}/{resource_id}"]))
    if not found:
        raise NotFoundException(f"there is no {resource_type}/{resource_id}, or none that your licence tier may see")
    elements = [name for key, value in pairs if key == "_elements" for name in value.split(",") if name]
    return _reply(subset(found[0], elements), pairs)


@get("/{resource_type:str}/{resource_id:str}/$evidence", sync_to_thread=True)
def study_evidence(
    request: FhirRequest,
    resource_type: FromPath[str],
    resource_id: FromPath[str],
    snapshot: NamedDependency[Snapshot],
    access: NamedDependency[Access],
) -> Response[bytes]:
    pairs, index, base = parameters(request), Index(snapshot, access), base_url(request)
    if resource_type != STUDY:
        raise NotFoundException(f"$evidence is an operation on a {STUDY}, not on {resource_type}")
    if not (studies := index.studies([resource_id.upper()])):
        raise NotFoundException(
            f"no record of {resource_id} is stored; Evidence?study={resource_id} finds what papers report of it"
        )
    bundle = {
        "resourceType": "Bundle",
        "meta": {"lastUpdated": index.published_at},
        "type": "collection",
        "entry": [bundle_entry(base, resource) for resource in index.resources(study_entries(index, studies[0]))],
    }
    return _reply(bundle, pairs)


def _search(request: FhirRequest, index: Index, resource_type: str, pairs: Pairs) -> Response[bytes]:
    _require_type(resource_type)
    if resource_type in DEFINITIONS:
        return _reply(_definitions(request, resource_type, pairs), pairs)
    query = read_query(index, resource_type, pairs)
    refuse_if_strict(request, resource_type, query.ignored)
    return _reply(searchset(index, query, base_url(request)), pairs)


def _definitions(request: FhirRequest, resource_type: str, pairs: Pairs) -> Json:
    """So few that they are one page."""
    used = [(name, value) for name, value in pairs if name in DEFINITION_PARAMETERS and value]
    ignored = [name for name, _ in pairs if name not in (*DEFINITION_PARAMETERS, "_format", "_pretty")]
    refuse_if_strict(request, resource_type, ignored)
    base = base_url(request)
    entries = [
        bundle_entry(base, definition, "match")
        for definition in DEFINITIONS[resource_type]
        if all(definition[DEFINITION_PARAMETERS[name][0]] in value.split(",") for name, value in used)
    ]
    return element(
        resourceType="Bundle",
        type="searchset",
        total=len(entries),
        link=[{"relation": "self", "url": f"{base}/{resource_type}?{urlencode(used)}".removesuffix("?")}],
        entry=entries + warning_entries(resource_type, ignored),
    )


def _require_type(resource_type: str) -> None:
    if resource_type not in (*RESOURCE_TYPES, *DEFINITIONS):
        raise NotFoundException(f"this server has no {resource_type}; it has {', '.join(RESOURCE_TYPES)}")


def _reply(resource: Json, pairs: Pairs) -> Response[bytes]:
    response = fhir_response(resource)
    if ("_pretty", "true") in pairs:
        response.content = msgspec.json.format(response.content, indent=2)
    return response
