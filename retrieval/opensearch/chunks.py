"""The chunks' traits and vectors in OpenSearch. Cosines are worked out there, so few vectors travel."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import TRAITS, Numbers, Scores
from retrieval.lexical import Condition
from retrieval.opensearch.reads import Reads
from retrieval.opensearch.server import Json, hits_of
from retrieval.opensearch.words import ServerIndex, clauses_of, traits_in

_BREADTH = 2  # of the walk through the graph, against the number that is wanted


class ServerChunks:
    def __init__(self, reads: Reads, index: ServerIndex) -> None:
        self._reads, self._index = reads, index

    def traits_of(self, numbers: Numbers) -> NDArray[np.void]:
        wanted, held = numbers.tolist(), self._index.traits
        known = {number: held[number] for number in wanted if number in held}
        if lacking := sorted(set(wanted) - known.keys()):
            known |= {
                hit["sort"][0]: traits_in(hit)
                for hit in self._read(lacking, docvalue_fields=["traits"], stored_fields="_none_")
            }
            held.update(known)
        return np.frombuffer(b"".join(map(known.__getitem__, wanted)), TRAITS)

    def nearest(self, vector: Scores, conditions: Sequence[Condition], limit: int) -> tuple[Numbers, Scores]:
        # Inside the k-NN query, a filter holds during the walk and not after the cut-off.
        clauses = clauses_of(conditions)
        clauses["filter"] += self._reads.state.revision.visible
        walk = {"vector": vector.tolist(), "k": _BREADTH * limit, "filter": {"bool": clauses}}
        numbers, scores = _arrays(
            self._index.scored({"should": {"knn": {"vector": walk}}, "minimum_should_match": 1}, limit)
        )
        return numbers, _products(scores)

    def best_expanded(
        self, terms: NDArray[np.void], conditions: Sequence[Condition], limit: int
    ) -> tuple[Numbers, Scores]:
        features = [
            {"rank_feature": {"field": f"terms.{token}", "linear": {}, "boost": weight}}
            for token, weight in terms.tolist()
        ]
        clauses = clauses_of(conditions) | {"should": features, "minimum_should_match": 1}
        return _arrays(self._index.scored(clauses, limit) if features else {})

    def vectors(self, numbers: Numbers) -> Scores:
        found = {hit["sort"][0]: hit["_source"]["vector"] for hit in self._read(numbers.tolist(), _source=["vector"])}
        return np.array([found[number] for number in numbers.tolist()], np.float32)

    def cosines(self, vector: Scores, numbers: Numbers) -> Scores:
        wanted = numbers.tolist()
        params = {"field": "vector", "query_value": vector.tolist(), "space_type": "innerproduct"}
        script = {"lang": "knn", "source": "knn_score", "params": params}
        scoring = {"script_score": {"query": _among(wanted), "script": script}}
        found = self._index.scored({"should": scoring, "minimum_should_match": 1}, len(wanted))
        return _products(np.array([found[number] for number in wanted], np.float32))

    def _read(self, numbers: list[int], **shape: object) -> list[Json]:
        clauses = {"filter": [_among(numbers)]}
        return hits_of(self._reads.search("chunks", clauses, size=len(numbers), sort=["number"], **shape))


def _among(numbers: list[int]) -> Json:
    return {"terms": {"number": numbers}}


def _arrays(found: dict[int, float]) -> tuple[Numbers, Scores]:
    return np.array(list(found), np.int64), np.array(list(found.values()), np.float32)


def _products(scores: Scores) -> Scores:
    """A score may not be negative, so the server gives 1 + p, or 1 / (1 - p) for a product below zero."""
    return np.where(scores >= 1, scores - 1, 1 - 1 / scores)
