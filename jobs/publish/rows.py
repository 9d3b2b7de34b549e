"""The snapshot's rows: copies of the views in SQLite, where one look-up takes microseconds."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lakehouse.sql import Views

# Every table is looked up by `doc_id`. Text is kept once; blocks and chunks are offsets into it.
ROW_TABLES = {
    "documents": "SELECT * EXCLUDE (text) FROM documents ORDER BY doc_id",
    "texts": "SELECT doc_id, text FROM live_documents ORDER BY doc_id",
    "blocks": "SELECT doc_id, start_char, end_char, path, locator, header_rows FROM blocks ORDER BY ALL",
    "stated_terms": "SELECT doc_id, kind, name, code, subject FROM stated_terms ORDER BY ALL",
    "studies": "SELECT * FROM studies ORDER BY doc_id",
    "arms": "SELECT * FROM arms ORDER BY doc_id, length(arm_id), arm_id",
    "study_interventions": "SELECT * FROM study_interventions ORDER BY ALL",
    "study_conditions": "SELECT * FROM study_conditions ORDER BY ALL",
    **{
        facts: f"SELECT * FROM {facts} ORDER BY doc_id, start_char, length(locator), locator, fact_id"
        for facts in ("effects", "arm_results", "adverse_events")
    },
}
_SQLITE_TYPES = {
    "VARCHAR": "TEXT",
    "BIGINT": "INTEGER",
    "DOUBLE": "REAL",
    "BOOLEAN": "BOOLEAN",
    "VARCHAR[]": "JSON_LIST",
}


@contextmanager
def open_rows(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file)) as database:
        # No journal: until the swap nobody reads the file, and a broken one is thrown away.
        database.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        yield database
        database.commit()


def write_rows(views: Views, database: sqlite3.Connection) -> None:
    for table, sql in ROW_TABLES.items():
        columns = {name: _SQLITE_TYPES[kind] for name, kind, *_ in views.query(f"DESCRIBE {sql}").fetchall()}
        database.execute(f"CREATE TABLE {table} ({', '.join(f'[{name}] {kind}' for name, kind in columns.items())})")
        selected = ", ".join(
            f'to_json("{name}")' if kind == "JSON_LIST" else f'"{name}"' for name, kind in columns.items()
        )
        rows = views.query(f"SELECT {selected} FROM ({sql})")
        while batch := rows.fetchmany(500):
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", batch)
        database.execute(f"CREATE INDEX {table}_by_document ON {table} (doc_id)")
        if table.startswith("study_"):
            database.execute(f"CREATE INDEX {table}_by_concept ON {table} (concept_id)")
