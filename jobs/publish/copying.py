"""Copies the views into a new layer. Arrow's batches go to SQLite through ADBC, with no Python object for a value."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
from adbc_driver_sqlite import dbapi

from jobs.publish.rows import DRAFT_PRAGMAS, ROW_TABLES, SQLITE_TYPES, index_statements, table_statement
from lakehouse.sql import Views
from retrieval.local.rows import LIST_TYPE
from retrieval.rows import TEXT_PART

_BATCH_ROWS, _BATCH_TEXTS = 5000, 50
_STEPS_AHEAD = 16
_TEXT_SCHEMA = pa.schema({"doc_id": pa.string(), "part": pa.int64(), "text": pa.string()})

Step = Callable[[], object]


def copy_views(views: Views, file: Path) -> None:
    """ADBC brings a SQLite of its own, so Python's may not have the file open meanwhile."""
    with dbapi.connect(str(file), autocommit=True) as database, database.cursor() as cursor:
        for pragma in (*DRAFT_PRAGMAS, "BEGIN"):
            cursor.execute(pragma).fetchall()
        # SQLite writes and indexes in a thread, while DuckDB sorts what comes next.
        with ThreadPoolExecutor(1) as writer:
            under_way: deque[Future[object]] = deque()
            for step in _steps(views, cursor):
                under_way.append(writer.submit(step))
                if len(under_way) > _STEPS_AHEAD:
                    under_way.popleft().result()
            for future in under_way:
                future.result()
        cursor.execute("COMMIT")


def _steps(views: Views, cursor: dbapi.Cursor) -> Iterator[Step]:
    for table, (sql, indexed) in ROW_TABLES.items():
        columns = {name: SQLITE_TYPES[kind] for name, kind, *_ in views.query(f"DESCRIBE {sql}").fetchall()}
        selected = ", ".join(
            f'to_json("{name}")::VARCHAR AS "{name}"' if kind == LIST_TYPE else f'"{name}"'
            for name, kind in columns.items()
        )
        yield partial(cursor.execute, table_statement(table, columns))
        for batch in views.batches(f"SELECT {selected} FROM ({sql})", rows=_BATCH_ROWS):
            yield partial(cursor.adbc_ingest, table, batch, "append")
        yield from (partial(cursor.execute, statement) for statement in index_statements(table, columns, indexed))
    # SQLite sorts these: DuckDB runs out of memory over values as long as whole documents.
    columns = {field.name: SQLITE_TYPES[str(field.type)] for field in _TEXT_SCHEMA}
    yield partial(cursor.execute, table_statement("temp.unsorted", columns))
    for documents in views.batches("SELECT doc_id, text FROM live_documents", rows=_BATCH_TEXTS):
        yield partial(cursor.adbc_ingest, "unsorted", _text_parts(documents), "append", temporary=True)
    sorting = "INSERT INTO texts SELECT * FROM temp.unsorted ORDER BY doc_id, part"
    for statement in (table_statement("texts", columns), sorting, *index_statements("texts", columns, ())):
        yield partial(cursor.execute, statement)


def _text_parts(documents: pa.RecordBatch) -> pa.RecordBatch:
    parts = [
        {"doc_id": row["doc_id"], "part": start // TEXT_PART, "text": row["text"][start : start + TEXT_PART]}
        for row in documents.to_pylist()
        for start in range(0, len(row["text"]), TEXT_PART)
    ]
    return pa.RecordBatch.from_pylist(parts, _TEXT_SCHEMA)
