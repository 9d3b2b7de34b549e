"""Makes a home from a backup. Until its tables are in place, and purged again, no other command will open it."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from deltalake import Schema
from deltalake.transaction import AddAction, create_table_with_add_actions
from msgspec import Struct, structs

from jobs.backup.sets import FILES, BackupSet, hash_of, missed_purges, remember_set, side_by_side
from jobs.publish import publish
from jobs.purge.finding import find_documents
from jobs.purge.steps import begin, finish
from lakehouse import formats
from lakehouse.formats import StoredFormat, read_format, write_format
from lakehouse.migrations import migrate
from lakehouse.purges import PURGES_FILE, read_purges, record_purges
from lakehouse.storage import Storage, open_storage
from lakehouse.store import CONFIGURATION, Lakehouse
from lakehouse.turns import alone
from schemas.custody import Backup, BackupFile, BackupTable, Purge
from schemas.errors import MedkgError, UsageError
from schemas.home import SETTINGS_FILE, Home


class RestoreReport(Struct):
    home: str
    name: str
    documents: int  # in the backup
    purged_again: list[str]


def restore(home: Home, location: str, name: str | None, reopen: Callable[[], Home]) -> RestoreReport:
    """`reopen` gives the home once its settings have been restored."""
    source = BackupSet(location)
    backup = _chosen(source, name)
    _check_empty(home)
    with alone(home.location) as confirm:
        _check_empty(home)
        storage, tables = open_storage(home.location), open_storage(home.lakehouse_uri)
        purges = _known_purges(source, backup, tables)
        write_format(tables, StoredFormat(backup.format_version, restoring=f"{source.location} ({backup.name})"))
        missed = missed_purges(backup, purges)
        record_purges(tables, [*purges, *(structs.replace(each, finished_at=None) for each in missed)])
        _copy_files(home, storage, source, backup, with_snapshot=not missed and not home.address)
        lake = Lakehouse(home.lakehouse_uri, confirm, unfinished=True)
        for table in backup.tables:
            _create_table(lake, table)
        remember_set(home, source.location)
        migrate(lake)
        home = reopen()
        found = find_documents(lake, [each.doc_id for each in missed], home.settings.limits) if missed else []
        if found:
            begin(lake, [each.purge for each in found])
        confirm()
        write_format(tables)
        _project(home, lake, is_purged=bool(found))
    return RestoreReport(
        home.location, backup.name, backup.documents, [each.purge.doc_id for each in found if each.purge.rows]
    )


def _chosen(source: BackupSet, name: str | None) -> Backup:
    if not (names := source.names()):
        raise UsageError(f"{source.location} holds no backup; name the place that was given to `med backup`")
    if name and name not in names:
        raise UsageError(f"{source.location} has no backup {name}; it has {', '.join(names)}")
    backup = source.read(name or names[-1])
    if backup.format_version > formats.FORMAT_VERSION:
        raise MedkgError(f"the backup {backup.name} was made by {backup.software}; upgrade medkg to restore it")
    for path in (*(file.path for file in backup.files), *(table.name for table in backup.tables)):
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise MedkgError(f"the backup {backup.name} is damaged: it names {path}, which is outside a home")
    return backup


def _check_empty(home: Home) -> None:
    tables = open_storage(home.lakehouse_uri)
    stored = read_format(tables, home.lakehouse_uri)
    if not (stored and stored.restoring) and tables.sizes().keys() - {PURGES_FILE}:
        raise UsageError(
            f"{home.location} already has a lakehouse, and a restore replaces nothing; "
            "move it aside, or name an empty place with --home"
        )


def _known_purges(source: BackupSet, backup: Backup, target: Storage) -> list[Purge]:
    """In the order that lets a lifting, wherever it is recorded, have the last word."""
    known = [*backup.purges, *read_purges(source.storage), *read_purges(target)]
    try:
        known += read_purges(open_storage(f"{backup.home}/lakehouse"))
    except (MedkgError, OSError) as error:
        print(f"med: {backup.home} could not be asked for its purges: {error}", file=sys.stderr)
    in_order = sorted(known, key=lambda each: not each.stands)
    return list({(each.doc_id, each.requested_at): each for each in in_order}.values())


def _copy_files(home: Home, storage: Storage, source: BackupSet, backup: Backup, with_snapshot: bool) -> None:
    files = [*(file for table in backup.tables for file in table.files), *(backup.snapshot if with_snapshot else ())]
    # What a restore that was cut short has copied stays, but for the tables' logs.
    held = {f"{top}/{path}": size for top in ("lakehouse", "snapshot") for path, size in storage.sizes(top).items()}
    for path in held.keys() - {file.path for file in files} - {"lakehouse/format.json", f"lakehouse/{PURGES_FILE}"}:
        storage.delete(path)
    # Settings that are there already were written for this place.
    others = [file for file in backup.others if file.path != SETTINGS_FILE or storage.read(SETTINGS_FILE) is None]
    wanted = [file for file in files if held.get(file.path) != file.size or not file.statistics]
    side_by_side("restore", partial(_copy, source, storage), [*wanted, *others])


def _copy(source: BackupSet, storage: Storage, file: BackupFile) -> None:
    with TemporaryDirectory(prefix="medkg-") as folder:
        copy, name = Path(folder, "copy"), f"{FILES}/{file.sha256}"
        try:
            source.storage.download(name, copy)
        except FileNotFoundError:
            copy.write_bytes(b"lost")
        if hash_of(copy) != file.sha256:
            raise MedkgError(
                f"{source.location}/{name}, the copy of {file.path}, is missing or damaged; choose another --backup"
            )
        storage.upload(file.path, copy)


def _create_table(lake: Lakehouse, table: BackupTable) -> None:
    """With a new log: the old one's history is of files that are in no backup."""
    added = [
        AddAction(file.path.removeprefix(f"lakehouse/{table.name}/"), file.size, {}, 0, True, file.statistics or "{}")
        for file in table.files
    ]
    lake.confirm()
    create_table_with_add_actions(
        f"{lake.uri}/{table.name}",
        Schema.from_json(table.schema),
        added,
        configuration=CONFIGURATION,
        storage_options=lake.storage.delta_options(),
    )


def _project(home: Home, lake: Lakehouse, is_purged: bool) -> None:
    try:
        if is_purged:
            finish(home, lake)
        publish(home)
        if home.settings.graph.uri:
            from jobs.graph import load_graph

            load_graph(home)
    except MedkgError as error:
        raise MedkgError(
            f"the tables are restored, but not the projections: {error}. Then run `med rebuild`"
        ) from error
