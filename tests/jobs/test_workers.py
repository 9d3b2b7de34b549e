import gc
import weakref

from jobs.stage import Pulse, Stage
from jobs.tasks import Task, tapered
from jobs.workers import run_batch
from lakehouse.batches import Work
from lakehouse.ledger import Activity, Outcome, Version
from schemas.home import find_home


def task(*sizes):
    versions = [Version(version_id=f"{number:08x}", origin="", size=size) for number, size in enumerate(sizes)]
    return Task(Activity("chunk", ""), Work("", versions, {each.version_id: {} for each in versions}, {}))


def test_batches_shrink_as_the_work_runs_out():
    stage, tasks = Stage("chunk", 1, "parse", 80, list), [task(*[5] * 16), task(*[5] * 16), task(*[5] * 8)]
    assert [each.work.size for each in tapered(tasks, stage, workers=2)] == [80, 60, 20, 20, 10, 10]
    assert [each.work.size for each in tapered(tasks, stage, workers=1)] == [80, 80, 40]


def test_a_batch_does_not_keep_the_cycles_of_the_one_before(tmp_path):
    class Tree:
        def __init__(self):
            self.itself = self

    trees, alive = weakref.WeakSet(), []

    def process(batch):
        alive.append(len(trees))
        trees.add(Tree())
        return [Outcome(version) for version in batch.versions]

    thresholds = gc.get_threshold()
    for _ in range(3):
        run_batch(find_home(str(tmp_path), None), Stage("chunk", 1, "parse", 80, process), task(1), Pulse())
    gc.set_threshold(*thresholds)
    assert alive == [0, 0, 0]
