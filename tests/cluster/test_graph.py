"""The graph on a real Neo4j: its documented queries, its updates, and loads that are cut short."""

import os
import re
import shutil
import subprocess
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from jobs.graph.connection import cypher, open_graph
from schemas.graph import GraphSettings
from tests import graph_records
from tests.conftest import ROOT, Med
from tests.records import study

QUERIES = dict(re.findall(r"```cypher\n// (\w+)\n(.*?)```", (ROOT / "docs" / "graph.md").read_text(), re.DOTALL))
SACUBITRIL_VALSARTAN, VALSARTAN = "UNII:688RNR55GH", "UNII:80M03YXJ7I"
EMPAGLIFLOZIN, SPIRONOLACTONE, HEART_FAILURE = "UNII:HDC1R2M35U", "UNII:27O7W4T232", "MONDO:0005252"
HYPERKALAEMIA = {"event": "MESH:D006947", "term": "hyperkalaemia", "grade": 3}
LAST_DOCUMENT = "pubmed:99990004"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("graph"))
    graph_records.fill(med)
    return med


@pytest.fixture
def graph(neo4j, monkeypatch):
    """An empty database that `med` is pointed at."""
    for name, value in neo4j.env.items():
        monkeypatch.setenv(name, value)
    neo4j.clear()
    yield neo4j
    neo4j.clear()


@pytest.fixture
def home(filled, med):
    shutil.copytree(filled.home, med.home)
    return med


def load(med):
    result = med("stage", "graph", "--json")
    assert result.code == 0, result.err
    return result.json()["counts"]


def problems(med):
    return med("verify", "--only", "graph", "--json").json()["problems"]


def ask(graph, name, *columns, **parameters):
    rows = graph.query(QUERIES[name], **parameters)
    return sorted((tuple(row[column] for column in columns) for row in rows), key=str) if columns else rows


def dump(graph):
    """Every node and relationship, but for the times of loading."""
    nodes = graph.query("MATCH (n) WHERE NOT n:Projection RETURN labels(n) AS labels, properties(n) AS row")
    edges = graph.query("MATCH (a)-[r]->(b) RETURN [a.id, type(r), b.id] AS labels, properties(r) AS row")
    return sorted(
        str((sorted(each["labels"]), sorted((each["row"] | {"updated_at": ""}).items()))) for each in nodes + edges
    )


def test_each_event_stands_on_its_own_arm(graph, home):
    load(home)

    def events(drug):
        return ask(graph, "events_on_drug", "doc_id", "affected", "at_risk", "severity", drug=drug, **HYPERKALAEMIA)

    assert events(SACUBITRIL_VALSARTAN) == [
        ("ctgov:NCT99990001", 19, 2419, "no numbered grade"),
        ("ctgov:NCT99990001", 252, 2419, "no numbered grade"),
    ]
    # Neither the flagged cell, the group that crossed over, the placebo, nor the retracted paper.
    assert events(SPIRONOLACTONE) == [
        ("ctgov:NCT99990002", 9, 101, "no numbered grade"),
        ("pmc:PMC999990001", 30, 200, "no numbered grade"),
        ("pmc:PMC999990001", 8, 200, "at or above"),
    ]
    assert events(EMPAGLIFLOZIN) == []
    assert {row[1] for row in events(VALSARTAN)} == {19, 252, 42, 328}

    columns = ("fact_id", "arm", "affected", "at_risk", "percent", "grade", "serious", "quote")
    documents = "'ctgov:NCT99990002', 'pmc:PMC999990001', 'pmc:PMC999990002'"
    in_sql = home.sql(f"SELECT {', '.join(columns)} FROM adverse_events WHERE doc_id IN ({documents})")
    asked = {"drug": SPIRONOLACTONE, **HYPERKALAEMIA}
    assert ask(graph, "events_side_by_side", *columns, **asked) == sorted(
        (tuple(row.values()) for row in in_sql), key=str
    )
    beside = ask(graph, "events_side_by_side", "doc_id", "affected", "exposure", "caution", **asked)
    assert ("ctgov:NCT99990002", 120, "treated", ["more_affected_than_at_risk"]) in beside
    assert ("ctgov:NCT99990002", 4, "unknown", []) in beside
    assert ("pmc:PMC999990002", 2, "control", ["retracted"]) in beside

    assert ask(graph, "effects_of_drug", "value", drug=SPIRONOLACTONE, condition=HEART_FAILURE) == [(0.75,)]
    assert ask(graph, "effects_of_drug", drug=EMPAGLIFLOZIN, condition=HEART_FAILURE) == []
    ((fact_id,),) = ask(graph, "effects_of_drug", "fact_id", drug=SACUBITRIL_VALSARTAN, condition=HEART_FAILURE)
    (source,) = ask(graph, "provenance", fact_id=fact_id)
    assert source["quote"] in source["passage"] and "extract" in source["recipe"]
    assert set(ask(graph, "passages", "doc_id", **asked)) == {("ctgov:NCT99990002",), ("pmc:PMC999990001",)}
    assert ask(graph, "words", "doc_id", words="relieving gout") == [(LAST_DOCUMENT,)]
    assert ask(graph, "concepts", "id", words="Entresto", code=None) == [(SACUBITRIL_VALSARTAN,)]
    assert ask(graph, "concepts", "id", words="zzzz", code="HP:0002153") == [("MESH:D006947",)]


def test_real_records_give_the_numbers_of_sql(graph, med, shared):
    with tarfile.open(shared / "sources" / "ctgov" / "studies.tar.xz") as archive:
        wanted = (each for each in archive if re.search("NCT03057951|NCT06424288", each.name))
        trials = [med.write(each.name, archive.extractfile(each).read()) for each in wanted]
    assert med("run", "--skip", "embed", *trials).code == 0
    assert problems(med) == []
    (in_sql,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "sql.md").read_text(), re.DOTALL)[:1]
    columns = (
        "study_id",
        "outcome",
        "analysis_label",
        "population",
        "intervention",
        "comparator",
        "value",
        "ci_low",
        "ci_high",
        "ci_level",
        "hypothesis",
    )
    found = ask(graph, "effects_of_drug", *columns, drug="MESH:D000077203", condition=HEART_FAILURE)
    assert found and found == sorted((tuple(row.values()) for row in med.sql(in_sql)), key=str)
    in_sql = med.sql(
        "SELECT arm, affected, at_risk FROM adverse_events WHERE term = 'Hyperkalaemia' AND arm ILIKE '%empag%'"
    )
    found = ask(graph, "events_on_drug", "arm", "affected", "at_risk", drug="MESH:D000077203", **HYPERKALAEMIA)
    assert found and found == sorted((tuple(row.values()) for row in in_sql), key=str)
    above = graph.query(
        "MATCH (:Concept {id: $id})-[:IS_A*0..]->(c) RETURN DISTINCT c.id AS id ORDER BY id", id=EMPAGLIFLOZIN
    )
    assert above == med.sql(
        f"SELECT ancestor_id AS id FROM concept_ancestors WHERE concept_id = '{EMPAGLIFLOZIN}' ORDER BY 1"
    )


def test_updates_and_deletions_leave_the_graph_of_a_fresh_load(graph, home):
    assert load(home)["documents"] == 6
    assert load(home) == {}
    held = "MATCH (n) WHERE n.id IN ['NCT99990009', 'PMID:99990004'] OR n.label IN ['allopurinol', 'gout'] RETURN count(n) AS n"
    assert graph.query(held) == [{"n": 4}]

    home.write("new.json", graph_records.active_control(20, "2026-01-01", ("Angioedema",)))
    home.write("gone.xml", graph_records.deletion())
    assert home("run", "--skip", "embed", "--skip", "graph", home.folder / "input").code == 0
    assert problems(home) == ["the graph is behind the lakehouse; run `med stage graph`"]
    counts = load(home)
    assert (counts["documents"], counts["deleted"]) == (1, 1)
    assert graph.query(held) == [{"n": 0}]
    assert ask(graph, "events_on_drug", "affected", drug=SACUBITRIL_VALSARTAN, **HYPERKALAEMIA) == [(252,)]
    assert problems(home) == []

    updated = dump(graph)
    with graph.driver() as driver, driver.session() as session:
        session.run(QUERIES["reset"]).consume()
    load(home)
    assert dump(graph) == updated


def test_spark_loads_the_same_graph(graph, home, spark, monkeypatch):
    load(home)
    direct = dump(graph)
    graph.clear()
    for name, value in (spark.env | {"MEDKG__GRAPH__LOADER": "spark", "MEDKG__GRAPH__TASK_ROWS": "1"}).items():
        monkeypatch.setenv(name, value)
    result = subprocess.run([*home.command, "stage", "graph"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert graph.password not in result.stdout + result.stderr
    assert dump(graph) == direct


def test_a_failed_spark_task_is_told_in_its_own_words(graph, home, spark, monkeypatch):
    for name, value in (spark.env | {"MEDKG__GRAPH__LOADER": "spark"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("jobs.graph.load.cypher", lambda name: "RETURN 1" if name == "begin_load" else cypher(name))
    result = home("stage", "graph")  # whose tasks find no lease
    assert (result.code, "has taken over" in result.err, "Traceback" in result.err) == (1, True, False)


def test_vectors_are_indexed(graph, home):
    assert home("run").code == 0
    (chunk_id,) = home.column(
        "SELECT chunk_id FROM chunks WHERE doc_id = 'pmc:PMC999990001' AND text LIKE '%grade 3-4%'"
    )
    nearest = ask(graph, "similar", chunk_id=chunk_id)[:2]
    assert {(row["doc_id"], row["retracted"]) for row in nearest} == {
        ("pmc:PMC999990001", False),
        ("pmc:PMC999990002", True),
    }
    assert problems(home) == []
    graph.query("DROP INDEX chunk_embedding")
    assert ["chunk_embedding" in problem for problem in problems(home)] == [True]
    load(home)
    assert problems(home) == []


def test_restricted_names_are_there_only_while_licensed(graph, home, monkeypatch):
    rows = [f"{code},Secretwording {code},NA,NA,NA,NA" for code in ("V", "V01", "V01A", "V01AA")]
    atc = "\n".join(["atc_code,atc_name,ddd,uom,adm_r,note", *rows, "V01AA01,zorblatinib,NA,NA,NA,NA"])
    monkeypatch.setenv("MEDKG__LICENCES__HELD", "atc")
    load(home)
    assert home("catalog", "load", "atc", home.write("atc.csv", atc)).code == 0
    assert home.add("trial.json", study(arms=[("A", "EXPERIMENTAL", "Zorblatinib")])).code == 0
    assert "Secretwording" in str(dump(graph))
    assert problems(home) == []
    monkeypatch.delenv("MEDKG__LICENCES__HELD")
    load(home)
    assert "ATC:V01" in str(dump(graph)) and "Secretwording" not in str(dump(graph))


def test_verify_notices_edits(graph, home):
    load(home)
    graph.query("MATCH ()-[row:HAS_AE {affected: 19}]->() SET row.affected = 18")
    graph.query("MATCH (:Evidence {value: 0.75})-[made:WAS_GENERATED_BY]->() DELETE made")
    graph.query(
        "MATCH (c:Concept {id: $id}) SET c.label = 'aspirin' CREATE (:Dose {id: 'x'}), (:Study {id: 'y'})", id=VALSARTAN
    )
    found = "\n".join(problems(home))
    for words in (
        "NCT99990001: the graph differs",
        "NCT99990002: the graph differs",
        "breaks its SHACL shape",
        VALSARTAN,
    ):
        assert words in found
    assert "of Dose, and the lakehouse gives" in found and "1 Study nodes that nothing points at" in found


def test_what_is_not_this_homes_is_refused(graph, home, filled, monkeypatch):
    graph.query("CREATE (:Document {id: 'mine'})")
    assert "did not load" in home("stage", "graph").err
    graph.clear()
    load(home)
    before = dump(graph)
    refused = filled("stage", "graph")
    assert (refused.code, dump(graph)) == (1, before)
    graph.query(re.search("`(.*)`", refused.err)[1])
    assert (load(filled), dump(graph)) == ({}, before)

    monkeypatch.setenv("MEDKG__GRAPH__PASSWORD", "not-the-password")
    refused = home("stage", "graph")
    assert (refused.code, "refused the login" in refused.err, "not-the-password" in refused.err) == (1, True, False)


def test_tls_trusts_only_the_authority_that_is_named(graph, home, monkeypatch):
    monkeypatch.setenv("MEDKG__GRAPH__URI", graph.uri.replace("bolt://", "bolt+s://"))
    assert "Failed to establish encrypted connection" in home("stage", "graph").err
    monkeypatch.setenv("MEDKG__GRAPH__CA_FILE", str(home.write("ca.pem", "no certificate")))
    assert home("stage", "graph").code == 2
    monkeypatch.setenv("MEDKG__GRAPH__CA_FILE", str(graph.certificate))
    monkeypatch.setenv("MEDKG__GRAPH__URI", graph.uri.replace("bolt://", "neo4j+s://"))
    assert load(home)["documents"] == 6


def test_a_deadlock_is_tried_again(graph):
    graph.query("CREATE (:Concept {id: 'a'}), (:Concept {id: 'b'})")
    both_hold_one, tries = threading.Barrier(2), []

    def write(order):
        def work(transaction):
            tries.append(order)
            for id_ in order:
                transaction.run("MATCH (c:Concept {id: $id}) SET c.n = coalesce(c.n, 0) + 1", id=id_).consume()
                if id_ == order[0] and tries.count(order) == 1:
                    both_hold_one.wait(60)

        with open_graph(GraphSettings(graph.uri, password=graph.password, retry_seconds=0)) as opened:
            opened.transact(work)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, ("ab", "ba")))
    assert len(tries) > 2
    assert graph.query("MATCH (c:Concept) RETURN c.n AS n") == [{"n": 2}] * 2


def blocked(graph, count):
    deadline = time.monotonic() + 120
    while len(graph.query("SHOW TRANSACTIONS WHERE status STARTS WITH 'Blocked'")) < count:
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def stalled_load(graph, med):
    """A load in a process of its own, which has written some documents and waits within the transaction of another."""
    load(med)
    whole = dump(graph)
    graph.clear()
    with graph.driver() as driver:
        obstacle = driver.session().begin_transaction()
        obstacle.run("CREATE (:Document {id: $id})", id=LAST_DOCUMENT).consume()
        environment = os.environ | {"MEDKG__GRAPH__TRANSACTION_ROWS": "1", "MEDKG__GRAPH__RETRY_SECONDS": "300"}
        with subprocess.Popen([*med.command, "stage", "graph"], env=environment, stderr=subprocess.PIPE) as process:
            try:
                blocked(graph, 1)
                assert graph.query("MATCH (d:Document) RETURN count(d) AS n") == [{"n": 5}]
                yield process, obstacle
            finally:
                process.kill()
    assert dump(graph) == whole


def test_a_killed_load_resumes(graph, home):
    with stalled_load(graph, home) as (process, obstacle):
        process.kill()
        process.wait()
        obstacle.rollback()
        assert problems(home) == ["the graph is behind the lakehouse; run `med stage graph`"]
        assert load(home).get("documents") == 1


def test_a_second_load_takes_over(graph, home):
    with stalled_load(graph, home) as (first, obstacle), subprocess.Popen([*home.command, "stage", "graph"]) as second:
        blocked(graph, 2)
        obstacle.rollback()
        assert (first.wait(), second.wait()) == (1, 0)
        assert b"has taken over" in first.stderr.read()


def test_a_load_outlasts_a_server_that_dies(graph, home):
    with stalled_load(graph, home) as (process, _):
        graph.server.kill()
        refused = home("stage", "graph")
        graph.server.start()
        assert (refused.code, graph.uri in refused.err) == (1, True)
        assert process.wait() == 0, process.stderr.read()
