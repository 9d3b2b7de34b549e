import mmap

import numpy as np
import pytest

from retrieval.local.vectors import VectorIndex, encode_vectors


@pytest.fixture(scope="module")
def clustered():
    draw = np.random.default_rng(0)
    vectors = (draw.normal(size=(60, 96))[draw.integers(60, size=8020)] + draw.normal(size=(8020, 96)) + 1).astype(
        "<f4"
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    codes = encode_vectors(vectors[20:], np.ones(8000, bool))
    stored = mmap.mmap(-1, len(codes))
    stored.write(codes)
    return vectors[:20], VectorIndex(vectors[20:], stored)


@pytest.mark.parametrize("every", [1, 2, 10, 100, 1000])
def test_approximate_search_keeps_its_recall_under_any_filter(clustered, every):
    queries, index = clustered
    allowed = np.arange(8000) % every == 0
    recalls = []
    for query in queries:
        rows, cosines = index.candidates(query, allowed, 50)
        assert allowed[rows].all()
        assert len(rows) <= 150
        assert cosines == pytest.approx(index.vectors[rows] @ query, abs=1e-5)
        recalls.append(
            np.isin(np.argsort(-np.where(allowed, index.vectors @ query, -1))[: min(50, allowed.sum())], rows).mean()
        )
    assert np.mean(recalls) >= 0.95
