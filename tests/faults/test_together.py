"""Commands that overlap."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lakehouse.maintenance import maintain
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.fetching import FetchRun
from schemas.operation import Maintenance
from tests.faults.nights import night, shown
from tests.lakehouse.test_retention import fetch_run


def test_two_whole_runs_at_once_give_the_views_of_one(med, other_med):
    folders = [night(med, number) for number in (0, 1)]
    command, env = [*med.command, "run", "--skip=embed", *folders], {"MEDKG__MAINTENANCE__COMPACT_AT_FILES": "2"}
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | env) for _ in range(2)]
    other_med("run", "--skip=embed", *folders)
    assert [run.wait() for run in runs] == [0, 0]
    assert (shown(med.home), med("verify").code) == (shown(other_med.home), 0)


def test_readers_and_writers_go_on_during_compaction(tmp_path):
    lake, runs = Lakehouse(str(tmp_path)), "SELECT count(*), count(DISTINCT run_id) FROM stored_fetch_runs"

    def write(numbers):
        for number in numbers:
            lake.append(FetchRun, to_arrow(FetchRun, [fetch_run(number)]))

    write(range(4))
    maintain(lake, Maintenance(compact_at_files=2))
    write([4])
    for file in tmp_path.rglob("*"):  # all that was yesterday's run
        os.utime(file, (time.time() - 86_400,) * 2)
    early, pinned = Views(lake), lake.frozen()
    early.query(runs), pinned.open(FetchRun)
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write, range(5, 15))

        def keep_up():
            while not writing.done():
                maintain(lake, Maintenance(compact_at_files=2))
            maintain(lake, Maintenance(compact_at_files=2))

        seen, maintaining = [], [pool.submit(keep_up) for _ in range(2)]
        while not all(each.done() for each in maintaining):
            seen += Views(lake).query(runs).fetchall()
        [each.result() for each in (writing, *maintaining)]
    assert seen == sorted(seen) and all(rows == distinct for rows, distinct in seen)
    assert (Views(lake).query(runs).fetchall(), len(lake.files(FetchRun))) == ([(15, 15)], 1)
    assert early.query(runs).fetchall() == Views(pinned).query(runs).fetchall() == [(5, 5)]


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers in /proc")
def test_no_worker_outlives_a_killed_run(med):
    env = os.environ | {"MEDKG__RUN__ISOLATE": "true"}
    run = subprocess.Popen([*med.command, "run", "--skip=embed", night(med, 0)], stdout=subprocess.PIPE, env=env)
    while run.poll() is None and not (med.home / "lakehouse" / "documents").exists():
        time.sleep(0.01)
    assert Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    run.kill()
    assert run.communicate(timeout=30)[0] == b""  # it returns once every process has let go of the pipe
