import pytest

from api.workspace.addresses import address
from api.workspace.page import File
from api.workspace.routes import PAGES
from tests.api.serving import key_entry, listening
from tests.api.workspace.collection import ARTICLE, LONG_TRIAL, MARKUP, NOTE, TRIAL
from tests.browser import PHONE, chromium, scrolls_sideways, serious_faults, tab

KEY = "medkg_analyst"
SHOWN = {
    "front": "/",
    "search": address("/search", q=f"empagliflozin wombat quokka {MARKUP}"),
    "answers": address("/ask", q=f"What was the hazard ratio for death in {TRIAL}?"),
    "document": f"/documents/{ARTICLE}?start=20&end=200",
    "works": "/documents?about=UNII:HDC1R2M35U&kind=paper",
    "study": f"/studies/{TRIAL}",
    "studies": "/studies?drug=UNII:HDC1R2M35U",
    "concepts": "/concepts?q=heart+failure",
    "concept": "/concepts/UNII:HDC1R2M35U",
    "dossier": "/dossier?q=empagliflozin",
    "unknown topic": address("/dossier", q=f"zzyzx {MARKUP}"),
    "coverage": "/coverage",
    "sign_in": "/sign-in",
    "failure": address("/documents", MARKUP),
}
_IS_SEEN = """element => {
    const box = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture(scope="module")
def served(collection):
    with listening(collection, service={"keys": {"analyst": key_entry(KEY)}}) as url, chromium() as browser:
        yield url, browser


def signed_in(served, **options):
    url, browser = served
    return tab(browser, base_url=url, extra_http_headers={"X-API-Key": KEY}, **options)


def test_by_keyboard_from_signing_in_through_a_search_to_a_highlighted_source(served):
    url, browser = served
    with tab(browser, base_url=url) as page:
        page.goto("/search")
        page.locator("input:focus").fill(KEY)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.evaluate("document.cookie") == ""
        page.locator("input[name=q]:focus").fill("wombat dose")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(":focus").inner_text() == "Show in the source":
                break
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.url.startswith(url + address("/documents", NOTE))
        assert page.locator("mark:focus").inner_text().endswith("The wombat dose was 10 mg.")
        with page.expect_navigation():
            page.get_by_role("button", name="Sign out").click()
        assert page.goto("/coverage").status == 401


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 720}], ids=["phone", "desk"])
def test_a_row_deep_in_a_long_table_is_scrolled_to_under_its_header(served, viewport):
    with signed_in(served, viewport=viewport) as page:
        page.goto(f"/search?q=sepsis+{LONG_TRIAL}")
        with page.expect_navigation():
            page.get_by_role("link", name="Show in the source").first.click()
        assert page.locator("tr.marked mark").all_inner_texts()[-2:] == ["200/500", "3/400"]
        assert page.locator("#quote").evaluate(_IS_SEEN)
        assert page.locator("thead th").filter(has_text="Event").last.evaluate(_IS_SEEN)


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}],
    ids=["light desk", "dark phone"],
)
def test_every_page_is_accessible_fits_and_shows_markup_as_text(served, options):
    assert {page.name for page in PAGES if page.show.__annotations__["return"] is not File} <= SHOWN.keys()
    with signed_in(served, **options) as page:
        for name, path in SHOWN.items():
            reply = page.goto(path)
            assert reply.status == (404 if name == "failure" else 200), name
            assert "default-src 'none'" in reply.headers["content-security-policy"]
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert (serious_faults(page), scrolls_sideways(page)) == ([], False), name
            assert page.locator("[onerror], b:text-is('\"bold\"')").count() == 0, name
            if name in ("search", "document", "works", "study", "concept", "dossier", "unknown topic", "failure"):
                assert MARKUP in page.locator("main").inner_text(), name
            if name == "search":
                assert page.get_by_role("searchbox").input_value().endswith(MARKUP)


def test_from_a_topic_through_a_number_to_its_source_and_to_a_file(served):
    with signed_in(served) as page:
        page.goto("/")
        page.get_by_role("searchbox").fill("empagliflozin in heart failure")
        page.get_by_role("button", name="Dossier").click()
        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Markdown").click()
        assert download.value.suggested_filename == "empagliflozin-in-heart-failure-dossier.md"
        assert "0.79" in download.value.path().read_text()
        page.get_by_text("Download", exact=True).click()
        page.locator("main").get_by_role("link", name="HR 0.79").first.click()
        with page.expect_navigation():
            page.get_by_role("link", name="Show in the source").click()
        assert "0.79" in page.locator("#quote").inner_text() and page.locator("#quote").evaluate(_IS_SEEN)
