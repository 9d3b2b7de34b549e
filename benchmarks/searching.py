"""Query time beside LanceDB's hybrid search, on the same chunks and vectors, and the recall of approximate search.

    python -m benchmarks.searching HOME

Needs `uv sync --group benchmarks`. Each side encodes the query with medkg's encoder, and no query comes twice.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS, IvfPq

from evaluation.intent_queries import read_queries
from inference.encoder import open_encoder
from retrieval.access import owner_access
from retrieval.local import LocalSnapshot
from retrieval.request import Filters, SearchRequest
from retrieval.retrievers import DEPTH
from retrieval.search import search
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

    _time("medkg", ours, queries)
    _time("medkg, filtered", partial(ours, filters=Filters(source="ctgov", year_from=2015)), queries)
    _time("medkg, reranked", partial(ours, reranker=True), queries[: 3 * _WARM_UP])
    with tempfile.TemporaryDirectory() as folder:
        table = lancedb.connect(folder).create_table("chunks", _chunks(snapshot))
        table.create_index("text", config=FTS())

        def theirs(query: str) -> object:
            vector = open_encoder(_SETTINGS.encoder).encode_query(query)
            return table.search(query_type="hybrid").vector(vector).text(query).limit(10).to_arrow()

        _time("LanceDB, exact vectors", theirs, queries)
        table.create_index("vector", config=IvfPq())
        _time("LanceDB, IVF-PQ", theirs, queries)
    command = [Path(sys.executable).with_name("med"), "--home", home.folder, "search"]
    _time(
        "med search, cold",
        lambda query: subprocess.run([*command, query], capture_output=True, check=True),
        queries[:22],
        2,
    )
    _recall(snapshot, queries)


def _time(name: str, ask: Callable[[str], object], queries: list[str], warm_up: int = _WARM_UP) -> None:
    times = []
    for query in queries:
        started = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:<26}", *(f"{value:8.1f}" for value in np.percentile(times[warm_up:], [50, 95])), flush=True)


def _chunks(snapshot: Snapshot) -> pa.Table:
    chunks = sorted(snapshot.scan("chunks"), key=lambda chunk: chunk["number"])
    vectors = snapshot.ranked.vectors(np.array([chunk["number"] for chunk in chunks]))
    return pa.table(
        {
            "doc_id": [chunk["doc_id"] for chunk in chunks],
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
