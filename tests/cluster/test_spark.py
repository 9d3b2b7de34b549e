import json
import os
import re
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pyarrow as pa
import pytest

from lakehouse.definitions import view_definitions
from lakehouse.history import as_of, list_runs
from lakehouse.spark import SparkViews, spark_session
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.documents import StatedTerm
from schemas.home import find_home
from tests.cluster.buckets import READING, Pods, TokenService, temporary_keys, without_keys
from tests.cluster.servers.spark import PROPERTIES
from tests.conftest import ROOT
from tests.fetch.conftest import site  # noqa: F401
from tests.fetch.stock import paper, trial
from tests.records import citations
from tests.replay import Replay, variables
from tests.replay.server import Response

REAL = (
    "devices/accessgudid_devices_lookup_by_device_identifier_code.json",
    "openfda/faers_event_4562564.json",
)
FOR_A_FEW_ROWS = {
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.databricks.delta.stats.skipping": "false",
}
LICENSED = "atc_code,atc_name,ddd,uom,adm_r,note\nV,Secretwording agents,NA,NA,NA,NA\n"


@pytest.fixture(scope="module")
def pods(tmp_path_factory, minio, spark, shared, catalog):
    """A home with rows in nearly every view, and with rows that the views must hide."""
    pods, live = Pods(tmp_path_factory.mktemp("pods"), minio), Replay()
    pods.keeps_disk = True
    pods.env |= spark.env | live.variables | variables(all__requests_per_second=500)
    pods.env["MEDKG__LICENCES__HELD"] = "atc"
    live.ctgov.add(trial(1, results=[101]))
    live.crossref.papers["10.9999/paper.101"] = {"DOI": "10.9999/paper.101", "updated-by": [{"type": "retraction"}]}
    pods.done("ingest", "ctgov", "--query", "semaglutide", "--save")
    pods.done("ingest", "crossref", "10.9999/paper.101")
    live.close()
    pods.done("catalog", "load", "atc", pods.write("atc.csv", LICENSED))
    pods.write("older.json", trial(1, updated="2020-01-01", value="0.75"))
    pods.write("paper.xml", citations(paper(101, "Secretwording agents; İ, 𝛽 and MS, or cold.")))
    pods.write("bad.json", '{"protocolSection": ')
    pods("run", "--skip=publish", *(pods.folder / "input" / name for name in ("older.json", "paper.xml", "bad.json")))
    recommendation = json.loads((shared / "sources" / "guidelines" / "uspstf_recommendations.json").read_text())
    recommendation["specificRecommendations"] = recommendation["specificRecommendations"][:2]
    real = [pods.write("uspstf.json", recommendation), *(shared / "sources" / name for name in REAL)]
    pods.done("run", "--skip=embed", "--skip=publish", ROOT / "examples", *real)
    ids = json.loads(
        pods.done(
            "sql", "SELECT fact_id FROM effects WHERE value > 0 AND len(flags) = 0 ORDER BY 1", "--format=json"
        ).out
    )
    pods.done("review", "reject", ids[0]["fact_id"], "--author=ada")
    pods.done("review", "correct", ids[1]["fact_id"], "p_value=", "--author=ada")
    pods.done("drift")
    return pods


def end_any_jvm():
    """PySpark keeps the first JVM of a process, with the environment that an earlier test gave it."""
    from pyspark import SparkContext

    if gateway := SparkContext._gateway:
        gateway.shutdown()
        gateway.proc.stdin.close()
        gateway.proc.wait()
        SparkContext._gateway = SparkContext._jvm = None


@pytest.fixture(scope="module")
def session(pods, minio):
    """One JVM for all, which like a pod's has a token and no keys. They allow only reading."""
    end_any_jvm()
    tokens = TokenService(temporary_keys(minio, READING))
    env = without_keys(pods.env) | tokens.variables(pods.folder)
    env["MEDKG__SPARK__CONF"] = json.dumps(PROPERTIES | FOR_A_FEW_ROWS)
    (pods.folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    env["JAVA_TOOL_OPTIONS"] = f"-Djdk.net.hosts.file={pods.folder / 'hosts'}"  # no other name can be reached
    with mock.patch.dict(os.environ, env), spark_session(home := find_home(pods.home)) as spark:
        yield spark, Lakehouse(home.lakehouse_uri)
    tokens.close()


def rows(table):
    return Counter(map(repr, table.to_pylist()))


def test_an_earlier_run_has_the_same_rows_in_both_engines(session):
    spark, lake = session
    earlier, query = as_of(lake, len(list_runs(lake)) - 1), "SELECT version_id, stage FROM ledger"
    found = rows(SparkViews(spark, earlier).query(query).toArrow())
    assert found == rows(Views(earlier).batches(query).read_all())
    assert 0 < found.total() < Views(lake).value("SELECT count(*) FROM ledger")


def test_every_view_has_the_same_rows_in_both_engines(session):
    spark, lake = session
    ours, theirs = Views(lake, licences=["atc"]), SparkViews(spark, lake, ["atc"])
    frames = {view: theirs.query(f"SELECT * FROM {view}") for view in view_definitions()}
    with ThreadPoolExecutor(3) as pool:
        found = dict(zip(frames, pool.map(lambda frame: frame.toArrow(), frames.values()), strict=True))
    for view, table in found.items():
        expected = ours.batches(f"SELECT * FROM {view}").read_all()
        assert table.schema.names == expected.schema.names, view
        assert rows(table) == rows(expected), view
    # This home has no PDF and no language model.
    empty = {view for view, table in found.items() if not table and "pdf" not in view}
    assert empty == {"suggestions", "table_digests", "model_calls"}
    assert "Secretwording agents" in found["concepts"]["label"].to_pylist()
    assert [state for state in found["effects"]["review"].to_pylist() if state] == ["corrected"]
    assert 0.75 not in found["effects"]["value"].to_pylist()
    assert True in found["documents"]["retracted"].to_pylist()


def test_the_printed_statements_define_the_views_and_withhold_licensed_text(session, pods, monkeypatch):
    spark = session[0].newSession()
    monkeypatch.setitem(pods.env, "MEDKG__LICENCES__HELD", "snomed")
    statements = pods.done("spark", "views").out.split(";\n")[:-1]
    assert {statement.split()[5] for statement in statements} > view_definitions().keys()
    for statement in statements:
        if re.search("concepts|releases?$|load|licences", statement.split()[5]):
            spark.sql(statement)
    assert spark.sql("SELECT label FROM concepts WHERE concept_id = 'ATC:V'").first().label == "ATC:V"


def test_no_key_is_among_the_properties(session, pods):
    properties = dict(session[0].sparkContext.getConf().getAll())
    assert not [name for name in properties if re.search(r"secret|\.key|token", name)]
    printed = dict(line.split(" ", 1) for line in pods.done("spark", "properties").out.splitlines())
    assert printed.items() <= properties.items()


def test_a_folder_with_an_odd_name_an_older_table_and_a_later_write(session, tmp_path):
    lake = Lakehouse(str(tmp_path / "Büro #1 `a` it's*" / "lakehouse"))
    older = pa.table({"kind": ["keyword"], "name": ["x"], "attempt_id": ["a"]})
    lake.append(StatedTerm, older)
    frozen = lake.frozen()
    query = "SELECT name, code, (SELECT count(*) FROM effects) AS effects FROM stored_stated_terms"
    expected = [{"name": "x", "code": None, "effects": 0}]
    assert list(Views(frozen).stream(query)) == expected
    lake.append(StatedTerm, older)
    assert SparkViews(session[0].newSession(), frozen).query(query).toArrow().to_pylist() == expected


@pytest.mark.parametrize(
    ("query", "code", "words"),
    [
        ("SELECT 1 AS a, 2 AS a, array('x') AS b;", 0, '{"a":1,"a_2":2,"b":["x"]}'),
        ("SELECT valu FROM effects", 1, "Did you mean one of the following? [`value`"),
        ("SELEC 1", 1, "Syntax error at or near 'SELEC'"),
        ("DELETE FROM stored_ledger", 2, "read-only"),
        ("WITH a AS (SELECT 1) INSERT INTO stored_ledger SELECT * FROM a", 2, "read-only"),
    ],
)
def test_the_command(session, pods, monkeypatch, query, code, words):
    monkeypatch.setattr(type(session[0]), "stop", lambda _: None)  # it is handed the session that is running
    result = pods("sql", "--engine", "spark", "--format", "json", query)
    assert (result.code, words in result.out + result.err) == (code, True), result.err
    assert len(result.err) < 500


def test_a_jar_with_another_checksum_is_not_kept(med, site, monkeypatch):  # noqa: F811
    site.fault = lambda request, answer: Response(b"not the jar")
    monkeypatch.setenv("MEDKG__SPARK__JARS_FOLDER", str(med.folder / "jars"))
    monkeypatch.setenv("MEDKG__SPARK__REPOSITORY", site.url)
    result = med("spark", "install")
    assert (result.code, "pinned checksum" in result.err, (med.folder / "jars").exists()) == (1, True, False)
    assert "run `med spark install`" in med("sql", "--engine", "spark", "SELECT 1").err
