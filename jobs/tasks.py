"""A stage's pending work, cut into the tasks that workers are given."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs.stage import Stage
from lakehouse.batches import Shard, Work, pending_work
from lakehouse.ledger import Activity, Version
from lakehouse.sql import Views
from schemas.home import Home

_LEAST_SHARE = 1 / 8  # of a full batch: a smaller one costs more to commit than sharing it saves


class Task(NamedTuple):
    activity: Activity
    work: Work
    suspect: bool = False  # a lone document that was there when a worker died


def find_work(home: Home, views: Views, stage: Stage, shard: Shard) -> list[Task]:
    # With nothing to work on, don't make the user wait for a model to download.
    begun = "SELECT 1 FROM stored_ledger WHERE stage = ? AND status = 'done' LIMIT 1"
    if stage.model and not views.value(begun, [stage.after]):
        return []
    model = stage.model(home) if stage.model else None
    step = stage.step(model)
    return [
        Task(Activity(stage.name, f"{work.recipe} > {step}", model), work)
        for work in pending_work(views, stage.name, step, stage.after, stage.batch_size, shard)
    ]


def tapered(tasks: list[Task], stage: Stage, workers: int) -> Iterator[Task]:
    """No batch is more than one worker's share of what is left, so that all finish at about the same time."""
    left, least = sum(task.work.size for task in tasks), stage.batch_size * _LEAST_SHARE
    for task in tasks:
        versions, size, rest = list[Version](), 0, task.work.size
        for version in task.work.versions:
            versions.append(version)
            size, rest = size + version.size, rest - version.size
            if size >= max(left / workers, least) and rest >= least:
                yield task._replace(work=task.work.part(versions))
                versions, size, left = [], 0, left - size
        if versions:
            yield task._replace(work=task.work.part(versions))
        left -= size


def parts(task: Task, place: int | None) -> list[Task]:
    """The document in hand alone, then the rest in halves, in case the batch was too much as a whole."""
    rest = list(task.work.versions)
    blamed = [Task(task.activity, task.work.part([rest.pop(place)]), True)] if place is not None else []
    halves = (half for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]) if half)
    return blamed + [Task(task.activity, task.work.part(half), not blamed and len(half) == 1) for half in halves]
