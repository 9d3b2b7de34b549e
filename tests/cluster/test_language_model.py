"""The language-model tier against llama.cpp. The model keeps to the schema and seldom to the text."""

import json
from contextlib import closing

import pytest

from tests.cluster.buckets import Pods
from tests.records import article
from tests.replay.language_model import ChatServer, described

PAPER = article(
    "<sec><title>Methods</title><p>We enrolled adults with gout. Some had hepatic dysfunction.</p></sec>"
    "<sec><title>Results</title><p>Zorvane lowered weight by 3.2 kg more than pretendol (95% CI 1.9 to 4.5). "
    "We counted falls. The estimate was clear (HR 0.74; 95% CI 0.60 to 0.91).</p></sec>"
)
FACTS = ("effects", "criteria", "thresholds", "mentions")


@pytest.fixture(scope="module")
def server(llama):
    with llama() as started:
        yield started


def configure(monkeypatch, server, **settings):
    for name, value in (
        {"server__url": server.url, "model": server.model, "server__connections": 1, "server__timeout_seconds": 600}
        | settings
    ).items():
        monkeypatch.setenv(f"MEDKG__LANGUAGE_MODEL__{name.upper()}", str(value))


def rows(med, where):
    return [row for view in FACTS for row in med.sql(f"SELECT * FROM {view} WHERE {where} ORDER BY fact_id")]


def test_a_weak_model_stores_nothing_that_the_text_does_not_hold(med, server, monkeypatch):
    assert med.add("paper.xml", PAPER).code == 0
    (text,), before = med.column("SELECT text FROM documents"), rows(med, "true")
    configure(monkeypatch, server)
    result = med("run", "--skip", "embed", "--json")
    assert result.code == 0, med.sql("SELECT reason FROM dead_letters")
    (counts,) = (stage["counts"] for stage in result.json()["stages"] if stage["stage"] == "assist")
    assert counts["calls"] == 4
    assert any(what.endswith("refused") for what in counts)
    assert rows(med, "NOT list_contains(flags, 'model_asserted')") == before
    for row in rows(med, "list_contains(flags, 'model_asserted')"):
        assert text[row["start_char"] : row["end_char"]] == row["quote"]
        assert all((row.get(f"{name}_text") or "") in row["quote"] for name in ("value", "ci_low", "ci_high"))
    for changes in map(json.loads, med.column("SELECT changes FROM suggestions WHERE fact_view = 'effects'")):
        for name in changes.keys() & {"outcome", "intervention", "comparator"}:
            assert text[changes[f"{name}_start"] : changes[f"{name}_end"]] == changes[name]
    assert med.column("SELECT DISTINCT model FROM model_calls") == [server.model]


def test_the_server_answers_to_any_name_and_provenance_takes_no_wrong_one(med, server, monkeypatch):
    configure(monkeypatch, server, model="a-far-better-model", tasks="links", reply_tokens=16)
    assert med.add("paper.xml", PAPER).code == 1
    (reason,) = med.column("SELECT reason FROM dead_letters")
    assert f"answered as {server.model}" in reason
    assert med.column("SELECT value FROM effects") == [0.74]


def test_pods_with_empty_disks_share_the_cache_in_the_bucket(tmp_path, minio, catalog, monkeypatch):
    pods = Pods(tmp_path, minio)
    pods.done("run", "--skip", "embed", "--skip", "publish", pods.write("paper.xml", PAPER))
    with closing(ChatServer(estimates=[{"id": 1, "of": described("falls")}])) as chat:
        configure(monkeypatch, chat, tasks="effect_context")
        for shard in ("0/2", "1/2"):
            pods.done("stage", "assist", "--shard", shard)
        configure(monkeypatch, chat, tasks="effect_context,links")
        pods.done("stage", "assist")
    assert [kind for kind, _ in chat.asked] == ["estimates", "action"]
    assert pods.column("SELECT changes ->> 'outcome' FROM suggestions") == ["falls"]
