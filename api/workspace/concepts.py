"""Finding a concept, and a concept with its neighbours."""

from typing import Any

from msgspec import Struct

from api.operations.concepts import ConceptRequest, FindRequest, find_concepts, named, read_concept, with_descendants
from api.workspace.neighbours import commonest, largest_first, studies_by_role, studies_with_event, titled_works
from api.workspace.page import PageNumber, Visit, Words, one_page, page
from retrieval.request import Value

_FOUND = 30
_NEIGHBOURS = 10
_STUDIES = 10
_LONGEST_NAME = 200


class NameRequest(Struct):
    q: Words = ""


class WorksRequest(Struct):
    about: Value
    kind: Value
    page: PageNumber = 1


def show_concepts(visit: Visit, request: NameRequest) -> dict[str, Any]:
    may_match = 0 < len(request.q) <= _LONGEST_NAME
    return {"found": find_concepts(visit.reader, FindRequest(request.q, limit=_FOUND)).items if may_match else []}


def show_concept(visit: Visit, request: ConceptRequest) -> dict[str, Any]:
    reader, snapshot = visit.reader, visit.reader.snapshot
    concept = read_concept(reader, request)
    children = named(reader, snapshot.catalog.children(concept.concept_id))
    shown = {"concept": concept, "children": sorted(children, key=lambda child: child.label.lower()), "roles": None}
    if "retrieve:read" not in visit.scopes:
        return shown
    below = snapshot.catalog.descendants(concept.concept_id)
    roles = studies_by_role(snapshot, below)
    roles["event"] = studies_with_event(snapshot, below)
    main = "tested" if len(roles["tested"]) > len(roles["condition"]) else "condition"
    return shown | {
        "roles": roles,
        "main": main,
        "conditions": commonest(reader, "study_conditions", roles["tested"], _NEIGHBOURS),
        "tested": commonest(reader, "study_interventions", roles["condition"], _NEIGHBOURS, role="tested"),
        "studies": largest_first(snapshot, roles[main])[:_STUDIES],
        "works": titled_works(snapshot, below),
    }


def show_works(visit: Visit, request: WorksRequest) -> dict[str, Any]:
    reader = visit.reader
    works = titled_works(reader.snapshot, with_descendants(reader, [request.about])).get(request.kind, [])
    return {"concept": named(reader, [request.about])[0]} | one_page(works, request.page)


PAGES = (
    page(show_concepts, "/concepts", "catalog:read"),
    page(show_concept, "/concepts/{concept_id}", "catalog:read"),
    page(show_works, "/documents"),
)
