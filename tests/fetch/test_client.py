import gzip
import logging
import socket
import time
from email.utils import formatdate

import httpx
import pytest
from msgspec import structs

from jobs.fetch.errors import AllowanceError, RefusedError, SourceError, TransientError
from jobs.fetch.http import addresses
from jobs.fetch.http.client import Call, Client
from jobs.fetch.sources import open_source
from schemas.adapters import Authentication, Rate
from schemas.home import Home
from schemas.settings import Limits
from tests.replay.server import Refusal, Response, Site

KEY = "s3cr3t/key+0123"


@pytest.fixture
def elsewhere():
    server = Site({"/file": "elsewhere"})
    yield server
    server.close()


@pytest.fixture
def get(site, tmp_path):
    """Asks `site`, as a source with a key."""

    def send(path, kind="parameter", resolver=lambda host: ["127.0.0.1"], **settings):
        source = open_source(Home(tmp_path), "gudid")
        adapter = structs.replace(source.adapter, authentication=Authentication(kind=kind, name="token"))
        usual = {"base_url": site.url, "key": KEY, "rate": Rate(requests=1000), "retry_seconds": 0.001}
        client = Client(structs.replace(source, adapter=adapter, **usual | settings), resolver)
        return client.send(Call(httpx.URL(site.url + path), limit="record_mb"), lambda reply: reply.body.read())

    return send


def redirect(target):
    return Response(status=302, headers={"Location": target})


@pytest.mark.parametrize(
    "answer",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::",
        "::1",
        "fe80::1",
        "fc00::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_a_name_with_any_private_answer_is_refused(answer):
    url = httpx.URL("https://files.test/a")
    assert addresses.public_address(url, lambda host: ["93.184.216.34"]) == "93.184.216.34"
    with pytest.raises(SourceError, match="private address"):
        addresses.public_address(url, lambda host: ["93.184.216.34", answer])


def test_a_redirect_may_lead_to_the_sources_own_origin_and_no_other_private_one(get, site, elsewhere):
    site.files = {"/own": redirect("/file"), "/file": "own", "/away": redirect(f"{elsewhere.url}/file")}
    site.files["/scheme"] = redirect("file:///a")
    assert get("/own") == b"own"
    with pytest.raises(SourceError, match="private address"):
        get("/away")
    with pytest.raises(SourceError, match="no web address"):
        get("/scheme")
    assert elsewhere.log == []


@pytest.mark.parametrize("kind", ["parameter", "header", "bearer"])
def test_another_host_is_reached_at_the_address_checked_and_gets_no_key(get, site, elsewhere, monkeypatch, kind):
    """Here loopback stands for a public address. A second look-up of the name could be answered otherwise."""
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")
    looked_up, system_lookup = [], socket.getaddrinfo

    def only_numbers(host, *rest, **options):
        assert host == "127.0.0.1"
        return system_lookup(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_numbers)
    host = elsewhere.url.replace("http://127.0.0.1", "files.test")
    site.fault = lambda request, _: redirect(f"http://{host}/file?{request.target.partition('?')[2]}")
    assert get("/a", kind, lambda name: looked_up.append(name) or ["127.0.0.1"]) == b"elsewhere"
    assert looked_up == ["files.test"] and elsewhere.log[0].headers["host"] == host
    assert "s3cr3t" in str(site.log[0]) and "s3cr3t" not in str(elsewhere.log)

    site.fault = lambda *_: redirect(str(httpx.URL(f"http://{host}/file", params={"page": KEY})))
    with pytest.raises(SourceError, match="would pass the key on"):
        get("/a", kind)
    assert len(elsewhere.log) == 1


def test_an_echoed_key_reaches_no_error_and_no_log(get, site, caplog):
    caplog.set_level(logging.DEBUG)
    site.fault = lambda request, _: Response(f"{'x' * 280} {request.parameters['token']} {request.target}", 400)
    with pytest.raises(RefusedError) as caught:
        get("/a")
    assert "[key]" in str(caught.value) and "s3cr3t" not in str(caught.value) + caplog.text
    assert len(site.log) == 1  # a refusal is not asked again


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for(get, site, as_date):
    until = int(time.time()) + 1.0 if as_date else time.time() + 0.3
    header = formatdate(until, usegmt=True) if as_date else "0.3"
    site.fault = lambda *_: Response("late") if site.log[1:] else Response(status=429, headers={"Retry-After": header})
    assert get("/a") == b"late"
    assert site.log[1].arrived >= until


def test_a_used_up_allowance_fails_at_once(get, site):
    site.files["/a"] = "a"
    rate = Rate(requests=1000, per_day=2)
    assert [get("/a", rate=rate), get("/a", rate=rate)] == [b"a", b"a"]
    with pytest.raises(AllowanceError, match="2 requests a day"):
        get("/a", rate=rate)

    def spent(*_):
        raise Refusal(429, Retry_After="86400")

    site.fault = spent
    with pytest.raises(AllowanceError, match="1,440 minutes"):
        get("/a")
    assert len(site.log) == 3


def test_replies_are_bounded_in_time_and_size(get, site):
    site.files = {
        "/slow": Response("a", delay=1),
        "/large": "a" * (2 << 20),
        "/packed": Response(gzip.compress(bytes(2 << 20)), headers={"Content-Encoding": "gzip"}),
        "/loop": redirect("/loop"),
    }
    with pytest.raises(TransientError, match="timed out"):
        get("/slow", timeout_seconds=0.05, attempts=2)
    for path in ("/large", "/packed"):
        with pytest.raises(SourceError, match=r"raise limits\.record_mb"):
            get(path, limits=Limits(record_mb=1))
    with pytest.raises(SourceError, match="without end"):
        get("/loop")
