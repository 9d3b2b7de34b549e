from importlib import import_module
from pathlib import Path

import pytest

from jobs import pipeline, runner
from tests.records import study


@pytest.fixture
def chunk(med, monkeypatch):
    """Parses a trial for each title, then chunks them in workers."""
    monkeypatch.syspath_prepend(Path(__file__).parent)  # a worker might find another package named `tests`
    poisoned = import_module("poison").POISONED

    def run(titles, workers=1, batch_size=poisoned.batch_size):
        page = {"studies": [study(f"NCT9000000{number}", title) for number, title in enumerate(titles)]}
        med("run", *(f"--skip={stage}" for stage in ("chunk", "publish", "maintain")), med.write("page.json", page))
        monkeypatch.setitem(pipeline.DOCUMENT_STAGES, "chunk", poisoned._replace(batch_size=batch_size))
        for name, value in {"ISOLATE": "true", "WORKERS": workers, "DOCUMENT_SECONDS": 1}.items():
            monkeypatch.setenv(f"MEDKG__RUN__{name}", str(value))
        return med("stage", "chunk", "--json")

    return run


def causes(med):
    letters = med.sql("SELECT title, reason FROM dead_letters JOIN documents USING (doc_id)")
    return {letter["title"]: letter["reason"].partition(";")[0] for letter in letters}


def chunked(med):
    return med.column("SELECT DISTINCT title FROM chunks JOIN documents USING (doc_id) ORDER BY 1")


def test_one_worker_and_one_batch_lose_only_the_document_that_crashes(med, chunk):
    result = chunk(["first", "segfault", "last"])
    assert (result.code, result.json()["counts"]) == (0, {"records": 2, "dead letters": 1})
    assert (causes(med), chunked(med)) == ({"segfault": "crashed its worker: Segmentation fault"}, ["first", "last"])
    assert med("stage", "chunk").out == "chunk: nothing to do\n"


def test_hangs_and_lack_of_memory_are_told_from_slow_work_and_bad_luck(med, chunk):
    assert chunk(["hang", "slow", "allocation", "unlucky"], workers=2, batch_size=1).code == 0
    assert causes(med) == {"hang": "timed out: no progress in 1 s", "allocation": "out of memory: an allocation failed"}
    assert chunked(med) == ["slow", "unlucky"]


def test_a_crash_outside_any_document_is_found_by_halving(med, chunk):
    assert chunk(["unseen", "sound"]).code == 0
    assert (causes(med), chunked(med)) == ({"unseen": "crashed its worker: Aborted"}, ["sound"])


def test_a_stage_stops_when_every_document_ends_its_worker(med, chunk, monkeypatch):
    monkeypatch.setattr(runner, "_MOST_CULPRITS", 1)
    result = chunk(["killed"] * 3)
    assert (result.code, "check the machine" in result.err, "out of memory" in result.err) == (1, True, True)
    assert len(med.sql("SELECT * FROM dead_letters")) == 1


def test_the_last_batches_are_shared_among_the_workers(med, chunk):
    titles = ["first", "second", "third"]
    page = {"studies": [study(f"NCT9000000{number}", title) for number, title in enumerate(titles)]}
    med("run", *(f"--skip={stage}" for stage in ("chunk", "publish", "maintain")), med.write("page.json", page))
    (size,) = med.column("SELECT sum(length(text))::INT FROM documents")
    assert chunk(titles, workers=2, batch_size=size).code == 0
    assert chunked(med) == titles
    assert med.column("SELECT count(DISTINCT finished_at) FROM ledger WHERE stage = 'chunk'") == [2]
