import time
from xml.sax.saxutils import quoteattr

import pytest
from lxml import etree

from schemas.errors import BadInputError
from tests.records import parsed, texts

PROSE = "<p>Adults with gout should be offered a urate-lowering drug.</p>"


def page(body, head="<title>Gout | Joint Society</title>"):
    return f"<!DOCTYPE html><html lang='en'><head>{head}</head><body>{body}</body></html>"


def summary(**fields):
    fields = {"Guideline Title": "<div>Care of gout.</div>", **fields}
    inner = "".join(f"<Field Name={quoteattr(n)}><FieldValue Value={quoteattr(v)}/></Field>" for n, v in fields.items())
    return f'<Version><Section Name="Recommendations">{inner}</Section></Version>'


@pytest.mark.parametrize("wrapper", ["<main>{}</main>", "<div class='has-sidebar'>{}</div>", "<form>{}</form>"])
def test_the_site_around_a_page_is_dropped_and_locators_still_fit(wrapper):
    content = (
        f"<div class='share-bar'><p>Tell a friend</p></div><h1>Gout</h1><script>x = 1</script><div>{PROSE * 3}</div>"
    )
    markup = page(f"<header>Society</header><nav>Home</nav>{wrapper.format(content)}<div id='footer'>Contact</div>")
    builder = parsed("guideline_page", markup)
    assert [block.text[:6] for block in builder.blocks] == ["Gout", "Adults", "Adults", "Adults"]
    for block in builder.blocks:
        assert etree.HTML(markup).xpath(block.locator)[0].text == block.text


def test_a_page_states_its_identity():
    head = (
        '<title>Gout</title><link rel="canonical" href="https://example.org/g/7"><meta name="citation_doi" content="10.1/A">'
        '<meta name="DC.date" content="2021-03-04"><meta property="og:site_name" content="Joint Society">'
        '<link rel="license" href="https://creativecommons.org/licenses/by-nc/4.0/">'
    )
    document = parsed("guideline_page", page(PROSE, head)).document
    assert (document.source, document.source_id, document.doi) == ("guideline", "https://example.org/g/7", "10.1/a")
    assert (document.year, document.licence, document.publisher) == (2021, "CC BY-NC 4.0", "Joint Society")


def test_headings_lists_tables_and_marks():
    builder = parsed(
        "guideline_page",
        page(
            "<h2>Drugs</h2><p><b>First line</b></p><ul><li>Stop below 3 × 10<sup>9</sup>/L of white cells<ul>"
            "<li>HR 0.74<sup><a href='#r'>12</a></sup></li></ul></li></ul><h2>Doses</h2><table><tr><th>Drug<th colspan=2>Dose"
            "<tr><td>A<td><div>12</div><div>4</div><td>mg</table>"
        ),
    )
    assert [(b.path, b.depth, b.text) for b in builder.blocks if b.block_type == "list_item"] == [
        ("Drugs > First line", 1, "Stop below 3 × 10⁹/L of white cells"),
        ("Drugs > First line", 2, "HR 0.74 [12]"),
    ]
    assert texts(builder, "table") == ["Drug | Dose | \nA | 12; 4 | mg"]


def test_a_table_that_only_lays_out_prose_becomes_sections():
    rows = "".join(f"<tr><th>{body}<br>(2020)</th><td><h3>Diet</h3>{PROSE * 2}</td></tr>" for body in ("AB", "CD"))
    builder = parsed("guideline_page", page(f"<h2>Compared</h2><table>{rows}</table>{PROSE}"))
    paths = [block.path for block in builder.blocks if block.block_type == "paragraph"]
    assert paths == [*["Compared > AB (2020) > Diet"] * 2, *["Compared > CD (2020) > Diet"] * 2, "Compared"]


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (page("<h1>Page not found</h1><p>We could not find the page that you asked for.</p>"), "error page"),
        (page(PROSE, "<title>Just a moment...</title>"), "error page"),
        (page("<nav>A very long menu of many other pages</nav><div id=app></div>"), "no prose"),
        (page("<p>You need to enable JavaScript to run this app.</p>"), "no prose"),
        (page("<div>" * 5000 + PROSE), "too deep"),
    ],
    ids=range(5),
)
def test_a_page_without_a_guideline_is_refused(markup, cause):
    with pytest.raises(BadInputError, match=cause):
        parsed("guideline_page", markup)


def test_pages_are_known_by_content_and_keep_their_dashes(med):
    med.write("site/index.html", page("<p>The hazard ratio lay within 0.69–0.90 here.</p>").encode("cp1252"))
    med.write("site/index_files/app.js", "var x = 1")
    med.write("site/cut", page(PROSE, "<title>Cut</title>")[:-18])
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    cut, whole = med.sql("SELECT text, flags FROM documents ORDER BY title")
    assert (cut["flags"], whole["flags"], whole["text"][-15:]) == (["page_may_be_cut_short"], [], "0.69–0.90 here.")


def test_a_summary_is_read_through_its_escaped_html():
    fields = {
        "Major Recommendations": "<ul><li>Treat at \xe2\x89\xa56 mg/dL &amp; above</li></ul>",
        "Date Released": "2002 Jul (revised 2013 Nov 9)",
        "Guideline Developer(s)": "Joint Society - Medical Specialty Society",
        "Copyright Statement": "<p>No restrictions.</p>",
    }
    builder = parsed("guideline_summary", summary(**fields))
    document, item = builder.document, builder.blocks[2]
    assert (document.title, document.revision, document.year) == ("Care of gout.", "2013-11-09", 2013)
    assert (document.publisher, document.licence) == ("Joint Society", "No restrictions.")
    assert (item.text, item.locator) == (
        "Treat at ≥6 mg/dL & above",
        "/Version/Section/Field[2]/FieldValue/@Value#/ul/li",
    )


def test_a_repetitive_page_takes_linear_time():
    def seconds(count):
        start = time.process_time()
        parsed("guideline_page", page(PROSE + "<a href='" + "share" * count + "'>a</a><p>" + "2020 <meta " * count))
        return time.process_time() - start

    assert seconds(40_000) < 40 * max(seconds(4_000), 0.01)


def test_the_real_guidelines_and_devices_reject_nothing(med, shared):
    sources = shared / "sources"
    paths = [sources / "guidelines", sources / "devices", sources / "openfda/faers_event_4562564.json"]
    result = med("run", *[f"--skip={stage}" for stage in ("chunk", "extract", "embed", "publish")], *paths)
    assert result.code == 0, result.err
    counts = med.sql("SELECT source, count(*) AS n FROM documents GROUP BY source")
    assert {row["source"]: row["n"] for row in counts} == {"guideline": 220, "gudid": 3131, "faers": 1}
