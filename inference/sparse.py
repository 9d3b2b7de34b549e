"""SPLADE: a masked language model gives a text a weight for each word piece, also for those that it only implies."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from inference.transformer import Transformer
from schemas.models import ModelSettings, SparseSettings

if TYPE_CHECKING:
    from inference.sparse_torch import TorchExpander

TERM = np.dtype([("id", "<u4"), ("weight", "<f4")])
Terms = NDArray[np.void]
_MOST_TERMS = 400
_LEAST_WEIGHT = 0.05


def saturated(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """It rises with the logit, so the largest over a text's tokens may be taken first."""
    return np.asarray(np.log1p(logits.clip(0)))


def strongest_terms(weights: NDArray[np.float32]) -> Terms:
    ids = np.flatnonzero(weights >= _LEAST_WEIGHT)
    ids = np.sort(ids[np.argsort(-weights[ids], kind="stable")[:_MOST_TERMS]])
    return np.rec.fromarrays([ids, weights[ids]], dtype=TERM)


class Expander:
    """On the CPU, for passages and queries."""

    def __init__(self, settings: ModelSettings) -> None:
        self._network = Transformer(settings, "terms")
        self.name = self._network.name

    def expand(self, text: str) -> Terms:
        logits = np.max([self._network.run(window).max(axis=0) for window in self._network.windows(text)], axis=0)
        return strongest_terms(saturated(logits))

    def prepare(self, passages: Iterable[str]) -> Callable[[str], Terms]:
        return cache(self.expand)

    def can_query(self, made_by: str) -> bool:
        """The same weights give the same terms on any runtime."""
        return made_by.startswith(self._network.weights_name)


class ServedExpander:
    """For queries. vLLM's SPLADE model gives the weights of the whole vocabulary as an embedding."""

    def __init__(self, settings: SparseSettings) -> None:
        from inference.served_vectors import ServedVectors
        from inference.server import open_server

        self.name = str(settings.model)
        self._vectors = ServedVectors(open_server(settings.server.for_queries(), "sparse.server"), self.name)

    def expand(self, text: str) -> Terms:
        weights = np.max(self._vectors.of(text), axis=0)
        if weights.min() < 0:
            raise self._vectors.server.fault("gave a dense vector: it must run BertSpladeSparseEmbeddingModel")
        return strongest_terms(weights)

    def can_query(self, made_by: str) -> bool:
        return made_by.startswith(f"{self.name}/")


@cache
def open_query_expander(settings: SparseSettings) -> Expander | ServedExpander:
    return ServedExpander(settings) if settings.server.url else Expander(settings)


@cache
def open_passage_expander(settings: SparseSettings, require_gpu: bool) -> "Expander | TorchExpander | None":
    if settings.on_torch(require_gpu):
        from inference.sparse_torch import TorchExpander

        return TorchExpander(settings)
    return Expander(settings) if settings.model else None
