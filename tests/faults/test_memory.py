import random

import duckdb

from jobs.ingest import ingest
from lakehouse import sql
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.home import Home


def long_note(seed):
    """Half a megabyte that compresses no better than prose does."""
    chance = random.Random(seed)
    return "\n\n".join(chance.randbytes(450).hex(" ", 5) + "." for _ in range(500))


def test_more_text_than_working_memory_is_published_and_verified(med, monkeypatch):
    for number in range(300):
        file = med.write(f"{number}.txt", long_note(number))
    ingest(Home(med.home), [file.parent])
    assert med("stage", "parse").code == 0
    monkeypatch.setattr(sql, "_BYTES_A_THREAD", 75_000_000)
    monkeypatch.setattr(sql, "_MOST_THREADS", 2)
    published = med("stage", "publish")
    assert published.code == 0, published.err
    verified = med("verify", "--json")
    assert verified.code == 0, verified.err
    assert verified.json()["checked"]["raw_records"] == 300


def test_more_cores_do_not_leave_each_thread_less_memory(med, monkeypatch):
    med.add("note.txt", "The clinic opens at nine.")
    connect = duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda config: connect(config=config | {"threads": 64}))
    views = Views(Lakehouse(str(med.home / "lakehouse")), frugal=True)
    ((threads, memory),) = views.query(sql._MACHINE).fetchall()
    assert memory / threads > 250_000_000
