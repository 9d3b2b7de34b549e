import pytest

from briefing.outcome_kinds import outcome_kind
from briefing.topic import resolve


@pytest.mark.parametrize(
    ("topic", "required", "excluded"),
    [
        ("SGLT2 inhibitors in heart failure", ["SGLT2 inhibitors", "heart failure"], []),
        ("dapagliflozin vs empagliflozin", ["dapagliflozin", "empagliflozin"], []),
        ("dapagliflozin, canagliflozin or empagliflozin for patients with HFpEF", ["dapagliflozin or canagliflozin or empagliflozin", "HFpEF"], []),
        ("finerenone in heart failure without diabetes", ["finerenone", "heart failure"], ["diabetes"]),
        ("migraine without aura", ["migraine without aura"], []),
        ("exercise training in HFpEF", ["HFpEF", "exercise training"], []),
    ],
)  # fmt: skip
def test_a_topic_is_read_as_what_a_source_must_meet(catalog, topic, required, excluded):
    read = resolve(topic, catalog)
    assert ([each.name for each in read.required], [each.name for each in read.excluded]) == (required, excluded)


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ("Time to CV Death or Hospitalisation for Heart Failure", "Composite of clinical events"),
        ("Major adverse cardiovascular events", "Composite of clinical events"),
        ("Time to Adjudicated Cardiovascular (CV) Death", "Death from a named cause"),
        ("Overall Survival (OS)", "Death from any cause"),
        ("Progression-free survival", "Progression-free or event-free survival"),
        ("Number of participants with serious adverse events", "Adverse events"),
        ("Change in serum potassium", "Serum potassium"),
        ("Death or bronchopulmonary dysplasia", "Composite of clinical events"),
        ("Myocardial infarction or stroke", "Composite of clinical events"),
        ("Fatal or non-fatal stroke", "Stroke"),
        ("Death at 30 or 90 days", "Death from any cause"),
        ("Stroke volume", "Haemodynamics"),
        ("Change in blood pressure in patients with kidney failure", "Blood pressure"),
        ("Each component of the composite endpoint of death and stroke", "Other outcomes"),
        ("Composite endpoint of HbA1c under 7% and no weight gain", "Other outcomes"),
        ("Transfusion and mortality", "Other outcomes"),
        ("Change in HbA1c and body weight", "Other outcomes"),
        ("Change in hypertension knowledge", "Other outcomes"),
        ("Recruitment rate", "Other outcomes"),
    ],
)
def test_outcomes_are_sorted_into_kinds(catalog, outcome, kind):
    assert outcome_kind(outcome, catalog, ()) == kind
