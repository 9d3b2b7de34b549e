"""Trials, a label and papers whose adverse events are easy to put on the wrong drug."""

from tests.records import adverse_events, article, citation, citations, hazard_ratio, outcome, study

HEART_FAILURE = {"conditionsModule": {"conditions": ["Heart Failure"]}}


def active_control(affected=19, updated="2025-01-01", terms=("Hyperkalaemia",)):
    """The results' names are not the arms', and the tested drug's name holds the comparator's."""
    return study(
        "NCT99990001",
        "Sacubitril/valsartan against valsartan",
        updated,
        arms=[("A", "EXPERIMENTAL", "Sacubitril/valsartan"), ("B", "ACTIVE_COMPARATOR", "Valsartan")],
        outcomes=[outcome(("Valsartan", "Sacubitril/valsartan"), ("12", "10"), hazard_ratio())],
        events=adverse_events(
            ["Valsartan", "Double-blind Sacubitril+ Valsartan", "All Patients"],
            serious=[(term, (42, 2402), (affected, 2419), (42 + affected, 4821)) for term in terms],
            other=[("Hyperkalaemia", (328, 2402), (252, 2419), (580, 4821))],
        ),
        **HEART_FAILURE,
    )


def add_on():
    """Empagliflozin is in both arms. One cell has more affected than at risk, and one group crossed over."""
    return study(
        "NCT99990002",
        "Spironolactone added to empagliflozin",
        arms=[
            ("Spironolactone + empagliflozin", "EXPERIMENTAL", "Spironolactone", "Empagliflozin"),
            ("Placebo + empagliflozin", "PLACEBO_COMPARATOR", "Placebo", "Empagliflozin"),
        ],
        outcomes=[
            outcome(("Spironolactone + empagliflozin", "Placebo + empagliflozin"), ("5", "7"), hazard_ratio("0.75"))
        ],
        events=adverse_events(
            ["Placebo + empagliflozin", "Spironolactone + empagliflozin", "Placebo, then spironolactone"],
            serious=[("Hyperkalaemia", (1, 100), (9, 101), (4, 30))],
            other=[("Hyperkalaemia", (3, 100), (120, 101), (5, 30))],
        ),
        **HEART_FAILURE,
    )


def paper(pmcid="PMC999990001", meta=""):
    rows = [("Hyperkalaemia, any grade", "30 (15)", "10 (5)"), ("Hyperkalaemia, grade 3-4", "8 (4)", "2 (1)")]
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    head = "<tr><th>Adverse event, n (%)</th><th>Spironolactone (N=200)</th><th>Placebo (N=200)</th></tr>"
    table = f"<table-wrap><caption><p>Adverse events</p></caption><table><thead>{head}</thead><tbody>{body}</tbody></table></table-wrap>"
    said = "<p>Patients were randomized to spironolactone or placebo. Spironolactone caused hyperkalaemia.</p>"
    return article(f"<sec><title>Results</title>{said}{table}</sec>", meta, pmcid=pmcid)


def retracted_paper():
    return paper("PMC999990002", '<article-id pub-id-type="pmid">99990002</article-id>')


def retraction():
    kinds = '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><PMID>99990002</PMID></CommentsCorrections></CommentsCorrectionsList>'
    return citations(citation(99990003, "This paper is withdrawn.", extra=kinds))


def abstract():
    return citations(citation(99990004, "Allopurinol relieved gout in the trial NCT99990009."))


def deletion():
    return citations("<DeleteCitation><PMID>99990004</PMID></DeleteCitation>")


def fill(med):
    records = {"a.json": active_control(), "b.json": add_on(), "c.xml": paper(), "d.xml": retracted_paper()}
    files = [
        med.write(name, content) for name, content in (records | {"e.xml": retraction(), "f.xml": abstract()}).items()
    ]
    result = med("run", "--skip", "embed", "--skip", "graph", *files)
    assert result.code == 0, result.err
