"""The ways of ranking that are compared, and how a ranking is scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple

from msgspec.structs import replace

from retrieval.access import owner_access
from retrieval.request import SearchRequest
from retrieval.search import search
from retrieval.search.hits import Hit
from retrieval.search.weights import Weights, fitted_weights
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError
from schemas.settings import Settings


class Method(NamedTuple):
    name: str
    weights: Weights
    reranker: bool = False


def methods(snapshot: Snapshot, settings: Settings) -> Iterator[Method]:
    """Each retriever alone, then together."""
    fused = fitted_weights()
    plain = replace(fused, term_feedback=0, vector_feedback=0)
    silent = replace(plain, bm25=0, dense=0, sparse=0, intent=0)
    yield Method("BM25 of the words", replace(silent, bm25=1, concepts=0, classes=0, subjects=0))
    yield Method("BM25 with concepts", replace(silent, bm25=1))
    if snapshot.manifest.vectors:
        yield Method("dense", replace(silent, dense=1))
        if settings.sparse.model:
            yield Method("sparse", replace(silent, sparse=1))
    yield Method("fused without feedback", plain)
    yield Method("fused", fused)


def hits_by(method: Method, query: str, top_k: int, snapshot: Snapshot, settings: Settings) -> list[Hit]:
    request = SearchRequest(query, top_k, reranker=method.reranker)
    reply = search(snapshot, settings, request, owner_access(settings.licences.held), method.weights)
    if failures := [warning for warning in reply.warnings if warning.startswith("searched without")]:
        raise MedkgError(f"the figures would not be those of {method.name}: {failures[0]}")
    return reply.hits


def ndcg(ranked: Sequence[str], gains: Mapping[str, int], depth: int = 10) -> float:
    """As trec_eval's `ndcg_cut`. An item gains only where it first stands."""
    found = (gains.get(item, 0) if item not in ranked[:place] else 0 for place, item in enumerate(ranked[:depth]))
    return _discounted(found) / _discounted(sorted(gains.values(), reverse=True)[:depth])


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / log2(place + 2) for place, gain in enumerate(gains))
