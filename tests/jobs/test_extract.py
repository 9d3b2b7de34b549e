"""Facts from prose and tables, through the whole pipeline."""

from schemas.facts import Effect
from tests.records import adverse_events, article, citation, citations, facts, hazard_ratio, outcome, study


def rows(med, query):
    return [tuple(row.values()) for row in med.sql(query)]


def test_a_papers_effect_belongs_to_the_trial_that_it_reports(demo):
    query = "SELECT study_id, measure, value, ci_low, ci_high, p_value, comparator FROM effects WHERE doc_id LIKE 'p%'"
    assert rows(demo, query) == [("NCT99999901", "HR", 0.7, 0.56, 0.88, 0.002, "placebo")] * 2


def test_a_labels_doses_and_rates(demo):
    doses = "SELECT amount, unit, frequency_per_day, population FROM doses WHERE doc_id LIKE 'dailymed%' ORDER BY start_char"
    assert rows(demo, doses) == [(10, "mg", 1, "Adults"), (5, "mg", 1, "Children")]
    rates = "SELECT percent, affected, at_risk FROM adverse_events WHERE doc_id LIKE 'dailymed%' AND term = 'Nausea' ORDER BY 1"
    assert rows(demo, rates) == [(6, None, 600), (12, None, 600)]


def test_thresholds_join_their_criteria(demo):
    query = """SELECT criterion.kind, low, low_inclusive, high, unit FROM thresholds AS limits
        JOIN criteria AS criterion ON criterion_id = criterion.fact_id
        WHERE limits.study_id = 'NCT99999901' AND lower(subject) IN ('egfr', 'serum potassium', 'age') ORDER BY low"""
    assert rows(demo, query) == [
        ("exclusion", 5, False, None, "mmol/L"),
        ("inclusion", 18, True, None, "a"),
        ("inclusion", 30, True, None, "mL/min/{1.73_m2}"),
    ]


def test_registry_events_are_linked(demo):
    (codes,) = demo.column("SELECT DISTINCT codes FROM adverse_events WHERE doc_id LIKE 'ctgov%' AND term = 'Nausea'")
    assert "CTCAE:nausea" in codes


def test_a_citation_mark_is_no_digit_of_the_effect(med):
    med.add("a.xml", article("<p>Deaths fell (HR 0.74<xref>12</xref>; 95% CI 0.60–0.91).</p>"))
    assert rows(med, "SELECT value, ci_low, ci_high FROM effects") == [(0.74, 0.6, 0.91)]


def test_search_finds_a_fact_by_its_facet_but_not_a_flagged_one(med):
    med.add(
        "a.xml",
        citations(
            citation(1, "Deaths fell (HR 0.74, 95% CI 0.60 to 0.91)."),
            citation(2, "Deaths fell (HR 1.74, 95% CI 0.60 to 0.91)."),
        ),
    )
    assert [hit["source_id"] for hit in med("search", "hazard ratio", "--json").json()["hits"]] == ["1"]
    assert med.column("SELECT fact_ids FROM facets WHERE facet_type = 'endpoint'") == [
        med.column("SELECT fact_id FROM effects WHERE value < 1")
    ]


def test_a_facet_stays_short_and_counts_what_it_leaves_out(med):
    med.add(
        "a.json",
        study(events=adverse_events(["Drug"], other=[(f"Some long event name {n}", (1, 9)) for n in range(30)])),
    )
    (facet,) = med.sql("SELECT * FROM facets WHERE facet_type = 'ae'")
    assert (len(facet["fact_ids"]), facet["summary"].endswith("name 15; and 14 more")) == (30, True)


def test_a_label_that_numbers_one_trial_does_not_give_it_every_fact(med):
    sections = {
        "clinical_studies": ["Study 1 (NCT99999001) enrolled children."],
        "dosage_and_administration": ["The recommended dose is 5 mg once daily."],
    }
    med.add(
        "a.json",
        {
            "results": [
                {"set_id": "set-1", "effective_time": "20240101", "openfda": {"brand_name": ["Fictiva"]}, **sections}
            ]
        },
    )
    assert (med.column("SELECT relation FROM study_documents"), med.column("SELECT study_id FROM doses")) == (
        ["reports"],
        [None],
    )


def test_a_posterior_probability_is_not_worded_as_a_p_value():
    analysis = hazard_ratio(pValue="0.9990", statisticalMethod="Posterior probability")
    (effect,) = facts(study(outcomes=[outcome(analysis=analysis)]), Effect)
    assert effect.p_text == "posterior probability (registered as a p-value) = 0.9990"
