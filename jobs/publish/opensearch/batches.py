"""Finds what a revision must change, retires the old rows, and leaves the rest in OpenSearch as batches to load.

Only ids and fingerprints pass through here, and they stay in DuckDB, which spills to disk.
"""

from collections.abc import Iterator

import msgspec
import pyarrow as pa

from jobs.publish.changes import CONTEXT_TABLES
from jobs.publish.opensearch.generations import delete, refresh
from lakehouse.sql import Views
from retrieval.opensearch.rows import unpacked
from retrieval.opensearch.server import WRITE_SECONDS, Json, Server, hits_of
from retrieval.opensearch.states import CONTENTS, FOREVER, Revision
from retrieval.opensearch.words import MOST_HITS

STATES = {"term": {"table": "states"}}
_AT_ONCE = 5000
_BATCHES = {"query": {"term": {"kind": "batch"}}, "size": MOST_HITS, "_source": ["batch", "done"]}
# A document's state is retired before its rows, so one whose only state is retired may still have some.
_STALE = """
    SELECT doc_id FROM (SELECT doc_id, max(fingerprint) AS fingerprint FROM held GROUP BY doc_id)
    ANTI JOIN fingerprints USING (doc_id, fingerprint)
"""
# Documents that were stored together are loaded together, so that a batch can skip most of the tables' files.
_CHANGED = """
    CREATE TABLE changed AS
    SELECT doc_id, $first + (row_number() OVER (ORDER BY stored, doc_id) - 1) // $size AS batch
    FROM fingerprints ANTI JOIN held USING (doc_id, fingerprint)
    JOIN (SELECT doc_id, min(attempt_id) AS stored FROM chosen_attempts GROUP BY doc_id) USING (doc_id)
"""


def plan_batches(server: Server, views: Views, revision: Revision) -> range:
    """What an interrupted run finished stays."""
    refresh(server, revision)
    batches = [hit["_source"] for hit in hits_of(server.search(revision.index("files"), _BATCHES))]
    discard(server, revision, kept=[batch["batch"] for batch in batches if batch["done"]])
    _read_states(server, views, revision)
    for stale in views.batches(_STALE, rows=_AT_ONCE):
        _retire(server, revision, stale["doc_id"].to_pylist())
    first = max((batch["batch"] for batch in batches), default=-1) + 1
    views.query(_CHANGED, {"first": first, "size": server.settings.partition_documents})
    numbers = range(first, views.value("SELECT coalesce(max(batch) + 1, ?) FROM changed", [first]))
    server.load(_orders(views, revision, numbers))
    return numbers


def discard(server: Server, revision: Revision, kept: list[int]) -> None:
    """Removes what was loaded for a revision that is not live yet, but for the batches that are `kept`."""
    unwanted = {"filter": {"term": {"since": revision.number}}, "must_not": {"terms": {"batch": kept}}}
    delete(server, revision.index(*CONTENTS), {"bool": unwanted})


def _read_states(server: Server, views: Views, revision: Revision) -> None:
    views.query("CREATE TABLE held (doc_id VARCHAR, fingerprint VARCHAR)")
    body: Json = {
        "query": {"bool": {"filter": [STATES, {"range": {"until": {"gte": revision.number}}}]}},
        "size": _AT_ONCE,
        "sort": ["batch", "place"],
        "_source": ["rows", "until"],
    }
    while hits := hits_of(server.search(revision.index("rows"), body)):
        states = [(row, hit["_source"]["until"] == FOREVER) for hit in hits for row in unpacked(hit, {})]
        columns = {
            "doc_id": [row["doc_id"] for row, _ in states],
            "fingerprint": pa.array([row["fingerprint"] if counts else None for row, counts in states], pa.string()),
        }
        views.connection.from_arrow(pa.table(columns)).insert_into("held")
        body["search_after"] = hits[-1]["sort"]


def _retire(server: Server, revision: Revision, doc_ids: list[str]) -> None:
    script = {"source": "ctx._source.until = params.revision", "params": {"revision": revision.number}}
    theirs = [{"terms": {"doc_id": doc_ids}}, {"term": {"until": FOREVER}}]
    for index, filters in ((revision.index("rows"), [*theirs, STATES]), (revision.index(*CONTENTS), theirs)):
        body = {"query": {"bool": {"filter": filters}}, "script": script}
        server.request("POST", f"{index}/_update_by_query", body, WRITE_SECONDS, refresh="true")


def _orders(views: Views, revision: Revision, numbers: range) -> Iterator[tuple[str, str, Json]]:
    """Each carries its documents' part of the ledger, so all batches show one state of the lakehouse."""
    names = "fingerprints", *CONTEXT_TABLES
    for name in names:  # sorted, so that reading a batch skips the others
        views.query(f"CREATE TABLE batched_{name} AS SELECT * FROM {name} JOIN changed USING (doc_id) ORDER BY batch")
    for number in numbers:
        tables = {}
        for name in names:
            own = f"SELECT * EXCLUDE (batch) FROM batched_{name} WHERE batch = {number}"
            rows, sink = views.batches(own, rows=100_000).read_all(), pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
                stream.write_table(rows)
            tables[name] = sink.getvalue().to_pybytes()
        order = {"kind": "batch", "batch": number, "done": False, "content": msgspec.msgpack.encode(tables)}
        yield revision.index("files"), f"batch-{number}", order
