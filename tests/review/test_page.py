import signal
import subprocess

import httpx
import pytest
from litestar.testing import TestClient
from playwright.sync_api import expect

from jobs.review.desk import Desk
from jobs.review.page.app import review_app
from schemas.home import Home
from tests.browser import PHONE, page, scrolls_sideways, serious_faults  # noqa: F401
from tests.review.stock import addresses

TOKEN = {"Authorization": "Bearer secret"}


def test_only_the_page_itself_is_answered(unreviewed):
    desk = Desk(Home(unreviewed.home), "ada")
    (address,) = addresses(desk, "doses", "amount = 5")
    with TestClient(review_app(desk, "secret", b"", None), base_url="http://127.0.0.1:8000") as client:
        (card,) = client.post("/calls/cards", json=[address], headers=TOKEN).json()
        order = {"address": address, "seen": card["seen"], "order": {"verdict": "reject"}}
        for headers, status in [
            ({}, 401),
            ({"Authorization": "Bearer secreT"}, 401),
            (TOKEN | {"Origin": "https://other.example"}, 403),
            (TOKEN | {"Origin": "http://127.0.0.1:9000"}, 403),
            (TOKEN | {"Origin": "null"}, 403),
            (TOKEN | {"Host": "127.0.0.1.other.example:8000"}, 403),
        ]:
            assert client.post("/calls/decisions", json=order, headers=headers).status_code == status
            assert client.get("/calls/queues", headers=headers).status_code == status
        assert client.get("//calls/queues/").status_code in (401, 404)
        assert "look again" in client.post("/calls/decisions", json=order | {"seen": "other"}, headers=TOKEN).text
        assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]
    assert not (unreviewed.home / "lakehouse" / "review_decisions").exists()


def test_a_sitting_by_keyboard(own, page):  # noqa: F811
    def press(key, then):
        expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=60_000)
        page.keyboard.press(key)
        expect(page.locator("body")).to_contain_text(then, timeout=60_000)

    with subprocess.Popen(
        [*own.command, "review", "page", "--author", "ada"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page.goto(address := server.stdout.readline().strip())
            press("c", "Escape cancels")
            assert ("#" in page.url, page.locator("img").count(), page.locator("mark").count()) == (False, 0, 2)
            expect(page.locator(".words").first).to_contain_text("<img src=x")
            assert serious_faults(page) == []
            page.get_by_label("value", exact=True).select_text()
            page.keyboard.type("0.81")
            press("Enter", "does not print 0.81")
            for column, value in {"value": "0.8", "ci_low": "0.7", "ci_high": "0.9"}.items():
                page.get_by_label(column, exact=True).fill(value)
            press("Enter", "Nothing waits")
            press("]", "outside its own interval")
            press("r", "Creatinine below")
            press("u", "Undone")
            press("[", "Nothing waits")
            press("[", "Nothing waits")
            press("[", "all 2 in this document")
            page.set_viewport_size(PHONE)
            assert (serious_faults(page), scrolls_sideways(page)) == ([], False)
            press("Shift+Digit2", "3 mentions")
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0
    with pytest.raises(httpx.ConnectError):
        httpx.get(address, trust_env=False)
    assert own.column("SELECT review FROM effects ORDER BY doc_id, outcome") == [None, None, "corrected"]
    assert own.column("SELECT DISTINCT concept_id FROM mentions WHERE review = 'corrected'") == ["MONDO:0005154"]
    assert own("status", "--json").json()["snapshot_is_current"]
