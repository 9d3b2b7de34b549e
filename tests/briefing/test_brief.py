import json

import lxml.html
from markdown_it import MarkdownIt

from tests.records import adverse_events, hazard_ratio, outcome, study


def brief(med, folder, topic, *options):
    result = med("brief", topic, "--out", folder, *options)
    assert result.code == 0, result.err
    page = lxml.html.fromstring((folder / "dossier.html").read_text())
    return json.loads((folder / "dossier.json").read_text()), page, (folder / "dossier.md").read_text()


def statements(value):
    if isinstance(value, dict) and "quote" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from statements(inner)


def test_every_number_leads_to_its_words(demo, tmp_path):
    dossier, page, markdown = brief(demo, tmp_path, "Fictiva")
    texts = {row["doc_id"]: row["text"] for row in demo.sql("SELECT doc_id, text FROM documents")}
    cited = list(statements(dossier))
    assert len(cited) > 20
    assert all(texts[row["doc_id"]][row["start_char"] : row["end_char"]] == row["quote"] for row in cited)
    links = page.find_class("cited")
    assert len(links) == len(cited)
    for link in links:
        quote = page.get_element_by_id(link.get("href")[1:]).findtext("blockquote")
        numbers = [word.strip("(),") for word in link.text.split() if any(map(str.isdigit, word))]
        assert numbers
        assert all(number in quote for number in numbers)
    assert "[HR 0.70 (95% CI 0.56 to 0.88), p = 0.002](#quote-2)**, Examplamide 10 mg against Placebo" in markdown


def test_non_inferiority_is_not_benefit_and_background_is_not_a_test(demo, tmp_path):
    dossier, page, _ = brief(demo, tmp_path, "examplamide in imaginary fever")
    words = page.get_element_by_id("NCT99999902").text_content()
    assert "p = 0.004, testing non-inferiority" in words
    assert "does not show benefit. The margin is a hazard ratio of 1.4." in words
    assert [(trial["study_id"], trial["relation"]) for trial in dossier["not_tested"]] == [
        ("NCT99999903", "background")
    ]


def test_trials_past_the_limit_are_listed(demo, tmp_path):
    dossier, _, _ = brief(demo, tmp_path, "imaginary fever", "--max-trials", "1")
    assert [
        [trial["acronym"] for trial in dossier[part]] for part in ("trials", "more_with_results", "without_results")
    ] == [
        ["MAKE-BELIEVE"],
        ["JUST-AS-GOOD"],
        ["ADD-ON"],
    ]


def test_an_unknown_topic_writes_nothing(demo, tmp_path):
    result = demo("brief", "unheardof", "--out", tmp_path / "out")
    assert (result.code, "none of the 3 stored trials" in result.err, (tmp_path / "out").exists()) == (1, True, False)


def test_flagged_rows_stay_out_of_the_results(med, tmp_path):
    med.add("a.json", study(title="Zebra", outcomes=[outcome(values=["5", "9"], analysis=hazard_ratio("7.77"))]))
    _, page, _ = brief(med, tmp_path / "out", "zebra")
    shown = page.find(".//article").text_content()
    assert "7.77" not in shown
    assert "the value lies outside its own interval" in shown


def test_a_sources_markup_stays_text(med, tmp_path):
    odd = "<img src=x> [a](b) *c* | `d`"
    events = adverse_events([odd], serious=[(odd, (1, 2))])
    med.add(
        "a.json",
        study(
            title=f"Zebra {odd}",
            outcomes=[outcome([odd, "Placebo"], ["1", "2"], hazard_ratio(), title=odd)],
            events=events,
        ),
    )
    _, page, markdown = brief(med, tmp_path / "out", "zebra <img")
    rendered = lxml.html.fromstring(MarkdownIt("commonmark").enable("table").render(markdown))
    for document in (page, rendered):
        assert document.xpath("//img | //em | //code | //a[@href='b']") == []
        assert odd in [cell.text_content() for cell in document.iter("td")]


def test_a_count_of_devices_has_their_denominator(med, tmp_path):
    sizes = [
        {"units": units, "counts": [{"groupId": "OG000", "value": n}]}
        for units, n in (("Participants", "124"), ("Devices", "189"))
    ]
    med.add("a.json", study(title="Zebra", outcomes=[outcome(["Implant"], ["175"], denoms=sizes)]))
    _, _, markdown = brief(med, tmp_path / "out", "zebra")
    assert ("n = 189 devices" in markdown, "Devices analyzed" in markdown, "n = 124" in markdown) == (True, True, False)
