"""Writes the documents that changed as a layer of a local snapshot, and adds them to its word indexes."""

from functools import partial
from pathlib import Path

from jobs.publish.changes import (
    Changes,
    narrow,
    skip_other_files,
)
from jobs.publish.copying import copy_views
from jobs.publish.coverage import keep_fact_counts
from jobs.publish.derived import derived_tables
from jobs.publish.indexes import trial_entries, write_chunks
from jobs.publish.rows import derive, move_tables, open_rows, stamp_documents
from jobs.workers import aside
from lakehouse.sql import Views
from ontology.catalog import Catalog
from retrieval.local.rows import LayerRows
from retrieval.local.words import write_index
from retrieval.manifest import (
    CHUNK_INDEX,
    ROWS_FILE,
    TRIAL_INDEX,
    Layer,
)
from retrieval.rows import SnapshotRows

_WORTH_A_PROCESS = 1000  # documents, whose derived tables take longer than a process takes to start


def write_layer(
    views: Views, changes: Changes, generation: Path, catalog: Catalog, encoder: str | None, workers: int
) -> Layer:
    folder = generation.with_name(f"layer-{generation.name}")
    folder.mkdir()
    doc_ids, first = sorted(changes.written), sum(layer.chunks for layer in changes.kept)
    removed = changes.removed if changes.kept else ()
    narrow(views, doc_ids)
    if changes.kept:
        skip_other_files(views)
    copy_views(views, rows := folder / ROWS_FILE)
    with open_rows(rows) as database:
        stamp_documents(database, changes.written)
    # Both halves read those rows, so each writes its tables to a file of its own.
    derived, chunked = folder / "derived.sqlite", folder / "chunks.sqlite"
    at_once = workers > 1 and len(doc_ids) >= _WORTH_A_PROCESS
    with aside(partial(_derive_tables, rows, derived, catalog.path), at_once):
        keep_fact_counts(views, folder)
        with open_rows(chunked, reading=rows) as database:
            written = SnapshotRows([LayerRows(database)], catalog)
            with write_index(generation / CHUNK_INDEX, removed) as index:
                chunks = write_chunks(views, database, written, index, folder, first, encoder)
            with write_index(generation / TRIAL_INDEX, removed) as index:
                for entry in trial_entries(written):
                    index.add(entry)
    for part in (chunked, derived):
        move_tables(part, rows)
    return Layer(folder.name, first, chunks)


def _derive_tables(rows: Path, file: Path, catalog: Path) -> None:
    with open_rows(file, reading=rows) as database:
        written = SnapshotRows([LayerRows(database)], Catalog.open(catalog))
        doc_ids = [state["doc_id"] for state in written.scan("states")]
        for table in derived_tables():
            derive(table, database, written, doc_ids)
