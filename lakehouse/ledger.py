"""Committing a batch: its rows first, under a new attempt id, then the ledger entries that make them visible."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import metadata

import pyarrow as pa
from msgspec import Struct, field, structs

from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.errors import MedkgError
from schemas.identity import digest
from schemas.ledger import LedgerEntry, Status

Rows = Mapping[type[Struct], Sequence[Struct]]


class Version(Struct, kw_only=True):
    """One version of one document, as far as the ledger knows it."""

    version_id: str
    origin: str
    size: int = 0
    doc_id: str | None = None
    source: str | None = None
    source_id: str | None = None
    revision: str | None = None
    deleted: bool = False


class Outcome(Struct):
    version: Version
    rows: Rows = field(default_factory=dict)
    failure: str | None = None
    unchanged: LedgerEntry | None = None  # the earlier attempt whose rows stand
    status: Status = "done"


class Activity(Struct, frozen=True):
    """What made the rows. Runs of the same code and model are one activity, so they give identical rows."""

    stage: str
    recipe: str
    model: str | None = None


def commit(lake: Lakehouse, activity: Activity, outcomes: Sequence[Outcome], grace: timedelta) -> None:
    started = datetime.now(UTC)
    attempt_id = new_attempt_id()
    for kind in dict.fromkeys(kind for outcome in outcomes for kind, rows in outcome.rows.items() if rows):
        table = to_arrow(kind, [row for outcome in outcomes for row in outcome.rows.get(kind, ())])
        versions = [
            pa.repeat(outcome.version.version_id, len(outcome.rows[kind]))
            for outcome in outcomes
            if kind in outcome.rows
        ]
        table = table.append_column("version_id", pa.concat_arrays(versions))
        lake.append(kind, table.append_column("attempt_id", pa.repeat(attempt_id, len(table))))

    finished = datetime.now(UTC)
    if finished - started > grace / 2:
        # Maintenance takes rows that are older than the grace period and not in the ledger for a killed run's.
        raise MedkgError(f"a batch of {activity.stage} was interrupted for too long to commit; run again to redo it")
    activity_id = digest(activity.recipe, _software())
    entries = [
        structs.replace(outcome.unchanged, holds_for=activity.recipe, finished_at=finished)
        if outcome.unchanged
        else LedgerEntry(
            **structs.asdict(outcome.version),
            **structs.asdict(activity),
            attempt_id=attempt_id,
            activity_id=activity_id,
            software=_software(),
            status="failed" if outcome.failure else outcome.status,
            reason=outcome.failure,
            row_count=sum(map(len, outcome.rows.values())),
            finished_at=finished,
        )
        for outcome in outcomes
    ]
    lake.append(LedgerEntry, to_arrow(LedgerEntry, entries))
    pa.default_memory_pool().release_unused()  # or each process keeps its largest batch's memory


def new_attempt_id() -> str:
    return f"{attempt_time(datetime.now(UTC))}-{secrets.token_hex(8)}"


def attempt_time(moment: datetime) -> str:
    """The start of an attempt id. Ids sort by time: the latest attempt wins, and files can be pruned by id."""
    return f"{moment:%Y%m%dT%H%M%S%f}"


@cache
def _software() -> str:
    return f"medkg {metadata.version('medkg')}"
