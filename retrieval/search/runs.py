"""Arithmetic within each of several documents at once, on arrays whose last axis holds all their chunks in order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Runs:
    """Each method gives every chunk the figure of its own document."""

    def __init__(self, documents: NDArray[np.integer]) -> None:
        """`documents` has, for each chunk, a number that stands for its document."""
        is_first = np.ones(len(documents), bool)
        is_first[1:] = documents[1:] != documents[:-1]
        self._starts, self._run = np.flatnonzero(is_first), is_first.cumsum() - 1
        self.sizes = np.bincount(self._run)[self._run]

    def first(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(values.take(self._starts[self._run], axis=-1))

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.add.reduceat(values, self._starts, axis=-1).take(self._run, axis=-1))

    def highest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.maximum.reduceat(values, self._starts, axis=-1).take(self._run, axis=-1))

    def count_so_far(self, holds: NDArray[np.bool_]) -> NDArray[np.integer]:
        """The chunk itself included."""
        counts = holds.cumsum(axis=-1)
        return np.asarray(counts - self.first(counts - holds))
