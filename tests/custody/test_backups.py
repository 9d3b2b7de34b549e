import json
import shutil
from datetime import UTC, datetime, timedelta

from jobs.backup import restoring, taking
from lakehouse.maintenance import maintain
from lakehouse.store import Lakehouse
from schemas.facts import Effect
from schemas.settings import Maintenance
from tests.custody.remains import TRIAL, hits, is_sound, remains
from tests.records import citation, citations

IDS = "SELECT doc_id FROM documents ORDER BY 1"
VERSIONS = "SELECT version_id, text FROM documents UNION ALL SELECT version_id, quote FROM effects ORDER BY ALL"


def test_a_backup_taken_during_a_run_restores_to_the_same_results(home, other_med, monkeypatch):
    place, tables = home.folder / "backups", taking._files
    (home.home / "medkg.yaml").write_text("limits:\n  record_mb: 7\n")
    found, rows = hits(home), home.sql(VERSIONS)

    def run_meanwhile(name, table):
        if name == "ledger":
            assert home.add("more.xml", citations(citation(77, "More heart failure."))).code == 0
        return tables(name, table)

    with monkeypatch.context() as patch:
        patch.setattr(taking, "_files", run_meanwhile)
        first = home("backup", place, "--json").json()
    second = home("backup", place, "--json").json()
    assert (first["documents"], second["documents"]) == (32, 33)
    assert 0 < second["bytes_copied"] < second["bytes"]
    assert home("backup", place, "--json").json()["bytes_copied"] == 0
    shutil.rmtree(home.home)

    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "remember_set", killed)
        assert other_med("restore", place).code == 130
    assert [other_med(*command).code for command in (["sql", IDS], ["run"], ["verify"])] == [1, 1, 1]
    assert (restored := other_med("restore", place, "--backup", first["name"])).code == 0, restored.err
    assert (hits(other_med), other_med.sql(VERSIONS)) == (found, rows)
    assert is_sound(other_med)
    assert "record_mb: 7" in (other_med.home / "medkg.yaml").read_text()
    assert other_med("run", "--skip", "embed").out == "No stage had work to do.\n"
    assert "replaces nothing" in other_med("restore", place).err
    assert "holds the backups of" in other_med("backup", place).err


def test_a_restore_purges_again_what_was_purged_since(home, other_med):
    place = home.folder / "backups"
    assert home("backup", place).code == 0
    assert f"Earlier backups in {place} still hold" in home("purge", TRIAL, "--yes").out
    assert remains(place) == {"files"}
    home.home.rename(lost := home.folder / "lost")
    assert f"purged again: {TRIAL}" in other_med("restore", place).out
    assert (remains(other_med.home), len(other_med.column(IDS))) == (set(), 31)
    assert is_sound(other_med)
    lost.rename(home.home)
    assert home("backup", place, "--keep", "1").code == 0
    assert remains(place) == set()


def test_a_wrong_place_or_a_damaged_backup_is_refused(home, other_med):
    place = home.folder / "backups"
    assert [home("backup", wrong).code for wrong in (home.home / "inside", home.folder / "input")] == [2, 2]
    assert "holds no backup" in other_med("restore", place).err
    assert home("backup", place).code == 0
    (listed,) = place.glob("backups/*.json")
    file = json.loads(listed.read_text())["tables"][0]["files"][0]
    (place / "files" / file["sha256"]).write_bytes(b"0" * file["size"])
    assert f"the copy of {file['path']}, is missing or damaged" in other_med("restore", place).err
    assert "did not finish" in other_med("status").err


def test_a_rebuild_mends_a_damaged_snapshot(home):
    found = [hit["chunk_id"] for hit in hits(home, "walrus 7")]
    for file in home.home.glob("snapshot/*/rows.sqlite"):
        file.write_bytes(bytes(file.stat().st_size))
    assert home("rebuild", "--json").json()["snapshot"]["chunks"] == home.column("SELECT count(*) FROM chunks")[0]
    assert [hit["chunk_id"] for hit in hits(home, "walrus 7")] == found
    assert is_sound(home)


def test_the_views_of_an_earlier_run_are_whole_or_refused(home):
    def summary(when):
        return home("sql", "--as-of", when, f"SELECT text FROM chunks WHERE doc_id = '{TRIAL}'", "--format", "json")

    first, second = home("runs", "--json").json()
    assert (first["records"], second["records"]) == (32, 1)
    for when, word, other in (
        ("1", "wombat", "keepers"),
        (first["finished_at"], "wombat", "keepers"),
        ("2", "keepers", "wombat"),
    ):
        assert (word in (text := summary(when).out), other in text) == (True, False)
    assert summary("2020-01-01").json() == []
    assert [summary(wrong).code for wrong in ("3", "0", "2999-01-01", "yesterday")] == [2] * 4

    lake = Lakehouse(str(home.home / "lakehouse"))
    maintain(lake, Maintenance(), datetime.now(UTC) + timedelta(days=1))
    assert "wombat" in summary("1").out
    # As release 0.2.0 removed rows: with no word of it.
    (old,) = home.column("SELECT version_id FROM stored_documents WHERE contains(text, 'wombat')")
    lake.open(Effect).delete(f"version_id = '{old}'")
    assert (summary("1").code, "no longer all kept" in summary("1").err, summary("2").code) == (1, True, 0)
