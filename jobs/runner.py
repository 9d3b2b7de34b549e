"""Runs a stage's pending batches, in this process or in a pool."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Self

from jobs.progress import progress
from jobs.stage import Batch, Stage
from lakehouse.batches import Shard, Work, pending_work
from lakehouse.ledger import Activity, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import MedkgError
from schemas.home import Home

# A batch holds a million small objects, and at Python's default the collector takes a quarter of its time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# A worker peaks near 0.6 GB. Many laptops have more cores than half of their memory could feed.
_MACHINE_MEMORY_A_WORKER = 1_200_000_000


def find_work(home: Home, views: Views, stage: Stage, shard: Shard) -> list[tuple[Activity, Work]]:
    # With nothing to work on, don't make the user wait for a model to download.
    if not views.value("SELECT 1 FROM stored_ledger WHERE stage = ? AND status = 'done' LIMIT 1", [stage.after]):
        return []
    model = stage.model(home) if stage.model else None
    step = stage.step(model)
    return [
        (Activity(stage.name, f"{work.recipe} > {step}", model), work)
        for work in pending_work(views, stage.name, step, stage.after, stage.batch_size, shard)
    ]


def run_batch(home: Home, stage: Stage, activity: Activity, work: Work) -> Counter[str]:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    batch = Batch(home, work)
    outcomes = stage.process(batch)
    commit(batch.lake, activity, outcomes, home.settings.maintenance.grace)
    return Counter(
        "dead letters" if each.failure else "unaffected" if each.unchanged else "records" for each in outcomes
    )


class Runner:
    """Keeps one pool for all the stages of a run, and starts it only when a stage has several batches."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._workers = home.settings.run.workers or default_workers()
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_workers()

    def release_workers(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def run(self, stage: Stage, shard: Shard) -> Counter[str]:
        batches = find_work(self._home, Views(Lakehouse(self._home.lakehouse_uri)), stage, shard)
        total: Counter[str] = Counter()
        with progress(stage.name, sum(len(work.versions) for _, work in batches)) as bar:
            for counts in self._results(stage, batches):
                total += counts
                bar.update(counts.total())
        return total

    def _results(self, stage: Stage, batches: list[tuple[Activity, Work]]) -> Iterator[Counter[str]]:
        if self._workers == 1 or len(batches) < 2:
            yield from (run_batch(self._home, stage, *batch) for batch in batches)
            return
        # Spawned, because Delta's and DuckDB's threads do not survive a fork.
        self._pool = self._pool or ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("spawn"), _follow_parent
        )
        futures = [self._pool.submit(run_batch, self._home, stage, *batch) for batch in batches]
        try:
            yield from (future.result() for future in as_completed(futures))
        except BrokenProcessPool as error:
            raise MedkgError(
                f"a worker died in {stage.name}, perhaps for lack of memory; run again to resume, "
                "with fewer run.workers if it recurs"
            ) from error
        finally:
            for future in futures:
                future.cancel()


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, memory // _MACHINE_MEMORY_A_WORKER))


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent is killed."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
