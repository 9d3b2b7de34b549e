"""A whole run through a proxy that makes MinIO as unreliable as S3 can be."""

import random
import threading
from collections import Counter
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import pytest

from tests.cluster.buckets import Pods
from tests.faults.nights import night, shown

REFUSALS = {"slow down": (503, "SlowDown"), "error": (500, "InternalError"), "denied": (403, "AccessDenied")}


class Proxy(ThreadingHTTPServer):
    """`choose(method, path)` names the fault for a request, or None."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Forwarding)
        self.upstream, self.choose, self.faults = upstream.removeprefix("http://"), lambda *_: None, Counter()

    def handle_error(self, *_):
        """Clients hang up on it."""


class Forwarding(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.choose(self.command, self.path)
        self.server.faults[fault] += 1
        if fault in REFUSALS:
            status, code = REFUSALS[fault]
            content = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()
            headers = [("Content-Length", len(content))]
        else:
            upstream = HTTPConnection(self.server.upstream)
            upstream.request(self.command, self.path, body, dict(self.headers))
            reply = upstream.getresponse()
            status, content = reply.status, reply.read()
            headers = [header for header in reply.getheaders() if header[0] != "Transfer-Encoding"]
            headers += [] if reply.getheader("Content-Length") else [("Content-Length", len(content))]
            upstream.close()
        self.close_connection = fault in ("lost reply", "cut short")
        if fault != "lost reply":
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content[: len(content) // 2] if fault == "cut short" else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward


@pytest.fixture
def proxy(minio):
    with Proxy(minio.endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pods(tmp_path_factory, minio, proxy, catalog):
    pods = Pods(tmp_path_factory.mktemp("pods"), minio)
    pods.env |= {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{proxy.server_port}",
        "MEDKG__MAINTENANCE__COMPACT_AT_FILES": "2",
    }
    return pods


def test_errors_lost_replies_and_outages_lose_and_double_nothing(pods, proxy, med, monkeypatch):
    draw, written, kinds = random.Random(1), set(), cycle(("slow down", "error", "lost reply", "cut short"))
    run = ("run", "--skip=embed", "--skip=publish", night(med, 0))

    def unreliable(method, path):
        # The worst case: a commit is made, and its writer never hears of it.
        if method == "PUT" and path.endswith(".json") and path not in written and draw.random() < 0.3:
            written.add(path)
            return "lost reply"
        return next(kinds) if draw.random() < 0.01 else None

    def fails(method, table):
        proxy.choose = lambda verb, path: "denied" if verb == method and f"/{table}" in path else None
        result = pods(*run)
        assert (result.code, "run again to resume" in result.err) == (1, True), result.err

    fails("PUT", "blocks/_delta_log/00000000000000000001")
    fails("GET", "documents/part")  # inside a document's work, where it is not that document's fault
    proxy.choose = unreliable
    ends = []
    while not ends or ends[-1].code:
        ends.append(pods(*run))
        assert len(ends) < 9, [end.err for end in ends]
    assert min(proxy.faults[fault] for fault in ("slow down", "error", "lost reply", "cut short")) > 0

    proxy.choose = lambda *_: None
    med(*run)
    pods.done("verify", "--only", "lakehouse")
    for name, value in pods.env.items():
        monkeypatch.setenv(name, value)
    assert shown(pods.home) == shown(med.home)
