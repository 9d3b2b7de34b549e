"""A trial, its paper and a label, with one of each thing that needs review."""

from jobs.review.cases import Order
from jobs.review.finding import Address
from lakehouse.sql import Views
from tests.records import adverse_events, citation, citations, hazard_ratio, label, outcome, study

ABSTRACT = (
    "Cardiovascular death was less frequent with enalapril than with placebo (hazard ratio 0.62; 95% CI 0.50 to 0.77; "
    "P=0.004), since revised to 0.80 between 0.70 and 0.90 at &lt;0.001. Hepatic dysfunction was seldom seen, and the "
    "hepatic dysfunction faded. &lt;img src=x onerror=alert(1)&gt; Trial registration: NCT99999001."
)


def trial(updated="2025-01-01", stroke="1.4", first=()):
    outcomes = [
        outcome(("Enalapril", "Placebo"), analysis=hazard_ratio("0.80", "0.70", "0.90"), title="Cardiovascular death"),
        outcome(("Enalapril", "Placebo"), analysis=hazard_ratio(stroke, "0.5", "0.9", pValue="0.03"), title="Stroke"),
    ]
    return study(
        title="Enalapril in heart failure",
        updated=updated,
        arms=[("Enalapril", "EXPERIMENTAL", "Enalapril"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")],
        outcomes=[*first, *outcomes],
        events=adverse_events(["Enalapril", "Placebo"], other=[("Cough", (20, 100), (10, 100))]),
        conditionsModule={"conditions": ["Heart failure"]},
        eligibilityModule={"eligibilityCriteria": "* Creatinine below 2.5 mg/dL\n* Asthma"},
    )


def paper(abstract=ABSTRACT, revised="2020"):
    return citations(citation(abstract=abstract, revised=revised))


DOSING = label(
    "<paragraph>Give enalapril 5 mg twice daily, or 10 mg once daily. Stop if hepatic dysfunction appears.</paragraph>"
)


def addresses(desk, view, where):
    rows = (
        Views(desk.lake)
        .query(f"SELECT fact_id, doc_id FROM {view} WHERE {where} ORDER BY doc_id, start_char")
        .fetchall()
    )
    return [Address(view, *row) for row in rows]


def decide(desk, view, where, verdict, scope="fact", **changes):
    """On the first such row. It is stored, and not yet applied."""
    return desk.decide(desk.cases(addresses(desk, view, where)[:1]), Order(verdict, changes, scope=scope))
