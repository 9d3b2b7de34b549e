"""One layer's vectors. Few are searched exactly; many through 4-bit codes first, whose best are then scored exactly.

The codes are scanned, not walked as a graph, so a filter costs no recall and there is nothing slow to build.
"""

from mmap import mmap
from typing import Any

import numpy as np

from retrieval.arrays import Mask, Numbers, Scores

# With fewer vectors, an exact search takes under 3 ms and loading faiss takes longer than it saves.
APPROXIMATE_FROM = 50_000
_SHORTLIST = 3  # times the number that is wanted
_SAMPLE = 4000  # vectors to learn the codes from: 250 for each of a sub-vector's 16 centres


def encode_vectors(vectors: Scores, embedded: Mask) -> bytes:
    import faiss

    dimensions = vectors.shape[1]
    parts = next(count for count in range(min(dimensions // 2, 256), 0, -1) if dimensions % count == 0)
    index = faiss.IndexPQFastScan(dimensions, parts, 4, faiss.METRIC_INNER_PRODUCT)
    rows = np.flatnonzero(embedded)
    index.train(vectors[rows[:: max(1, len(rows) // _SAMPLE)]])
    index.add(vectors)
    return bytes(faiss.serialize_index(index))


class VectorIndex:
    def __init__(self, vectors: Scores, codes: mmap | None) -> None:
        self.vectors = vectors
        self._codes: Any = None
        if codes:
            import faiss

            self._codes = faiss.deserialize_index(np.frombuffer(codes, np.uint8))

    def candidates(self, vector: Scores, allowed: Mask, limit: int) -> tuple[Numbers, Scores]:
        """Rows among which are the nearest `limit` of those allowed, with their exact cosines."""
        count = np.count_nonzero(allowed)
        if self._codes and count > _SHORTLIST * limit:
            rows = self._shortlist(vector, allowed if count < len(allowed) else None, _SHORTLIST * limit)
        else:
            rows = np.flatnonzero(allowed)
        return rows, self.cosines(vector, rows)

    def cosines(self, vector: Scores, rows: Numbers) -> Scores:
        """Row by row, so that a cosine does not depend on which other rows there are."""
        if 3 * len(rows) < len(self.vectors):
            return np.asarray(np.vecdot(self.vectors.take(rows, axis=0), vector))
        return np.asarray(np.vecdot(self.vectors, vector)[rows])

    def _shortlist(self, vector: Scores, allowed: Mask | None, size: int) -> Numbers:
        import faiss

        only = None
        if allowed is not None:
            bits = np.packbits(allowed, bitorder="little")
            selector, only = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits)), faiss.SearchParameters()
            only.sel = selector
        rows: Numbers = self._codes.search(vector[None], size, params=only)[1][0]
        return rows[rows >= 0]
