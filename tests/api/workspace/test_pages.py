import re

import pytest

from api.workspace.addresses import address, quote_address
from tests.api.workspace.collection import (
    ARTICLE,
    EVENTS,
    LONG_TRIAL,
    NOTE,
    TRIAL,
    link,
    read,
    texts,
    words,
)
from tests.records import study

EMPAGLIFLOZIN, HEART_FAILURE = "UNII:HDC1R2M35U", "MONDO:0005252"


def results_of(site, first):
    """Through all pages: the titles among the best matches, and those past them."""
    best, further, following = [], [], [first]
    while following:
        page = read(site, following[0])
        past = page.xpath("//div[starts-with(normalize-space(h2), 'Weaker')]/following-sibling::article")
        for result in page.xpath("//article"):
            (further if result in past else best).append(result.xpath("h3/a/@href")[0])
        following = page.xpath("//a[@rel='next']/@href")
    return best, further


@pytest.mark.parametrize(
    "first", ["/search?q=empagliflozin", "/search?q=empagliflozin&kind=trial", "/search?q=numbats"]
)
def test_a_facet_counts_what_a_click_on_it_leaves(site, first):
    choices = read(site, first).xpath("//nav[@id='facets']//a[not(@aria-current)]")
    assert len(choices) > 4
    for choice in choices:
        best, _ = results_of(site, choice.get("href"))
        assert len(set(best)) == len(best) == int(choice[1].text), words(choice)


def test_a_narrowed_search_goes_on_past_the_best_matches(site, collection):
    page = read(site, "/search?q=numbats")
    assert texts(page, "//h2[@id='results']") == ["The 100 best matches"]
    best, further = results_of(site, link(page, "2010–2014"))
    of_the_period = collection.column("SELECT '/documents/' || doc_id FROM documents WHERE year BETWEEN 2010 AND 2014")
    assert best and further and sorted(best + further) == sorted(of_the_period)


def test_an_excerpt_leads_to_its_own_words(site):
    for passage in read(site, "/search?q=wombat+termites+stroke").xpath("//div[@class='passage'][p[@class='source']]"):
        marked = texts(read(site, link(passage, "Show in the source")), "//mark")
        assert marked == [words(passage.find("p")).strip("… ")]


def test_offsets_count_code_points(site):
    text = site.get(address("/v1/documents", NOTE, "text")).json()["text"]
    start = text.index("𝛽-blockers")
    assert texts(read(site, quote_address(NOTE, start, start + 10)), "//mark[@id='quote']") == ["𝛽-blockers"]


def cells(page):
    return [
        [(words(cell), int(cell.get("rowspan", 1)), int(cell.get("colspan", 1))) for cell in row]
        for row in page.xpath("//table//tr")
    ]


def test_merged_cells_and_a_cell_with_a_bar_keep_numbers_under_their_heads(site):
    head = [[("Event", 2, 1), ("Drug", 1, 2), ("Placebo", 1, 2)], [(name, 1, 1) for name in ("Any", "Severe") * 2]]
    first, second = ([(text, 1, 1) for text in row] for row in (("11", "12", "13", "14"), ("quokka", "", "23", "24")))
    assert cells(read(site, f"/documents/{ARTICLE}"))[:5] == [
        *head,
        [("In children", 1, 5)],
        [("Rash | itch", 2, 1), *first],
        second,
    ]
    # Shown alone, a row takes its subheading, and the cell that reaches down into it.
    found = read(site, "/search?q=quokka")
    assert cells(found) == [*head, [("In children", 1, 5)], [("Rash | itch", 1, 1), *second]]
    assert texts(found, "//p[@class='caption']") == ["Events, %"]


def test_a_row_comes_with_a_header_that_its_source_does_not_mark(site):
    assert texts(read(site, "/search?q=bilby"), "//th | //td") == [
        "Reaction",
        "Drug (%)",
        "Placebo (%)",
        "Bilby",
        "7",
        "3",
    ]
    cells = texts(read(site, "/search?q=dingo"), "//th | //td")
    assert (cells[:3], cells[-3:]) == (["Reaction", "1 year", "2 years"], ["Dingo", "7", "3"])


def test_a_long_table_comes_in_parts_that_each_have_its_header(site):
    following, events, parts = [f"/documents/ctgov:{LONG_TRIAL}"], set(), 0
    while following:
        page, parts = read(site, following[0]), parts + 1
        assert texts(page, "(//thead)[last()]//th")[-2:] == ["Empagliflozin", "Placebo"]
        events.update(texts(page, "//td[starts-with(., 'Event number')]"))
        following = page.xpath("//a[@rel='next']/@href")
    whole = read(site, link(page, "Show the whole"))
    assert parts > 1 and len(events) == EVENTS == len(whole.xpath("//td[starts-with(., 'Event number')]"))


def test_a_quote_across_two_parts_is_shown_whole(site):
    doc_id = f"ctgov:{LONG_TRIAL}"
    quote = site.get(f"/v1/documents/{doc_id}/text?start_char=59800&end_char=60200").json()["text"]
    marked = "".join(texts(read(site, quote_address(doc_id, 59_800, 60_200)), "//mark"))
    assert marked.replace(" ", "") == re.sub(r"[|\s]", "", quote)


def test_a_study_words_its_results_with_what_they_need(site):
    page = read(site, f"/studies/{TRIAL}")
    death, stroke, falls, retracted = texts(page, "//div[contains(@class, 'effect')]")
    assert "HR 0.79 (95.03% CI 0.69 to 0.90)" in death and "Empagliflozin against Placebo" in death
    assert "non-inferiority" in stroke and "does not show benefit" in stroke
    assert falls.startswith("Doubtful: the value lies outside its own interval")
    assert retracted.startswith("Retracted") and page.xpath("//details[not(@open)]//a[contains(., '0.11')]")
    assert "0.79" in texts(read(site, link(page, "HR 0.79")), "//mark")[0]
    assert link(page.xpath("//aside")[0], "A trial") == f"/studies/{LONG_TRIAL}"


def test_a_study_shows_the_commonest_events_with_every_arm(site):
    page = read(site, f"/studies/{LONG_TRIAL}")
    assert texts(page, "//tr[td='Sepsis']/td")[-2:] == ["200/500", "3/400"]
    assert f"The 8 events that affected the most people, of {EVENTS + 1:,}." in texts(page, "//p")


def test_a_concept_counts_studies_by_role_and_each_count_leads_to_its_list(site):
    drug_class = read(site, link(read(site, f"/concepts/{EMPAGLIFLOZIN}"), "Sodium-Glucose"))
    assert link(drug_class, "empagliflozin") == f"/concepts/{EMPAGLIFLOZIN}"
    assert texts(drug_class, "//dl[@class='figures']//*[self::dt or self::dd]") == [
        "Studies that test it",
        "2",
        "As a comparator",
        "1",
    ]
    assert link(drug_class, "heart failure") == f"/concepts/{HEART_FAILURE}"
    assert link(drug_class, "Empagliflozin <img") == f"/documents/{ARTICLE}"
    sepsis = read(site, link(read(site, "/concepts?q=sepsis").xpath("//ul[contains(@class, 'rows')]")[0], ""))
    for page in (drug_class, sepsis, read(site, f"/concepts/{HEART_FAILURE}")):
        counts = page.xpath("//dd/a | //a[@class='count']")
        assert counts
        for count in counts:
            assert len(read(site, count.get("href")).xpath("//ul[@class='rows']/li")) == int(words(count).split()[0])


def test_an_answer_leads_to_its_source_and_no_answer_says_why(site):
    page = read(site, address("/ask", q=f"What was the hazard ratio for death in {TRIAL}?"))
    assert "0.79" in texts(read(site, link(page, "Show in the source")), "//mark")[0]
    reason = site.post("/v1/answer", json={"q": "What is the dose of warfarin?"}).json()["reason"]
    assert reason[1:] in words(read(site, "/ask?q=What+is+the+dose+of+warfarin%3F"))


def test_coverage_agrees_with_sql_and_quotes_no_input(site, collection):
    coverage = site.get("/v1/coverage").json()
    sources = collection.sql("SELECT source, count(*) AS n FROM documents GROUP BY ALL")
    assert {row["source"]: row["n"] for row in sources} == {
        name: sum(years.values()) for name, years in coverage["years"].items()
    }
    assert coverage["sources"]["pubmed"] == {"documents": 131, "open": 131, "retracted": 1}
    assert coverage["facts"]["effects"] == {"all": 5, "flagged": 1}
    assert coverage["flags"]["effects"] == {"value_outside_interval": 1}
    assert [coverage["links"]["adverse_events"]] == collection.sql(
        'SELECT count(*) AS "all", count(concept_id) AS linked FROM adverse_events'
    )
    page = read(site, "/coverage")
    assert texts(page, "//tr[th='Not well-formed XML']/td") == ["ingest", "1"]
    assert "Secret-name" not in words(page) and "broken.xml" not in words(page)


def test_a_run_that_only_rejects_an_input_reaches_the_coverage(med, serve):
    med.add("trial.json", study())
    assert med.add("empty.txt", " ").code == 1
    assert sum(sum(causes.values()) for causes in serve(med).get("/v1/coverage").json()["dead_letters"].values()) == 1


@pytest.mark.parametrize(
    ("asked", "status", "said"),
    [
        ("/documents/ctgov:NCT0", 404, "no document"),
        (f"/documents/{ARTICLE}?start=5", 400, "both"),
        (f"/documents/{ARTICLE}?start=5&end=99999", 404, "no part of the document"),
        (f"/documents/{ARTICLE}?part=2", 404, "no part 2"),
        ("/studies/NCT0", 404, "No record"),
        ("/studies?drug=NO:SUCH", 404, "no concept"),
        ("/search?q=a&years=2021", 400, "multiple of 5"),
        ("/search?q=a&knid=label", 400, "no parameter"),
        ("/search?q=" + "a" * 2001, 400, "2000"),
        ("/nowhere", 404, "nothing at this path"),
    ],
    ids=range(10),
)
def test_a_failure_is_a_page_that_says_why(site, asked, status, said):
    assert said in words(read(site, asked, status, headers={"Accept": "text/html"}))


def test_a_program_still_gets_a_problem_for_an_unknown_path(site):
    assert (
        site.get("/nowhere").json()["status"]
        == site.get("/v1/nowhere", headers={"Accept": "text/html"}).json()["status"]
        == 404
    )


def test_a_brief_cites_spans_that_hold_its_numbers(site):
    asked = {"topic": "empagliflozin in heart failure", "since": "2020-01-01"}
    brief = site.get("/v1/dossier", params=asked).json()
    (number,) = re.findall(r"HR 0\.79 [^[]+\[(\d+)\] \(95\.03% interval\)", brief["sections"][0]["text"])
    (cited,) = (each for each in brief["citations"] if each["number"] == int(number))
    span = site.get(
        f"/v1/documents/{cited['doc_id']}/span", params={name: cited[name] for name in ("start_char", "end_char")}
    )
    assert "0.79" in span.json()["quote"]
    rest = site.get("/v1/dossier", params=asked | {"section": brief["other_sections"]}).json()
    assert rest["other_sections"] == [section["id"] for section in brief["sections"]] == ["main", "changes"]


def test_an_unknown_topic_gets_suggestions_that_have_a_dossier(site):
    suggested = read(site, "/dossier?q=empagliflozin+in+gout").xpath("//ul[@class='chips']//a/@href")
    assert "0.79" in words(read(site, suggested[0]))
    assert site.get("/v1/dossier?topic=empagliflozin+in+gout").status_code == 404
