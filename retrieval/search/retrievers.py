"""The retrievers of one query. Each gives the numbers of its best chunks and their scores, best first."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from inference.encoder import open_encoder
from inference.sparse import Expander, ServedExpander, open_query_expander
from ontology.licences import require_model_licence
from retrieval.arrays import Numbers, Scores
from retrieval.failures import Failures
from retrieval.lexical import Condition, Match, Sum
from retrieval.search.matches import ALL_FIELDS, match_of
from retrieval.search.planning import Plan
from retrieval.search.weights import Weights
from retrieval.snapshot import Snapshot
from schemas.documents import MODEL_SEPARATOR
from schemas.errors import MedkgError
from schemas.settings import Settings

DEPTH = 200  # from each retriever, whatever the number of hits asked for, so that the order never depends on it

Found = tuple[Numbers, Scores]


class _QueryModel(Protocol):
    name: str

    def can_query(self, made_by: str) -> bool: ...


Model = TypeVar("Model", bound=_QueryModel)


class Retrievers:
    def __init__(self, snapshot: Snapshot, settings: Settings, plan: Plan, weights: Weights) -> None:
        self.failures = Failures()
        self._snapshot = snapshot
        self._match = Sum(tuple(match_of(part, ALL_FIELDS, weights) for part in plan.parts if weights.bm25))
        self.vector = self._expansion = None
        if snapshot.manifest.vectors and weights.dense:
            self.vector = self.failures.attempt(
                "dense", lambda: self._same(open_encoder(settings.encoder)).encode_query(plan.encoded_text)
            )
        if snapshot.manifest.vectors and weights.sparse and settings.sparse.model:
            self._expansion = self.failures.attempt(
                "sparse", lambda: self._same(_licensed_expander(settings)).expand(plan.text)
            )

    def retrieve(self, conditions: Sequence[Condition]) -> Iterator[tuple[str, Found]]:
        snapshot, vector, expansion = self._snapshot, self.vector, self._expansion
        runs: dict[str, Callable[[], Found]] = {"bm25": lambda: self.lexical(self._match, conditions)}
        if vector is not None:
            runs["dense"] = lambda: snapshot.ranked.nearest(vector, conditions, DEPTH)
        if expansion is not None:
            runs["sparse"] = lambda: snapshot.ranked.best_expanded(expansion, conditions, DEPTH)
        return ((name, found) for name, run in runs.items() if (found := self.failures.attempt(name, run)))

    def lexical(self, match: Match, conditions: Sequence[Condition]) -> Found:
        numbers, scores = self._snapshot.chunk_index.best(match, conditions, DEPTH)
        return np.array(numbers, np.int64), np.array(scores, np.float32)

    def _same(self, model: Model) -> Model:
        """An index refuses a query that another model encoded."""
        made_by = self._snapshot.manifest.encoder or ""
        if not any(map(model.can_query, made_by.split(MODEL_SEPARATOR))):
            raise MedkgError(f"the index was made by {made_by}, not {model.name}; `med run` embeds it again")
        return model


def _licensed_expander(settings: Settings) -> Expander | ServedExpander:
    require_model_licence(settings.sparse.model, settings.licences.held)
    return open_query_expander(settings.sparse)
