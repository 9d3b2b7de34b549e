"""A DuckDB connection with the views over one consistent state of the lakehouse."""

import glob
import re
import secrets
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import duckdb
import pyarrow as pa
from msgspec import Struct

from lakehouse.definitions import LISTS_VIEWS, STORED_TABLES, names_in, sources_of, view_definitions
from lakehouse.storage import BucketStorage
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, stored_schema
from schemas.errors import MedkgError, UsageError
from schemas.ledger import LedgerEntry
from schemas.review import Decision

# Our own passes over whole tables get what DuckDB needs in order to spill the rest to disk. That grows with its
# threads, and with the corpus, for which the ledger's size stands.
_MOST_THREADS, _BYTES_A_THREAD, _BYTES_A_LEDGER_BYTE = 4, 300_000_000, 60
_MACHINE = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"

_LEDGER_VIEWS = ("winning_attempts", "current_versions", "live_attempts", "dead_letters")  # each after its sources
# What DuckDB puts before the message of an error in reading S3.
_PYTHON_TRACEBACK = re.compile(r"(?s).*Traceback \(most recent call last\):\n(?: [^\n]*\n)+[\w.]+: ")
_SQL_TYPES = {
    pa.string(): "VARCHAR",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.bool_(): "BOOLEAN",
    pa.binary(): "BLOB",
    pa.timestamp("us", "UTC"): "TIMESTAMPTZ",
    pa.list_(pa.string()): "VARCHAR[]",
}


class Views:
    """Defines a view when a query first names it, since each table costs a read of its log and footers."""

    def __init__(
        self,
        lake: Lakehouse,
        licences: Sequence[str] = (),
        *,
        frugal: bool = False,
        attempts: Collection[str] | None = None,
    ) -> None:
        """`frugal` bounds its memory. With `attempts`, the stages' files that hold no rows of theirs are left out."""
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
        if frugal:
            self._bound_memory()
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

    def _bound_memory(self) -> None:
        ((cores, most),) = self.connection.execute(_MACHINE).fetchall()
        threads, ledger = min(cores, _MOST_THREADS), sum(self._lake.file_sizes(LedgerEntry).values())
        wanted = max(threads, 2) * _BYTES_A_THREAD + ledger * _BYTES_A_LEDGER_BYTE
        self.connection.execute(f"SET threads = {threads}; SET memory_limit = '{min(wanted, most)}B'")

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
