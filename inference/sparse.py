"""SPLADE: a masked language model gives a text a weight for each word piece, also for those that it only implies."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from inference.transformer import Transformer
from schemas.models import ModelSettings

TERM = np.dtype([("id", "<u4"), ("weight", "<f4")])
_MOST_TERMS = 400
_LEAST_WEIGHT = 0.05


class Expander:
    def __init__(self, settings: ModelSettings) -> None:
        self._network = Transformer(settings, "terms")
        self.name = self._network.name

    def expand(self, text: str) -> NDArray[np.void]:
        logits = np.max([self._network.run(window).max(axis=0) for window in self._network.windows(text)], axis=0)
        weights = np.log1p(logits.clip(0))
        strongest = np.argsort(-weights, kind="stable")[:_MOST_TERMS]
        ids = np.sort(strongest[weights[strongest] >= _LEAST_WEIGHT])
        return np.rec.fromarrays([ids, weights[ids]], dtype=TERM)


@cache
def open_expander(settings: ModelSettings) -> Expander | None:
    return Expander(settings) if settings.model else None
