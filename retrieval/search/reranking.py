"""Orders the first hits again by a cross-encoder, which reads the part of each that the query is most about."""

from collections.abc import Iterable

from msgspec.structs import replace

from inference.reranker import open_reranker
from retrieval.search.hits import Hit
from retrieval.words import densest
from schemas.models import RerankerSettings

RERANKED = 20  # hits, however many are asked for
_READ = 700  # characters around the best stretch
_SAY = 0.3  # of the cross-encoder, against 1 for the fused score


def reranked(hits: list[Hit], query: str, settings: RerankerSettings) -> list[Hit]:
    """Named documents stay first. The others keep the scores of the places that they take, so scores still descend."""
    named = [hit for hit in hits if "identifier" in hit.components]
    first = hits[len(named) : RERANKED]
    logits = _scores(settings, query, map(_excerpt, first))
    spread = (max(logits, default=0) - min(logits, default=0)) or 1
    judged = sorted(
        zip(first, logits, strict=True), key=lambda pair: -(pair[0].score / first[0].score + pair[1] / spread * _SAY)
    )
    moved = [
        replace(hit, score=place.score, components=hit.components | {"reranker": round(logit, 6)})
        for (hit, logit), place in zip(judged, first, strict=True)
    ]
    return [*named, *moved, *hits[len(named) + len(first) :]]


def _scores(settings: RerankerSettings, query: str, passages: Iterable[str]) -> list[float]:
    if settings.server.url:
        from inference.served_reranker import served_scores

        return served_scores(settings, query, passages)
    return open_reranker(settings).scores(query, passages)


def _excerpt(hit: Hit) -> str:
    at = densest([(start - hit.start_char, end - hit.start_char) for start, end in hit.highlights], hit.quote)
    start = hit.quote.rfind(" ", 0, max(0, min(at - _READ // 4, len(hit.quote) - _READ))) + 1
    context = [] if hit.start_char + start == 0 else [hit.title, hit.path]
    return "\n".join(filter(None, [*context, hit.quote[start : start + _READ]]))
