"""A layer's rows: copies of the views in SQLite, where one look-up takes microseconds."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from jobs.publish.derived import DerivedTable
from jobs.publish.history import HISTORY_SQL
from lakehouse.tables import FACT_VIEWS, record_schema
from retrieval.access import text_terms
from retrieval.local.rows import LIST_TYPE, list_index
from retrieval.rows import SnapshotRows


class RowTable(NamedTuple):
    sql: str
    indexed: tuple[str, ...] = ()  # besides `doc_id`


def _facts(view: str, columns: str = "*") -> RowTable:
    keys = [key for key in ("fact_id", "study_id", "concept_id") if key in record_schema(FACT_VIEWS[view]).names]
    return RowTable(
        f"SELECT {columns} FROM {view} ORDER BY doc_id, start_char, length(locator), locator, fact_id", tuple(keys)
    )


# Text is kept once; blocks and chunks are offsets into it. Its length is where its last block ends, since
# reading it here would take as much memory as all the texts.
ROW_TABLES = {
    "documents": RowTable(
        """
        SELECT document.* EXCLUDE (text), coalesce(characters, 0) AS characters, coalesce(open_end, 0) AS open_end
        FROM documents AS document
        LEFT JOIN (
            SELECT doc_id, max(end_char) AS characters,
                max(end_char) FILTER (start_char < body_start OR body_start IS NULL) AS open_end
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
SQLITE_TYPES = {
    **dict.fromkeys(("VARCHAR", "string"), "TEXT"),
    **dict.fromkeys(("BIGINT", "int64"), "INTEGER"),
    **dict.fromkeys(("DOUBLE", "double"), "REAL"),
    **dict.fromkeys(("BOOLEAN", "bool"), "BOOLEAN"),
    **dict.fromkeys(("VARCHAR[]", "list<item: string>"), LIST_TYPE),
    "binary": "BLOB",
}
# No journal: until the swap nobody reads the file, and a broken one is thrown away.
DRAFT_PRAGMAS = tuple(
    f"PRAGMA {setting}"
    for setting in (
        "page_size = 16384",
        "journal_mode = OFF",
        "synchronous = OFF",
        "cache_size = -65536",
        "analysis_limit = 2000",
    )
)


@contextmanager
def open_rows(file: Path, reading: Path | None = None) -> Iterator[sqlite3.Connection]:
    """New tables go to `file`. Those of `reading` are seen too, and several processes may read them at once."""
    with closing(sqlite3.connect(file.as_uri(), uri=True, detect_types=sqlite3.PARSE_DECLTYPES)) as database:
        database.executescript("; ".join(DRAFT_PRAGMAS))
        if reading:
            database.execute("ATTACH ? AS copied", [f"{reading.as_uri()}?immutable=1&mode=ro"])
        yield database
        database.commit()


def write_table(
    database: sqlite3.Connection,
    table: str,
    columns: Mapping[str, str],
    rows: Iterable[Sequence[Any]],
    indexed: Sequence[str] = (),
) -> None:
    database.execute(table_statement(table, columns))
    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    for statement in index_statements(table, columns, indexed):
        database.execute(statement)


def table_statement(table: str, columns: Mapping[str, str]) -> str:
    return f"CREATE TABLE {table} ({', '.join(f'[{name}] {kind}' for name, kind in columns.items())})"


def index_statements(table: str, columns: Mapping[str, str], indexed: Sequence[str]) -> Iterator[str]:
    for column in ("doc_id", *indexed):
        if columns[column] == LIST_TYPE:
            index = list_index(table, column)
            yield f"CREATE TABLE {index} (value TEXT, row INTEGER, PRIMARY KEY (value, row)) WITHOUT ROWID"
            yield (
                f"INSERT OR IGNORE INTO {index} SELECT item.value, {table}.rowid "
                f"FROM {table}, json_each({table}.[{column}]) AS item ORDER BY 1, 2"
            )
        else:
            place = next((f", {name}" for name in ("start_char", "part") if column == "doc_id" and name in columns), "")
            yield f"CREATE INDEX {table}_by_{column} ON {table} ([{column}]{place})"
    yield f"ANALYZE {table}"


def move_tables(source: Path, file: Path) -> None:
    """With their indexes and statistics, which SQLite copies into an empty table without sorting."""
    with open_rows(file, reading=source) as database:
        made = "SELECT type, name, sql FROM copied.sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid"
        schema = database.execute(made).fetchall()
        for *_, statement in schema:
            database.execute(statement)
        for table in (*(name for kind, name, _ in schema if kind == "table"), "sqlite_stat1"):
            database.execute(f"INSERT INTO main.{table} SELECT * FROM copied.{table}")
    source.unlink()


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
    fields = {field.name: SQLITE_TYPES[str(field.type)] for field in record_schema(table.record)}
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
