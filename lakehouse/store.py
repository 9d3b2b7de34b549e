"""Appending to and reading from the Delta tables."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from msgspec import Struct

from lakehouse.formats import FORMAT_VERSION as FORMAT_VERSION
from lakehouse.formats import read_format, refuse_unfinished, write_format
from lakehouse.storage import open_storage
from lakehouse.tables import TABLES, stored_schema
from schemas.bucket import SCHEME
from schemas.errors import MedkgError

if TYPE_CHECKING:
    import pyarrow.dataset as ds

_COMMIT_TRIES = 5
_COMMIT = CommitProperties(max_commit_retries=200)  # each shard that commits first costs the others one
_ORNAMENT = re.compile(r"\x1b\[[0-9;]*m|↳")  # Delta lays its errors out for a terminal
WRITER = WriterProperties(compression="ZSTD", compression_level=1, max_row_group_bytes=4 << 20)
# Every batch opens its tables, and replays the commits since their last checkpoint.
CHECKPOINTS = {"delta.checkpointInterval": "10"}
# Statistics on other columns would copy documents' text into the Delta log.
CONFIGURATION = CHECKPOINTS | {"delta.dataSkippingStatsColumns": "attempt_id"}


class Lakehouse:
    def __init__(self, uri: str, confirm: Callable[[], None] = lambda: None, unfinished: bool = False) -> None:
        """`confirm` is that of a lock under which it is written. Only a migration or restore opens one `unfinished`."""
        self.uri, self.storage, self.confirm = uri, open_storage(uri), confirm
        self._versions: dict[type[Struct], int | None] | None = None
        self._moment: datetime | None = None
        stored = read_format(self.storage, uri)
        self.exists = stored is not None
        if stored and not unfinished:
            refuse_unfinished(stored, uri)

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

    def until(self, moment: datetime) -> "Lakehouse":
        """For views without what was written later. `lakehouse.history` tells whether the rest is still there."""
        earlier = copy(self)
        earlier._moment = moment.astimezone(UTC)
        return earlier

    def shown(self, kind: type[Struct]) -> str:
        """The SQL condition on a table's rows. A stage's, and the catalog's, are reached through a table with times."""
        times = [field.name for field in stored_schema(kind) if pa.types.is_timestamp(field.type)]
        if self._moment is None or TABLES[kind].stage or not times:
            return "true"
        # Both engines' sessions are in UTC.
        return f"{times[-1]} <= TIMESTAMP '{self._moment:%Y-%m-%d %H:%M:%S.%f}'"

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
        self,
        kind: type[Struct],
        attempts: Collection[str] | None = None,
        columns: list[str] | None = None,
        /,
        **among: Collection[str],
    ) -> "ds.Scanner":
        """The rows of those attempts, or of all, whose columns have one of the values given."""
        return self.scan_files(kind, self.files(kind, attempts), attempts, columns, **among)

    def scan_files(
        self,
        kind: type[Struct],
        uris: Collection[str],
        attempts: Collection[str] | None = None,
        columns: list[str] | None = None,
        /,
        **among: Collection[str],
    ) -> "ds.Scanner":
        import pyarrow.dataset as ds

        wanted = ds.scalar(True)
        for column, values in (among if attempts is None else among | {"attempt_id": attempts}).items():
            wanted &= ds.field(column).isin(pa.array(values, pa.string()))
        files = self.dataset(kind, uris)
        if among:
            # Arrow would fetch every column of every row group, to drop nearly all of it.
            groups = (group for file in files.get_fragments() for group in file.split_by_row_group())
            found = [group for group in groups if group.scanner(files.schema, filter=wanted).count_rows()]
            files = ds.FileSystemDataset(found, files.schema, files.format, files.filesystem)
        return files.scanner(columns, filter=wanted, use_threads=False, fragment_readahead=1, batch_size=20_000)

    def dataset(self, kind: type[Struct], uris: Collection[str]) -> "ds.Dataset":
        import pyarrow.dataset as ds

        paths = [file.removeprefix(SCHEME) for file in uris]
        return ds.dataset(paths, stored_schema(kind), "parquet", self.storage.arrow_filesystem())

    def append(self, kind: type[Struct], rows: pa.Table) -> None:
        self.confirm()
        if not self.exists:
            write_format(self.storage)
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
                configuration=CONFIGURATION,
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
