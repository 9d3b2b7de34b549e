"""Copies one consistent state of a home into a set of backups, but for the files that the set has already."""

import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import msgspec
import pyarrow as pa
from deltalake import DeltaTable
from msgspec import Struct, structs

from jobs.backup.sets import FILES, LAYOUT, LISTS, LOCK, BackupSet, hash_of, missed_purges, remember_set, side_by_side
from lakehouse.formats import FORMAT_VERSION
from lakehouse.purges import PURGES_FILE, read_purges, record_purges
from lakehouse.retention import HISTORY_FILE
from lakehouse.sql import Views
from lakehouse.storage import Storage, open_storage
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES
from retrieval.manifest import MANIFEST_FILE, files_of, read_manifest
from schemas.catalog import Release
from schemas.custody import Backup, BackupFile, BackupTable, Run
from schemas.errors import MedkgError, UsageError
from schemas.fetching import FetchedItem, FetchRun
from schemas.home import SETTINGS_FILE, Home
from schemas.ledger import LedgerEntry

# Each vouches for rows that were written before it, and so is opened before the tables that hold those.
_FIRST: tuple[type[Struct], ...] = (Run, FetchRun, FetchedItem, LedgerEntry, Release)
_OTHER_FILES = (SETTINGS_FILE, f"lakehouse/{HISTORY_FILE}")
_OTHER_FOLDERS = ("adapters", "encoders")


class BackupReport(Struct):
    location: str
    name: str
    documents: int
    files: int
    bytes: int
    bytes_copied: int
    removed: list[str]  # older backups
    holding_purged: list[str]  # older backups that stay, and are from before a purge


class _Copier:
    def __init__(self, home: Storage, target: BackupSet, earlier: Backup | None) -> None:
        self._home, self._target, self._held = home, target.storage, target.storage.sizes(FILES)
        # A table's file never changes, so one that the set has need not be read again.
        files = (file for table in earlier.tables for file in table.files) if earlier else ()
        self._known = {file.path: file for file in files if self._held.get(file.sha256) == file.size}
        self.copied: dict[str, int] = {}

    def table_file(self, file: BackupFile) -> BackupFile:
        if file.path in self._known:
            return self._known[file.path]
        if (copied := self.file(file.path)).size != file.size:
            raise MedkgError(f"{file.path} has {copied.size:,} bytes and not {file.size:,}; restore an earlier backup")
        return structs.replace(copied, statistics=file.statistics)

    def file(self, path: str, content: bytes | None = None) -> BackupFile:
        with TemporaryDirectory(prefix="medkg-") as folder:
            copy = Path(folder, "copy")
            self._home.download(path, copy) if content is None else copy.write_bytes(content)
            found = BackupFile(path, copy.stat().st_size, hash_of(copy))
            if self._held.get(found.sha256) != found.size:
                self._target.upload(f"{FILES}/{found.sha256}", copy)
                self.copied[found.sha256] = found.size
        return found


def back_up(home: Home, location: str, keep: int | None = None) -> BackupReport:
    target, lake, storage = BackupSet(location), Lakehouse(home.lakehouse_uri), open_storage(home.location)
    _check_places(home, lake, target)
    with target.storage.lock(LOCK) as confirm:
        earlier = target.read(names[-1]) if (names := target.names()) else None
        if earlier and earlier.home != home.location:
            raise UsageError(f"{target.location} holds the backups of {earlier.home}; give this home another place")
        remember_set(home, target.location)
        copier, purges = _Copier(storage, target, earlier), read_purges(lake.storage)
        # Before the tables, since a snapshot that is behind them can be brought up to date.
        snapshot = [] if any(not each.finished_at for each in purges) else _copy_snapshot(home, copier)
        while f"{(taken_at := datetime.now(UTC)):%Y%m%dT%H%M%S}" in names:
            time.sleep(0.1)
        state = lake.frozen()
        tables = list(_tables(state))
        wanted = [file for table in tables for file in table.files]
        copied = {file.path: file for file in side_by_side("backup", copier.table_file, wanted)}
        others = (*_OTHER_FILES, *(f"{folder}/{name}" for folder in _OTHER_FOLDERS for name in storage.sizes(folder)))
        backup = Backup(
            layout=LAYOUT,
            name=f"{taken_at:%Y%m%dT%H%M%S}",
            home=home.location,
            software=f"medkg {metadata.version('medkg')}",
            format_version=FORMAT_VERSION,
            taken_at=taken_at,
            documents=Views(state).value("SELECT count(*) FROM current_versions"),
            purges=purges,
            tables=[structs.replace(table, files=[copied[file.path] for file in table.files]) for table in tables],
            others=[copier.file(path, content) for path in others if (content := storage.read(path)) is not None],
            snapshot=snapshot,
        )
        confirm()
        record_purges(target.storage, purges)
        target.write(backup)
        removed = target.keep_newest(keep or len(names) + 1)
        holding = [each.name for each in target.backups() if missed_purges(each, purges)] if purges else []
        if purges and removed:
            target.storage.erase_old_versions(FILES)
    sizes = [file.size for file in backup.files]
    return BackupReport(
        target.location,
        backup.name,
        backup.documents,
        len(sizes),
        sum(sizes),
        sum(copier.copied.values()),
        removed,
        holding,
    )


def _check_places(home: Home, lake: Lakehouse, target: BackupSet) -> None:
    if not lake.exists:
        raise MedkgError(f"{home.location} holds nothing to back up; name the home with --home")
    if f"{target.location}/".startswith(f"{home.location}/"):
        raise UsageError(f"{target.location} is inside the home, and would be lost with it; choose another place")
    for path in target.storage.sizes():
        # Old files are deleted from a set, so it must hold nothing else.
        name = path.partition("/")[2] if path.startswith(f"{FILES}/") else None
        is_ours = len(name.strip(".").partition(".")[0]) == 64 if name else path.startswith((f"{LISTS}/", "."))
        if not is_ours and path not in (LOCK, PURGES_FILE):
            raise UsageError(f"{target.location} holds {path}, which is no part of a backup; choose an empty place")


def _tables(state: Lakehouse) -> Iterator[BackupTable]:
    for kind in dict.fromkeys([*_FIRST, *TABLES]):
        if table := state.open(kind):
            with state.explained(kind, "read"):
                yield BackupTable(TABLES[kind].name, table.schema().to_json(), _files(TABLES[kind].name, table))


def _files(name: str, table: DeltaTable) -> list[BackupFile]:
    files = []
    for added in pa.table(table.get_add_actions()).to_pylist():
        parts = {"numRecords": "num_records", "minValues": "min", "maxValues": "max", "nullCount": "null_count"}
        statistics = json.dumps({key: added[column] for key, column in parts.items() if added.get(column) is not None})
        files.append(BackupFile(f"lakehouse/{name}/{unquote(added['path'])}", added["size_bytes"], "", statistics))
    return files


def _copy_snapshot(home: Home, copier: _Copier) -> list[BackupFile]:
    """A rebuilt one may rank close hits otherwise, since it counts no replaced document's words."""
    while not home.address and (manifest := read_manifest(home.snapshot_folder)):
        paths = [file.relative_to(home.folder).as_posix() for file in files_of(manifest, home.snapshot_folder)]
        try:
            files = side_by_side("snapshot", copier.file, paths)
        except FileNotFoundError:
            if read_manifest(home.snapshot_folder) == manifest:
                raise
            continue  # runs have replaced it meanwhile
        return [*files, copier.file(f"snapshot/{MANIFEST_FILE}", msgspec.json.encode(manifest))]
    return []
