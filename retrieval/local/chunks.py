"""What ranking reads of every chunk, as arrays in the order of the chunks' numbers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from mmap import mmap

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import TRAITS, Mask, Numbers, Scores
from retrieval.lexical import Condition, Keys, WordIndex
from retrieval.local.expansions import Postings
from retrieval.local.vectors import VectorIndex
from retrieval.manifest import CODES_FILE, TERMS_FILE, TRAITS_FILE, VECTORS_FILE, Layer


class ChunkArrays:
    def __init__(
        self, layers: Sequence[Layer], files: Sequence[Mapping[str, mmap]], hidden: Sequence[int], index: WordIndex
    ) -> None:
        self.traits = np.concatenate([np.frombuffer(held.get(TRAITS_FILE, b""), TRAITS) for held in files])
        self.live = np.ones(len(self.traits), bool)
        self.live[hidden] = False
        self.embedded = self.live & self.traits["embedded"]
        self._passing = lru_cache(256)(partial(_passing, index, len(self.live)))  # a filter is likely to come again
        self._vectors: dict[range, VectorIndex] = {}
        self._postings: dict[range, Postings] = {}
        for layer, held in zip(layers, files, strict=True):
            numbers = range(layer.first_chunk, layer.first_chunk + layer.chunks)
            if VECTORS_FILE in held:
                vectors = np.frombuffer(held[VECTORS_FILE], "<f4").reshape(layer.chunks, -1)
                self._vectors[numbers] = VectorIndex(vectors, held.get(CODES_FILE))
            if TERMS_FILE in held:
                self._postings[numbers] = Postings(held[TERMS_FILE])

    def traits_of(self, numbers: Numbers) -> NDArray[np.void]:
        return self.traits.take(numbers)  # indexing would copy field by field

    def nearest(self, vector: Scores, conditions: Sequence[Condition], limit: int) -> tuple[Numbers, Scores]:
        return self.nearest_among(vector, self._allowed(conditions), limit)

    def nearest_among(self, vector: Scores, allowed: Mask, limit: int) -> tuple[Numbers, Scores]:
        found = [
            (rows + at.start, cosines)
            for at, index in self._vectors.items()
            for rows, cosines in [index.candidates(vector, allowed[at.start : at.stop], limit)]
        ]
        numbers, cosines = map(np.concatenate, zip(*found, strict=True))
        return self._best(numbers, cosines, limit)

    def best_expanded(
        self, terms: NDArray[np.void], conditions: Sequence[Condition], limit: int
    ) -> tuple[Numbers, Scores]:
        scores = np.zeros(len(self.traits), np.float32)
        for at, postings in self._postings.items():
            postings.add_products(terms, scores[at.start : at.stop])
        numbers = np.flatnonzero(self._allowed(conditions) & (scores > 0))
        return self._best(numbers, scores[numbers], limit)

    def vectors(self, numbers: Numbers) -> Scores:
        return np.concatenate([index.vectors[rows] for index, rows in self._by_layer(numbers)])

    def cosines(self, vector: Scores, numbers: Numbers) -> Scores:
        return np.concatenate([index.cosines(vector, rows) for index, rows in self._by_layer(numbers)])

    def _by_layer(self, numbers: Numbers) -> Iterator[tuple[VectorIndex, Numbers]]:
        for at, index in self._vectors.items():
            yield index, numbers[numbers.searchsorted(at.start) : numbers.searchsorted(at.stop)] - at.start

    def _allowed(self, conditions: Sequence[Condition]) -> Mask:
        """The embedded chunks that the word index lets pass."""
        allowed: Mask = self.embedded
        for condition in conditions:
            allowed = allowed & np.unpackbits(self._passing(condition), count=len(allowed)).view(bool)
        return allowed

    def _best(self, numbers: Numbers, scores: Scores, limit: int) -> tuple[Numbers, Scores]:
        if len(scores) > limit:
            enough = (scores >= np.partition(scores, -limit)[-limit]).nonzero()
            numbers, scores = numbers[enough], scores[enough]
        order = np.lexsort((self.traits_of(numbers)["order"], -scores))[:limit]
        return numbers[order], scores[order]


def _passing(index: WordIndex, chunks: int, condition: Condition) -> NDArray[np.uint8]:
    # What is ruled out is the shorter list.
    present = condition._replace(absent=False) if isinstance(condition, Keys) else condition
    mask = np.zeros(chunks, bool)
    mask[index.passing([present])] = True
    return np.packbits(mask if present == condition else ~mask)
