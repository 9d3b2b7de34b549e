"""The rate at which OpenSearch is loaded, beside opensearch-py's plain `helpers.bulk`.

    python -m benchmarks.opensearch_load HOME

HOME is published locally, and the MEDKG__SNAPSHOT__ variables name a server; the indexes made there are removed.
First comes a whole publish. Then both sides are given the same rows, and the same chunks, ready in memory; the plain
one sends each as a document, with the library's defaults.
A server's CPU time is its process's, so nothing else should use it.
"""

import argparse
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from opensearchpy import OpenSearch, helpers

from jobs.publish import publish
from jobs.publish.opensearch.generations import generations, index_definition
from jobs.publish.rows import ROW_TABLES
from retrieval.local import LocalSnapshot
from retrieval.opensearch.rows import packs
from retrieval.opensearch.server import Server, connect
from schemas.home import Home, find_home

_PLAIN_FIELDS = {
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
        _measure(server, "a whole publish", f"{prefix}-0*-rows,{prefix}-0*-chunks", lambda: publish(home))
        for kind, documents in (("rows", rows), ("chunks", list(_plain_chunks(snapshot)))):
            (ours, our_cpu), (theirs, their_cpu) = (
                _loaded(server, kind, documents, side) for side in ("medkg", "helpers.bulk")
            )
            print(
                f"{kind} a second: {len(documents) / ours:,.0f} and {len(documents) / theirs:,.0f}; "
                f"a CPU second: {len(documents) / our_cpu:,.0f} and {len(documents) / their_cpu:,.0f}"
            )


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
    print(f"{name}: {seconds:.0f} s; CPU {own:.1f} s here and {its:.1f} s in the server; {stored / 1e6:,.0f} MB")
    return seconds, own + its


def _plain_chunks(snapshot: LocalSnapshot) -> Iterator[dict[str, object]]:
    for chunk in snapshot.scan("chunks", embedded=True):
        text = snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])
        yield chunk | {"text": text, "vector": snapshot.ranked.vectors(np.array([chunk["number"]]))[0].tolist()}


def _loaded(server: Server, kind: str, documents: list[dict], side: str) -> tuple[float, float]:
    settings, index = server.settings, f"{server.settings.prefix}-trial"
    login = settings.username and (settings.username, settings.password)
    plain = OpenSearch(settings.url, http_auth=login, ca_certs=settings.ca_file, timeout=600)
    definition = index_definition(server, kind, len(documents[0].get("vector", ())))
    if kind == "chunks":
        fields = {"vector": definition["mappings"]["properties"]["vector"], "text": {"type": "text"}}
        definition["mappings"] = _PLAIN_FIELDS | {"properties": fields}
    elif side != "medkg":
        definition["mappings"] = _PLAIN_FIELDS

    def load() -> None:
        if side != "medkg":
            helpers.bulk(plain, ({"_index": index, "_source": document} for document in documents))
        else:
            tables = groupby(documents, itemgetter("table"))
            sources = (pack for table in tables for pack in packs(*table)) if kind == "rows" else documents
            server.load((index, str(place), source) for place, source in enumerate(sources))
        plain.indices.refresh(index=index)

    server.request("PUT", index, definition)
    try:
        return _measure(server, f"{kind}, {side}", index, load)
    finally:
        server.request("DELETE", index)


if __name__ == "__main__":
    main()
