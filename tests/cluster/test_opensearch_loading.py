"""Loads that fail part-way. The tests share one home, and each leaves it published and sound."""

import json
import ssl
import subprocess
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx
import pytest
from litestar.testing import TestClient

from api.app import create_app
from jobs.publish.opensearch import loading
from retrieval.opensearch.server import Server, connect
from retrieval.snapshot import SnapshotUnavailableError
from schemas.home import find_home
from tests.cluster.servers.processes import free_port
from tests.conftest import Med
from tests.records import citation, citations
from tests.retrieval.publishing import DELETION, found, opened, papers


@pytest.fixture(scope="module")
def node(opensearch):
    return opensearch.apart()


@pytest.fixture(scope="module")
def home(node, tmp_path_factory):
    med = node.serve(Med(tmp_path_factory.mktemp("loading")), partition_documents=10)
    assert med.add("all.xml", papers(range(1, 9))).code == 0
    return med


def store(med, name, records):
    assert med("run", "--skip", "embed", "--skip", "publish", med.write(name, records)).code == 0


def ask(node, method, path, body=None):
    return httpx.request(method, f"{node.url}/{node.prefix}{path}", json=body, trust_env=False, timeout=60).json()


def is_sound(med, node):
    """Also through the aliases, as another client of the server sees it."""
    verified = med("verify", "--only", "snapshot")
    assert verified.code == 0, verified.out
    return ask(node, "GET", "-chunks/_count")["count"] == med.column("SELECT count(*) FROM chunks")[0]


def writes(node):
    indexes = ask(node, "GET", "-*/_stats/indexing")["indices"]
    return {
        name: [held["total"]["indexing"][key] for key in ("index_total", "delete_total")]
        for name, held in indexes.items()
    }


def test_a_second_run_writes_nothing(home, node):
    before = writes(node), home.files()
    assert home("run", "--skip", "embed").code == 0
    assert (writes(node), home.files()) == before


def test_a_server_killed_mid_load_loses_and_doubles_nothing(home, node, monkeypatch):
    before = opened(home).rows("documents")
    store(home, "more.xml", papers(range(11, 36)))
    store(home, "changes.xml", citations(citation(1, "We weighed walruses.", revised="2024"), DELETION.format(2)))
    begun, sources = [], loading._sources

    def interrupted(*arguments):
        begun.append(arguments)
        for place, source in enumerate(sources(*arguments)):
            if (len(begun), place) == (2, 30):
                node.server.kill()
            yield source

    monkeypatch.setattr(loading, "_sources", interrupted)
    monkeypatch.setattr("retrieval.opensearch.server._BULK_BYTES", 4000)
    with TestClient(create_app(find_home(str(home.home))), "http://127.0.0.1") as client:
        failed = home("stage", "publish")
        outage = client.post("/v1/search", json={"q": "herons"})
        node.server.start()
        assert (failed.code, node.url in failed.err, "Traceback" in failed.err) == (1, True, False)
        assert (outage.status_code, node.url in outage.text) == (503, False)
        assert client.post("/v1/search", json={"q": "herons"}).json()["hits"]
    assert opened(home).rows("documents") == before

    # One of the batch that was finished changes before the next run.
    store(home, "again.xml", citations(citation(11, "We tagged puffins.", revised="2024")))
    assert home("stage", "publish").code == 0
    assert (len(begun), is_sound(home, node)) == (4, True)
    assert [[hit.source_id for hit in found(opened(home), word)] for word in ("walruses", "puffins")] == [["1"], ["11"]]
    assert not opened(home).rows("documents", source_id="2")


@pytest.mark.parametrize(("status", "code"), [(429, 0), (400, 1), (201, 1)])
def test_an_item_that_is_turned_away_refused_or_lost(home, node, monkeypatch, status, code):
    before = opened(home).manifest
    store(home, f"{status}.xml", papers([status]))
    client, hit = connect(find_home(str(home.home)).settings.snapshot).client, []
    bulk = client.bulk

    def without_first_chunk(body, **options):
        action, _, rest = body.split("\n", 2)
        if hit or not json.loads(action)["index"]["_index"].endswith("chunks"):
            return bulk(body=body, **options)
        hit.append(action)
        return {
            "items": [{"index": {"status": status, "error": {"type": "made_up"}}}, *bulk(body=rest, **options)["items"]]
        }

    monkeypatch.setattr(client, "bulk", without_first_chunk)
    result = home("stage", "publish")
    assert (result.code, opened(home).manifest == before, len(hit)) == (code, bool(code), 1)
    assert {429: "", 400: "refused a document: made_up", 201: "stays live"}[status] in result.err
    assert home("stage", "publish").code == 0
    assert is_sound(home, node)


def test_a_task_that_runs_twice_doubles_nothing(home, node, monkeypatch):
    store(home, "twice.xml", papers([50]))
    load = Server.load
    monkeypatch.setattr(Server, "load", lambda server, documents: load(server, 2 * list(documents)))
    assert (home("stage", "publish").code, is_sound(home, node)) == (0, True)


def test_what_was_replaced_goes_after_the_grace_period(home, node, monkeypatch):
    old = opened(home)
    home.add("gone.xml", citations(DELETION.format(3)))
    theirs = {"query": {"term": {"doc_id": "pubmed:3"}}}
    assert ask(node, "POST", "-0*/_count", theirs)["count"]
    monkeypatch.setenv("MEDKG__SNAPSHOT__GRACE_MINUTES", "0")
    monkeypatch.setattr("retrieval.opensearch.reads._CONFIRM_SECONDS", 0)
    home("stage", "publish")
    assert (ask(node, "POST", "-0*/_count", theirs)["count"], is_sound(home, node)) == (0, True)
    with pytest.raises(SnapshotUnavailableError, match="removed while it was read"):
        old.rows("documents")


def test_spark_rebuilds_a_damaged_snapshot_behind_the_aliases(home, node, spark, monkeypatch):
    old = opened(home)
    ask(node, "POST", "-chunks/_delete_by_query?refresh=true", {"query": {"term": {"doc_id": "pubmed:4"}}})
    assert "do not hold" in home("verify", "--only", "snapshot").out
    for name, value in (spark.env | {"MEDKG__SNAPSHOT__LOADER": "spark"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(loading, "_sources", None)  # the driver reads no rows
    result = home("stage", "publish")
    assert (result.code, is_sound(home, node)) == (0, True), result.err
    assert (len(ask(node, "GET", "-0*-chunks")), old.rows("blocks")) == (2, opened(home).rows("blocks"))
    monkeypatch.setenv("MEDKG__SNAPSHOT__GRACE_MINUTES", "0")
    home("stage", "publish")
    assert list(ask(node, "GET", "-0*-chunks")) == list(ask(node, "GET", "-chunks"))


def test_another_home_does_not_take_the_prefix(home, node, med):
    result = node.serve(med).add("other.xml", papers([77]))
    assert (result.code, "snapshot.prefix" in result.err, is_sound(home, node)) == (2, True, True)


def test_a_server_that_is_not_there_is_named_without_the_password(med, node):
    absent = node._replace(url=f"http://127.0.0.1:{free_port()}")
    result = absent.serve(med, username="reader", password="open-sesame")("search", "otters")
    assert (result.code, absent.url in result.err, "sesame" in result.err) == (1, True, False)


def test_a_login_travels_only_to_a_trusted_server_and_its_refusal_is_explained(med, node, tmp_path):
    logins, certificate, key = [], tmp_path / "ca.crt", tmp_path / "key"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-out", certificate, "-keyout", key]
    subprocess.run([*make, *subject], check=True, capture_output=True)

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            logins.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(401)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Refusing) as mock:
        mock.socket = context.wrap_socket(mock.socket, server_side=True)
        Thread(target=mock.serve_forever, daemon=True).start()
        secured = node._replace(url=f"https://127.0.0.1:{mock.server_port}")
        untrusted, missing, refused = (
            secured.serve(med, username="reader", password="sesame", ca_file=file)("search", "otters").err
            for file in (None, str(tmp_path / "absent"), str(certificate))
        )
        mock.shutdown()
    assert ["snapshot.ca_file" in untrusted, "snapshot.ca_file" in missing, "access refused" in refused] == [True] * 3
    assert logins == [f"Basic {b64encode(b'reader:sesame').decode()}"]
