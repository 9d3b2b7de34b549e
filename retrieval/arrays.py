"""What ranking reads of every chunk, as arrays in the order of the chunks' numbers."""

from collections.abc import Mapping, Sequence
from mmap import mmap

import numpy as np
from numpy.typing import NDArray

from retrieval.manifest import TRAITS_FILE, VECTORS_FILE, Layer

# `order` settles ties whatever the history of the snapshot; `intents` has a bit for each that the chunk can serve.
TRAITS = np.dtype([("work", "<u8"), ("order", "<u8"), ("intents", "<u2"), ("embedded", "?")])


class ChunkArrays:
    def __init__(self, layers: Sequence[Layer], files: Sequence[Mapping[str, mmap]], hidden: Sequence[int]) -> None:
        self.traits = np.concatenate([np.frombuffer(held.get(TRAITS_FILE, b""), TRAITS) for held in files])
        self.live = np.ones(len(self.traits), bool)
        self.live[hidden] = False
        self._vectors = {
            layer: np.frombuffer(held[VECTORS_FILE], "<f4").reshape(layer.chunks, -1)
            for layer, held in zip(layers, files, strict=True)
            if VECTORS_FILE in held
        }

    def cosines(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        found = np.zeros(len(self.traits), np.float32)
        for layer, vectors in self._vectors.items():
            found[layer.first_chunk : layer.first_chunk + layer.chunks] = vectors @ vector
        return found
