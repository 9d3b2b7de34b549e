import csv
import json
import re
from datetime import UTC, datetime, timedelta

import docx
import lxml.html
import pytest
from markdown_it import MarkdownIt

from briefing.compose import compose
from retrieval.access import Access
from retrieval.opening import open_snapshot
from schemas.errors import MedkgError
from schemas.home import find_home
from tests.briefing.reading import Written, statements
from tests.briefing.trials import death, report, trial
from tests.browser import PHONE, chromium, scrolls_sideways, serious_faults, tab
from tests.conftest import Med
from tests.records import adverse_events, citation, citations, hazard_ratio, outcome

ODD = "=1+1 <img src=x> [a](b) *c* | `d`"


@pytest.fixture(scope="module")
def zebra(tmp_path_factory):
    med = Med(tmp_path_factory.mktemp("zebra"))
    harms = adverse_events(
        ["Placebo", "Zebranib"], serious=[("Rash", (5, 2000), (40, 2000)), (ODD, (9, 2000), (9, 2000))]
    )
    margin = {
        "nonInferiorityType": "NON_INFERIORITY",
        "nonInferiorityComment": "The margin is 1.3.",
        "pValue": "<0.001",
    }
    ratio = outcome(["Zebranib", "Placebo"], ["1", "2"], hazard_ratio(paramType="Odds Ratio (OR)"), title="Stroke")
    both = [("A", "EXPERIMENTAL", "Zebranib", "Okapimab"), ("B", "PLACEBO_COMPARATOR", "Zebranib", "Placebo")]
    eyes = [
        {"units": units, "counts": [{"groupId": "OG000", "value": n}]}
        for units, n in (("Participants", "124"), ("Eyes", "189"))
    ]
    records = [
        trial(1, f"Large {ODD}", 4000, outcomes=[death("0.50", "0.40", "0.625", ciPctValue="90"), ratio], events=harms),
        trial(2, "Margin", 3000, outcomes=[death("2.00", "1.60", "2.50", **margin)]),
        trial(3, "Retracted", 9000, outcomes=[death("0.11", "0.10", "0.12")]),
        trial(4, "Impossible", 2000, outcomes=[death("7.77")]),
        trial(5, "Silent", 700),
        trial(6, "Under way", 5000, "RECRUITING"),
        trial(7, "Background", arms=both),
        trial(8, "Elsewhere", condition="Asthma"),
        trial(9, "Eyes", 20, outcomes=[outcome(["Zebranib"], ["175"], denoms=eyes, title="Cleared")]),
    ]
    for at, record in enumerate(records):
        med.write(f"{at}.json", record)
    said = "Death from any cause was less frequent with zebranib than with placebo (HR 0.55; 95% CI 0.41 to 0.63)."
    med.write("a.xml", report(1, "PMC999999001", said))
    kinds = (
        "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList></Article>"
    )
    med.write("b.xml", citations(citation(7, "We randomized adults (NCT99999003).").replace("</Article>", kinds)))
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    return med


@pytest.fixture(scope="module")
def written(zebra):
    return Written(zebra, zebra.folder / "out", "zebranib in gout")


def test_every_number_leads_to_its_words(demo, tmp_path):
    dossier = Written(demo, tmp_path, "Fictiva")
    texts = {row["doc_id"]: row["text"] for row in demo.sql("SELECT doc_id, text FROM documents")}
    cited = list(statements(dossier.json))
    assert len(cited) > 50
    assert all(texts[row["doc_id"]][row["start_char"] : row["end_char"]] == row["quote"] for row in cited)
    links = dossier.page.xpath("//*[@id='top' or @id='endpoints' or @id='safety']//a[@class='cited']")
    assert len(links) > 20
    for link in links:
        quote = " ".join(dossier.page.get_element_by_id(link.get("href")[1:]).xpath(".//mark/text()")).replace("²", "2")
        assert set(re.findall(r"\d+(?:\.\d+)?", link.text)) <= set(re.findall(r"\d+(?:\.\d+)?", quote))
    assert re.search(r"\[HR 0.70 \(95% CI 0.56 to 0.88\), p = 0.002\]\(#q\d+\)", dossier.markdown)


def test_a_quote_that_does_not_match_its_text_stops_the_dossier(zebra, monkeypatch):
    snapshot = open_snapshot(find_home(str(zebra.home)))
    text = snapshot.text
    monkeypatch.setattr(snapshot, "text", lambda doc_id: text(doc_id).replace("0.50", "0.05"))
    with pytest.raises(MedkgError, match="does not match its text"):
        compose(snapshot, "zebranib", Access())


def test_each_trial_is_in_or_out_for_a_reason(written, zebra, tmp_path):
    assert {name[-1]: relation for name, relation in written.relations().items() if name[:3] == "NCT"} == {
        **dict.fromkeys("1234569", "subject"),
        "7": "background",
        "8": "other",
    }
    assert "tests “Zebranib”; lists the condition “Gout”" in written.words("coverage")
    assert "does not list gout, but Asthma" in written.words("coverage")
    assert Written(zebra, tmp_path, "zebranib without asthma").relations()["NCT99999008"] == "excluded"


def test_the_first_screen_holds_only_what_may_be_repeated(written):
    top = written.words("top")
    assert "HR 0.50 (90% CI 0.40 to 0.625) 90% interval Zebranib against Placebo · Superiority test" in top
    assert "p < 0.001 Test of non-inferiority, not of benefit" in top
    assert "175 Zebranib (n = 189 eyes)" in top
    assert ("0.11" in top, "7.77" in top) == (False, False)
    assert "A report of it was retracted" in written.words("NCT99999003")
    assert "the value lies outside its own interval" in written.words("coverage")
    assert written.relations()["7"] == "retracted"


def test_a_plot_holds_one_measure_on_a_log_scale(written):
    (plot,) = written.page.xpath("//table[@class='forest']")
    assert "OR" not in plot.text_content()
    half, twice = plot.xpath(".//circle")
    none = float(plot.xpath(".//line[@class='none']/@x1")[0][:-1])
    assert none - float(half.get("cx")[:-1]) == pytest.approx(float(twice.get("cx")[:-1]) - none, abs=0.2)
    assert (half.get("class"), twice.get("class")) == (None, "hollow")


def test_harms_stand_beside_the_comparator(written):
    assert "EventZebranibPlacebo Commoner with Zebranib Rash (serious)40/20005/2000" in written.words("safety")


def test_a_paper_that_disagrees_and_a_trial_that_is_silent_are_named(written):
    (check,) = written.json["cross_checks"]["checks"]
    assert (check["registry"]["value"], check["other"]["value"], check["verdict"]) == (0.5, 0.55, "differs")
    pending = written.json["pending"]
    assert [[trial["title"] for trial in pending[name]["trials"]] for name in ("unreported", "ongoing")] == [
        ["Silent"],
        ["Under way"],
    ]


def test_the_questions_come_from_what_was_found(written):
    questions = written.json["questions"]
    assert "the registry and PMC999999001 give different numbers" in questions[0]["question"]
    asked = " ".join(each["question"] for each in questions)
    assert all(words in asked for words in ("“Rash” was commoner", "tested non-inferiority", "“Silent”", "“Under way”"))
    assert all(each["reason"] and each["citations"] for each in questions)
    assert "NCT99999003" not in json.dumps(questions)


def test_a_tier_is_quoted_only_what_it_may_see(written, zebra, tmp_path):
    assert "1 source under non-commercial, restricted or unknown terms" in written.markdown
    Written(zebra, tmp_path, "zebranib in gout", "--tier", "public")
    assert [file.name for file in tmp_path.iterdir() if b"0.55" in file.read_bytes()] == []
    assert "0.55" in (written.folder / "effects.csv").read_text()


def test_a_sources_text_stays_text_in_every_file(written):
    rendered = lxml.html.fromstring(MarkdownIt("commonmark").enable("table").render(written.markdown))
    for page in (written.page, rendered):
        assert page.xpath("//img | //em | //code | //a[@href='b']") == []
        assert ODD in [cell.text_content() for cell in page.iter("td")]
    word = docx.Document(written.folder / "dossier.docx")
    assert ODD in [cell.text for table in word.tables for row in table.rows for cell in row.cells]
    with (written.folder / "adverse_events.csv").open(encoding="utf-8-sig") as file:
        assert f"'{ODD}" in [row["term"] for row in csv.DictReader(file)]
    lines = (written.folder / "sources.ris").read_text().splitlines()
    assert f"TI  - Large {ODD}" in lines
    assert all(re.match(r"[A-Z][A-Z0-9]  - |$", line) for line in lines)


def test_every_file_says_that_it_is_no_advice(written):
    files = sorted(written.folder.iterdir())
    assert {file.suffix for file in files} == {".html", ".md", ".json", ".docx", ".csv", ".ris"}
    for file in files:
        text = docx.Document(file).paragraphs[1].text if file.suffix == ".docx" else file.read_text()
        assert "not medical advice" in text, file


def test_a_topic_that_names_a_trial_is_only_about_that(demo, tmp_path):
    dossier = Written(demo, tmp_path, "the MAKE-BELIEVE trial")
    assert [name for name in dossier.relations() if name.startswith("NCT")] == ["NCT99999901"]
    assert "Read as the trial MAKE-BELIEVE" in dossier.words("top")


def test_trials_past_the_limit_are_counted(zebra, tmp_path):
    dossier = Written(zebra, tmp_path, "zebranib", "--max-trials", "2").json
    assert ([trial["title"][:5] for trial in dossier["trials"]], dossier["trials_not_shown"]) == (["Retra", "Large"], 3)


def test_an_unknown_topic_gets_suggestions_and_writes_nothing(zebra, tmp_path):
    result = zebra("brief", "warfarin in gout", "--out", tmp_path / "out")
    assert (result.code, "try “gout”" in result.err, (tmp_path / "out").exists()) == (1, True, False)
    assert "try “empagliflozin”" in zebra("brief", "empaglifozin", "--out", tmp_path / "out").err


def test_since_a_day_shows_what_was_added_and_altered(med, tmp_path, monkeypatch):
    class LastWeek(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(days=7)

    med.write("1.json", trial(1, "Altered", outcomes=[death("0.80")]))
    med.write("2.json", trial(2, "Posted", status="RECRUITING"))
    med.write("3.json", trial(3, "Same", outcomes=[death("0.75")]))
    with monkeypatch.context() as earlier:
        earlier.setattr("lakehouse.ledger.datetime", LastWeek)
        med("run", "--skip", "embed", med.folder / "input")
    med.write("1.json", trial(1, "Altered", outcomes=[death("0.82")], updated="2026-02-03"))
    med.write("2.json", trial(2, "Posted", outcomes=[death("0.71")], updated="2026-02-03"))
    med.write("4.json", trial(4, "Added"))
    med("run", "--skip", "embed", med.folder / "input")
    med("stage", "publish", "--rebuild")
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    dossier = Written(med, tmp_path / "out", "zebranib", "--since", yesterday)
    assert {each["title"]: each["what"] for each in dossier.json["changes"]["stored"]} == {
        "Altered": ["new version", "1 new or altered result"],
        "Posted": ["new version", "results posted", "status from recruiting to completed", "1 new or altered result"],
        "Added": ["added"],
    }
    assert "HR 0.82 (95% CI 0.7 to 0.9) (was HR 0.80 (95% CI 0.7 to 0.9))" in dossier.words("changes")
    changes = Written(med, tmp_path / "out", "zebranib", "--since", "2026-01-01").json["changes"]
    assert (changes["is_all_new"], [each["what"] for each in changes["dated"]]) == (
        True,
        [["record updated 2026-02-03"]] * 2,
    )


def test_since_a_day_names_the_topics_deleted_sources_and_none_of_their_words(med, tmp_path):
    med.write("1.json", trial(1, "Kept", drug="Warfarin"))
    papers = (
        citation(1, "We randomized adults to quince (NCT99999001)."),
        citation(2).replace("Paper 2", "Warfarin and quince"),
        citation(3).replace("Paper 3", "Digoxin and quince"),
    )
    med.write("a.xml", citations(*papers))
    med("run", "--skip", "embed", med.folder / "input")
    gone = "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in (1, 2, 3, 4))
    med.write("b.xml", citations(f"<DeleteCitation>{gone}</DeleteCitation>"))
    med("run", "--skip", "embed", med.folder / "input")
    med.write("2.json", trial(2, "Later", drug="Warfarin"))
    med("run", "--skip", "embed", med.folder / "input")
    dossier = Written(med, tmp_path / "out", "warfarin", "--since", "2026-01-01")
    assert re.findall(r"pubmed:\d", dossier.words("changes")) == ["pubmed:1", "pubmed:2"]
    assert "quince" not in json.dumps(dossier.json)
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    assert Written(med, tmp_path / "out", "warfarin", "--since", tomorrow).json["changes"]["deleted"] == []


def test_in_a_browser_a_plot_and_the_map_lead_to_their_sources(written):
    address = (written.folder / "dossier.html").as_uri()
    with chromium() as browser:
        with tab(browser) as page:
            page.goto(address)
            assert page.locator(".quote:visible").count() == 0
            page.locator(".forest circle").first.click()
            quote = page.locator(".quote:visible")
            assert "Hazard Ratio (HR) 0.50, 90% CI 0.40 to 0.625" in quote.locator("mark").inner_text()
            assert quote.locator("b a").get_attribute("href") == "https://clinicaltrials.gov/study/NCT99999001"
            assert serious_faults(page) == []
            page.keyboard.press("Escape")
            assert page.locator(".quote:visible").count() == 0
            page.locator("table.map td a").first.click()
            assert page.locator("details:target td").first.is_visible()
        with tab(browser, viewport=PHONE, color_scheme="dark") as page:
            page.goto(address)
            assert (serious_faults(page), scrolls_sideways(page)) == ([], False)
