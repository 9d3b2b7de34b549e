"""Loads one batch of documents from the lakehouse into OpenSearch, here or as a Spark task."""

import sqlite3
import tempfile
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Struct

from inference.sparse import TERM
from jobs.progress import progress
from jobs.publish.changes import narrow
from jobs.publish.copying import copy_views
from jobs.publish.derived import derived_tables
from jobs.publish.indexes import IndexedChunk, indexed_chunks, trial_entries, write_chunk_rows
from jobs.publish.rows import ROW_TABLES, derive, open_rows, stamp_documents
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from retrieval.arrays import TRAITS
from retrieval.local.rows import LayerRows
from retrieval.opensearch.rows import packs
from retrieval.opensearch.server import Json, connect
from retrieval.opensearch.states import FOREVER, Revision, fetch_catalog
from retrieval.opensearch.words import entry_source
from retrieval.rows import SnapshotRows
from schemas.errors import MedkgError
from schemas.home import Home

_CHUNK_BITS = 28  # a chunk's number is its batch's, then its place in the batch


class Load(Struct, frozen=True):
    """All that a task needs, besides the number of its batch."""

    home: Home
    revision: Revision
    catalog: str
    encoder: str | None
    published_at: str


def load_batches(load: Load, numbers: range) -> None:
    if load.home.settings.snapshot.loader == "direct" or not numbers:
        with progress("publish", len(numbers), "batches") as bar:
            for number in numbers:
                load_batch(load, number)
                bar.update()
        return
    from lakehouse.spark import spark_session

    with spark_session(load.home) as spark:
        tasks = spark.sparkContext.parallelize(numbers, len(numbers))
        if failures := tasks.flatMap(partial(_failures, load)).collect():
            raise MedkgError(f"{len(failures)} of {len(numbers)} batches were not loaded: {failures[0]}")


def _failures(load: Load, number: int) -> list[str]:
    """Spark would bury the message in two stack traces, and cancel batches that could finish."""
    try:
        load_batch(load, number)
    except MedkgError as error:
        return [str(error)]
    return []


def load_batch(load: Load, number: int) -> None:
    """Every try writes the same ids, so a repeated task doubles nothing."""
    server, revision = connect(load.home.settings.snapshot), load.revision
    path = f"{revision.index('files')}/_doc/batch-{number}"
    if (order := server.request("GET", path)["_source"])["done"]:
        return
    stored = msgspec.msgpack.decode(b64decode(order["content"]))
    tables = {name: pa.ipc.open_stream(table).read_all() for name, table in stored.items()}
    attempts = {
        each for name in ("chosen_attempts", "earlier_attempts") for each in tables[name]["attempt_id"].to_pylist()
    }
    views = Views(Lakehouse(load.home.lakehouse_uri), frugal=True, attempts=attempts)
    for name, table in tables.items():
        views.connection.from_arrow(table).create(name)
    catalog = fetch_catalog(load.home, server, revision, load.catalog)
    marks = {"batch": number, "since": revision.number, "until": FOREVER}
    wanted = dict(views.query("SELECT doc_id, fingerprint FROM fingerprints ORDER BY doc_id").fetchall())
    narrow(views, list(wanted))
    with tempfile.TemporaryDirectory() as folder:
        copy_views(views, file := Path(folder) / "rows.sqlite")
        with open_rows(file) as database:
            sources = enumerate(_sources(load, views, wanted, database, catalog, number << _CHUNK_BITS))
            server.load(
                (revision.index(kind), f"{number}-{place}", source | marks) for place, (kind, source) in sources
            )
    server.request("PUT", path, {"kind": "batch", "batch": number, "done": True})


def _sources(
    load: Load, views: Views, wanted: dict[str, str], database: sqlite3.Connection, catalog: Catalog, first: int
) -> Iterator[tuple[str, Json]]:
    """The batch is made into a layer of rows, as a local snapshot's is, and sent from there."""
    stamp_documents(database, {doc_id: (fingerprint, load.published_at) for doc_id, fingerprint in wanted.items()})
    written, chunk_rows, entries = SnapshotRows([LayerRows(database)], catalog), [], Counter[str]()
    for chunk in indexed_chunks(views, written, first, load.encoder):
        chunk_rows.append(chunk.row)
        entries[chunk.entry.doc_id] += 1
        yield "chunks", _chunk_source(chunk)
    write_chunk_rows(database, chunk_rows)
    for entry in trial_entries(written):
        entries[entry.doc_id] += 1
        yield "trials", entry_source(entry)
    for derived in derived_tables():
        derive(derived, database, written, list(wanted))
    places = count()
    for table in (*ROW_TABLES, "texts", "chunks", *(derived.name for derived in derived_tables()), "states"):
        for pack in packs(table, written.scan(table)):
            entries[pack["doc_id"]] += 1
            # A state says how many OpenSearch documents its document has, itself included.
            total = {"entries": entries[pack["doc_id"]]} if table == "states" else {}
            yield "rows", pack | {"place": next(places)} | total


def _chunk_source(chunk: IndexedChunk) -> Json:
    source = entry_source(chunk.entry) | {
        "traits": np.array(chunk.traits, TRAITS).tobytes(),
        "embedded": bool(chunk.vector),
    }
    if chunk.vector:
        # Nine decimals are beyond a cosine's precision, and half as long to send.
        source["vector"] = np.frombuffer(chunk.vector, "<f4").astype(float).round(9).tolist()
    if chunk.terms:
        terms = np.frombuffer(chunk.terms, TERM).tolist()
        source["terms"] = {str(token): weight for token, weight in terms if weight >= np.finfo("f4").tiny}
    return source
