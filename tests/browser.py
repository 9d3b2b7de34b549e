"""The system's Chromium, driven by Playwright. A test module takes it with `from tests.browser import page`."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from schemas.service import is_loopback

PHONE = {"width": 360, "height": 740}
# Chromium's own traffic never meets a page's routes, so no name but this machine's resolves either.
_ARGUMENTS = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server")


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        if os.environ.get("CI"):
            pytest.fail("chromium is not on the PATH")
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=_ARGUMENTS) as open_:
        yield open_


def is_outside(url):
    parts = urlsplit(url)
    return parts.scheme not in ("file", "data", "blob") and not is_loopback(parts.hostname or "")


@contextmanager
def tab(browser, **options):
    """A page with cookies of its own. It fails on leaving if it asked another host, broke its policy or threw."""
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with browser.new_context(service_workers="block", **options) as context:
        context.route(is_outside, refuse)
        context.on("weberror", lambda thrown: faults.append(f"threw {thrown.error}"))
        context.on("console", lambda said: faults.append(said.text) if "Content Security Policy" in said.text else None)
        context.set_default_timeout(60_000)
        yield context.new_page()
    assert not faults, faults


@pytest.fixture
def page():
    """Chromium ends with the test: while Playwright runs, this thread can start no other event loop."""
    with chromium() as browser, tab(browser) as opened:
        yield opened


def serious_faults(page):
    """What axe finds serious or critical on the page as it stands, each with its first place."""
    found = Axe().run(page).response["violations"]
    grave = (fault for fault in found if fault["impact"] in ("serious", "critical"))
    return [
        f"{fault['id']}: {fault['nodes'][0]['html'][:200]} {fault['nodes'][0]['failureSummary']}" for fault in grave
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
