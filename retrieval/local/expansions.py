"""One layer's learned sparse vectors, inverted: the word pieces' ids in order, then each one's chunk and weight."""

from collections.abc import Mapping
from mmap import mmap

import numpy as np
from numpy.typing import NDArray

from inference.sparse import TERM


def invert(expanded: Mapping[int, bytes]) -> bytes:
    """From the terms of each row."""
    terms = np.frombuffer(b"".join(expanded.values()), TERM)
    rows = np.repeat(np.array(list(expanded), "<u4"), [len(held) // TERM.itemsize for held in expanded.values()])
    order = np.argsort(terms["id"], kind="stable")
    return b"".join(column[order].tobytes() for column in (terms["id"], rows, terms["weight"]))


class Postings:
    def __init__(self, stored: mmap) -> None:
        self._ids, self._rows, weights = np.frombuffer(stored, "<u4").reshape(3, -1)
        self._weights = weights.view("<f4")

    def add_products(self, terms: NDArray[np.void], scores: NDArray[np.float32]) -> None:
        starts, ends = self._ids.searchsorted(terms["id"]), self._ids.searchsorted(terms["id"], "right")
        for start, end, weight in zip(starts, ends, terms["weight"], strict=True):
            scores[self._rows[start:end]] += weight * self._weights[start:end]
