"""Query time beside LanceDB's hybrid search, on the same chunks and vectors, and the recall of approximate search.

    python -m benchmarks.searching HOME

Needs `uv sync --group benchmarks`. Each side encodes the query with medkg's encoder, and no query comes twice.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS, IvfPq

from evaluation.intent_queries import read_queries
from inference.encoder import open_encoder
from retrieval.access import owner_access
from retrieval.local import LocalSnapshot
from retrieval.request import Filters, SearchRequest
from retrieval.search import search
from retrieval.search.retrievers import DEPTH
from retrieval.snapshot import Snapshot
from schemas.home import Home
from schemas.settings import Settings

_QUERIES = Path(__file__).parents[1] / "evaluation" / "gold" / "intents"
_WARM_UP = 30
_SETTINGS = Settings()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home = Home(parser.parse_args().home.resolve())
    snapshot = LocalSnapshot(home.snapshot_folder)
    queries = [query.query for split in ("dev", "held-out") for query in read_queries(_QUERIES / f"{split}.jsonl")]
    print(
        f"{snapshot.manifest.chunks:,} chunks, {len(queries) - _WARM_UP} queries, 10 hits; milliseconds at p50 and p95"
    )

    def ours(query: str, **options: object) -> object:
        return search(snapshot, _SETTINGS, SearchRequest(query, **options), owner_access(()))

    own = _time("medkg", ours, queries)
    _time("medkg, filtered", partial(ours, filters=Filters(source="ctgov", year_from=2015)), queries)
    _time("medkg, reranked", partial(ours, reranker=True), queries[:25], 5)
    _recall(snapshot, queries[: 2 * _WARM_UP])
    with tempfile.TemporaryDirectory() as folder:
        table = lancedb.connect(folder).create_table("chunks", _chunks(snapshot))
        table.create_index("text", config=FTS())

        encode = open_encoder(_SETTINGS.encoder).encode_query

        def refined(search: Any, factor: int | None) -> pa.Table:
            return (search.refine_factor(factor) if factor else search).limit(10).to_arrow()

        def theirs(query: str, factor: int | None = None) -> object:
            return refined(table.search(query_type="hybrid").vector(encode(query)).text(query), factor)

        def nearest(query: str, factor: int | None = None) -> set[int]:
            return set(refined(table.search(encode(query)), factor)["number"].to_pylist())

        unindexed = _time("LanceDB, exact vectors", theirs, queries[:65], 5)
        exact = {query: nearest(query) for query in queries[:_WARM_UP]}
        table.create_index("vector", config=IvfPq())
        indexed = []
        for factor in (None, 100):
            recall = np.mean([len(nearest(query, factor) & right) / 10 for query, right in exact.items()])
            name = f"LanceDB, IVF-PQ, refine factor {factor}: vector recall {recall:.2f}"
            indexed.append(_time(name, partial(theirs, factor=factor), queries))
    peers = zip(("as it comes", "with IVF-PQ", "with IVF-PQ refined"), (unindexed, *indexed), strict=True)
    print(
        f"{own:.1f} ms; LanceDB",
        "; ".join(f"{name} {p95:.1f} ms (ours is {own / p95:.2f} of it)" for name, p95 in peers),
    )


def _time(name: str, ask: Callable[[str], object], queries: list[str], warm_up: int = _WARM_UP) -> float:
    """Gives the p95."""
    times = []
    for query in queries:
        started = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - started))
    median, high = np.percentile(times[warm_up:], [50, 95])
    print(f"{name:<56} {median:8.1f} {high:8.1f}", flush=True)
    return float(high)


def _chunks(snapshot: Snapshot) -> pa.Table:
    chunks = sorted(snapshot.scan("chunks"), key=lambda chunk: chunk["number"])
    vectors = snapshot.ranked.vectors(np.array([chunk["number"] for chunk in chunks]))
    return pa.table(
        {
            "number": [chunk["number"] for chunk in chunks],
            "text": [snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"]) for chunk in chunks],
            "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
        }
    )


def _recall(snapshot: Snapshot, queries: list[str]) -> None:
    arrays = snapshot.ranked
    vectors = arrays.vectors(np.arange(len(arrays.live)))
    for share in (100, 50, 10, 1):
        # By work, as filters go.
        allowed = arrays.embedded & (arrays.traits["work"] % 100 < share)
        recalls = []
        for vector in map(open_encoder(_SETTINGS.encoder).encode_query, queries):
            exact = np.argsort(-np.where(allowed, vectors @ vector, -1))[: min(DEPTH, allowed.sum())]
            found = np.isin(exact, arrays.nearest_among(vector, allowed, DEPTH)[0])
            recalls.append((found[:10].mean(), found.mean()))
        print(f"vector recall at 10 and {DEPTH} when {share}% of works pass:", *np.mean(recalls, axis=0).round(4))


if __name__ == "__main__":
    main()
