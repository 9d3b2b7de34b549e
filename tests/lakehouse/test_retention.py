import os
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.maintenance import history_start, is_due, maintain
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.documents import StatedTerm
from schemas.fetching import FetchedItem, FetchRun
from schemas.operation import Maintenance
from tests.records import citation, citations

NOW = datetime.now(UTC)
FINDING = "Aspirin reduced stroke (HR 0.{}, 95% CI 0.1 to 0.9)."
UNPUBLISHED = ("run", "--skip=embed", "--skip=publish", "--skip=maintain")
TABLES = ("raw", "documents", "effects", "chunks", "mentions")


def fetch_run(number, at=NOW):
    return FetchRun(
        run_id=str(number), source="s", request="r", request_key="k", queries=[], started_at=at, updated_at=at
    )


def versions(lake):
    views = Views(lake)
    return [views.value(f"SELECT count(DISTINCT version_id) FROM stored_{table}") for table in TABLES]


def settle(lake, days, **settings):
    """Ledger entries go at one maintenance, and their rows at the next."""
    for _ in range(2):
        maintain(lake, Maintenance(**settings), datetime.now(UTC) + timedelta(days=days))


def test_an_old_version_keeps_its_text_and_facts_and_can_come_back(med):
    def save(number):
        return med(*UNPUBLISHED, med.write("note.txt", FINDING.format(number)))

    save(5), save(6), save(6)
    lake, shown = Lakehouse(str(med.home / "lakehouse")), med.column("SELECT text FROM chunks")
    first_seen = "SELECT min(finished_at) FROM stored_ledger WHERE stage = 'ingest' GROUP BY version_id ORDER BY 1"
    arrivals = med.column(first_seen)
    settle(lake, 6)
    assert (versions(lake), history_start(lake)) == ([2, 2, 2, 2, 2], None)
    settle(lake, 8)
    assert (versions(lake), med.column("SELECT text FROM chunks")) == ([2, 2, 2, 1, 1], shown)
    assert (med.column("SELECT count(*) FROM stored_raw"), med.column(first_seen)) == ([2], arrivals)
    assert history_start(lake) > NOW + timedelta(days=1)

    save(5)
    assert med.column("SELECT text FROM chunks") == [FINDING.format(5)]
    assert med.column("SELECT quote FROM mentions ORDER BY 1") == ["Aspirin", "stroke"]
    assert (med.column("SELECT value FROM effects"), med("verify").code) == ([0.5], 0)


def test_old_versions_go_whole_only_where_a_setting_says_so(med):
    papers = [citation(1, FINDING.format(5), revised=2020), citation(1, FINDING.format(6), revised=2021)]
    for number, paper in enumerate(papers):
        med(*UNPUBLISHED, med.write(f"{number}.xml", citations(paper)))
    lake = Lakehouse(str(med.home / "lakehouse"))
    settle(lake, 29, old_versions_days=30)
    assert versions(lake) == [2, 2, 2, 1, 1]
    settle(lake, 31, old_versions_days=30)
    assert versions(lake) == [1, 1, 1, 1, 1]
    assert "No stage had work" in med(*UNPUBLISHED, med.folder / "input").out
    assert (med.column("SELECT value FROM effects"), med("verify").code) == ([0.6], 0)


def test_thirty_quiet_nights_leave_a_journal_as_it_was_after_ten(tmp_path):
    lake, sizes = Lakehouse(str(tmp_path)), []
    for night in range(30):
        at = NOW - timedelta(days=30 - night)
        items = [
            FetchedItem(source="s", item_id=f"it's {n}", request="r", outcome="unchanged", checked_at=at)
            for n in range(3)
        ]
        lake.append(FetchedItem, to_arrow(FetchedItem, items))
        if is_due(lake, Maintenance(compact_at_files=5)):
            maintain(lake, Maintenance(compact_at_files=5, grace_hours=0), at)
        for file in tmp_path.rglob("*"):
            os.utime(file, (min(file.stat().st_mtime, at.timestamp()),) * 2)
        files = sum(file.is_file() for file in tmp_path.rglob("*"))
        sizes.append((files, Views(lake).value("SELECT count(*) FROM stored_fetch_items")))
    assert all(
        max(late) <= max(early)
        for early, late in zip(zip(*sizes[10:20], strict=True), zip(*sizes[20:], strict=True), strict=True)
    ), sizes
    assert Views(lake).query("SELECT count(*), epoch_us(min(checked_at)) FROM fetch_items").fetchall() == [
        (3, round(at.timestamp() * 1e6))
    ]


def test_rows_keep_their_order_and_a_killed_writers_drafts_go(tmp_path):
    lake, terms = Lakehouse(str(tmp_path)), [StatedTerm("keyword", f"{number:06}") for number in range(30_000)]
    for names in ("abc", "b", "d"):
        outcomes = [Outcome(Version(version_id=name, origin=name), {StatedTerm: terms}) for name in names]
        commit(lake, Activity("parse", "parse 1"), outcomes, timedelta(hours=1))
    (draft := tmp_path / "stated_terms" / "part-0.parquet#1").touch()
    maintain(lake, Maintenance(compact_at_files=9))
    assert draft.exists()
    done = maintain(lake, Maintenance(compact_at_files=2), NOW + timedelta(days=8))
    assert (done["dead rows removed"], len(lake.files(StatedTerm)), draft.exists()) == (30_001, 1, False)
    for name in "abcd":
        assert lake.scan(StatedTerm, version_id=[name]).to_table()["name"] == pa.chunked_array(
            [[term.name for term in terms]]
        )


def test_a_run_looks_for_what_is_dead_at_most_once_an_hour_and_always_merges(tmp_path):
    lake, settings = Lakehouse(str(tmp_path)), Maintenance(compact_at_files=2)
    lake.append(FetchRun, to_arrow(FetchRun, [fetch_run(0)]))
    later = NOW + timedelta(days=1)
    maintain(lake, settings, later, in_passing=True)
    (tmp_path / "fetch_runs" / "draft#1").touch()
    lake.append(FetchRun, to_arrow(FetchRun, [fetch_run(1)]))
    assert maintain(lake, settings, later + timedelta(minutes=59), in_passing=True) == {"files merged": 2}
    assert maintain(lake, settings, later + timedelta(minutes=61), in_passing=True) == {"old files deleted": 1}
