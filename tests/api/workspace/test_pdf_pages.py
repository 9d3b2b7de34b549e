import io

import pytest
from PIL import Image, ImageChops

from api.workspace.addresses import address
from tests.api.serving import bearer, key_entry, listening
from tests.api.workspace.collection import read
from tests.browser import chromium, serious_faults, tab
from tests.conftest import Med

SERVICE = {
    "tiers": {"staff": {"texts": ["restricted"]}},
    "keys": {"staff": key_entry("medkg_staff", "staff"), "public": key_entry("medkg_public")},
}
STAFF, PUBLIC = bearer("medkg_staff"), bearer("medkg_public")


def _pdf(*pages):
    """Each page has one line of text, at its own height."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for at, (height, text) in enumerate(pages):
        stream = f"BT /F 12 Tf 90 {height} Td ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {4 + 2 * at} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("printed"))
    pages = (
        (600, "This report tells of the animals of the southern forests."),
        (250, "The wombat was seen at night by all the keepers."),
    )
    med.add("report.pdf", _pdf(*pages))
    for command in (["pdf-text-run"], ["postpdf-start", "--skip", "embed"]):
        result = med(*command)
        assert result.code == 0, result.err
    return med


def test_a_quotes_box_lies_on_its_printed_words(printed):
    with (
        listening(printed, service=SERVICE) as url,
        chromium() as browser,
        tab(browser, extra_http_headers=STAFF) as page,
    ):
        page.goto(f"{url}/search?q=wombat")
        page.get_by_role("link", name="Show in the source").click()
        page.get_by_text("The whole page").click()
        for sheet in page.locator(".sheet").all():
            sheet.scroll_into_view_if_needed()
            image = sheet.get_by_alt_text("Page 2 of the PDF")
            image.evaluate("image => image.decode()")
            drawn = Image.open(io.BytesIO(page.request.get(url + image.get_attribute("src")).body())).convert("L")
            ink = ImageChops.invert(drawn).point(lambda shade: shade > 100).getbbox()
            frame, box = image.bounding_box(), sheet.locator("rect").bounding_box()
            left, top = box["x"] - frame["x"], box["y"] - frame["y"]
            shown = [edge * frame["width"] / drawn.width for edge in ink]
            assert [left, top, left + box["width"], top + box["height"]] == pytest.approx(shown, abs=8)
        assert page.locator(".sheet").count() == 2 and serious_faults(page) == []


def test_a_page_needs_a_tier_that_covers_the_document(printed, serve):
    client, (doc_id,) = serve(printed, service=SERVICE), printed.column("SELECT doc_id FROM documents")
    first, third = (address("/documents", doc_id, "pages", number) for number in "13")
    assert client.get(first, headers=PUBLIC).status_code == 403
    assert read(client, address("/documents", doc_id), headers=PUBLIC).xpath("//*[contains(@href, '/pages/')]") == []
    assert {client.get(each, headers=STAFF).status_code for each in (third, f"{first}?top=60&bottom=40")} == {404}
