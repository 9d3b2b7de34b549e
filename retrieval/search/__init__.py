"""Search: plan the query, rank the chunks that pass its filters, and give the best as hits."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from retrieval.access import Access
from retrieval.failures import WITHOUT, Failures
from retrieval.filters import conditions_of
from retrieval.lexical import Condition, Phrase
from retrieval.request import MAX_HITS, Filters, SearchRequest, checked_query
from retrieval.search.hits import Hit, hits_of
from retrieval.search.planning import Plan, plan_query
from retrieval.search.reranking import RERANKED, reranked
from retrieval.search.retrievers import Retrievers
from retrieval.search.selection import Choice, Selection
from retrieval.search.weights import Weights, fitted_weights
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError
from schemas.settings import Settings


class SearchReply(Struct, frozen=True):
    hits: list[Hit]
    warnings: list[str]
    plan: Plan


class Shortlist(Struct, frozen=True):
    """A search before any passage is read, for a caller that will show only some."""

    choices: list[Choice]
    plan: Plan
    cautions: list[str]
    failures: Failures

    @property
    def warnings(self) -> list[str]:
        return [*self.cautions, *self.failures.warnings]


def search(
    snapshot: Snapshot, settings: Settings, request: SearchRequest, access: Access, weights: Weights | None = None
) -> SearchReply:
    def reply() -> SearchReply:
        found = _shortlist(snapshot, settings, request, access, weights or fitted_weights())
        hits = hits_of(found.choices, found.plan, snapshot, request.filters.grade_min if request.filters else None)
        if request.reranker:
            hits = (
                found.failures.attempt("reranker", lambda: reranked(hits, found.plan.text, settings.reranker)) or hits
            )
        return SearchReply(hits[: request.top_k], found.warnings, found.plan)

    key = "search", repr(request), access, settings.encoder, settings.sparse, settings.reranker, weights
    return snapshot.remembered(key, reply, keep=_is_whole, size=-(-request.top_k // 10))


def shortlist(snapshot: Snapshot, settings: Settings, request: SearchRequest, access: Access) -> Shortlist:
    key = "shortlist", repr(request), access, settings.encoder, settings.sparse
    return snapshot.remembered(
        key, lambda: _shortlist(snapshot, settings, request, access, fitted_weights()), keep=_is_whole
    )


def _is_whole(found: SearchReply | Shortlist) -> bool:
    """A failure may pass, so what was found despite one is not kept."""
    return not any(warning.startswith(WITHOUT) for warning in found.warnings)


def _shortlist(
    snapshot: Snapshot, settings: Settings, request: SearchRequest, access: Access, weights: Weights
) -> Shortlist:
    query = checked_query(request.q)
    if not 1 <= request.top_k <= MAX_HITS:
        raise UsageError(f"the number of hits must be from 1 to {MAX_HITS}, not {request.top_k}")
    (plan,) = snapshot.each(lambda text: plan_query(text, snapshot, access, request.intent), [query])
    cautions = list(_gaps(snapshot, plan))
    conditions: list[Condition] = list(conditions_of(request.filters or Filters(), access, snapshot, cautions))
    if phrases := [Phrase(phrase) for phrase in plan.phrases]:
        if snapshot.chunk_index.passing([*conditions, *phrases], limit=1):
            conditions += phrases
        else:
            cautions.append("no passage has the quoted words in that order, so they were searched for one by one")
    retrievers = Retrievers(snapshot, settings, plan, weights)
    chosen = Selection(snapshot, retrievers, plan, conditions, weights)
    wanted = max(request.top_k, RERANKED * request.reranker)
    return Shortlist(list(islice(chosen, wanted)), plan, cautions, retrievers.failures)


def _gaps(snapshot: Snapshot, plan: Plan) -> Iterator[str]:
    manifest = snapshot.manifest
    if manifest.vectors < manifest.chunks:
        missing = f"{manifest.chunks - manifest.vectors:,} of {manifest.chunks:,}"
        yield f"{missing} chunks are not embedded, so only their words are searched; `med run` embeds them"
    yield from (f"{named.value} is not stored" for named in plan.identifiers if not named.doc_ids)
