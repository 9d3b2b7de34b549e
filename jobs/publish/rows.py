"""A layer's rows: copies of the views in SQLite, where one look-up takes microseconds."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jobs.publish.derived import DerivedTable
from jobs.publish.history import HISTORY_SQL
from lakehouse.sql import Views
from lakehouse.tables import FACT_VIEWS, record_schema
from retrieval.access import text_terms
from retrieval.rows import LIST_TYPE, TEXT_PART, SnapshotRows, list_index


class RowTable(NamedTuple):
    sql: str
    indexed: tuple[str, ...] = ()  # besides `doc_id`


def _facts(view: str, columns: str = "*") -> RowTable:
    keys = [key for key in ("fact_id", "study_id", "concept_id") if key in record_schema(FACT_VIEWS[view]).names]
    return RowTable(
        f"SELECT {columns} FROM {view} ORDER BY doc_id, start_char, length(locator), locator, fact_id", tuple(keys)
    )


# Text is kept once; blocks and chunks are offsets into it.
ROW_TABLES = {
    "documents": RowTable(
        """
        SELECT document.* EXCLUDE (text), length(text) AS characters, coalesce(open_end, 0) AS open_end
        FROM documents AS document
        LEFT JOIN (
            SELECT doc_id, max(end_char) FILTER (start_char < body_start OR body_start IS NULL) AS open_end
            FROM (
                SELECT doc_id, start_char, end_char, min(start_char)
                    FILTER (block_type <> 'title' AND split_part(path, ' > ', 1) <> 'Abstract')
                    OVER (PARTITION BY doc_id) AS body_start
                FROM blocks
            )
            GROUP BY doc_id
        ) USING (doc_id)
        ORDER BY doc_id
        """,
        ("source", "source_id", "work_id", "pmid", "pmcid", "doi"),
    ),
    "blocks": RowTable(
        "SELECT * EXCLUDE (text, row_locators, version_id, activity_id) FROM blocks ORDER BY doc_id, start_char"
    ),
    # The cells whose place a table's text does not tell.
    "irregular_cells": RowTable(
        "SELECT doc_id, start_char, end_char, row_span, column_span FROM table_cells "
        "WHERE row_span > 1 OR column_span > 1 OR contains(text, '|') ORDER BY ALL"
    ),
    "stated_terms": RowTable("SELECT doc_id, kind, name, code, subject FROM stated_terms ORDER BY ALL", ("kind",)),
    "facets": RowTable("SELECT * EXCLUDE (version_id, activity_id) FROM facets ORDER BY ALL", ("chunk_id",)),
    "studies": RowTable("SELECT * FROM studies ORDER BY doc_id", ("study_id", "aliases")),
    "arms": RowTable("SELECT * FROM arms ORDER BY doc_id, length(arm_id), arm_id", ("study_id",)),
    "study_interventions": RowTable("SELECT * FROM study_interventions ORDER BY ALL", ("study_id", "concept_id")),
    "study_conditions": RowTable("SELECT * FROM study_conditions ORDER BY ALL", ("study_id", "concept_id")),
    "study_documents": RowTable("SELECT * FROM study_documents ORDER BY doc_id, study_id", ("study_id",)),
    **{name: RowTable(sql) for name, sql in HISTORY_SQL.items()},
    **{view: _facts(view) for view in FACT_VIEWS},
    # More than half of all rows; how each was linked is left to SQL.
    "mentions": _facts("mentions", "* EXCLUDE (locator, matched_name, reasons, candidates, version_id)"),
}
_SQLITE_TYPES = {
    **dict.fromkeys(("VARCHAR", "string"), "TEXT"),
    **dict.fromkeys(("BIGINT", "int64"), "INTEGER"),
    **dict.fromkeys(("DOUBLE", "double"), "REAL"),
    **dict.fromkeys(("BOOLEAN", "bool"), "BOOLEAN"),
    **dict.fromkeys(("VARCHAR[]", "list<item: string>"), LIST_TYPE),
    "binary": "BLOB",
}


@contextmanager
def open_rows(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, detect_types=sqlite3.PARSE_DECLTYPES)) as database:
        # No journal: until the swap nobody reads the file, and a broken one is thrown away.
        database.executescript(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;"
            "PRAGMA analysis_limit = 2000"
        )
        yield database
        database.commit()


def write_table(
    database: sqlite3.Connection,
    table: str,
    columns: Mapping[str, str],
    rows: Iterable[Sequence[Any]],
    indexed: Sequence[str] = (),
) -> None:
    database.execute(f"CREATE TABLE {table} ({', '.join(f'[{name}] {kind}' for name, kind in columns.items())})")
    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    for column in ("doc_id", *indexed):
        if columns[column] == LIST_TYPE:
            index = list_index(table, column)
            database.execute(f"CREATE TABLE {index} (value TEXT, row INTEGER, PRIMARY KEY (value, row)) WITHOUT ROWID")
            database.execute(
                f"INSERT OR IGNORE INTO {index} SELECT item.value, {table}.rowid "
                f"FROM {table}, json_each({table}.[{column}]) AS item ORDER BY 1, 2"
            )
        else:
            place = next((f", {name}" for name in ("start_char", "part") if column == "doc_id" and name in columns), "")
            database.execute(f"CREATE INDEX {table}_by_{column} ON {table} ([{column}]{place})")
    database.execute(f"ANALYZE {table}")


def copy_views(views: Views, database: sqlite3.Connection) -> None:
    for table, (sql, indexed) in ROW_TABLES.items():
        columns = {name: _SQLITE_TYPES[kind] for name, kind, *_ in views.query(f"DESCRIBE {sql}").fetchall()}
        selected = ", ".join(
            f'to_json("{name}")' if kind == LIST_TYPE else f'"{name}"' for name, kind in columns.items()
        )
        write_table(database, table, columns, _fetched(views, f"SELECT {selected} FROM ({sql})"), indexed)
    parts = (
        (doc_id, start // TEXT_PART, text[start : start + TEXT_PART])
        for doc_id, text in _fetched(views, "SELECT doc_id, text FROM live_documents ORDER BY doc_id")
        for start in range(0, len(text), TEXT_PART)
    )
    write_table(database, "texts", {"doc_id": "TEXT", "part": "INTEGER", "text": "TEXT"}, parts)


def stamp_documents(database: sqlite3.Connection, states: Mapping[str, tuple[str, str]]) -> None:
    """`states` has each document's fingerprint, and when it was first published with that."""
    for column in ("text_terms", "updated_at"):
        database.execute(f"ALTER TABLE documents ADD COLUMN {column} TEXT")
    database.executemany(
        "UPDATE documents SET text_terms = ?, updated_at = ? WHERE doc_id = ?",
        [
            (text_terms(source, licence), states[doc_id][1], doc_id)
            for doc_id, source, licence in database.execute("SELECT doc_id, source, licence FROM documents")
        ],
    )
    columns = {"doc_id": "TEXT", "fingerprint": "TEXT", "updated_at": "TEXT"}
    write_table(database, "states", columns, ((doc_id, *states[doc_id]) for doc_id in sorted(states)))


def derive(table: DerivedTable, database: sqlite3.Connection, written: SnapshotRows, doc_ids: Sequence[str]) -> None:
    fields = {field.name: _SQLITE_TYPES[str(field.type)] for field in record_schema(table.record)}
    kept = [
        (name, kind)
        for name, (column, kind) in zip(table.record.__struct_fields__, fields.items(), strict=True)
        if column != "doc_id"
    ]
    rows = (
        [doc_id, *(json.dumps(getattr(row, name)) if kind == LIST_TYPE else getattr(row, name) for name, kind in kept)]
        for doc_id in doc_ids
        for row in table.rows(written, doc_id)
    )
    write_table(database, table.name, {"doc_id": "TEXT"} | fields, rows, table.indexed)


def _fetched(views: Views, sql: str) -> Iterator[tuple[Any, ...]]:
    rows = views.query(sql)
    while batch := rows.fetchmany(500):
        yield from batch
