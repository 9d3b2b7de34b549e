"""A reranker behind /v1/rerank, which vLLM and llama.cpp both have."""

from collections.abc import Iterable

from msgspec import Struct

from inference.server import open_server
from schemas.models import RerankerSettings


class _Result(Struct):
    index: int
    relevance_score: float


class _Reply(Struct):
    results: list[_Result]


def served_scores(settings: RerankerSettings, query: str, passages: Iterable[str]) -> list[float]:
    """Logits, in the order of the passages."""
    if not (documents := list(passages)):
        return []
    server = open_server(settings.server.for_queries(), "reranker.server")
    server.confirm_model(settings.served_model)
    # vLLM would give probabilities, and the good passages' all lie close to 1.
    body = {"model": settings.served_model, "query": query, "documents": documents, "use_activation": False}
    results = sorted(server.post("/rerank", body, _Reply).results, key=lambda result: result.index)
    if [result.index for result in results] != list(range(len(documents))):
        raise server.fault(f"gave {len(results)} scores for {len(documents)} passages")
    return [result.relevance_score for result in results]
