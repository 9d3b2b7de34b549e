"""The rate at which OpenSearch is loaded, beside opensearch-py's plain `helpers.bulk`.

    python -m benchmarks.opensearch_load HOME

HOME is published locally, and the MEDKG__SNAPSHOT__ variables name a server; the indexes made there are removed.
The plain side is given its rows and chunks ready in memory, and sends each as a document with the library's defaults.
A server's CPU time is its process's, so nothing else should use it.
"""

import argparse
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from opensearchpy import OpenSearch, helpers

from jobs.publish import publish
from jobs.publish.opensearch.generations import generations
from jobs.publish.rows import ROW_TABLES
from retrieval.local import LocalSnapshot
from retrieval.opensearch.server import Server, connect
from schemas.home import Home, find_home

_PLAIN_ROWS = {
    "date_detection": False,
    "dynamic_templates": [
        {"words": {"match_mapping_type": "string", "mapping": {"type": "keyword", "ignore_above": 120}}}
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    local = find_home(str(parser.parse_args().home))
    snapshot = LocalSnapshot(local.snapshot_folder)
    rows = [{"table": table} | row for table in (*ROW_TABLES, "texts") for row in snapshot.scan(table)]
    print(f"{snapshot.count('documents'):,} documents, {snapshot.manifest.chunks:,} chunks, {len(rows):,} rows")
    with on_server(local) as home:
        server, prefix = connect(home.settings.snapshot), home.settings.snapshot.prefix
        chunks = list(_plain_chunks(snapshot))
        ours = _measure(
            server, "medkg, from the lakehouse", f"{prefix}-0*-rows,{prefix}-0*-chunks", lambda: publish(home)
        )
        plain = f"{prefix}-plain-rows,{prefix}-plain-chunks"
        try:
            theirs = _measure(server, "helpers.bulk, from memory", plain, lambda: _load_plainly(server, rows, chunks))
        finally:
            server.find("DELETE", plain)
    print(f"medkg is {theirs[0] / ours[0]:.1f} times as fast by the clock, and {theirs[1] / ours[1]:.1f} by CPU time")


@contextmanager
def on_server(local: Home) -> Iterator[Home]:
    """The same home, with a snapshot in OpenSearch that lasts as long as the block."""
    settings = replace(local.settings.snapshot, backend="opensearch", prefix=f"benchmark_{secrets.token_hex(4)}")
    try:
        yield replace(local, settings=replace(local.settings, snapshot=settings))
    finally:
        for indexes in generations(connect(settings)).values():
            connect(settings).request("DELETE", ",".join(indexes))


def server_seconds(server: Server) -> float:
    nodes = server.request("GET", "_nodes/stats/process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


def _measure(server: Server, name: str, indexes: str, load: Callable[[], object]) -> tuple[float, float]:
    started, own, its = time.perf_counter(), time.process_time(), server_seconds(server)
    load()
    seconds, own, its = time.perf_counter() - started, time.process_time() - own, server_seconds(server) - its
    server.request("POST", f"{indexes}/_flush", seconds=600)
    stored = server.request("GET", f"{indexes}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
    print(f"{name}: {seconds:.0f} s; CPU {own:.0f} s here and {its:.0f} s in the server; {stored / 1e6:,.0f} MB")
    return seconds, own + its


def _plain_chunks(snapshot: LocalSnapshot) -> Iterator[dict[str, object]]:
    for chunk in snapshot.scan("chunks", embedded=True):
        text = snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])
        yield chunk | {"text": text, "vector": snapshot.ranked.vectors(np.array([chunk["number"]]))[0].tolist()}


def _load_plainly(server: Server, rows: list[dict], chunks: list[dict]) -> None:
    settings = server.settings
    login = settings.username and (settings.username, settings.password)
    client = OpenSearch(settings.url, http_auth=login, ca_certs=settings.ca_file, timeout=600)
    vector = {"type": "knn_vector", "dimension": len(chunks[0]["vector"]), "space_type": "innerproduct"}
    vector["method"] = {"name": "hnsw", "engine": "lucene"}
    chunk_fields = {"vector": vector, "text": {"type": "text", "analyzer": "english"}}
    for kind, documents, fields in (("rows", rows, {}), ("chunks", chunks, chunk_fields)):
        index = f"{settings.prefix}-plain-{kind}"
        options = {"knn": bool(fields), "number_of_replicas": settings.replicas, "number_of_shards": settings.shards}
        client.indices.create(index=index, body={"settings": options, "mappings": _PLAIN_ROWS | {"properties": fields}})
        helpers.bulk(client, ({"_index": index, "_source": document} for document in documents))
        client.indices.refresh(index=index)


if __name__ == "__main__":
    main()
