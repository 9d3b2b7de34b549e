from datetime import UTC, datetime

import pytest

from evaluation.drift.alerts import alerts
from evaluation.drift.sentinels import NDCG, OVERLAP
from schemas.quality import Measurement
from tests.records import citation, citations, study

DOSE_GOLD = (
    '{"text": "Give 5 mg daily.", "doses": [{"amount": %d, "amount_max": null, "unit": "mg", "frequency_per_day": 1}]}'
)


def papers(first, abstract):
    return citations(*(citation(first + number, abstract.format(number % 5)) for number in range(25)))


def test_a_report_is_kept_and_the_next_names_what_drifted(med):
    trial = study(
        title="Enalapril in asthma",
        arms=[("Enalapril", "EXPERIMENTAL", "Enalapril")],
        conditionsModule={"conditions": ["Asthma"]},
    )
    med.write("trial.json", trial)
    med.write("old.xml", papers(100, "Enalapril 5 mg daily reduced asthma (HR 0.7{}, 95% CI 0.6 to 0.9)."))
    med("run", "--skip=embed", med.folder / "input")
    first = med("drift", med.write("gold/doses/dev.jsonl", DOSE_GOLD % 5).parent)
    assert (first.code, "This is the first report" in first.out) == (0, True), first.err

    med.add(
        "new.xml", papers(200, "It was worse (HR 1.7{}, 95% CI 1.6 to 1.9).").replace("Paper", "Enalapril in asthma")
    )
    second = med("drift", med.write("gold/doses/dev.jsonl", DOSE_GOLD % 6).parent, "--json", "--out", med.folder)
    said = "\n".join(second.json()["alerts"])
    assert second.code == 1
    assert "pubmed: “with doses” is 0.0% in 25 new documents and 100.0% in older ones" in said
    assert "pubmed: the median hazard ratio is 1.72 in new documents and 0.72 in older ones" in said
    assert "amount and unit F1 went from 1.000 to 0.000" in said
    assert "searches share only" in said
    assert "have not changed" not in said
    page = " ".join((med.folder / "report.md").read_text().split())
    assert ("| pubmed | 50 (+25) |" in page, "| asthma | 26 (+25) |" in page) == (True, True)

    assert med("drift", "--dry-run", "--json").json()["alerts"] == []
    assert med.column(
        "SELECT value FROM quality_figures WHERE subject = 'pubmed' AND name = 'documents' AND cohort = 'all' ORDER BY reported_at"
    ) == [25, 50]
    assert med("drift", "--against", "2020-01-01").code == 2


def of(value, cases=100, **fields):
    given = {"section": "source", "subject": "pmc", "name": "with effects", "deviation": 0.5} | fields
    return Measurement(value=value, cases=cases, reported_at=datetime.now(UTC), **given)


@pytest.mark.parametrize(
    ("now", "last", "said"),
    [
        ([of(0.47, cohort="older")], [of(0.5)], "have not changed"),
        ([of(0.48, cohort="older")], [of(0.5)], None),
        ([of(0.45, 80, cohort="older")], [of(0.5)], None),  # those that were revised may have been the good ones
        ([of(0.5, cohort="older"), of(0.3, 25, cohort="new")], [], None),  # by chance
        ([of(0.5, 900, cohort="older"), of(0.2, 400, cohort="new")], [], "400 new documents"),
        (
            [of(0.5, 900, cohort="older"), of(0.2, 400, cohort="new")],
            [of(0.22, 400, cohort="new")],
            None,
        ),  # as every week
        ([of(0.79, subject="all", name="mentions linked")], [], "only 79.0%"),
        ([], [of(100, name="documents")], "100 documents became 0"),
        ([of(0.6, section="search", subject="all", name=OVERLAP)], [], None),
        ([of(0.76, section="search", name=NDCG)], [of(0.8, section="search", name=NDCG)], "fell by 4.0 points"),
        ([of(0.1, section="search", name=NDCG, subject="added")], [of(0.8, section="search", name=NDCG)], None),
        ([of(0.05, section="gold", lower_is_better=True)], [of(0.02, section="gold")], "went from 0.020 to 0.050"),
        ([of(2, 2, section="backlog", name="queue changed")], [], "2 reviewed facts"),
    ],
)
def test_what_is_worth_an_alert(now, last, said):
    assert [said in alert for alert in alerts(now, last, {})] == ([True] if said else [])
