import shutil
import sqlite3

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.records import hazard_ratio, outcome, study


@pytest.fixture
def home(med):
    med.add("a.json", study(outcomes=[outcome(analysis=hazard_ratio())]))
    assert med("verify", "--json").json()["checked"]["effects"] == 1
    return med


def rewrite(med, table, change):
    (file,) = (med.home / "lakehouse" / table).glob("*.parquet")
    rows = pq.read_table(file)
    pq.write_table(pa.Table.from_pylist(change(rows.to_pylist()), rows.schema), file)


@pytest.mark.parametrize(
    ("table", "change", "problem"),
    [
        (
            "effects",
            lambda rows: [rows[0] | {"quote": rows[0]["quote"].replace("0.8", "0.6")}],
            "a row of effects is not the text",
        ),
        ("effects", lambda rows: [rows[0] | {"value": 5.0}], "has no flag, yet value <= ci_high does not hold"),
        ("effects", lambda rows: [rows[0] | {"value": -1.0, "ci_low": None}], "breaks its SHACL shape"),
        ("effects", lambda rows: [rows[0] | {"measure": "banana"}], "breaks its schema"),
        ("blocks", lambda rows: rows[1:], "the ledger records"),
        ("raw", lambda rows: [rows[0] | {"content": b"{}"}], "do not match their hash"),
    ],
)
def test_damage_is_found(home, table, change, problem):
    rewrite(home, table, change)
    result = home("verify")
    assert (result.code, problem in result.out) == (1, True)


def test_a_changed_snapshot_is_found(home):
    (file,) = home.home.glob("snapshot/*/rows.sqlite")
    with sqlite3.connect(file) as database:
        database.execute("UPDATE effects SET value = 0.5")
    assert "snapshot's effects differ" in home("verify").out


def test_a_lost_file_is_named(home):
    (file,) = (home.home / "lakehouse" / "effects").glob("*.parquet")
    file.unlink()
    result = home("verify")
    assert (result.code, file.name in result.err) == (1, True)


def test_a_snapshot_of_an_earlier_release_is_built_again_by_its_first_reader(home):
    (home.home / "snapshot" / "current.json").write_text('{"layout": 1, "generation": "gone"}')
    result = home("search", "death", "--json")
    assert (len(result.json()["hits"]), "publishing it again" in result.err) == (1, True)
    assert home("verify").code == 0


def test_a_snapshot_that_is_cut_short_is_built_again(home):
    (file,) = home.home.glob("snapshot/*/rows.sqlite")
    file.write_bytes(file.read_bytes()[:100])
    assert ("snapshot is damaged" in home("verify").out, "med run" in home("search", "death").err) == (True, True)
    home("run", "--skip", "embed")
    assert home("verify").code == 0


def test_one_part_is_checked_alone(home):
    home("run", "--skip", "embed", "--skip", "publish", home.write("b.json", study("NCT99999002")))
    assert "snapshot rows" not in home("verify", "--only", "lakehouse", "--json").json()["checked"]
    parts = ("lakehouse", "snapshot", "graph")
    assert [home("verify", "--only", part).code for part in parts] == [0, 1, 2]
    shutil.rmtree(home.home / "snapshot")
    assert (home("verify").code, home("verify", "--only", "snapshot").code) == (0, 1)
