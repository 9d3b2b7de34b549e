"""Keeping the tables in proportion to the live data. Nothing here changes a document or a fact."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from deltalake import DeltaTable
from deltalake.exceptions import CommitFailedError
from msgspec import Struct

from lakehouse.retention import JOURNALS, DeadRows, Retention
from lakehouse.retention import history_start as history_start
from lakehouse.storage import FolderStorage
from lakehouse.store import CHECKPOINTS, WRITER, Lakehouse
from lakehouse.tables import TABLES
from schemas.ledger import LedgerEntry
from schemas.operation import Maintenance
from schemas.settings import MEGABYTE

LOCK_FILE = "maintenance.lock"
_SWEPT_FILE = "swept.txt"
_SWEEP_EVERY = timedelta(hours=1)
_FILE_SIZE = 16 * MEGABYTE  # compressed; a batch reads whole row groups, so files stay modest
_CRUMB = _FILE_SIZE // 64  # a full batch's files are larger, and worth writing again only when there are many
_KEEP_WORK_EVERY = timedelta(minutes=2)  # a long merge may outlast its keys
# To remove one row is to write its file again, so a table waits until this share of it is dead.
_DEAD_SHARE = 0.05
_KEYS_AT_ONCE = 10_000
_IN_ORDER = {"datafusion.execution.target_partitions": "1"}  # stages read a document's rows in the order written


def maintain(
    lake: Lakehouse, settings: Maintenance, now: datetime | None = None, in_passing: bool = False
) -> Counter[str]:
    """Removes dead rows, merges small files, and deletes the files and logs that no reader can still need.

    To find what is dead takes a pass over every table, so `in_passing`, within an hour of the last, it only merges.
    """
    done: Counter[str] = Counter()
    if not lake.exists:
        return done
    with lake.storage.lock(LOCK_FILE) as confirm:
        now = now or datetime.now(UTC)
        retention = None if in_passing and _was_swept_lately(lake, now) else Retention(lake, settings, now)
        if retention:
            done["old versions expired"] = retention.expire_old_versions()
        # The ledger comes last. The rows of the entries that it loses thus stay until next time, for readers.
        for kind in sorted(TABLES, key=lambda kind: kind is LedgerEntry):
            delta = _with_fresh_keys(lake, kind)
            if delta() is None:
                continue
            confirm()
            # A conflict means that another run is at work on this table; the next maintenance takes it up.
            with lake.explained(kind, "maintain"), suppress(CommitFailedError):
                if retention and (dead := retention.dead_rows(kind)) and _is_worth_removing(delta(), dead):
                    retention.give_up_history()
                    for predicate in _predicates(dead):
                        removed = delta().delete(predicate, WRITER, session_config=_IN_ORDER)
                        done["dead rows removed"] += removed["num_deleted_rows"]
                done["files merged"] += _compact(delta(), settings.compact_at_files)
                if retention:
                    done["old files deleted"] += len(
                        delta().vacuum(settings.grace_hours, dry_run=False, enforce_retention_duration=False, full=True)
                    )
                    _shorten_log(delta(), settings, now)
        if retention:
            done["old files deleted"] += _delete_drafts(lake, now - settings.grace)
            lake.storage.write(_SWEPT_FILE, now.isoformat().encode())
    return +done


def _was_swept_lately(lake: Lakehouse, now: datetime) -> bool:
    with suppress(ValueError):  # never, or the file is damaged
        swept = datetime.fromisoformat((lake.storage.read(_SWEPT_FILE) or b"").decode())
        return swept <= now < swept + _SWEEP_EVERY
    return False


def is_due(lake: Lakehouse, settings: Maintenance) -> bool:
    """A fetch that finds nothing new gives no stage any work, and still adds to its journals."""
    tables = map(lake.open, JOURNALS)
    return any(_has_small_files(table, settings.compact_at_files) for table in tables if table)


def _with_fresh_keys(lake: Lakehouse, kind: type[Struct]) -> Callable[[], Any]:
    """The table, opened again whenever S3's temporary keys have been renewed."""
    opened = lru_cache(1)(lambda keys: lake.open(kind))
    return lambda: opened(str(lake.storage.delta_options()))


def _is_worth_removing(delta: DeltaTable, dead: DeadRows) -> bool:
    rows = sum(count for *_, count in dead.groups)
    return rows > 0 and (not dead.may_wait or rows >= _DEAD_SHARE * delta.count())


def _predicates(dead: DeadRows) -> Iterator[str]:
    for start in range(0, len(dead.groups), _KEYS_AT_ONCE):
        keys, attempts, _ = zip(*dead.groups[start : start + _KEYS_AT_ONCE], strict=True)
        listed = ", ".join("'" + key.replace("'", "''") + "'" for key in keys)
        files = f"attempt_id >= '{attempts[0]}' AND attempt_id <= '{attempts[-1]}' AND " if attempts[0] else ""
        yield f"{files}{dead.key} IN ({listed})"


def _has_small_files(delta: DeltaTable, count: int) -> bool:
    sizes = delta.get_add_actions().column("size_bytes").to_pylist()
    return sum(size < _CRUMB for size in sizes) >= count or sum(size < _FILE_SIZE / 2 for size in sizes) >= 8 * count


def _compact(delta: DeltaTable, at_files: int) -> int:
    if not _has_small_files(delta, at_files):
        return 0
    merged = delta.optimize.compact(
        target_size=_FILE_SIZE, max_concurrent_tasks=2, min_commit_interval=_KEEP_WORK_EVERY, writer_properties=WRITER
    )
    return int(merged["numFilesRemoved"])


def _shorten_log(delta: DeltaTable, settings: Maintenance, now: datetime) -> None:
    """Leaves `delta` at an earlier version.

    Delta goes by when a commit was made, and would drop a version that was current a minute ago if it began
    yesterday. So it is not left to clean up by itself, and is asked from the version that began the grace period.
    """
    if delta.version() < settings.compact_at_files:
        return
    properties = CHECKPOINTS | {
        "delta.logRetentionDuration": f"interval {settings.grace_hours} hours",
        "delta.enableExpiredLogCleanup": "false",
    }
    if not properties.items() <= delta.metadata().configuration.items():
        delta.alter.set_table_properties(properties)
    delta.create_checkpoint()
    delta.load_as_version(now - settings.grace)
    delta.cleanup_metadata()


def _delete_drafts(lake: Lakehouse, before: datetime) -> int:
    """In a folder, Delta writes each file as `NAME#1` first. What a killed writer left, its vacuum does not see."""
    if not isinstance(lake.storage, FolderStorage):
        return 0
    deleted = 0
    for draft in Path(lake.uri).rglob("*#[0-9]*"):
        with suppress(FileNotFoundError):  # it has just been finished
            if draft.stat().st_mtime < before.timestamp():
                draft.unlink()
                deleted += 1
    return deleted
