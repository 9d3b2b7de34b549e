"""A DuckDB connection with the views over one consistent state of the lakehouse."""

import glob
import re
import secrets
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import resources
from typing import Any

import duckdb
import pyarrow as pa
from msgspec import Struct

from lakehouse.storage import BucketStorage
from lakehouse.store import Lakehouse
from lakehouse.tables import REVIEW_KEYS, STAGE_TABLES, TABLES, record_schema, stored_schema
from schemas.errors import MedkgError, UsageError
from schemas.review import REVIEW_STAGE, Decision

WORKING_MEMORY = "600MB"  # for our own passes over whole tables; DuckDB spills what is more to disk

STORED_TABLES = {f"stored_{table.name}": kind for kind, table in TABLES.items()}
_LEDGER_VIEWS = ("winning_attempts", "current_versions", "live_attempts", "dead_letters")  # each after its sources
_COMMENT = re.compile(r"--.*")
# What DuckDB puts before the message of an error in reading S3.
_PYTHON_TRACEBACK = re.compile(r"(?s).*Traceback \(most recent call last\):\n(?: [^\n]*\n)+[\w.]+: ")
LISTS_VIEWS = re.compile(r"\bshow\b|information_schema|duckdb_|sqlite_|pg_", re.IGNORECASE)
_SQL_TYPES = {
    pa.string(): "VARCHAR",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.bool_(): "BOOLEAN",
    pa.binary(): "BLOB",
    pa.timestamp("us", "UTC"): "TIMESTAMPTZ",
    pa.list_(pa.string()): "VARCHAR[]",
}


@cache
def view_definitions(reviewed: bool = True) -> dict[str, str]:
    """Each view's SQL, in the dialect that DuckDB and Spark share.

    A stage's table `T` is seen as `live_T`: the rows of winning attempts on current versions. That is also the
    view `T`, unless a file in `views/` defines it. A home in which nothing was ever `reviewed` is spared a join.
    """
    written = {
        file.name.removesuffix(".sql"): _COMMENT.sub("", file.read_text("utf-8"))
        for file in resources.files("lakehouse").joinpath("views").iterdir()
    }
    derived = {
        f"live_{table.name}" if table.name in written else table.name: _live_rows(kind, reviewed)
        for kind, table in STAGE_TABLES.items()
    }
    return derived | written


def _live_rows(kind: type[Struct], reviewed: bool) -> str:
    name = TABLES[kind].name
    columns = ", ".join(f"stored.{column}" for column in record_schema(kind).names if column != "doc_id")
    activity, unless_replaced = "live.activity_id", ""
    if reviewed and kind in REVIEW_KEYS:
        key = " || ".join(f"stored.{column}" for column in REVIEW_KEYS[kind])
        activity = "coalesce(mark.extracted_by, live.activity_id) AS activity_id"
        unless_replaced = (
            f" LEFT JOIN replaced_rows AS mark ON mark.fact_view = '{name}' AND mark.doc_id = live.doc_id"
            f" AND mark.row_key = {key} WHERE mark.row_key IS NULL OR live.stage = '{REVIEW_STAGE}'"
        )
    return (
        f"SELECT live.doc_id, {columns}, live.version_id, {activity} FROM stored_{name} AS stored "
        "JOIN live_attempts AS live ON stored.version_id = live.version_id AND stored.attempt_id = live.attempt_id"
        f"{unless_replaced}"
    )


def names_in(sql: str) -> list[str]:
    """Every word that may name a view."""
    return re.findall(r"\w+", sql.lower())


def sources_of(definition: str) -> list[str]:
    return re.findall(r"(?:FROM|JOIN)\s+(\w+)", definition)


class Views:
    """Defines a view when a query first names it, since each table costs a read of its log and footers."""

    def __init__(
        self,
        lake: Lakehouse,
        memory_limit: str | None = None,
        licences: Sequence[str] = (),
        attempts: Collection[str] | None = None,
    ) -> None:
        """With `attempts`, the stages' files that hold no rows of theirs are left out."""
        self._lake, self._attempts = lake if attempts is None else lake.frozen(), attempts
        self._defined: set[str] = set()
        self._is_pinned = False
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": f"{tempfile.gettempdir()}/medkg-{secrets.token_hex(8)}",
            }
        )
        self.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if memory_limit:
            self.connection.execute(f"SET memory_limit = {_literal(memory_limit)}")
        self.connection.execute("CREATE TABLE held_licences AS SELECT unnest(?::VARCHAR[]) AS kind", [list(licences)])
        self._bucket_files = None
        if isinstance(lake.storage, BucketStorage):
            from lakehouse.bucket_files import BucketFiles

            self._bucket_files = BucketFiles(lake.storage)
            self.connection.register_filesystem(self._bucket_files)
        # The ledger is opened first: whatever it names was written before it, and so is in the tables opened later.
        self.define(["stored_ledger"])
        self._definitions = view_definitions(reviewed=lake.open(Decision) is not None)

    def query(self, sql: str, parameters: object = None) -> duckdb.DuckDBPyConnection:
        self.define(names_in(sql))
        return self.connection.execute(sql, parameters)

    def batches(self, sql: str, parameters: object = None, rows: int = 500) -> pa.RecordBatchReader:
        """The result in flat memory. No other query may run until the last batch is read."""
        self.define(names_in(sql))
        result = self.connection.sql(sql, params=parameters)
        if result is None:
            raise UsageError("the statement gives no rows; the views are read-only, and take SELECT, SHOW or DESCRIBE")
        return result.to_arrow_reader(rows)

    def user_query(self, sql: str) -> pa.RecordBatchReader:
        if not LISTS_VIEWS.search(sql):
            # On a wrong name, try again with every view defined, so that "Did you mean" can offer the right one.
            with suppress(duckdb.CatalogException):
                return self.batches(sql, rows=20_000)
        self.define(view_definitions())
        return self.batches(sql, rows=20_000)

    def value(self, sql: str, parameters: object = None) -> Any:
        rows = self.query(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def stream(self, sql: str, parameters: object = None) -> Iterator[dict[str, Any]]:
        for batch in self.batches(sql, parameters):
            yield from batch.to_pylist()

    def pin_ledger(self) -> None:
        """Works the views of the ledger out once. All others join with them, and they are the costly part of each."""
        for name in () if self._is_pinned else _LEDGER_VIEWS:
            self.query(
                f"CREATE TABLE pinned_{name} AS FROM {name}; CREATE OR REPLACE VIEW {name} AS FROM pinned_{name}"
            )
        self._is_pinned = True

    def keep_to(self, attempts: Collection[str]) -> None:
        """From here on, as if made with these `attempts`."""
        self._attempts = attempts
        for name in self._defined & STORED_TABLES.keys():
            if STORED_TABLES[name] in STAGE_TABLES:
                self.connection.execute(f"CREATE OR REPLACE VIEW {name} AS {self._scan(STORED_TABLES[name])}")

    def define(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._defined:
                continue
            if name in STORED_TABLES:
                self._defined.add(name)
                definition = self._scan(STORED_TABLES[name])
            elif definition := self._definitions.get(name, ""):
                self._defined.add(name)
                self.define(sources_of(definition))
            else:
                continue
            self.connection.execute(f"CREATE VIEW {name} AS {definition}")

    def _scan(self, kind: type[Struct]) -> str:
        types = {field.name: _SQL_TYPES[field.type] for field in stored_schema(kind)}
        files = ", ".join(_literal(glob.escape(file)) for file in self._files(kind))
        if not files:
            nulls = ", ".join(f'CAST(NULL AS {type_}) AS "{name}"' for name, type_ in types.items())
            return f"SELECT {nulls} WHERE false"
        # Told the columns, DuckDB opens no file to plan a query, and gives nulls where an older file lacks one.
        schema = ", ".join(
            f"'{name}': {{name: '{name}', type: '{type_}', default_value: NULL}}" for name, type_ in types.items()
        )
        rows = f"read_parquet([{files}], schema = MAP {{{schema}}}, hive_partitioning = false)"
        return f"SELECT * FROM {rows} WHERE {self._lake.shown(kind)}"

    def _files(self, kind: type[Struct]) -> Iterable[str]:
        attempts = self._attempts if kind in STAGE_TABLES else None
        if self._bucket_files is None:
            return self._lake.files(kind, attempts)
        sizes = self._lake.file_sizes(kind)
        self._bucket_files.add(sizes)
        return sizes if attempts is None else self._lake.files(kind, attempts)


@contextmanager
def explained() -> Iterator[None]:
    """DuckDB's own words say best what is wrong with a query, or which file cannot be read."""
    try:
        yield
    except (duckdb.Error, OverflowError) as error:
        raise MedkgError(_PYTHON_TRACEBACK.sub("", str(error)).strip()) from error


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
