"""Search: plan the query, rank the chunks that pass its filters, and give the best as hits."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from retrieval.access import Access
from retrieval.filters import conditions_of
from retrieval.hits import Hit, hits_of
from retrieval.lexical import Condition, Phrase
from retrieval.planning import Plan, plan_query
from retrieval.request import MAX_HITS, Filters, SearchRequest, checked_query
from retrieval.reranking import RERANKED, reranked
from retrieval.retrievers import Retrievers
from retrieval.selection import Selection
from retrieval.snapshot import Snapshot
from retrieval.weights import Weights, fitted_weights
from schemas.errors import UsageError
from schemas.settings import Settings


class SearchReply(Struct, frozen=True):
    hits: list[Hit]
    warnings: list[str]
    plan: Plan


def search(
    snapshot: Snapshot, settings: Settings, request: SearchRequest, access: Access, weights: Weights | None = None
) -> SearchReply:
    query = checked_query(request.q)
    if not 1 <= request.top_k <= MAX_HITS:
        raise UsageError(f"the number of hits must be from 1 to {MAX_HITS}, not {request.top_k}")
    models = settings.encoder, settings.sparse, settings.reranker
    # A failure may pass, so its reply is not kept.
    reply, _ = snapshot.remembered(
        (repr(request), access, models, weights),
        lambda: _search(snapshot, settings, query, request, access, weights or fitted_weights()),
        keep=lambda result: result[1],
        size=-(-request.top_k // 10),
    )
    return reply


def _search(
    snapshot: Snapshot, settings: Settings, query: str, request: SearchRequest, access: Access, weights: Weights
) -> tuple[SearchReply, bool]:
    (plan,) = snapshot.each(lambda text: plan_query(text, snapshot, access, request.intent), [query])
    filters = request.filters or Filters()
    warnings = list(_gaps(snapshot, plan))
    conditions: list[Condition] = list(conditions_of(filters, access, snapshot, warnings))
    if phrases := [Phrase(phrase) for phrase in plan.phrases]:
        if snapshot.chunk_index.passing([*conditions, *phrases], limit=1):
            conditions += phrases
        else:
            warnings.append("no passage has the quoted words in that order, so they were searched for one by one")
    retrievers = Retrievers(snapshot, settings, plan, weights)
    chosen = Selection(snapshot, retrievers, plan, conditions, weights)
    wanted = max(request.top_k, RERANKED * request.reranker)
    hits = hits_of(list(islice(chosen, wanted)), plan, snapshot, filters.grade_min)
    if request.reranker:
        hits = retrievers.attempt("reranker", lambda: reranked(hits, plan.text, settings.reranker)) or hits
    warnings += (f"searched without {name}: {cause}" for name, cause in retrievers.failures.items())
    return SearchReply(hits[: request.top_k], warnings, plan), not retrievers.failures


def _gaps(snapshot: Snapshot, plan: Plan) -> Iterator[str]:
    manifest = snapshot.manifest
    if manifest.vectors < manifest.chunks:
        missing = f"{manifest.chunks - manifest.vectors:,} of {manifest.chunks:,}"
        yield f"{missing} chunks are not embedded, so only their words are searched; `med run` embeds them"
    yield from (f"{named.value} is not stored" for named in plan.identifiers if not named.doc_ids)
