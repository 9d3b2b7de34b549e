"""Appending to and reading from the Delta tables."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import TYPE_CHECKING

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from msgspec import Struct

from lakehouse.storage import open_storage
from lakehouse.tables import TABLES, stored_schema
from schemas.bucket import SCHEME
from schemas.errors import MedkgError

if TYPE_CHECKING:
    import pyarrow.dataset as ds

FORMAT_VERSION = 1
_FORMAT_FILE = "format.json"
_COMMIT_TRIES = 5
_COMMIT = CommitProperties(max_commit_retries=200)  # each shard that commits first costs the others one
_ORNAMENT = re.compile(r"\x1b\[[0-9;]*m|↳")  # Delta lays its errors out for a terminal
WRITER = WriterProperties(compression="ZSTD", compression_level=1, max_row_group_bytes=16 << 20)
# Statistics on other columns would copy documents' text into the Delta log.
_CONFIGURATION = {"delta.dataSkippingStatsColumns": "attempt_id"}


class Lakehouse:
    def __init__(self, uri: str, confirm: Callable[[], None] = lambda: None) -> None:
        """`confirm` is that of a lock under which it is written."""
        self.uri, self.storage, self._confirm = uri, open_storage(uri), confirm
        self._versions: dict[type[Struct], int | None] | None = None
        content = self.storage.read(_FORMAT_FILE)
        self.exists = content is not None
        if content is not None:
            self._check_format(content)

    def open(self, kind: type[Struct]) -> DeltaTable | None:
        """A table comes into being with its first rows. On S3 it keeps the keys of this moment, so open it afresh."""
        if self._versions is None:
            return self._open(kind, None)
        if kind in self._versions:
            return None if self._versions[kind] is None else self._open(kind, self._versions[kind])
        table = self._open(kind, None)
        self._versions[kind] = table.version() if table else None
        return table

    def frozen(self) -> "Lakehouse":
        """For reading: each table stays as it was when first opened, so that several readers see one state."""
        frozen = copy(self)
        frozen._versions = {}
        return frozen

    def _open(self, kind: type[Struct], version: int | None) -> DeltaTable | None:
        if not self.storage.may_hold(TABLES[kind].name):
            return None
        with self.explained(kind, "read"), suppress(TableNotFoundError):
            return DeltaTable(self.table_uri(kind), version, storage_options=self.storage.delta_options())
        return None

    @contextmanager
    def explained(self, kind: type[Struct], action: str) -> Iterator[None]:
        """A stage would take any other error for a fault of the document in hand."""
        try:
            yield
        except (DeltaError, OSError) as error:
            cause = " ".join(_ORNAMENT.sub("", str(error)).split())
            raise MedkgError(f"could not {action} {self.table_uri(kind)}: {cause}; run again to resume") from error

    def file_sizes(self, kind: type[Struct]) -> dict[str, int]:
        """The table's current files, by their addresses in a bucket."""
        if (table := self.open(kind)) is None:
            return {}
        with self.explained(kind, "read"):
            added = table.get_add_actions()
        files = zip(added.column("path").to_pylist(), added.column("size_bytes").to_pylist(), strict=True)
        return {f"{self.table_uri(kind)}/{path}": size for path, size in files}

    def files(self, kind: type[Struct], attempts: Collection[str] | None = None) -> list[str]:
        """The table's current files; with `attempts`, only those that can hold their rows."""
        table = self.open(kind)
        if table is None or (attempts is not None and not attempts):
            return []
        pruning = None if attempts is None else [("attempt_id", "in", list(attempts))]
        with self.explained(kind, "read"):
            return table.file_uris(file_pruning_predicate=pruning)

    def scan(
        self, kind: type[Struct], attempts: Collection[str] | None = None, **among: Collection[str]
    ) -> "ds.Scanner":
        """The rows of those attempts, or of all, whose columns have one of the values given."""
        import pyarrow.dataset as ds

        wanted = ds.scalar(True)
        for column, values in (among if attempts is None else among | {"attempt_id": attempts}).items():
            wanted &= ds.field(column).isin(pa.array(values, pa.string()))
        paths = [file.removeprefix(SCHEME) for file in self.files(kind, attempts)]
        files = ds.dataset(paths, stored_schema(kind), "parquet", self.storage.arrow_filesystem())
        if among and attempts is None:
            # A look-up by key. Arrow would fetch every column of every row group, to drop nearly all of it.
            groups = (group for file in files.get_fragments() for group in file.split_by_row_group())
            found = [group for group in groups if group.scanner(files.schema, filter=wanted).count_rows()]
            files = ds.FileSystemDataset(found, files.schema, files.format, files.filesystem)
        return files.scanner(filter=wanted, use_threads=False, fragment_readahead=1, batch_size=20_000)

    def append(self, kind: type[Struct], rows: pa.Table) -> None:
        self._confirm()
        if not self.exists:
            self.storage.write(_FORMAT_FILE, json.dumps({"format_version": FORMAT_VERSION}).encode())
            self.exists = True
        with self.explained(kind, "write"):
            self._append(kind, rows, _COMMIT_TRIES)

    def _append(self, kind: type[Struct], rows: pa.Table, tries: int) -> None:
        """Appends never conflict with each other, but do with another shard's creating the table."""
        try:
            table = self.open(kind) or DeltaTable.create(
                self.table_uri(kind),
                rows.schema,
                mode="ignore",
                configuration=_CONFIGURATION,
                storage_options=self.storage.delta_options(),
            )
            write_deltalake(
                table, rows, mode="append", schema_mode="merge", writer_properties=WRITER, commit_properties=_COMMIT
            )
        except CommitFailedError:
            if tries == 1:
                raise
            self._append(kind, rows, tries - 1)

    def table_uri(self, kind: type[Struct]) -> str:
        return f"{self.uri}/{TABLES[kind].name}"

    def _check_format(self, content: bytes) -> None:
        try:
            found = int(json.loads(content)["format_version"])
        except (ValueError, LookupError, TypeError) as error:
            raise MedkgError(
                f"{self.uri}/{_FORMAT_FILE} is damaged, so the storage format is unknown; restore it"
            ) from error
        if found > FORMAT_VERSION:
            raise MedkgError(
                f"{self.uri} has storage format {found}, and this medkg reads formats up to {FORMAT_VERSION}; "
                "upgrade medkg to open it"
            )
