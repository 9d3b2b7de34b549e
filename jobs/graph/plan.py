"""Which documents to write or delete. The list stays in DuckDB, which spills to disk, and is read a task at a time."""

from collections.abc import Iterable, Iterator
from importlib import resources
from typing import Any

import pyarrow as pa
from msgspec import Struct

from jobs.publish.changes import latest_encoder, take_fingerprints, watermark
from lakehouse.sql import Views

MAPPING_VERSION = "1"  # raised whenever the same rows would give another graph; every document is then written again
_MOST_DOCUMENTS = 1000  # in a task or a transaction, however small they are
_HELD = pa.schema([("id", pa.string()), ("fingerprint", pa.string()), ("rows", pa.int64())])


class Planned(Struct, kw_only=True):
    """A document as the views showed it when the load began. With no `version_id`, it is to be deleted."""

    doc_id: str
    held_rows: int  # how large it is in the graph now
    version_id: str = ""
    fingerprint: str = ""
    rows: int = 0
    attempts: dict[str, str] = {}  # by stage, as `activities` is
    activities: dict[str, str] = {}
    work_id: str = ""
    retracted: bool = False
    studies: dict[str, list[str]] = {}  # each one's relation and reason


def graph_watermark(views: Views) -> str:
    """Changes whenever the graph should: with the documents, the catalog, the licences held or the mapping."""
    catalog = views.value("SELECT attempt_id || ' ' || licensed FROM current_release")
    return f"{watermark(views)}, catalog {catalog}, mapping {MAPPING_VERSION}"


def changed_documents(views: Views, held: Iterable[list[dict[str, Any]]]) -> Iterator[Planned]:
    """`held` is pages of the graph's documents. No other query may run on `views` until the last is read."""
    take_fingerprints(views)
    hold(views, "held_documents", _HELD, held)
    sql = resources.files("jobs.graph").joinpath("plan.sql").read_text("utf-8")
    for batch in views.batches(sql, {"encoder": latest_encoder(views), "mapping": MAPPING_VERSION}):
        for row in batch.to_pylist(maps_as_pydicts="strict"):
            yield Planned(**{name: value for name, value in row.items() if value is not None})


def packed(documents: Iterable[Planned], rows: int) -> Iterator[list[Planned]]:
    """Runs of documents that write and delete at most that many rows, but for one that is larger alone."""
    run: list[Planned] = []
    filled = 0
    for document in documents:
        size = document.rows + document.held_rows
        if run and (filled + size > rows or len(run) == _MOST_DOCUMENTS):
            yield run
            run, filled = [], 0
        run.append(document)
        filled += size
    if run:
        yield run


def hold(views: Views, table: str, schema: pa.Schema, pages: Iterable[list[dict[str, Any]]]) -> None:
    """Copies what the graph holds into DuckDB, to be joined with the views."""
    views.connection.from_arrow(schema.empty_table()).create(table)
    for page in pages:
        views.connection.from_arrow(pa.Table.from_pylist(page, schema)).insert_into(table)
