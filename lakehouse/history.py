"""The views as they were at an earlier moment, and the runs that give such moments a number.

Leaving out the ledger's later entries gives the earlier views, as long as their rows are still there.
"""

from datetime import UTC, datetime

from lakehouse.retention import history_start
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, TABLES, from_arrow, to_arrow
from schemas.custody import Run
from schemas.errors import MedkgError, UsageError

_STORED_ROWS = " UNION ALL ".join(
    f"SELECT version_id, attempt_id FROM stored_{table.name}" for table in STAGE_TABLES.values()
)
_MISCOUNTED = f"""
    SELECT attempt.origin, attempt.stage, attempt.row_count, coalesce(found, 0)
    FROM {{attempts}} AS attempt
    LEFT JOIN (SELECT version_id, attempt_id, count(*) AS found FROM ({_STORED_ROWS}) GROUP BY ALL)
        USING (version_id, attempt_id)
    WHERE attempt.row_count <> coalesce(found, 0)
"""
_REPLACED_SINCE = """
    CREATE TABLE replaced AS SELECT * FROM winning_attempts ANTI JOIN present USING (version_id, attempt_id)
    WHERE stage = 'ingest' OR (version_id, attempt_id) IN (SELECT (version_id, attempt_id) FROM live_attempts)
"""
_CATALOG_IS_GONE = "SELECT 1 FROM current_release WHERE attempt_id NOT IN (SELECT attempt_id FROM stored_concepts)"
_SINCE_LAST_RUN = """
    SELECT count(*) FILTER (stage = 'ingest'), count(*) FILTER (stage <> 'ingest') FROM stored_ledger
    WHERE finished_at > ALL (SELECT finished_at FROM stored_runs)
"""


def miscounted(views: Views, attempts: str) -> list[tuple[str, str, int, int]]:
    """Those of a view of the ledger whose rows are not all there: origin, stage, and the rows recorded and found."""
    return views.query(_MISCOUNTED.format(attempts=attempts)).fetchall()


def as_of(lake: Lakehouse, when: datetime | int) -> Lakehouse:
    """For `Views` of a moment, or of the end of the run with that number. Refuses one that is not whole."""
    moment = _moment(lake, when)
    present = lake.frozen()
    for kind in TABLES:  # the ledger first, and all before asking how far maintenance has come
        present.open(kind)
    past, start = present.until(moment), history_start(lake)
    if (start and moment < start) or not _is_whole(past, present):
        raise MedkgError(
            f"the rows of {moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC are no longer all kept; choose a later run "
            "from `med runs`, or restore a backup of that time. maintenance.history_days says how long they stay"
        )
    return past


def list_runs(lake: Lakehouse) -> list[Run]:
    """A run's number is its place here, from 1."""
    return sorted(from_arrow(Run, lake.scan(Run).to_table()), key=lambda run: run.finished_at)


def record_run(lake: Lakehouse, command: str) -> None:
    """Nothing is written unless the ledger has grown since the last."""
    finished_at = datetime.now(UTC)
    ((records, results),) = Views(lake.until(finished_at)).query(_SINCE_LAST_RUN).fetchall()
    if records or results:
        run = Run(command=command, records=records, results=results, finished_at=finished_at)
        lake.append(Run, to_arrow(Run, [run]))


def _moment(lake: Lakehouse, when: datetime | int) -> datetime:
    if isinstance(when, int):
        if not 1 <= when <= len(runs := list_runs(lake)):
            raise UsageError(f"there is no run {when}; `med runs` lists them, and a day is written as 2026-01-31")
        return runs[when - 1].finished_at
    if when > datetime.now(UTC):
        raise UsageError(f"{when.isoformat()} has not come yet; a time is in UTC unless it says otherwise")
    return when


def _is_whole(past: Lakehouse, present: Lakehouse) -> bool:
    """By counting, since a purge and earlier releases remove rows without moving the start of history."""
    views = Views(past, frugal=True)
    live = Views(present, frugal=True).batches("SELECT version_id, attempt_id FROM live_attempts", rows=100_000)
    views.connection.from_arrow(live).create("present")
    views.query(_REPLACED_SINCE)
    lacks_rows = views.value("SELECT 1 FROM replaced LIMIT 1") and miscounted(views, "replaced")
    return not (lacks_rows or views.value(_CATALOG_IS_GONE))
