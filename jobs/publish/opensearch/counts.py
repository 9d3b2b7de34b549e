"""Counts what a revision holds, which must agree with its own states and with the lakehouse."""

from typing import NamedTuple

from jobs.publish.opensearch.batches import STATES
from retrieval.opensearch.server import Json, Server
from retrieval.opensearch.states import CONTENTS, Revision, State


class Counts(NamedTuple):
    documents: int
    chunks: int
    vectors: int
    trials: int
    entries: int  # OpenSearch documents
    stated_entries: int


def count_revision(server: Server, revision: Revision) -> Counts:
    def counted(index: str, *filters: Json) -> int:
        query = {"bool": {"filter": [*filters, *revision.visible]}}
        return int(
            server.search(index, {"query": query, "size": 0, "track_total_hits": True})["hits"]["total"]["value"]
        )

    rows, chunks = revision.index("rows"), revision.index("chunks")
    states = {"query": {"bool": {"filter": [STATES, *revision.visible]}}, "size": 0}
    stated = server.search(rows, states | {"aggs": {"entries": {"sum": {"field": "entries"}}}})
    return Counts(
        documents=counted(rows, {"term": {"table": "documents"}}),
        chunks=counted(chunks),
        vectors=counted(chunks, {"term": {"embedded": True}}),
        trials=counted(revision.index("trials")),
        entries=counted(revision.index(*CONTENTS)),
        stated_entries=round(stated["aggregations"]["entries"]["value"]),
    )


def is_whole(server: Server, state: State) -> bool:
    query = {"query": {"bool": {"filter": state.revision.visible}}}
    reply = server.find("POST", f"{state.revision.index(*CONTENTS)}/_count", query)
    return reply is not None and reply["count"] == state.manifest.size
