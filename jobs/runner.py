"""Runs a stage's pending batches in workers, and narrows a worker's death down to the document that causes it."""

import os
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Self

from jobs.progress import progress
from jobs.stage import Pulse, Stage
from jobs.tasks import Task, find_work, parts, tapered
from jobs.workers import Death, Worker, run_batch
from lakehouse.batches import Shard
from lakehouse.ledger import Outcome, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home

# A worker peaks near 0.6 GB. Many laptops have more cores than half of their memory could feed.
_MACHINE_MEMORY_A_WORKER = 1_200_000_000
_SECONDS_BETWEEN_LOOKS = 0.25
# With no batch finished between them, these many show a fault of the machine and not of the documents.
_MOST_CULPRITS, _MOST_FALSE_STARTS = 20, 5


class Runner:
    """Keeps its workers for all the stages of a run, and starts one only when there is a batch for it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._most = worker_count(home)
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Task] = {}
        self._culprits = self._false_starts = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_workers()

    def start_early(self) -> None:
        """Where work is sure to come, a first worker can load its libraries meanwhile."""
        if self._home.settings.run.isolate:
            self._idle.append(Worker(self._home))

    def release_workers(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()
        self._idle, self._busy = [], {}

    def run(self, stage: Stage, shard: Shard) -> Counter[str]:
        return self.run_tasks(stage, find_work(self._home, Views(Lakehouse(self._home.lakehouse_uri)), stage, shard))

    def run_tasks(self, stage: Stage, tasks: list[Task]) -> Counter[str]:
        if not self._home.settings.run.isolate and (self._most == 1 or len(tasks) < 2):
            results: Iterator[Counter[str]] = (run_batch(self._home, stage, task, Pulse()) for task in tasks)
        else:
            results = self._results(stage, deque(tapered(tasks, stage, self._most)))
        total: Counter[str] = Counter()
        try:
            with progress(stage.name, sum(len(task.work.versions) for task in tasks)) as bar:
                for counts in results:
                    total += counts
                    bar.update(counts.total())
        except BaseException:
            self.release_workers()  # a run may go on to another stage
            raise
        return total

    def _results(self, stage: Stage, waiting: deque[Task]) -> Iterator[Counter[str]]:
        while waiting or self._busy:
            self._hand_out(stage, waiting)
            started = time.monotonic()
            wait([worker.connection for worker in self._busy], _SECONDS_BETWEEN_LOOKS)
            # Time for which the whole run was suspended is no document's fault.
            seconds = min(time.monotonic() - started, 2 * _SECONDS_BETWEEN_LOOKS)
            for worker, task in list(self._busy.items()):
                if (result := worker.look(task, seconds)) is None:
                    continue
                del self._busy[worker]
                if isinstance(result, Death):
                    yield self._after_death(stage, task, result, waiting)
                else:
                    self._idle.append(worker)
                    self._culprits = self._false_starts = 0
                    yield result

    def _hand_out(self, stage: Stage, waiting: deque[Task]) -> None:
        if any(task.suspect for task in self._busy.values()):
            return
        count = min(self._most - len(self._busy), len(waiting))
        if any(waiting[place].suspect for place in range(count)):
            # It gets a new process and the machine to itself, so that others' use of memory is not held against it.
            if self._busy:
                return
            self.release_workers()
            count = 1
        self._idle += [Worker(self._home) for _ in range(count - len(self._idle))]
        for _ in range(count):
            worker = self._idle.pop()
            self._busy[worker] = waiting.popleft()
            worker.give(stage, self._busy[worker])

    def _after_death(self, stage: Stage, task: Task, death: Death, waiting: deque[Task]) -> Counter[str]:
        if not death.began:
            self._false_starts += 1
            if self._false_starts >= _MOST_FALSE_STARTS:
                raise MedkgError(f"no worker for {stage.name} can start ({death.cause}); run again to resume")
            waiting.appendleft(task)
        elif not task.suspect:
            print(f"a worker of {stage.name} was lost; trying its batch again in parts", file=sys.stderr)
            waiting.extendleft(reversed(parts(task, death.place)))
        else:
            letter = Outcome(task.work.versions[0], failure=death.cause)
            commit(Lakehouse(self._home.lakehouse_uri), task.activity, [letter], self._home.settings.maintenance.grace)
            self._culprits += 1
            if self._culprits >= _MOST_CULPRITS:
                raise MedkgError(
                    f"{_MOST_CULPRITS} documents in a row ended their workers in {stage.name} ({death.cause}); "
                    "check the machine and the installation, then run `med rejected retry`"
                )
            return Counter({"dead letters": 1})
        return Counter()


def worker_count(home: Home) -> int:
    return home.settings.run.workers or default_workers()


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, memory // _MACHINE_MEMORY_A_WORKER))
