"""The figures that need no search."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from importlib import resources

from evaluation.tasks import TaskResult
from jobs.review.corrections import DESCRIPTIVE_FLAGS
from jobs.review.queues import read_queues
from lakehouse.sql import Views
from schemas.home import Home
from schemas.quality import Measurement

# With no report before, no document is older or new.
_EXTRACTED = """
    CREATE TABLE extracted AS
    SELECT doc_id, source, CASE arrived_at > ?::TIMESTAMPTZ WHEN true THEN 'new' WHEN false THEN 'older' END AS cohort
    FROM live_attempts
    JOIN (SELECT version_id, min(finished_at) AS arrived_at FROM stored_ledger GROUP BY version_id) USING (version_id)
    WHERE stage = 'extract'
"""


def query_file(name: str) -> str:
    return resources.files(__package__).joinpath(f"{name}.sql").read_text("utf-8")


def of_the_rows(views: Views, last: Sequence[Measurement], now: datetime) -> Iterator[Measurement]:
    views.pin_ledger()
    views.query(_EXTRACTED, [last[0].reported_at if last else None])
    views.query(query_file("documents"), {"descriptive": sorted(DESCRIPTIVE_FLAGS)})
    conditions = sorted({each.subject for each in last if each.section == "condition"})
    for name, parameters in (("groups", {"conditions": conditions}), ("hazard_ratios", None)):
        for row in list(views.stream(query_file(name), parameters)):
            yield Measurement(**row, reported_at=now)


def backlog(home: Home, views: Views, now: datetime) -> Iterator[Measurement]:
    counts = {f"queue {queue.name}": queue.waiting for queue in read_queues(home)}
    counts["decisions"] = views.value("SELECT count(*) FROM review_decisions WHERE is_latest AND verdict <> 'reopen'")
    counts["open dead letters"] = views.value("SELECT count(*) FROM dead_letters WHERE state = 'open'")
    for name, count in counts.items():
        yield Measurement(section="backlog", subject="all", name=name, value=count, cases=count, reported_at=now)


def gold_figures(results: Iterable[TaskResult], now: datetime) -> list[Measurement]:
    return [
        Measurement(
            section="gold",
            subject=f"{result.task}: {result.gold}",
            name=figure.name,
            value=figure.value,
            cases=figure.of,
            lower_is_better=figure.lower_is_better,
            reported_at=now,
        )
        for result in results
        for figure in result.figures
    ]
