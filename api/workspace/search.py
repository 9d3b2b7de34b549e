"""Search. Ranking has no last match, so facets count the best works, and a narrowed list goes on past them."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from api.operations.operation import Reader
from api.operations.studies import Phase
from api.workspace.excerpts import excerpt_of
from api.workspace.facets import CONCEPT_GROUPS, GROUPS, YEARS, Work, label_of, options_of, works_of
from api.workspace.names import sources_of
from api.workspace.page import PageNumber, Visit, Words, page
from retrieval.intents import facet_names
from retrieval.request import MAX_HITS, Filters, SearchRequest, Value
from retrieval.search import shortlist
from retrieval.search.hits import hits_of
from retrieval.search.planning import Plan
from retrieval.snapshot import Snapshot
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
    reply = shortlist(reader.snapshot, reader.settings, SearchRequest(request.q, MAX_HITS), reader.access)
    best = works_of(reader.snapshot, reply.choices)
    narrowed = [work for work in best if work.meets(chosen)]
    is_cut = len(reply.choices) == MAX_HITS
    first, last = (request.page - 1) * WORKS_ON_A_PAGE, request.page * WORKS_ON_A_PAGE
    further = _further(reader, request, chosen, narrowed) if chosen and is_cut and last >= len(narrowed) else []
    results = partial(_results, reader.snapshot, reply.plan, request.holds)
    return {
        "reply": reply,
        "best": len(best),
        "is_cut": is_cut,
        "narrowed": len(narrowed),
        "chosen": {group: label_of(reader, group, value) for group, value in chosen.items()},
        "facets": [(group, GROUPS[group], options_of(reader, best, group, chosen, is_cut)) for group in groups],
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
    asked = SearchRequest(request.q, MAX_HITS, _INTENTS.get(request.holds or ""), filters)
    works = works_of(reader.snapshot, shortlist(reader.snapshot, reader.settings, asked, reader.access).choices)
    seen = {work.document["work_id"] for work in shown}
    return [work for work in works if work.document["work_id"] not in seen and work.meets(chosen)]


def _results(snapshot: Snapshot, plan: Plan, holds: str | None, works: list[Work]) -> list[dict[str, Any]]:
    """Only these passages are read."""
    shown = [
        [each for each in work.passages if not holds or holds in facet_names(each.intents)][:_PASSAGES]
        for work in works
    ]
    hits = hits_of([passage for own in shown for passage in own], plan, snapshot, None)
    excerpts = iter(snapshot.each(lambda hit: excerpt_of(snapshot, hit, plan.terms), hits))
    records = [work.document["doc_id"] for work in works if work.document["source"] == "ctgov"]
    studies = {study["doc_id"]: study for study in snapshot.scan("studies", doc_id=records)}
    return [
        {
            "lead": work.document,
            "study": studies.get(work.document["doc_id"]),
            "excerpts": list(islice(excerpts, len(own))),
        }
        for work, own in zip(works, shown, strict=True)
    ]


PAGES = (page(show_search, "/search"),)
