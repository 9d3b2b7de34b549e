import os
import subprocess
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from lakehouse.maintenance import maintain
from lakehouse.store import Lakehouse
from schemas.settings import Maintenance
from tests.cluster.buckets import READING, Pods, temporary_keys
from tests.conftest import ROOT
from tests.fetch.conftest import configure, live  # noqa: F401
from tests.fetch.stock import PARSE_ONLY, TODAY, documents, trial
from tests.fetch.test_adapters import DOCUMENTED
from tests.records import citation, citations

EXAMPLES = ROOT / "examples"
UNPUBLISHED = ("--skip", "embed", "--skip", "publish")


@pytest.fixture
def pods(tmp_path_factory, minio, catalog):
    return Pods(tmp_path_factory.mktemp("pods"), minio)


def counts(result, name):
    return next(stage["counts"] for stage in result.json()["stages"] if stage["stage"] == name)


def test_shards_in_processes_of_their_own_give_the_views_of_a_folder(pods, med):
    med("run", *UNPUBLISHED, EXAMPLES)
    pods.done("run", "--skip", "parse", *UNPUBLISHED, EXAMPLES)
    for stage in ("parse", "chunk", "link", "extract"):
        running = [
            subprocess.Popen(
                [*pods.command, "stage", stage, "--shard", shard], stdout=subprocess.PIPE, env=os.environ | pods.env
            )
            for shard in ("0/2", "1/2")
        ]
        done = [int(process.communicate()[0].split()[1]) for process in running]
        assert ([process.returncode for process in running], sum(done)) == ([0, 0], 8)
    assert pods.views() == med.views()
    assert pods.column("SELECT release FROM stored_catalog_releases") == [1]
    assert pods.done("verify", "--only", "lakehouse", "--json").json()["checked"]["effects"] == 5

    before = pods.files()
    pods.done("run", *UNPUBLISHED, EXAMPLES)  # which only records the stages before it as one run
    assert {name: time for name, time in pods.files().items() if "/runs/" not in name or name in before} == before

    with mock.patch.dict(os.environ, pods.env):
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        merged = maintain(Lakehouse(f"{pods.home}/lakehouse"), Maintenance(compact_at_files=2), tomorrow)
    assert merged["files merged"] >= 9
    assert pods.views() == med.views()


def test_a_laptop_that_may_only_read_publishes_its_own_snapshot(pods, minio):
    pods.done("run", *UNPUBLISHED, EXAMPLES / "pubmed")
    pods.put("medkg.yaml", b"profile: cluster")
    keys = temporary_keys(minio, READING)
    pods.keeps_disk = True
    pods.env |= {
        "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
        "AWS_SESSION_TOKEN": keys["SessionToken"],
        "MEDKG__PROFILE": "local",
    }
    pods.done("stage", "publish")
    assert pods.done("search", "examplamide", "--json").json()["hits"][0]["doc_id"] == "pubmed:999999901"
    status = pods.done("status", "--json").json()
    assert (status["home"], status["snapshot_is_current"]) == (pods.home, True)
    assert pods.done("verify", "--only", "snapshot", "--json").json()["checked"].keys() == {"snapshot rows"}

    refused = pods("run", *UNPUBLISHED, EXAMPLES / "notes")
    assert (refused.code, "access is denied" in refused.err) == (1, True)


def test_a_pod_knows_what_a_new_release_changes_without_compiling_any(pods):
    papers = citations(citation(1, "Zorblax syndrome is rare."), citation(2, "Asthma was treated with aspirin."))
    pods.done("run", *UNPUBLISHED, pods.write("papers.xml", papers))
    for number in (1, 2):
        table = pods.write("own.csv", f"code,family,label\nOWN:{number},condition,Zorblax syndrome\n")
        assert pods.done("catalog", "load", "table", table).err.count("compiling") == 1
        linked = pods.done("run", *UNPUBLISHED, "--json")
        assert (counts(linked, "link"), "compiling" in linked.err) == ({"records": 1, "unaffected": 1}, False)
    assert pods.column("SELECT concept_id FROM mentions WHERE quote = 'Zorblax syndrome'") == ["OWN:2"]
    assert sum(name.endswith(".sqlite") for name in pods.files()) == 2


def test_the_next_pod_has_the_saved_requests_and_their_watermarks(pods, live):  # noqa: F811
    live.ctgov.add(trial(1))
    pods.done("ingest", "ctgov", "--query", "semaglutide", "--save", *PARSE_ONLY)
    live.ctgov.add(trial(2, updated=TODAY))
    live.clear_logs()
    pods.done("ingest", "updates", *PARSE_ONLY)
    assert (list(live.gave["ctgov"]), documents(pods)) == (["NCT99990002"], ["ctgov:NCT99990001", "ctgov:NCT99990002"])


def test_adapters_and_settings_are_read_from_the_bucket(pods):
    pods.put("adapters/broken.yaml", b"title: [")
    pods.done("sources", "add", pods.write("bulletins.yaml", DOCUMENTED))
    listed = pods("sources")
    assert ("bulletins" in listed.out, f"bad adapter {pods.home}/adapters/broken.yaml" in listed.err) == (True, True)

    pods.put("medkg.yaml", b"limits: {record_mb: 0}")
    result = pods("status")
    assert (result.code, f"bad setting in {pods.home}/medkg.yaml" in result.err) == (2, True)


def test_a_newer_format_is_refused_untouched(pods):
    pods.put("lakehouse/format.json", b'{"format_version": 2}')
    before, result = pods.files(), pods("run", EXAMPLES)
    assert (result.code, "upgrade medkg" in result.err, pods.files()) == (1, True, before)


def test_a_query_fetches_only_the_columns_that_it_reads(pods, monkeypatch):
    from lakehouse import bucket_files

    text = os.urandom(3_000_000).hex()
    pods.done("run", "--skip", "parse", *UNPUBLISHED, pods.write("large.txt", text))
    fetched, fetch = [], bucket_files._fetch
    monkeypatch.setattr(bucket_files, "_fetch", lambda *span: fetched.append(fetch(*span)) or fetched[-1])
    assert pods.column("SELECT format FROM raw_records") == ["text"]
    assert sum(map(len, fetched)) < 500_000
    assert pods.column("SELECT decode(content) FROM raw_records") == [text]
