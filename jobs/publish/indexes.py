"""The snapshot's lexical and vector indexes. An entry's number is its row's in SQLite."""

import sqlite3
from pathlib import Path

from jobs.progress import progress
from lakehouse.sql import Views
from retrieval.lexical import CHUNK_FIELDS, TRIAL_FIELDS, write_index
from retrieval.snapshot import CHUNK_INDEX, TRIAL_INDEX, VECTOR_CHUNKS_FILE, VECTORS_FILE

_CHUNKS = """
    SELECT chunk.doc_id, chunk.chunk_id, path, start_char, end_char, header, chunk.text, title, facets, vector
    FROM chunks AS chunk
    JOIN live_documents USING (doc_id)
    LEFT JOIN (
        SELECT chunk_id, string_agg(summary, ' ' ORDER BY facet_type) AS facets FROM facets GROUP BY chunk_id
    ) USING (chunk_id)
    LEFT JOIN (
        SELECT chunk_id, vector FROM embeddings
        WHERE version_id IN (SELECT version_id FROM live_attempts WHERE stage = 'embed' AND model = $encoder)
    ) USING (chunk_id)
    ORDER BY chunk.doc_id, start_char
"""
_CHUNKS_TABLE = """
    CREATE TABLE chunks (
        number INTEGER PRIMARY KEY, doc_id TEXT, chunk_id TEXT, path TEXT,
        start_char INTEGER, end_char INTEGER, header TEXT
    )
"""
_ADD_CHUNK = "INSERT INTO chunks VALUES (NULL, :doc_id, :chunk_id, :path, :start_char, :end_char, :header)"
_TRIAL_NAMES = """
    SELECT study.rowid, study_id, title, acronym, (
        SELECT group_concat(name, ' ; ') FROM stated_terms WHERE doc_id = study.doc_id AND kind <> 'reference'
    )
    FROM studies AS study
"""


def write_chunks(views: Views, database: sqlite3.Connection, folder: Path, encoder: str | None) -> tuple[int, int]:
    """Returns how many chunks there are, and how many of them have a vector."""
    database.execute(_CHUNKS_TABLE)
    number = embedded = 0
    with (
        write_index(folder / CHUNK_INDEX, CHUNK_FIELDS) as index,
        (folder / VECTORS_FILE).open("wb") as vectors,
        (folder / VECTOR_CHUNKS_FILE).open("wb") as vector_chunks,
        progress("publish", views.value("SELECT count(*) FROM chunks"), "chunks") as bar,
    ):
        for number, chunk in enumerate(views.stream(_CHUNKS, {"encoder": encoder}), 1):
            database.execute(_ADD_CHUNK, chunk)
            index.add(number, {field: chunk[field] for field in CHUNK_FIELDS})
            if chunk["vector"]:
                vectors.write(chunk["vector"])
                vector_chunks.write(number.to_bytes(8, "little"))
                embedded += 1
            bar.update()
    database.execute("CREATE INDEX chunks_by_document ON chunks (doc_id, start_char)")
    return number, embedded


def write_trial_index(database: sqlite3.Connection, folder: Path) -> None:
    with write_index(folder / TRIAL_INDEX, TRIAL_FIELDS) as index:
        for number, *names in database.execute(_TRIAL_NAMES):
            index.add(number, {"names": " ; ".join(filter(None, names))})
