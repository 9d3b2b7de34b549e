"""Search on the two snapshots of one home: its time, its requests to OpenSearch, and how far the hits agree.

    python -m benchmarks.opensearch_search HOME [--beir FOLDER]

HOME is published locally, and the MEDKG__SNAPSHOT__ variables name a server; the indexes made there are removed.
With --beir, HOME holds that set's corpus, and its dev queries are scored. No query comes twice.
"""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.opensearch_load import on_server, server_seconds
from evaluation import beir, intent_queries
from evaluation.rankings import Method, hits_by, ndcg
from jobs.publish import publish
from retrieval.opening import open_snapshot
from retrieval.opensearch.server import Server, connect
from retrieval.search.hits import Hit
from retrieval.search.weights import fitted_weights
from schemas.home import Home, find_home

_QUERIES = Path(__file__).parents[1] / "evaluation" / "gold" / "intents" / "dev.jsonl"
_WARM_UP = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--beir", type=Path)
    options = parser.parse_args()
    local = find_home(str(options.home))
    judged = beir.read_queries(options.beir, "dev") if options.beir else []
    queries = [query.text for query in judged] or [query.query for query in intent_queries.read_queries(_QUERIES)]
    with on_server(local) as home:
        publish(home)
        server = connect(home.settings.snapshot)
        found = {"local": _searched(local, server, queries), "OpenSearch": _searched(home, server, queries)}
    pairs = [[[hit.chunk_id for hit in hits] for hits in both] for both in zip(*found.values(), strict=True)]
    shared = np.mean([len(set(first) & set(second)) / len(first) for first, second in pairs if first])
    same = np.mean([first[:1] == second[:1] for first, second in pairs])
    print(f"{len(queries)} queries: {shared:.1%} of the hits and {same:.1%} of the first hits are the same")
    for name, lists in found.items() if judged else ():
        scores = [ndcg([hit.source_id for hit in hits], query.gains) for hits, query in zip(lists, judged, strict=True)]
        print(f"{name}: nDCG@10 {np.mean(scores):.4f}")


def _searched(home: Home, server: Server, queries: list[str]) -> list[list[Hit]]:
    snapshot, method, found, costs = open_snapshot(home), Method("fused", fitted_weights()), [], []
    with patch.object(server, "request", wraps=server.request) as request:
        for place, query in enumerate(queries):
            if place == _WARM_UP:
                own, its = time.process_time(), server_seconds(server)
            request.reset_mock()
            started = time.perf_counter()
            found.append(hits_by(method, query, 10, snapshot, home.settings))
            costs.append((1000 * (time.perf_counter() - started), request.call_count))
    own, its = np.array([time.process_time() - own, server_seconds(server) - its]) * 1000 / (len(queries) - _WARM_UP)
    (typical, requests), (slow, most) = np.percentile(costs[_WARM_UP:], [50, 95], axis=0)
    print(
        f"{home.settings.snapshot.backend}, {snapshot.manifest.chunks:,} chunks, at p50 and p95: {typical:.0f} and "
        f"{slow:.0f} ms, {requests:.0f} and {most:.0f} requests; CPU {own:.0f} ms here and {its:.0f} ms in the server"
    )
    return found


if __name__ == "__main__":
    main()
