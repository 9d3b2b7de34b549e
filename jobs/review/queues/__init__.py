"""What waits for a person, the most useful first."""

from collections.abc import Sequence
from importlib import resources

from jobs.review.corrections import DESCRIPTIVE_FLAGS
from jobs.review.queues.conflicts import conflicts
from jobs.review.queues.items import Item, Queue
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import FACT_VIEWS
from schemas.home import Home
from schemas.review import QUEUES

# A dose or a primary result is repeated to clinicians; a criterion's kind seldom is.
_WEIGHTS = {
    "doses": "8",
    "effects": "if(outcome_type = 'primary', 9, 7)",
    "recommendations": "6",
    "adverse_events": "if(serious, 5, 4)",
    "arm_results": "if(outcome_type = 'primary', 4, 2)",
    "thresholds": "3",
    "criteria": "1",
}
_ALL_FACTS = "CREATE VIEW all_facts AS " + " UNION ALL ".join(
    f"SELECT '{view}' AS fact_view, fact_id, doc_id, study_id, start_char, quote, flags, review, "
    f"{_WEIGHTS.get(view, 0)} AS weight FROM {view}"
    for view in FACT_VIEWS
)


def read_queues(home: Home, names: Sequence[str] = QUEUES, limit: int = 0) -> list[Queue]:
    views = Views(Lakehouse(home.lakehouse_uri))
    views.pin_ledger()
    views.query(_ALL_FACTS)
    return [_queue(home, views, name, limit) for name in names]


def _queue(home: Home, views: Views, name: str, limit: int) -> Queue:
    if name == "conflicts":
        found = conflicts(home, views)
        return Queue(name, len(found), found[:limit])
    sql = resources.files(__name__).joinpath(f"{name}.sql").read_text("utf-8")
    queue = Queue(name, 0, [])
    for batch in views.batches(sql, {"descriptive": sorted(DESCRIPTIVE_FLAGS)} if "$" in sql else None, rows=10_000):
        queue.items += [Item(**row) for row in batch.slice(0, limit - len(queue.items)).to_pylist()]
        queue.waiting += len(batch)
    return queue
