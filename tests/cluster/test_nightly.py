"""Three nights on real servers, beside a local home that fetches the same records. The tests run in this order."""

import copy
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.api.serving import wait_until
from tests.cluster.buckets import image_cache
from tests.cluster.nightly import PAPERS, SAVED, TRIALS, Deployment, in_any_order, stock
from tests.conftest import ROOT
from tests.replay import Replay, variables
from tests.replay.server import Response

ONE_SHARD = {"shards": 1, "embed_shards": 1}
FACT_VIEWS = ("effects", "arm_results", "adverse_events", "doses", "criteria", "thresholds", "pico", "mentions")
IN_THE_GRAPH = {
    "SELECT doc_id, title FROM documents": "(x:Document)",
    "SELECT chunk_id, start_char, end_char, text FROM chunks": "(x:Chunk)",
    "SELECT fact_id, quote, outcome, intervention, comparator, measure, value, ci_low, ci_high, p_value FROM effects": "(x:Evidence)",
    "SELECT fact_id, quote, outcome, arm, value, analyzed FROM arm_results": "(x:ArmResult)",
    "SELECT fact_id, quote, term, arm, affected, at_risk FROM adverse_events": "()-[x:HAS_AE]->()",
    "SELECT fact_id, quote, amount, unit FROM doses": "(x:Dose)",
}
NUMBERS = {"effects": "value", "arm_results": "value", "adverse_events": "affected", "thresholds": "low"}
# The real command, killed at the worst moment: a batch's rows are stored, and its ledger entries are not.
KILLED_MID_BATCH = """
import os, signal, sys
from cli.main import main
from lakehouse.store import Lakehouse
from schemas.ledger import LedgerEntry
os.environ.update(MEDKG__RUN__ISOLATE="false", MEDKG__RUN__WORKERS="1")  # or the batch would run in a process without this change
append = Lakehouse.append
Lakehouse.append = lambda lake, kind, rows: os.kill(os.getpid(), signal.SIGKILL) if kind is LedgerEntry else append(lake, kind, rows)
sys.exit(main())
"""


def down(request, answer):
    return Response("Service unavailable", 503)


@pytest.fixture(scope="module")
def sources(shared):
    with closing(Replay()) as replay:
        stock(replay, shared)
        replay.variables |= variables(all__requests_per_second=500, all__attempts=1)
        yield replay
    assert replay.mistakes == {}


@pytest.fixture(scope="module")
def local(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    return Deployment(sources.variables | {"MEDKG_HOME": str(folder / "home"), "MEDKG__RUN__WORKERS": "1"}, folder)


@pytest.fixture(scope="module")
def cluster(sources, airflow, minio, spark, opensearch, neo4j, tmp_path_factory):
    subprocess.run([sys.executable, ROOT / "images" / "fill_cache.py"], check=True)
    neo4j.clear()
    settings = sources.variables | minio.env | spark.env | opensearch.apart().env | neo4j.env
    settings |= {"MEDKG__PROFILE": "cluster", "MEDKG_HOME": minio.new_home()}
    airflow.configure_pods(settings)
    folder = tmp_path_factory.mktemp("cluster")
    return Deployment(settings | image_cache(folder), folder)


@pytest.fixture(scope="module")
def first_night(airflow, sources, local, cluster):
    # The requests are saved while the sources are down, which leaves all the fetching to the DAG.
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as both:
        for service in sources.services.values():
            patch.setattr(service, "fault", down)
        list(both.map(lambda med: [med("ingest", *each, "--save", code=1) for each in SAVED], (local, cluster)))

    def command(pod, usual=airflow.kubelet.command):
        labels = pod.manifest["metadata"]["labels"]
        doomed = pod.arguments == ["stage", "extract", "--shard", "0/2"] and labels["try_number"] == "1"
        return [sys.executable, "-c", KILLED_MID_BATCH, *pod.arguments] if doomed else usual(pod)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(airflow.kubelet, "command", command)
        return night(airflow, local, {"shards": 2, "embed_shards": 1})


@pytest.fixture(scope="module")
def services(first_night, local, cluster):
    assert first_night.state == "success", first_night
    with local.serving() as on_one_machine, cluster.serving() as on_the_cluster:
        yield on_one_machine, on_the_cluster


def night(airflow, local, params, code=0):
    with ThreadPoolExecutor() as background:
        on_one_machine = background.submit(local, "ingest", "updates", "--auto", code=code)
        run = airflow.run("medkg_nightly", params, encoder="local")
    on_one_machine.result()
    return run


def compare_api(services):
    for path, parameters, ignored in (
        ("/v1/documents", {}, ["updated_at"]),
        ("/v1/studies", {}, []),
        *((f"/v1/facts/{view}", {"include_doubtful": True}, []) for view in FACT_VIEWS),
    ):
        expected, found = (in_any_order(service.listed(path, **parameters), *ignored) for service in services)
        assert expected, path
        assert found == expected, path


def compare_fhir(services):
    """But for when each was published."""
    for kind in ("Evidence", "EvidenceVariable", "Group", "ResearchStudy", "Citation"):
        expected, found = (in_any_order(service.resources(kind), "meta", "date") for service in services)
        assert expected, kind
        assert found == expected, kind


def compare_graph(local, neo4j):
    for query, pattern in IN_THE_GRAPH.items():
        expected = local.sql(query)
        found = neo4j.query(f"MATCH {pattern} RETURN {', '.join(f'x.{name} AS {name}' for name in expected[0])}")
        assert in_any_order(found) == in_any_order(expected), pattern


def test_the_first_night_fetches_and_processes_every_record(first_night, cluster):
    assert (first_night.state, first_night.unsuccessful) == ("success", {}), first_night
    assert cluster.sql("SELECT source, count(*) AS n FROM documents GROUP BY 1 ORDER BY 1") == [
        {"source": "ctgov", "n": TRIALS},
        {"source": "dailymed", "n": 1},
        {"source": "pubmed", "n": PAPERS},
    ]
    assert [" records in " in pod.log for pod in first_night.pods_of("parse")] == [True, True]


def test_the_local_encoder_is_named_and_takes_no_gpu(first_night, local, cluster):
    models = "SELECT DISTINCT model FROM activities WHERE stage = 'embed'"
    assert cluster.sql(models) == local.sql(models) != []
    (pod,) = first_night.pods_of("embed")
    assert "nvidia.com/gpu" not in pod.manifest["spec"]["containers"][0]["resources"]["limits"]


def test_a_pod_killed_mid_batch_is_run_again(first_night, cluster):
    """That nothing is lost or doubled is shown by the comparisons below."""
    assert sorted(pod.code for pod in first_night.pods_of("extract")) == [0, 0, 137], first_night
    (counts,) = cluster.sql("SELECT (FROM stored_pico SELECT count(*)) AS stored, (FROM pico SELECT count(*)) AS seen")
    assert counts["stored"] > counts["seen"] > 0


def test_pods_were_admitted_under_the_restricted_level(first_night, kubernetes):
    manifest = first_night.pods[0].manifest
    assert manifest["spec"]["automountServiceAccountToken"] is False
    lax = copy.deepcopy({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "lax"}, "spec": manifest["spec"]})
    del lax["spec"]["containers"][0]["securityContext"]
    refused = kubernetes.kubectl(
        "--namespace=medkg", "create", "--dry-run=server", "--filename=-", input=lax, check=False
    )
    assert refused.returncode
    assert 'violates PodSecurity "restricted' in refused.stderr


def test_no_password_reaches_a_manifest_or_a_log(first_night, airflow, cluster):
    seen = airflow.log.read_text() + "".join(f"{pod.manifest}{pod.log}" for pod in first_night.pods)
    for name in ("MEDKG__GRAPH__PASSWORD", "AWS_SECRET_ACCESS_KEY"):
        assert cluster.variables[name] not in seen


def test_the_api_gives_the_same_facts(services):
    compare_api(services)


def test_search_and_answers_agree(services):
    expected, found = (
        service.post("/v1/search", q="empagliflozin hazard ratio in heart failure") for service in services
    )
    assert found["hits"][0]["doc_id"] == expected["hits"][0]["doc_id"] == "ctgov:NCT03057951"
    assert found["warnings"] == expected["warnings"]
    expected, found = (
        service.post("/v1/answer", q="What are the contraindications of haloperidol?") for service in services
    )
    assert found["answers"][0]["quote"] == expected["answers"][0]["quote"]


def test_fhir_gives_the_same_resources(services):
    compare_fhir(services)


def test_cypher_gives_the_same_facts(first_night, local, neo4j):
    compare_graph(local, neo4j)


def test_spark_sql_gives_the_same_facts(first_night, local, cluster):
    query = " UNION ALL ".join(
        f"SELECT '{view}' AS kind, fact_id, doc_id, study_id, quote, CAST({column} AS DOUBLE) AS number FROM {view}"
        for view, column in NUMBERS.items()
    )
    expected = local.sql(query)
    assert {row["kind"] for row in expected} == NUMBERS.keys()
    assert in_any_order(cluster.sql(query, "--engine", "spark")) == in_any_order(expected)


def test_a_second_night_changes_nothing(first_night, airflow, cluster, neo4j):
    def state():
        return (
            cluster.sql("SELECT count(*), max(attempt_id) FROM stored_ledger"),
            json.loads(cluster("status", "--json"))["snapshot"],
            neo4j.query("MATCH (n) RETURN count(n), max(n.loaded_at), max(n.updated_at), COUNT { ()-->() }"),
        )

    before = state()
    run = airflow.run("medkg_nightly", ONE_SHARD, encoder="local")
    assert run.state == "success", run
    assert state() == before
    busy = [pod.task for pod in run.pods if pod.arguments[0] == "stage" and "nothing to do" not in pod.log]
    assert set(busy) <= {"maintain"}, run


def test_changes_arrive_though_a_source_is_down_and_a_record_is_rejected(airflow, sources, local, services, neo4j):
    today = {"date": datetime.now(UTC).date().isoformat(), "type": "ACTUAL"}
    corrected, broken = (copy.deepcopy(sources.ctgov.studies[nct]) for nct in ("NCT03057951", "NCT03030235"))
    for study in (corrected, broken):
        study["protocolSection"]["statusModule"]["lastUpdatePostDateStruct"] = today
    analysis = corrected["resultsSection"]["outcomeMeasuresModule"]["outcomeMeasures"][0]["analyses"][0]
    assert analysis["paramValue"] == "0.79"
    analysis["paramValue"] = "0.7812"
    broken["protocolSection"]["identificationModule"]["nctId"] = "NCT99999999"
    broken["resultsSection"]["outcomeMeasuresModule"] = "withheld"
    sources.ctgov.add(corrected, broken)
    deleted, _ = sources.pubmed.records.popitem()
    sources.pubmed_files.delete(deleted)
    sources.dailymed.fault = down
    gone, in_the_graph = f"/v1/documents/pubmed:{deleted}", "MATCH (d:Document {doc_id: $id}) RETURN d.doc_id"
    assert services[1].get(gone)
    assert neo4j.query(in_the_graph, id=f"pubmed:{deleted}")

    run = night(airflow, local, ONE_SHARD, code=1)

    assert run.state == "failed"
    assert run.unsuccessful == {"fetch": "failed", "rejected": "failed", "outcome": "upstream_failed"}, run
    assert ["dailymed failed" in pod.log for pod in run.pods_of("fetch")] == [True]
    assert ["NCT99999999" in pod.log for pod in run.pods_of("rejected")] == [True]
    wait_until(lambda: {service.client.get(gone).status_code for service in services} == {404}, seconds=120)
    assert neo4j.query(in_the_graph, id=f"pubmed:{deleted}") == []
    assert len(neo4j.query("MATCH (e:Evidence {value: 0.7812}) RETURN e.fact_id")) == 1
    assert 0.7812 in [row["value"] for row in services[1].listed("/v1/facts/effects", study_id="NCT03057951")]
    compare_api(services)
    compare_fhir(services)
    compare_graph(local, neo4j)
