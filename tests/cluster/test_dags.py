"""The DAGs' own rules. Pods are real objects of the API server; here most only exit with a chosen code."""

import ast
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cli.arguments import parser
from tests.api.serving import wait_until
from tests.conftest import ROOT

ONE_SHARD = {"shards": 1, "embed_shards": 1}
PDF_DAGS = ("medkg_pdf_ingest", "medkg_mineru_run", "medkg_postpdf_start")
SECRET = "not-for-any-source"


@pytest.fixture
def home(minio):
    return minio.new_home()


@pytest.fixture
def exits(airflow, minio, home, monkeypatch):
    """`exits(fetch=1)`: that task's pods exit 1, and all others 0. With None, the real command runs."""
    airflow.configure_pods(
        minio.env | {"MEDKG_HOME": home, "MEDKG__PROFILE": "cluster", "MEDKG__GRAPH__PASSWORD": SECRET}
    )
    real = airflow.kubelet.command

    def choose(**codes):
        def command(pod):
            code = codes.get(pod.task, 0)
            return real(pod) if code is None else ["sh", "-c", f"exit {code}"]

        monkeypatch.setattr(airflow.kubelet, "command", command)

    choose()
    return choose


def test_the_dags_import_nothing_of_the_product():
    ours = {folder.parent.name for folder in ROOT.glob("*/__init__.py")}
    nodes = [node for file in (ROOT / "dags").rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert "jobs" in ours
    assert {name.partition(".")[0] for name in imported} & ours == set()


def test_the_dags_load_and_only_gpu_tasks_use_the_pool(airflow):
    dags, errors = airflow.describe()
    assert errors == []
    assert {name: (dag["runs"], dag["catchup"]) for name, dag in dags.items()} == dict.fromkeys(
        ("medkg_nightly", "medkg_weekly", "medkg_backfill", *PDF_DAGS), (1, False)
    )
    pooled = {(name, task) for name, dag in dags.items() for task, pool in dag["pools"].items() if pool == "gpu"}
    embedding = {(name, "embed") for name in ("medkg_nightly", "medkg_backfill", "medkg_postpdf_start")}
    assert pooled == {*embedding, ("medkg_mineru_run", "mineru")}
    assert {name for name, dag in dags.items() if dag["schedule"]} == {"medkg_nightly", "medkg_weekly"}
    dags, errors = airflow.describe(encoder="cpu")
    assert dags == {}
    assert "MEDKG_DAGS_ENCODER is 'cpu'; it must be gpu or served or local" in errors[0]


def test_without_a_gpu_embedding_fails_once_and_nothing_is_published(airflow, exits, minio, home):
    exits(embed=None)
    run = airflow.run("medkg_nightly", ONE_SHARD, done="fetch|parse|chunk|link|assist|rejected")
    assert (run.state, run.tasks["embed"], run.tasks["extract"]) == ("failed", ["failed"], ["success"]), run
    assert {pod.task for pod in run.pods} == {"embed", "extract"}
    (pod,) = run.pods_of("embed")
    bucket, prefix = home.removeprefix("s3://").split("/")
    assert (pod.code, minio.client.list_objects_v2(Bucket=bucket, Prefix=prefix)["KeyCount"]) == (99, 0)
    assert "embed needs a GPU" in airflow.log.read_text()
    spec = pod.manifest["spec"]
    assert spec["nodeSelector"] == {"medkg.io/pool": "gpu"}
    assert "nvidia.com/gpu" in [toleration["key"] for toleration in spec["tolerations"]]
    assert spec["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == "1"


def test_a_served_encoder_s_pod_keeps_the_guard_and_reserves_no_gpu(airflow, exits):
    params = ONE_SHARD | {"retry": "embed"}
    run = airflow.run("medkg_backfill", params, done="(?!turn$|request$|fetch$|embed$|.*shards$).*", encoder="served")
    assert run.state == "success", run
    retry, embed = run.pods
    assert parser().parse_args(retry.arguments).queue_only
    (container,) = embed.manifest["spec"]["containers"]
    assert "nvidia.com/gpu" not in container["resources"]["limits"]
    assert "REQUIRE_GPU" not in [variable["name"] for variable in container["env"]]


def test_each_step_of_a_pdf_runs_its_own_command_and_no_further(airflow, exits):
    exits(mineru=None)
    key = "-a key"
    stored = airflow.run("medkg_pdf_ingest", {"uri": "s3://papers/a b.pdf", "doc_key": key})
    read = airflow.run("medkg_mineru_run", {"doc_keys": [key], "retry": True})
    released = airflow.run("medkg_postpdf_start", {"doc_keys": [key]}, done="(?!turn$|request$|release$|.*shards$).*")
    assert [run.state for run in (stored, read, released)] == ["success", "failed", "success"], (stored, read, released)
    commands = [pod.arguments for run in (stored, read, released) for pod in run.pods]
    assert commands == [
        ["ingest", "pdf", "--uri=s3://papers/a b.pdf", f"--doc-key={key}"],
        ["mineru-run", f"--doc-key={key}", "--retry", "--shard", "0/1"],
        ["postpdf-start", "--release-only", f"--doc-key={key}"],
    ]
    for command in commands:
        parser().parse_args(command)
    (container,) = read.pods[0].manifest["spec"]["containers"]
    assert (read.pods[0].code, container["image"]) == (99, "medkg-mineru")
    assert container["resources"]["limits"]["nvidia.com/gpu"] == "1"


def test_a_failed_verification_stops_before_the_snapshot_is_touched(airflow, exits):
    exits(verify_lakehouse=1)
    run = airflow.run("medkg_nightly", ONE_SHARD, done="fetch|parse|chunk|link|extract|assist|review|embed|rejected")
    assert run.state == "failed"
    assert [pod.task for pod in run.pods] == ["verify_lakehouse"] * 3, run


def test_rejected_inputs_alone_fail_the_run_and_stop_nothing(airflow, exits):
    exits(rejected=1)
    run = airflow.run(
        "medkg_nightly", ONE_SHARD, done="fetch|parse|chunk|link|extract|assist|review|embed|verify.*|graph"
    )
    assert (run.state, run.unsuccessful) == ("failed", {"rejected": "failed", "outcome": "upstream_failed"}), run
    assert sorted(pod.task for pod in run.pods) == ["maintain", "publish", "rejected"]


def test_a_backfill_passes_its_query_as_text_and_runs_on_spot_nodes(airflow, exits):
    query = "-x $(MEDKG__GRAPH__PASSWORD) $$5 {{ 6 * 7 }}; 'a' \"b\""
    params = {"source": "ctgov", "query": query, "since": "2020-01-01", "shards": 2, "embed_shards": 1}
    run = airflow.run(
        "medkg_backfill", params, done="chunk|link|extract|assist|review|verify.*|graph|maintain|rejected"
    )
    assert run.state == "success", run
    assert run.pods[0].arguments == ["ingest", "ctgov", f"--query={query}", "--since=2020-01-01"]
    assert sorted(pod.arguments[-1] for pod in run.pods_of("parse")) == ["0/2", "1/2"]
    specs = {pod.task: pod.manifest["spec"] for pod in run.pods}
    on_spot = {
        task for task, spec in specs.items() if "medkg.io/capacity" in [each["key"] for each in spec["tolerations"]]
    }
    assert on_spot == {"parse", "embed"}
    assert specs["parse"]["nodeSelector"] == {"medkg.io/capacity": "spot"}
    assert [pod.task for pod in run.pods if pod.manifest["metadata"]["labels"]["medkg.io/role"] == "fetch"] == ["fetch"]


def test_a_backfill_without_a_source_only_processes(airflow, exits):
    run = airflow.run(
        "medkg_backfill",
        ONE_SHARD,
        done="chunk|link|extract|assist|review|embed|verify.*|publish|graph|maintain|rejected",
    )
    assert (run.state, run.tasks["fetch"], [pod.task for pod in run.pods]) == ("success", ["skipped"], ["parse"]), run


def test_the_weekly_run_goes_on_past_a_failed_catalog(airflow, exits, shared, demo, tmp_path):
    exits(catalog=2, evaluation=None)
    airflow.configure_pods({"MEDKG_HOME": str(shutil.copytree(demo.home, tmp_path / "home"))})
    airflow.kubelet.claims["gold"] = shared / "gold" / "effects-in-prose"
    run = airflow.run("medkg_weekly", gold_claim="gold")
    assert (run.state, run.unsuccessful) == ("failed", {"catalog": "failed", "outcome": "upstream_failed"}), run
    assert sorted(pod.task for pod in run.pods) == ["catalog", "evaluation", "maintain"]
    assert "## effects" in run.pods_of("evaluation")[0].log


def test_a_run_waits_while_another_dag_has_the_turn(airflow, exits):
    other = airflow.run("medkg_backfill", ONE_SHARD, done="(?!turn$|.*shards$).*")
    set_state = "UPDATE dag_run SET state = ? WHERE run_id = ?"
    airflow.sql(set_state, "running", other.run_id)

    cleared = airflow.run("medkg_weekly", done="turn|maintain")
    assert (cleared.tasks["catalog"], cleared.pods) == (["failed"], [])

    pods = len(airflow.kubelet.pods)
    with ThreadPoolExecutor() as background:
        waiting = background.submit(airflow.run, "medkg_weekly")
        try:
            wait_until(lambda: airflow.sql("SELECT 1 FROM task_reschedule") or waiting.done(), seconds=120)
            assert len(airflow.kubelet.pods) == pods
        finally:
            airflow.sql(set_state, "failed", other.run_id)
            airflow.sql("UPDATE task_reschedule SET reschedule_date = start_date")
    run = waiting.result()
    assert (run.state, run.unsuccessful) == ("success", {}), run
    assert sorted(pod.arguments for pod in run.pods) == [
        ["catalog", "update", "--fetch"],
        ["drift"],
        ["stage", "maintain"],
    ]
