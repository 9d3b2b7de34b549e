"""Keeping the tables in proportion to the live data. Nothing here changes a view."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from deltalake import DeltaTable
from deltalake.exceptions import CommitFailedError
from msgspec import Struct

from lakehouse.ledger import attempt_time
from lakehouse.sql import Views
from lakehouse.store import WRITER, Lakehouse
from lakehouse.tables import STAGE_TABLES, TABLES
from schemas.catalog import ConceptAncestor, ConceptRow, LoadedTerm, VocabularyLoad
from schemas.operation import Maintenance
from schemas.settings import MEGABYTE

_CATALOG_TABLES = (VocabularyLoad, LoadedTerm, ConceptRow, ConceptAncestor)
_FILE_SIZE = 16 * MEGABYTE  # compressed; a batch reads whole row groups, so files stay modest
_KEEP_WORK_EVERY = timedelta(minutes=2)  # a long merge may outlast its keys

# An attempt is dead once it has lost, or has gone uncommitted, for the whole grace period.
_DEAD_ATTEMPTS = """
    SELECT DISTINCT attempt_id FROM stored_{table} WHERE attempt_id < $cutoff
    EXCEPT
    SELECT max(attempt_id) FROM stored_ledger WHERE attempt_id < $cutoff GROUP BY version_id, stage
"""
# The catalog's rows are dead once no release that was current in the grace period has them.
_DEAD_CATALOG_ATTEMPTS = """
    SELECT DISTINCT attempt_id FROM stored_{table} WHERE attempt_id < $cutoff
    EXCEPT
    SELECT unnest(list_append(loads, attempt_id)) FROM stored_catalog_releases
    WHERE release >= (SELECT coalesce(max(release), 0) FROM stored_catalog_releases WHERE attempt_id < $cutoff)
"""


def maintain(lake: Lakehouse, settings: Maintenance, now: datetime | None = None) -> Counter[str]:
    """Removes dead attempts' rows, merges small files, and deletes files that no reader can still need."""
    cutoff = attempt_time((now or datetime.now(UTC)) - settings.grace)
    views = Views(lake)
    done: Counter[str] = Counter()
    for kind, table in TABLES.items():
        delta = _with_fresh_keys(lake, kind)
        if delta() is None:
            continue
        # A conflict means that another run is at work on this table; the next maintenance takes it up.
        with lake.explained(kind, "maintain"), suppress(CommitFailedError):
            if kind in STAGE_TABLES or kind in _CATALOG_TABLES:
                query = _DEAD_ATTEMPTS if kind in STAGE_TABLES else _DEAD_CATALOG_ATTEMPTS
                dead = views.query(query.format(table=table.name), {"cutoff": cutoff}).fetchall()
                done["dead rows removed"] += _remove_attempts(delta(), [attempt for (attempt,) in dead])
            done["files merged"] += _compact(delta(), settings.compact_at_files)
            done["old files deleted"] += len(
                delta().vacuum(settings.grace_hours, dry_run=False, enforce_retention_duration=False, full=True)
            )
            delta().create_checkpoint()
    return +done


def _with_fresh_keys(lake: Lakehouse, kind: type[Struct]) -> Callable[[], Any]:
    """The table, opened again whenever S3's temporary keys have been renewed."""
    opened = lru_cache(1)(lambda keys: lake.open(kind))
    return lambda: opened(str(lake.storage.delta_options()))


def _remove_attempts(delta: DeltaTable, attempts: list[str]) -> int:
    if not attempts:
        return 0
    listed = ", ".join(f"'{attempt}'" for attempt in attempts)
    return int(delta.delete(f"attempt_id IN ({listed})", writer_properties=WRITER)["num_deleted_rows"])


def _compact(delta: DeltaTable, at_files: int) -> int:
    sizes = delta.get_add_actions().column("size_bytes").to_pylist()
    if sum(size < _FILE_SIZE / 2 for size in sizes) < at_files:
        return 0
    merged = delta.optimize.compact(
        target_size=_FILE_SIZE, max_concurrent_tasks=1, min_commit_interval=_KEEP_WORK_EVERY, writer_properties=WRITER
    )
    return int(merged["numFilesRemoved"])
