"""Which rows no view shows now, nor showed at any moment of the history that is kept."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec
from msgspec import Struct

from lakehouse.ledger import Activity, Outcome, Version, attempt_time, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, TABLES
from schemas.catalog import ConceptAncestor, ConceptRow, LoadedTerm, VocabularyLoad
from schemas.fetching import FetchedItem, FetchRun, Lookup, SavedRequest
from schemas.ledger import LedgerEntry
from schemas.operation import Maintenance

HISTORY_FILE = "history.json"
_CATALOG_TABLES = (VocabularyLoad, LoadedTerm, ConceptRow, ConceptAncestor)
# Of the rows that share a key, the views show the latest.
JOURNALS: dict[type[Struct], tuple[tuple[str, ...], str]] = {
    FetchRun: (("run_id",), "updated_at"),
    FetchedItem: (("request", "step", "source", "item_id"), "checked_at"),
    Lookup: (("source", "lookup_id"), "fetched_at"),
    SavedRequest: (("name",), "saved_at"),
}

_NEEDED = """
    CREATE TABLE needed AS SELECT version_id, attempt_id FROM stored_ledger
    QUALIFY finished_at >= $history OR 1 = row_number() OVER (
        PARTITION BY version_id, stage, finished_at < $history ORDER BY attempt_id DESC, finished_at DESC
    )
"""
# Rows that are younger than the grace period may belong to a batch that has yet to commit.
_DEAD_STAGE_ROWS = """
    SELECT version_id || '|' || attempt_id, attempt_id, rows
    FROM (SELECT version_id, attempt_id, count(*) AS rows FROM stored_{table} WHERE attempt_id < $grace GROUP BY ALL)
    ANTI JOIN needed USING (version_id, attempt_id) ORDER BY attempt_id
"""
_DEAD_CATALOG_ROWS = """
    SELECT attempt_id, attempt_id, count(*) FROM stored_{table}
    WHERE attempt_id < $grace AND attempt_id NOT IN (
        SELECT unnest(list_append(loads, attempt_id)) FROM stored_catalog_releases
        WHERE release >= (SELECT coalesce(max(release), 0) FROM stored_catalog_releases WHERE created_at < $history)
    )
    GROUP BY ALL ORDER BY ALL
"""
_DEAD_JOURNAL_ROWS = """
    SELECT concat_ws('|', {key}, epoch_us({time})), NULL, 1 FROM stored_{table} WHERE {time} < $history
    QUALIFY {time} < max({time}) OVER (PARTITION BY {key}) ORDER BY {time}
"""
# A version's first arrival dates it, and its last parse that succeeded names its document. A superseded version
# loses what only search needs; without the entries, those stages run again should it ever be current once more.
# Losers sort first, so that an interrupted removal lets none of them win.
_DEAD_ENTRIES = """
    SELECT concat_ws('|', version_id, attempt_id, epoch_us(finished_at)), attempt_id, 1
    FROM stored_ledger WHERE finished_at < $history
    WINDOW latest AS (PARTITION BY version_id, stage ORDER BY attempt_id DESC, finished_at DESC)
    QUALIFY CASE WHEN row_number() OVER latest = 1
        THEN stage IN ('chunk', 'link', 'embed') AND status <> 'failed' AND version_id IN (FROM superseded)
        WHEN stage = 'ingest' THEN attempt_id > min(attempt_id) OVER (PARTITION BY version_id, stage)
        WHEN stage = 'parse' AND doc_id IS NOT NULL THEN count(doc_id) OVER latest > 1
        ELSE true END
    ORDER BY attempt_id, finished_at
"""
_NOT_CURRENT = """
    SELECT version_id FROM winning_attempts WHERE stage = 'parse' AND status = 'done' AND NOT deleted
    EXCEPT SELECT version_id FROM current_versions
"""
_SUPERSEDED = """
    CREATE OR REPLACE TABLE superseded AS FROM not_current_then
    EXCEPT SELECT version_id FROM current_versions
    EXCEPT SELECT version_id FROM stored_ledger WHERE stage = 'ingest' AND status <> 'expired' AND finished_at > ?
"""
_EXPIRING = f"""
    SELECT stage, {", ".join(Version.__struct_fields__)} FROM winning_attempts
    WHERE version_id IN (FROM superseded) AND status NOT IN ('failed', 'expired') ORDER BY stage = 'parse', stage
"""


class DeadRows(NamedTuple):
    key: str  # an expression in Delta's SQL
    groups: Sequence[tuple[str, str | None, int]]  # a value of it, its attempt if it has one, and its count of rows
    may_wait: bool = True  # until there are enough to be worth rewriting files for


class _History(Struct):
    start: datetime


def history_start(lake: Lakehouse) -> datetime | None:
    """Before this, the views can no longer be read whole. None if nothing has been removed."""
    content = lake.storage.read(HISTORY_FILE)
    return msgspec.json.decode(content, type=_History).start if content else None


class Retention:
    """Judges by the ledger as it is when this is made."""

    def __init__(self, lake: Lakehouse, settings: Maintenance, now: datetime) -> None:
        self._lake, self._settings, self._now = lake, settings, now
        self._history = now - settings.history
        self._grace = attempt_time(now - settings.grace)
        self._views = Views(lake, frugal=True)
        self._views.query(_NEEDED, {"history": self._history})

    def dead_rows(self, kind: type[Struct]) -> DeadRows | None:
        """None for a table that keeps all its rows."""
        table, history = TABLES[kind].name, {"history": self._history}
        if kind in STAGE_TABLES:
            groups = self._found(_DEAD_STAGE_ROWS.format(table=table), {"grace": self._grace})
            return DeadRows("concat_ws('|', version_id, attempt_id)", groups, self._settings.old_versions_days is None)
        if kind in _CATALOG_TABLES:  # which may hold a restricted vocabulary that was unloaded
            groups = self._found(_DEAD_CATALOG_ROWS.format(table=table), history | {"grace": self._grace})
            return DeadRows("attempt_id", groups, False)
        if kind in JOURNALS:
            key, time = ", ".join(JOURNALS[kind][0]), JOURNALS[kind][1]
            groups = self._found(_DEAD_JOURNAL_ROWS.format(table=table, key=key, time=time), history)
            return DeadRows(f"concat_ws('|', {key}, CAST({time} AS BIGINT))", groups)
        if kind is LedgerEntry:
            self._find_superseded(self._history)
            groups = self._found(_DEAD_ENTRIES, history)
            return DeadRows("concat_ws('|', version_id, attempt_id, CAST(finished_at AS BIGINT))", groups)
        return None

    def give_up_history(self) -> None:
        """To be called before any dead row is removed."""
        if (start := history_start(self._lake)) is None or start < self._history:
            self._lake.storage.write(HISTORY_FILE, msgspec.json.encode(_History(self._history)))

    def expire_old_versions(self) -> int:
        """Enters an attempt without rows in each of their stages. Their rows have then lost, and go as any others."""
        if (age := self._settings.old_versions) is None:
            return 0
        self._find_superseded(self._now - age)
        expired = set()
        # Parse comes last: a version is found by its parse, and so again after an interruption.
        for stage, rows in groupby(list(self._views.stream(_EXPIRING)), itemgetter("stage")):
            versions = [Version(**{name: row[name] for name in Version.__struct_fields__}) for row in rows]
            outcomes = [Outcome(version, status="expired") for version in versions]
            commit(self._lake, Activity(stage, "expired"), outcomes, self._settings.grace)
            expired |= {version.version_id for version in versions}
        return len(expired)

    def _find_superseded(self, moment: datetime) -> None:
        """The versions that another had replaced by then, and that have not come back since."""
        earlier = Views(self._lake.until(moment), frugal=True).batches(_NOT_CURRENT, rows=100_000).read_all()
        self._views.connection.register("not_current_then", earlier)
        self._views.query(_SUPERSEDED, [moment])

    def _found(self, sql: str, parameters: object) -> list[tuple[str, str | None, int]]:
        return self._views.query(sql, parameters).fetchall()
