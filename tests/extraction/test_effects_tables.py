import pytest

from extraction.building.reading import reading_of
from extraction.effects import effects
from tests.records import article, parsed


@pytest.fixture
def read(catalog):
    def rows(header, *body, caption="Results"):
        def line(cells, tag):
            return (
                "<tr>"
                + "".join(f"<{tag}>{cell.strip().replace('<', '&lt;')}</{tag}>" for cell in cells.split("|"))
                + "</tr>"
            )

        table = f"<table><thead>{line(header, 'th')}</thead><tbody>{''.join(line(row, 'td') for row in body)}</tbody></table>"
        reading = reading_of(
            parsed("jats", article(f"<table-wrap><caption><p>{caption}</p></caption>{table}</table-wrap>")), catalog
        )
        found = list(effects(reading))
        for row in found:
            assert row.value_text in row.quote == reading.document.text[row.start_char : row.end_char]
            assert not row.outcome or row.outcome == reading.document.text[row.outcome_start : row.outcome_end]
        return found

    return rows


def numbers(row):
    return row.measure, row.value, row.ci_low, row.ci_high, row.ci_level, row.p_value


def test_a_measure_in_the_column_header(read):
    (row,) = read(
        "Outcome | Placebo (n=90) | Aspirin (n=91) | HR (95% CI) | P value",
        "Stroke | 20 (22) | 10 (11) | 0.50 (0.25–0.98) | 0.04",
    )
    assert numbers(row) == ("HR", 0.5, 0.25, 0.98, 0.95, 0.04)
    assert (row.outcome, row.intervention, row.comparator) == ("Stroke", "Aspirin", "Placebo")
    assert row.quote == "Stroke | 20 (22) | 10 (11) | 0.50 (0.25–0.98) | 0.04"


def test_a_measure_in_the_row_label_with_rows_below(read):
    first, second = read(
        " | Nivolumab N=100 | Placebo N=100",
        "Overall Survival | | ",
        "Median (95% CI) | 14.1 (12.0, 16.2) | 10.0 (8.1, 12.3)",
        "Hazard ratio (97.5% CI) | 0.70 (0.55, 0.90) | ",
        "p-value | <0.001 | ",
        "Progression-free Survival | | ",
        "Hazard ratio | 0.60 | ",
        "95% CI | (0.45, 0.80) | ",
    )
    assert (numbers(first), first.p_operator) == (("HR", 0.7, 0.55, 0.9, 0.975, 0.001), "<")
    assert numbers(second) == ("HR", 0.6, 0.45, 0.8, 0.95, None)
    assert [(row.outcome, row.arms) for row in (first, second)] == [
        ("Overall Survival", ["Nivolumab", "Placebo"]),
        ("Progression-free Survival", ["Nivolumab", "Placebo"]),
    ]
    assert second.quote.endswith("95% CI | (0.45, 0.80) | ")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Factor | OR | 95% CI | P", "Diabetes | 1.8 | 1.2-2.7 | 0.01"),
        ("Factor | Odds ratio | Lower 95% CI | Upper 95% CI | p-value", "Diabetes | 1.8 | 1.2 | 2.7 | .01"),
        ("Factor | OR (95% CI), p-value", "Diabetes | 1,8 (1,2; 2,7), 0,01"),
    ],
)
def test_parts_in_separate_columns(read, header, row):
    (found,) = read(header, row, caption="Risk factors for mortality")
    assert numbers(found) == ("OR", 1.8, 1.2, 2.7, 0.95, 0.01)
    assert (found.outcome, found.arms) == ("mortality", [])
    assert found.analysis_label.startswith("Diabetes > ")


def test_a_radiology_review_is_no_rate_ratio(read):
    (row,) = read(
        "Endpoint | Aspirin (N=90) | Placebo (N=91)",
        "Progression-Free Survival (Based on IRR) | | ",
        "Median, months | 10.2 | 7.1",
        "HR (95% CI) | 0.52 (0.35, 0.77) | ",
    )
    assert (row.measure, row.outcome) == ("HR", "Progression-Free Survival (Based on IRR)")


def test_a_measure_in_the_caption(read):
    rows = read(
        "Intake | Cases, n | Model 1",
        "Low | 40 | 1.00 (reference)",
        "High | 62 | 1.41 (1.10-1.82)",
        caption="Hazard ratios (95% CI) by intake",
    )
    assert [numbers(row) for row in rows] == [("HR", 1.41, 1.1, 1.82, 0.95, None)]


def test_a_difference_is_of_what_its_row_holds(read):
    rows = read(
        "Outcome | Drug | Placebo | Difference (95% CI)",
        "Cure, n (%) | 45 (45%) | 30 (30%) | 15 (2, 28)",
        "Weight, mean ± SD | 80 ± 9 | 82 ± 9 | -2.0 (-3.1, -0.9)",
        "Median stay | 5 | 7 | -2 (-3 to -1)",
    )
    assert [(row.measure, row.ci_high) for row in rows] == [("RD", 28), ("MD", -0.9), ("OTHER", -1)]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Sign | Drug | Placebo", "HR (bpm) | 72.4 ± 9.1 | 75.0 ± 8.2"),
        ("Source | MS | F | P", "Treatment effect | 812.40 | 4.91 | <0.05"),
        ("Outcome | β or OR (95% CI)", "Steps | 1.4 (1.1, 1.8)"),
        ("Outcome | 95% CI for difference | P for difference", "Pain | -1.2, 0.4 | 0.3"),
        ("Outcome | Drug | Placebo", "Median (95% CI) | 14.1 (12.0, 16.2) | 10.0 (8.1, 12.3)"),
    ],
)
def test_other_cells_are_not_effects(read, header, row):
    assert read(header, row) == []


def test_the_row_below_a_reference_is_not_its_interval(read):
    rows = read("Factor | OR | 95% CI", "Yes | 1,00 | ", "No | 0,96 | 0,81;1,14")
    assert [numbers(row) for row in rows] == [("OR", 0.96, 0.81, 1.14, 0.95, None)]


def test_a_p_value_for_interaction_is_not_the_effects(read):
    (row,) = read("Subgroup | HR (95% CI) | P for interaction", "Diabetes | 0.8 (0.7-0.9) | 0.4")
    assert (row.p_value, row.outcome) == (None, None)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Outcome | Difference vs placebo", "Pain and sleep | 15 5.3"),
        ("Outcome | HR (95% CI)", "Stroke | 0.5 (0.3-0.9) 0.6 (0.4-0.9)"),
        ("Outcome | Aspirin | Placebo", "Mean difference (95% CI) | 4 (2, 6) | 1 (-1, 3)"),
        ("Sign | Aspirin | Placebo", "RR, breaths/min | 18 (16-21) | 20 (17-23)"),
        ("Outcome | IRR (N=50) | Investigator (N=50)", "Median months | 18.3 (12.7, 20.1) | 17.0 (14.5, 22.0)"),
    ],
)
def test_stacked_values_changes_within_arms_and_namesakes_give_no_row(read, header, row):
    assert read(header, row) == []


def test_a_category_keeps_its_variable(read):
    rows = read(
        "Factor | Level | OR (95% CI) | P",
        "Smoking | No | Reference | ",
        " | Yes | 1.8 (1.2-2.7) | ",
        "Stage | | | 0.01",
        "C | | 2.0 (1.1-3.0) | ",
    )
    assert [row.analysis_label for row in rows] == ["Smoking > Yes > OR (95% CI)", "Stage > C > OR (95% CI)"]


def test_a_risk_factor_is_not_given_the_arms(read):
    (row,) = read(
        "Sex | Aspirin (n=90) | Placebo (n=90) | OR (95% CI)",
        "Male | 40 | 42 | Reference",
        "Female | 50 | 48 | 1.8 (1.2-2.7)",
    )
    assert (row.arms, row.outcome) == ([], None)


def test_a_ratio_against_its_arms_counts_has_no_roles(read):
    (row,) = read("Outcome | Aspirin | Placebo | RR (95% CI)", "Stroke | 10 (11) | 20 (22) | 2.0 (1.1-3.9)")
    assert (row.arms, row.comparator) == (["Aspirin", "Placebo"], None)


@pytest.mark.parametrize(
    ("label", "population"), [("ITT", "ITT"), ("Patients in population", None), ("Change at week 12", None)]
)
def test_an_analysis_or_a_statistic_is_no_outcome(read, label, population):
    (row,) = read(" | Aspirin | Placebo | Difference (95% CI)", f"{label} | 5 | 7 | -2 (-3 to -1)")
    assert (row.outcome, row.population) == (None, population)
