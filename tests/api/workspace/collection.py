"""A home for the pages: markup wherever a source has words, awkward tables, a long record, and many papers."""

from html import escape

from lxml import html

from tests.records import adverse_events, article, citation, citations, hazard_ratio, outcome, study

MARKUP = '<img src=x onerror=alert(1)><b>"bold"</b>'
TRIAL, LONG_TRIAL, ARTICLE, NOTE = "NCT99999001", "NCT99999002", "pmc:PMC999999001", "text:10.1000/a%2Fb c?#"
NOTE_TEXT = f"Twice 😀😀 seen: {MARKUP} and 𝛽-blockers. The wombat dose was 10 mg."
EVENTS = 3000
_ARMS = [("Empagliflozin", "EXPERIMENTAL", "Empagliflozin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
_GROUPS = ("Empagliflozin", "Placebo")
_UNMARKED = (
    "<table-wrap><table><tr><td>Reaction</td><td>Drug (%)</td><td>Placebo (%)</td></tr>{}</table></table-wrap>".format(
        "".join(f"<tr><td>{name}</td><td>7</td><td>3</td></tr>" for name in ("Cough", "Fever", "Rash", "Pain", "Bilby"))
    )
)
_YEARS = _UNMARKED.replace("Drug (%)", "1 year").replace("Placebo (%)", "2 years").replace("Bilby", "Dingo")
_LICENCE = '<permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>'
_TABLE = """<table-wrap><caption><title>Events, %</title></caption><table>
    <thead><tr><th rowspan="2">Event</th><th colspan="2">Drug</th><th colspan="2">Placebo</th></tr>
    <tr><th>Any</th><th>Severe</th><th>Any</th><th>Severe</th></tr></thead>
    <tbody><tr><td colspan="5">In children</td></tr><tr><td rowspan="2">Rash | itch</td><td>11</td><td>12</td><td>13</td><td>14</td></tr>
    <tr><td>quokka</td><td/><td>23</td><td>24</td></tr>
    <tr><td>A</td></tr><tr><td>B</td></tr><tr><td>C</td></tr></tbody></table></table-wrap>"""


def collection_home(med):
    margin = {
        "nonInferiorityType": "NON_INFERIORITY",
        "nonInferiorityComment": "The margin was 1.3.",
        "pValue": "<0.001",
    }
    outcomes = [
        outcome(_GROUPS, ("10", "20"), hazard_ratio("0.79", "0.69", "0.90", ciPctValue="95.03"), title="Death"),
        outcome(_GROUPS, ("5", "5"), hazard_ratio("0.97", "0.85", "1.11", **margin), title="Stroke"),
        outcome(_GROUPS, analysis=hazard_ratio("2.5"), title=f"Falls {escape(MARKUP)}"),
    ]
    heart_failure = {"conditions": ["Heart Failure"]}
    med.write(
        "trial.json",
        study(
            TRIAL,
            "Empagliflozin in heart failure",
            arms=_ARMS,
            outcomes=outcomes,
            conditionsModule=heart_failure,
            designModule={"phases": ["PHASE2", "PHASE3"]},
            eligibilityModule={"eligibilityCriteria": "Exclusion Criteria:\n\n* Type 1 diabetes"},
        ),
    )
    events = [(f"Event number {number}", (number % 97, 500), (1, 400)) for number in range(EVENTS)]
    events = adverse_events(_GROUPS, [*events, ("Sepsis", (200, 500), (3, 400))])
    med.write(
        "long.json", study(LONG_TRIAL, arms=_ARMS, outcomes=outcomes[:1], events=events, conditionsModule=heart_failure)
    )
    arms = [("Aspirin", "EXPERIMENTAL", "Aspirin"), ("Empagliflozin", "ACTIVE_COMPARATOR", "Empagliflozin")]
    med.write("other.json", study("NCT99999003", "Aspirin against empagliflozin", arms=arms))
    paper = article(
        f"<sec><title>Wombats {escape(MARKUP)}</title><p>A wombat.</p>{_TABLE}{_UNMARKED}{_YEARS}</sec>", _LICENCE
    )
    med.write("article.xml", paper.replace("An article", f"Empagliflozin {escape(MARKUP)}"))
    med.write("note.jsonl", {"_id": NOTE.removeprefix("text:"), "title": MARKUP, "text": NOTE_TEXT})
    papers = [
        citation(
            pmid, "Numbats eat termites. " + "Other words. " * (pmid // 10), date=f"<Year>{2021 - pmid // 10}</Year>"
        )
        for pmid in range(1, 131)
    ]
    retraction = "<CommentsCorrectionsList><CommentsCorrections RefType='RetractionIn'/></CommentsCorrectionsList>"
    claim = f"In this trial ({TRIAL}), the risk of death was lower with empagliflozin than with placebo (hazard ratio, 0.11; 95% CI, 0.05 to 0.20)."
    med.write("papers.xml", citations(*papers, citation(999, claim, extra=retraction)))
    med.write("broken.xml", "<PubmedArticleSet><Secret-name></PubmedArticleSet>")
    run = med("run", "--skip", "embed", med.folder / "input")
    assert med.column("SELECT count(*) FROM dead_letters") == [1], run.err
    return med


def read(client, address, status=200, **options):
    reply = client.get(address, **options)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "text/html; charset=utf-8"), reply.text
    return html.fromstring(reply.text)


def words(element):
    return " ".join(element.text_content().split())


def texts(page, path):
    return [words(element) for element in page.xpath(path)]


def link(page, text):
    return next(each.get("href") for each in page.iter("a") if words(each).startswith(text))
