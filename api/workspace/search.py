"""Search. Ranking has no last match, so facets count the best works, and a narrowed list goes on past them."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from api.operations.operation import Reader
from api.operations.searching import search
from api.operations.studies import Phase
from api.workspace.excerpts import excerpt_of
from api.workspace.facets import CONCEPT_GROUPS, GROUPS, YEARS, Work, choices_of, label_of, works_of
from api.workspace.names import sources_of
from api.workspace.page import PageNumber, Visit, Words, page
from retrieval.planning import Plan
from retrieval.request import MAX_HITS, Filters, SearchRequest, Value
from schemas.intents import Intent

WORKS_ON_A_PAGE = 15
_PASSAGES = 2  # of one work
_INTENTS: dict[str, Intent] = {
    "endpoint": "endpoint",
    "ae": "adverse_event",
    "dose": "dose",
    "eligibility": "eligibility",
    "recommendation": "guideline_strength",
}


class SearchPageRequest(Struct):
    q: Words = ""
    kind: Value = ""
    holds: Literal["endpoint", "ae", "dose", "eligibility", "recommendation"] | None = None
    drug: Value = ""
    condition: Value = ""
    phase: Phase | None = None
    years: Annotated[int, Meta(ge=YEARS, le=9995, multiple_of=YEARS)] | None = None  # the first of the period
    page: PageNumber = 1


def show_search(visit: Visit, request: SearchPageRequest) -> dict[str, Any]:
    if not request.q:
        return {"reply": None}
    reader = visit.reader
    groups = [group for group in GROUPS if group not in CONCEPT_GROUPS or "catalog:read" in visit.scopes]
    chosen = {group: str(value) for group in groups if (value := getattr(request, group))}
    reply = search(reader, SearchRequest(request.q, MAX_HITS))
    best = works_of(reader.snapshot, reply.hits)
    narrowed = [work for work in best if work.meets(chosen)]
    is_cut = len(reply.hits) == MAX_HITS
    first, last = (request.page - 1) * WORKS_ON_A_PAGE, request.page * WORKS_ON_A_PAGE
    further = _further(reader, request, chosen, narrowed) if chosen and is_cut and last >= len(narrowed) else []
    results = partial(reader.snapshot.each, lambda work: _result(reader, work, chosen, reply.plan))
    return {
        "reply": reply,
        "best": len(best),
        "is_cut": is_cut,
        "narrowed": len(narrowed),
        "chosen": {group: label_of(reader, group, value) for group, value in chosen.items()},
        "facets": [(group, GROUPS[group], choices_of(reader, best, group, chosen, is_cut)) for group in groups],
        "results": results(narrowed[first:last]),
        "further": results(further[max(0, first - len(narrowed)) : max(0, last - len(narrowed))]),
        "has_next": last < len(narrowed) + len(further),
    }


def _further(reader: Reader, request: SearchPageRequest, chosen: Mapping[str, str], shown: list[Work]) -> list[Work]:
    filters = Filters(
        source=sources_of(request.kind) if request.kind else (),
        year_from=request.years,
        year_to=request.years and request.years + YEARS - 1,
        codes=tuple(chosen[group] for group in CONCEPT_GROUPS if group in chosen),
        phase=request.phase,
    )
    hits = search(reader, SearchRequest(request.q, MAX_HITS, _INTENTS.get(request.holds or ""), filters)).hits
    seen = {work.hits[0].work_id for work in shown}
    return [
        work
        for work in works_of(reader.snapshot, (hit for hit in hits if hit.work_id not in seen))
        if work.meets(chosen)
    ]


def _result(reader: Reader, work: Work, chosen: Mapping[str, str], plan: Plan) -> dict[str, Any]:
    hits = [hit for hit in work.hits if "holds" not in chosen or chosen["holds"] in hit.facets][:_PASSAGES]
    lead = work.hits[0]
    study = next(reader.snapshot.scan("studies", doc_id=lead.doc_id), None) if lead.source == "ctgov" else None
    return {
        "lead": lead,
        "study": study,
        "passages": [(hit, excerpt_of(reader.snapshot, hit, plan.terms)) for hit in hits],
    }


PAGES = (page(show_search, "/search"),)
