import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

from jobs import pipeline
from lakehouse.maintenance import maintain
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.documents import StatedTerm
from schemas.errors import MedkgError
from schemas.ledger import LedgerEntry
from schemas.operation import Maintenance
from tests.conftest import ROOT
from tests.records import adverse_events, hazard_ratio, outcome, study

LATER = datetime.now(UTC) + timedelta(days=8)


def trials(count, first=0):
    events = adverse_events(["Drug", "Placebo"], serious=[(f"Event {n}", (n, 99), (1, 99)) for n in range(20)])
    results = {"outcomes": [outcome(values=["1", "2"], analysis=hazard_ratio())], "events": events}
    return {"studies": [study(f"NCT9{n:07}", **results) for n in range(first, first + count)]}


def stored(med, table):
    return med.column(f"SELECT count(*) FROM stored_{table}")[0]


def test_a_second_run_writes_nothing(demo):
    before = demo.files()
    result = demo("run", ROOT / "examples")
    assert (result.code, "No stage had work" in result.out, "already stored 8" in result.out) == (0, True, True)
    assert demo.files() == before


def test_rows_without_a_ledger_entry_are_unseen_and_then_removed(med, other_med, monkeypatch):
    page = med.write("page.json", trials(3))
    other_med("run", "--skip", "embed", page)
    med("run", "--skip", "embed", "--skip", "extract", page)
    append = Lakehouse.append

    def fail_at_the_ledger(lake, kind, rows):
        if kind is LedgerEntry:
            raise MedkgError("the disk is full")
        append(lake, kind, rows)

    with monkeypatch.context() as patched:
        patched.setattr(Lakehouse, "append", fail_at_the_ledger)
        assert med("stage", "extract").code == 1
    assert (stored(med, "effects"), med.sql("SELECT * FROM effects")) == (3, [])

    med("run", "--skip", "embed")
    assert stored(med, "effects") == 6, "a recent attempt may still be under way"
    maintain(Lakehouse(str(med.home / "lakehouse")), Maintenance(), LATER)
    assert stored(med, "effects") == 3
    assert med.views() == other_med.views()
    assert med("verify").code == 0


def test_a_new_parser_hides_old_offsets_until_later_stages_have_run_again(med, monkeypatch):
    med.add("page.json", trials(2))
    ids = med.column("SELECT fact_id FROM effects ORDER BY 1")
    parse = pipeline.DOCUMENT_STAGES["parse"]
    monkeypatch.setitem(pipeline.DOCUMENT_STAGES, "parse", parse._replace(version=parse.version + 1))
    assert med("stage", "parse", "--json").json()["counts"] == {"records": 2}
    assert (len(med.sql("SELECT 1 FROM documents")), med.sql("SELECT 1 FROM effects")) == (2, [])
    assert "behind" in med("verify").out

    med("run", "--skip", "embed")
    maintain(Lakehouse(str(med.home / "lakehouse")), Maintenance(), LATER)
    assert med.column("SELECT fact_id FROM effects ORDER BY 1") == ids
    assert (stored(med, "documents"), stored(med, "effects"), med("verify").code) == (2, 2, 0)


def test_a_fault_in_one_document_is_its_dead_letter(med, monkeypatch):
    import extraction.facts

    facts = extraction.facts.document_facts
    monkeypatch.setattr(
        extraction.facts,
        "document_facts",
        lambda reading, *rest: 1 / 0 if reading.study_id == "NCT90000001" else facts(reading, *rest),
    )
    med("run", "--skip", "embed", "--skip", "extract", med.write("page.json", trials(3)))
    assert med("stage", "extract").code == 0
    assert med.column("SELECT study_id FROM effects ORDER BY 1") == ["NCT90000000", "NCT90000002"]
    (letter,) = med.sql("SELECT * FROM dead_letters")
    assert (letter["stage"], letter["doc_id"], "ZeroDivisionError" in letter["reason"]) == (
        "extract",
        "ctgov:NCT90000001",
        True,
    )


def test_compaction_changes_no_view_and_later_stages_read_on(med, other_med, monkeypatch):
    monkeypatch.setenv("MEDKG__MAINTENANCE__COMPACT_AT_FILES", "3")
    for number in range(3):
        med(
            "run",
            "--skip=chunk",
            "--skip=extract",
            "--skip=embed",
            "--skip=publish",
            med.write(f"{number}.json", trials(2, 2 * number)),
        )
    lake = Lakehouse(str(med.home / "lakehouse"))
    assert len(lake.files(LedgerEntry)) < 3
    med("run", "--skip", "embed")
    other_med("run", "--skip", "embed", med.folder / "input")
    assert med.views() == other_med.views()


@pytest.mark.parametrize("shards", [("0/2", "1/2"), ("0/1", "0/1")], ids=["two shards", "the same work twice"])
def test_stages_run_at_once_give_the_views_of_one_run(med, other_med, shards):
    page = med.write("page.json", trials(40))
    other_med("run", "--skip", "embed", page)
    med("run", "--skip", "parse", "--skip", "publish", page)
    for stage in ("parse", "chunk", "link", "extract"):
        running = [
            subprocess.Popen([*med.command, "stage", stage, "--shard", shard], stdout=subprocess.PIPE)
            for shard in shards
        ]
        outputs = [process.communicate()[0] for process in running]
        assert [process.returncode for process in running] == [0, 0]
        if shards[0] != shards[1]:
            assert sum(int(output.split()[1]) for output in outputs) == 40
    assert med.views() == other_med.views()


def test_shards_may_race_to_create_a_table(tmp_path):
    rows = to_arrow(StatedTerm, [StatedTerm("keyword", "x")]).append_column("attempt_id", pa.array(["a"]))
    for race in range(25):
        uri = str(tmp_path / str(race))
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda lake: lake.append(StatedTerm, rows), [Lakehouse(uri) for _ in range(3)]))
        assert len(Lakehouse(uri).files(StatedTerm)) == 3
