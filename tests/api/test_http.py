import asyncio
import gc
import json
import re
import weakref
from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Event

import httpx
import pytest

import api.live
import api.operations.texts
from retrieval.opening import open_snapshot
from tests.api.licensed import FULL, OPEN, PUBLIC, RESTRICTED
from tests.api.serving import listening, wait_until
from tests.records import study


def problem(reply):
    assert reply.headers["content-type"] == "application/problem+json"
    body = reply.json()
    assert (body["status"], body["request_id"]) == (reply.status_code, reply.headers["x-request-id"])
    return body["status"], body["detail"]


def test_errors_have_one_shape(client):
    assert problem(client.get("/v2/nothing"))[0] == problem(client.get("/v1/documents/none"))[0] == 404
    refused = client.delete("/v1/documents")
    assert (problem(refused)[0], "GET" in refused.headers["allow"]) == (405, True)
    assert problem(client.post("/v1/link", content=b"x" * 600_000)) == (413, "the body is over the limit of 512 kB")
    assert problem(client.post("/v1/link", content=iter([b"x" * 100_000] * 6)))[0] == 413
    assert "50000" in problem(client.post("/v1/link", json={"text": "x" * 50_001}))[1]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"null",
        b'{"text": 1}',
        b'{"text": "\\ud800"}',
        b'{"text": "\xff"}',
        b"[" * 100_000,
        '{"text": "a"}'.encode("utf-16"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_a_400(client, body):
    assert problem(client.post("/v1/link", content=body))[0] == 400


def test_a_refusal_lists_what_would_do(client):
    def said(body):
        return problem(client.post("/v1/search", json={"q": "x", **body}))[1]

    assert "it takes q, topK, intent" in said({"top_k": 1})
    assert "it takes source, doc_types" in said({"filters": {"year": 2020}})
    assert "adverse_event" in said({"intent": "ae"})
    assert "registry" in said({"filters": {"doc_types": ["trial"]}})
    assert "WIN_RATIO" in problem(client.get("/v1/facts/effects?measure=hr"))[1]
    assert "/fhir/metadata" in client.get("/fhir").json()["issue"][0]["diagnostics"]


def test_documents_are_found_by_ids_as_people_write_them(guarded):
    for given, doc_id in (
        ({"source_id": "nct99999001"}, "ctgov:NCT99999001"),
        ({"source_id": "pmc999999003"}, OPEN),
        ({"pmcid": "999999003"}, OPEN),
        ({"pmid": "PMID: 8"}, "pubmed:8"),
    ):
        found = guarded.get("/v1/documents", params=given, headers=FULL).json()["items"]
        assert [each["doc_id"] for each in found] == [doc_id]


def test_json_is_read_as_curl_and_powershell_send_it(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post("/v1/link", content=BOM_UTF8 + b'{"text": "asthma"}', headers=form).json()["mentions"]


def test_a_request_id_is_kept_if_it_is_one(client):
    assert client.get("/v1/health", headers={"X-Request-ID": "abc-1"}).headers["x-request-id"] == "abc-1"
    assert len(client.get("/v1/health", headers={"X-Request-ID": "a <b>"}).headers["x-request-id"]) == 36


def test_replies_are_zipped_and_tagged(client):
    zipped, plain = (client.get("/v1/documents", headers={"Accept-Encoding": each}) for each in ("gzip", "identity"))
    assert (zipped.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert (zipped.content, zipped.headers["etag"]) == (plain.content, plain.headers["etag"])
    held = {"If-None-Match": f'"other", {plain.headers["etag"]}'}
    again = client.get("/v1/documents", headers=held)
    assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", plain.headers["etag"])
    assert client.get("/v1/documents?limit=1", headers=held).status_code == 200


def test_one_tiers_tag_or_cached_reply_never_serves_another(guarded):
    for doc_id, expected in ((RESTRICTED, 200), (OPEN, 304)):
        full = guarded.get(f"/v1/documents/{doc_id}/text", headers=FULL)
        assert ("private" in full.headers["cache-control"], "Authorization" in full.headers["vary"]) == (True, True)
        held = {"If-None-Match": full.headers["etag"]}
        assert guarded.get(full.url, headers=PUBLIC | held).status_code == expected
        assert guarded.get(full.url, headers=held).status_code == 401


def test_the_docs_page_loads_nothing_and_its_links_lead_somewhere(client):
    page = client.get("/docs").text
    assert not re.search(r"<script|<link|src=|@import|url\(|https?://", page)
    assert set(re.findall('href="#([^"]+)"', page)) <= set(re.findall('id="([^"]+)"', page))
    assert all(f"</span> {path}</h3>" in page for path in client.get("/openapi.json").json()["paths"])


def test_it_starts_unready_and_follows_the_snapshot_with_no_error(med, monkeypatch):
    monkeypatch.setattr(api.live, "POLL_SECONDS", 0.02)
    opened = []
    monkeypatch.setattr(api.live, "open_snapshot", lambda home: opened.append(new := open_snapshot(home)) or new)
    with listening(med) as address, httpx.Client(base_url=address, timeout=60) as client, ThreadPoolExecutor(2) as pool:
        assert client.get("/v1/health/live").json() == {"status": "ok"}
        for unready in (client.get("/v1/health"), client.get("/v1/studies")):
            assert (problem(unready)[0], unready.headers["retry-after"]) == (503, "5")
        med.add("1.json", study("NCT99999001"))
        wait_until(lambda: client.get("/v1/health").is_success)
        head = client.head("/v1/studies")
        assert (head.status_code, head.content) == (200, b"")

        def follow():
            seen = []
            while seen[-1:] != [2]:
                seen.append(len(client.get("/v1/studies").raise_for_status().json()["items"]))
                Event().wait(0.02)
            return set(seen)

        old = weakref.ref(opened[0])
        opened.clear()
        follower = pool.submit(follow)
        med.add("2.json", study("NCT99999002"))
        assert follower.result(60) == {1, 2}
        wait_until(lambda: gc.collect() >= 0 and old() is None, 10)  # or its removed files would keep their disk space

        manifest = json.loads((current := med.home / "snapshot" / "current.json").read_text())
        (med.home / "snapshot" / manifest["generation"]).rename(med.home / "snapshot" / "broken")
        damaged = med.home / "snapshot" / "broken" / "hidden.json"
        damaged.write_bytes(b"?" * damaged.stat().st_size)
        current.write_text(json.dumps(manifest | {"generation": "broken"}))
        wait_until(lambda: 'snapshot_openings_total{result="failed"}' in client.get("/metrics").text)
        assert len(client.get("/v1/studies").json()["items"]) == 2


def test_overload_is_refused_at_once_and_a_slow_client_holds_no_thread(demo, monkeypatch):
    started, released = Event(), Event()

    def slow(text, _catalog):
        if text == "slow":
            started.set()
            released.wait(60)
        return []

    async def overload(address):
        _, stalled = await asyncio.open_connection("127.0.0.1", httpx.URL(address).port)
        stalled.write(b"POST /v1/link HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        async with httpx.AsyncClient(base_url=address, timeout=60) as client:
            working = asyncio.create_task(client.post("/v1/link", json={"text": "slow"}))
            await asyncio.to_thread(started.wait, 60)
            others = [asyncio.create_task(client.get("/v1/studies")) for _ in range(5)]
            for refused in islice(asyncio.as_completed(others), 3):
                reply = await refused
                assert (problem(reply)[0], reply.headers["retry-after"]) == (503, "1")
            assert (await client.get("/v1/health")).status_code == 200
            assert (await client.get("/metrics")).status_code == 200
            released.set()
            statuses = [reply.status_code for reply in await asyncio.gather(working, *others)]
            stalled.close()
            return sorted(statuses), (await client.get("/v1/studies")).status_code

    monkeypatch.setattr(api.operations.texts, "link", slow)
    with listening(demo, service={"threads": 1, "queue": 2, "wait_seconds": 60}) as address:
        try:
            assert asyncio.run(overload(address)) == ([200, 200, 200, 503, 503, 503], 200)
        finally:
            released.set()
