"""`med serve` as an operator runs it."""

import json
import os
import re
import signal
import ssl
import subprocess
import sys
from socket import create_server, socket

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from api.access.keys import key_hash
from tests.api.issuer import answering, self_signed
from tests.api.serving import bearer, key_entry, wait_until

KEY, WORD = "medkg_a_secret_key", "confidentialitis"
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"
HEAVY = {"torch", "pyspark", "airflow", "deltalake", "duckdb", "jobs"}
# The real command, but for one text on which linking fails with that text in its message.
PROGRAM = """
import json, sys
import api.operations.texts as texts
from cli.main import main
link = texts.link
texts.link = lambda text, catalog: {}[text] if text.startswith("fail") else link(text, catalog)
code = main(sys.argv[1:])
print(json.dumps(sorted(sys.modules)))
sys.exit(code)
"""


class Run:
    """One life of the service, and all that it left behind."""

    def __init__(self, med, folder):
        self.exported, log, audit = [], folder / "log", folder / "audit.jsonl"
        with answering(lambda body: self.exported.append(body) or (200, b"")) as collector, log.open("w") as errors:
            traces = {"endpoint": f"{collector}/v1/traces", "sample": 1}
            service = {"keys": {"analyst": key_entry(KEY)}, "audit_log": str(audit), "traces": traces}
            (settings := folder / "medkg.yaml").write_text(json.dumps({"service": service}))
            command = [sys.executable, "-c", PROGRAM, "--home", med.home, "--config", settings, "serve", "--port", "0"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
                try:
                    wait_until(lambda: "listening" in log.read_text() or process.poll() is not None)
                    self._use(re.search(r"http://[0-9.:]+", log.read_text())[0])
                finally:
                    process.send_signal(signal.SIGINT)
                self.modules = json.loads(process.stdout.read())
        self.code, self.log, self.audit = process.returncode, log.read_text(), audit.read_text()

    def _use(self, address):
        with httpx.Client(base_url=address, headers=bearer(KEY), timeout=120) as client:
            parent = {"traceparent": f"00-{TRACE_ID}-00f067aa0ba902b7-01", "tracestate": f"q={WORD}"}
            self.replies = {
                "link": client.post("/v1/link", json={"text": f"asthma and {WORD}"}, headers=parent),
                "failure": client.post("/v1/link", json={"text": f"fail {WORD}"}),
                "document": client.get("/v1/documents/ctgov:NCT99999901"),
                "stranger": client.get("/v1/studies", headers=bearer(f"{KEY}2")),
            }
            for path in ("/v1/search", "/v1/answer"):
                client.post(path, json={"q": f"examplamide {WORD}"}).raise_for_status()
            client.post("/v1/extract", json={"text": WORD}).raise_for_status()
            client.post("/v1/search", json={WORD: 1})
            for path in (
                "/v1/concepts?q=",
                "/v1/documents/",
                "/",
                "/fhir/Evidence?title=",
                "/fhir/",
                f"/v1/studies?key={KEY}&",
            ):
                client.get(path + WORD)
            self.metrics = client.get("/metrics").text


@pytest.fixture(scope="module")
def run(demo, tmp_path_factory):
    return Run(demo, tmp_path_factory.mktemp("run"))


def lines_of(log, reply):
    return [
        line for line in map(json.loads, log.splitlines()) if line.get("request_id") == reply.headers["x-request-id"]
    ]


pytestmark = pytest.mark.xdist_group("service process")


def test_it_stops_cleanly_having_imported_nothing_heavy(run):
    assert (run.code, HEAVY & set(run.modules), "onnxruntime" in run.modules) == (0, set(), True)


def test_no_record_holds_a_secret_or_a_callers_text(run):
    for record in (run.log, run.audit, run.metrics, b"".join(run.exported).decode(errors="replace")):
        assert ("/v1/link" in record, WORD in record, KEY in record) == (True, False, False)


def test_a_failure_is_logged_by_type_and_place_under_the_replys_id(run):
    reply = run.replies["failure"]
    failure, request = lines_of(run.log, reply)
    assert (reply.status_code, WORD in reply.text, request["status"]) == (500, False, 500)
    assert failure["exceptions"][0]["type"] == "KeyError"
    assert any("link_text" in frame for frame in failure["exceptions"][0]["stack"])


def test_the_audit_log_says_who_read_what_and_who_was_refused(run):
    (served,), (refused,) = (lines_of(run.audit, run.replies[name]) for name in ("document", "stranger"))
    assert (served["caller"], served["tier"], served["resource"]) == (
        "key:analyst",
        "public",
        {"doc_id": "ctgov:NCT99999901"},
    )
    assert (refused["event"], refused["caller"], refused["status"], refused["address"]) == (
        "refused",
        "anonymous",
        401,
        "127.0.0.1",
    )


def test_metrics_count_the_requests_and_not_the_warming(run):
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(run.metrics)
        for sample in family.samples
    }
    expected = {
        ("http_requests_total", "/v1/link", "200"): 1,
        ("http_requests_total", "/v1/link", "500"): 1,
        ("http_requests_total", "/v1/documents/{doc_id}", "404"): 1,
        ("retrieve_latency_ms_bucket", "+Inf"): 1,
        ("fusion_component_score_count", "bm25"): 1,
        ("el_accept_rate_count",): 1,
        ("el_accept_rate_sum",): 1,
        ("extraction_span_grounding_failures_total",): 0,
    }
    assert {name: samples.get(name) for name in expected} == expected


def test_a_callers_trace_goes_on_through_the_service(run):
    batches = (batch for body in run.exported for batch in ExportTraceServiceRequest.FromString(body).resource_spans)
    spans = {
        span.name: span
        for batch in batches
        for scope in batch.scope_spans
        for span in scope.spans
        if span.trace_id.hex() == TRACE_ID
    }
    assert spans["link_text"].parent_span_id == spans["POST /v1/link"].span_id
    assert lines_of(run.log, run.replies["link"])[0]["trace_id"] == TRACE_ID


def test_workers_share_one_rate_limit_and_one_set_of_metrics(med, monkeypatch):
    """Set up by variables alone, and over TLS."""
    certificate, key = self_signed(med.folder)
    variables = {
        "KEYS__A__SHA256": key_hash(KEY),
        "KEYS__A__SCOPES": "retrieve:read",
        "KEYS__B__SHA256": key_hash("scraper"),
        "KEYS__B__SCOPES": "metrics:read",
        "TIERS__PUBLIC__REQUESTS_PER_MINUTE": 2,
        "TLS_CERTIFICATE": certificate,
        "TLS_KEY": key,
    }
    for name, value in variables.items():
        monkeypatch.setenv(f"MEDKG__SERVICE__{name}", str(value))
    monkeypatch.setenv("TMPDIR", str(med.folder))
    log, trusting = med.folder / "log", ssl.create_default_context(cafile=certificate)

    def workers():
        return {
            line["pid"]
            for line in map(json.loads, log.read_text().splitlines())
            if "no usable snapshot" in line["event"]
        }

    def by(worker, path, credential):
        """The others are stopped, so this one must take the connection."""
        others = workers() - {worker}
        try:
            for other in others:
                os.kill(other, signal.SIGSTOP)
            return httpx.get(address + path, headers=bearer(credential), verify=trusting, timeout=60)
        finally:
            for other in others:
                os.kill(other, signal.SIGCONT)

    with (
        log.open("w") as errors,
        subprocess.Popen([*med.command, "serve", "--port", "0", "--workers", "2"], stderr=errors) as process,
    ):
        try:
            wait_until(lambda: log.read_text().count("no usable snapshot") == 2 or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            address, (one, two) = re.search(r"https://[0-9.:]+", log.read_text())[0], workers()
            assert [by(worker, "/v1/version", KEY).status_code for worker in (one, two, one, two)] == [
                200,
                200,
                429,
                429,
            ]
            wait_until(lambda: log.read_text().count('"status": 429') == 4)  # in the request log and the audit log
            assert 'http_requests_total{code="200",route="/v1/version"} 2.0' in by(one, "/metrics", "scraper").text
        finally:
            process.kill()

    def is_closed():
        with socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(address).port)) != 0

    wait_until(is_closed, 20)  # the workers end with their parent


def test_a_port_in_use_is_named(med):
    with create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = med("serve", "--port", port)
    assert (result.code, port in result.err) == (1, True)
