"""Appending to and reading from the Delta tables. Every access goes by URI, so a folder and a bucket are alike."""

import json
import secrets
from collections.abc import Collection
from typing import TYPE_CHECKING

import pyarrow as pa
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from msgspec import Struct
from pyarrow import fs

from lakehouse.tables import TABLES, stored_schema
from schemas.errors import MedkgError

if TYPE_CHECKING:
    import pyarrow.dataset as ds

FORMAT_VERSION = 1
_COMMIT_TRIES = 5
WRITER = WriterProperties(compression="ZSTD", compression_level=1, max_row_group_bytes=16 << 20)
# Statistics on other columns would copy documents' text into the Delta log.
_CONFIGURATION = {"delta.dataSkippingStatsColumns": "attempt_id"}


class Lakehouse:
    def __init__(self, uri: str) -> None:
        self.uri = uri
        self.filesystem, self._root = fs.FileSystem.from_uri(uri)
        self._format_file = f"{self._root}/format.json"
        self.exists = self.filesystem.get_file_info(self._format_file).is_file
        if self.exists:
            self._check_format()

    def open(self, kind: type[Struct]) -> DeltaTable | None:
        """A table comes into being with its first rows."""
        if not self.filesystem.get_file_info(f"{self._root}/{TABLES[kind].name}").type:
            return None
        try:
            return DeltaTable(self._table_uri(kind))
        except TableNotFoundError:
            return None

    def files(self, kind: type[Struct], attempts: Collection[str] | None = None) -> list[str]:
        """The table's current files; with `attempts`, only those that can hold their rows."""
        table = self.open(kind)
        if table is None or (attempts is not None and not attempts):
            return []
        if attempts is None:
            return table.file_uris()
        return table.file_uris(file_pruning_predicate=[("attempt_id", "in", list(attempts))])

    def scan(
        self, kind: type[Struct], attempts: Collection[str] | None = None, **among: Collection[str]
    ) -> "ds.Scanner":
        """The rows of those attempts, or of all, whose columns have one of the values given."""
        import pyarrow.dataset as ds

        wanted = ds.scalar(True)
        for column, values in (among if attempts is None else among | {"attempt_id": attempts}).items():
            wanted &= ds.field(column).isin(pa.array(values, pa.string()))
        files = ds.dataset(self.files(kind, attempts), stored_schema(kind), "parquet")
        return files.scanner(filter=wanted, use_threads=False, fragment_readahead=1, batch_size=20_000)

    def append(self, kind: type[Struct], rows: pa.Table) -> None:
        if not self.exists:
            self._write_format()
        try:
            self._append(kind, rows, _COMMIT_TRIES)
        except (DeltaError, OSError) as error:
            raise MedkgError(f"could not write {self._table_uri(kind)}: {error}; run again to resume") from error

    def _append(self, kind: type[Struct], rows: pa.Table, tries: int) -> None:
        """Appends never conflict with each other, but do with another shard's creating the table."""
        uri = self._table_uri(kind)
        try:
            if self.open(kind) is None:
                DeltaTable.create(uri, rows.schema, mode="ignore", configuration=_CONFIGURATION)
            write_deltalake(uri, rows, mode="append", schema_mode="merge", writer_properties=WRITER)
        except CommitFailedError:
            if tries == 1:
                raise
            self._append(kind, rows, tries - 1)

    def _table_uri(self, kind: type[Struct]) -> str:
        return f"{self.uri}/{TABLES[kind].name}"

    def _check_format(self) -> None:
        with self.filesystem.open_input_stream(self._format_file) as file:
            content = file.read()
        try:
            found = int(json.loads(content)["format_version"])
        except (ValueError, LookupError, TypeError) as error:
            raise MedkgError(f"{self._format_file} is damaged, so the storage format is unknown; restore it") from error
        if found > FORMAT_VERSION:
            raise MedkgError(
                f"{self.uri} has storage format {found}, and this medkg reads formats up to {FORMAT_VERSION}; "
                "upgrade medkg to open it"
            )

    def _write_format(self) -> None:
        self.filesystem.create_dir(self._root)
        draft = f"{self._format_file}.{secrets.token_hex(4)}"
        with self.filesystem.open_output_stream(draft) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION}).encode())
        self.filesystem.move(draft, self._format_file)
        self.exists = True
