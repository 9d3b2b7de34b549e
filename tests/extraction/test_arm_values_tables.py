import random
from html import escape

import pytest

from extraction.arm_values import adverse_events, arm_results
from extraction.arm_values.events.wording import threshold_of
from extraction.arm_values.printed import read_cell, unmarked
from extraction.building.reading import reading_of
from tests.records import article, label, parsed


def markup(rows):
    """A row is `a | b`; `2:text` spans two columns."""

    def cell(text):
        width, _, rest = text.partition(":") if text[:1].isdigit() and text[1:2] == ":" else ("1", "", text)
        return f'<td colspan="{width}">{escape(rest)}</td>'

    return "".join(f"<tr>{''.join(cell(text.strip()) for text in row.split('|'))}</tr>" for row in rows)


def checked(reading, rows):
    rows = list(rows)
    assert all(reading.document.text[row.start_char : row.end_char] == row.quote for row in rows)
    assert len({row.fact_id for row in rows}) == len(rows)
    return rows


@pytest.fixture
def events(catalog):
    def read(*rows, caption="Table 1: Adverse Reactions"):
        table = f"<table><caption>{escape(caption)}</caption><tbody>{markup(rows)}</tbody></table>"
        reading = reading_of(parsed("spl", label(table).replace("34068-7", "34084-4")), catalog)
        return checked(reading, adverse_events(reading, catalog))

    return read


@pytest.fixture
def results(catalog):
    def read(*rows, caption="Outcomes"):
        table = f"<table-wrap><caption><p>{escape(caption)}</p></caption><table><tbody>{markup(rows)}</tbody></table></table-wrap>"
        reading = reading_of(
            parsed(
                "jats", article(f"<sec><title>Results</title><p>We randomized to yoga or walking.</p>{table}</sec>")
            ),
            catalog,
        )
        return checked(reading, arm_results(reading))

    return read


def fields(rows, names):
    return [tuple(getattr(row, name) for name in names.split()) for row in rows]


def test_a_bare_number_under_a_percent_heading_gives_no_count(events):
    rows = events(" | Drug (N=200) | Placebo (N=100)", " | % | %", "Nausea | 12 | 4")
    assert fields(rows, "term arm percent at_risk affected quote") == [
        ("Nausea", "Drug", 12, 200, None, "Nausea | 12 | 4"),
        ("Nausea", "Placebo", 4, 100, None, "Nausea | 12 | 4"),
    ]
    assert "CTCAE:nausea" in rows[0].codes


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("Drug N=200 n (%)", "24 (12)", (24, 200, 12, None, [])),
        ("Drug N=200", "24 (12.0)", (24, 200, 12, None, [])),
        ("Drug", "24 (12%)", (24, None, 12, None, [])),
        ("Drug N=200", "24/150", (24, 150, None, None, [])),
        ("Drug N=200", "16% (24/150)", (24, 150, 16, None, [])),
        ("Drug N=200 % (n)", "12 (24)", (24, 200, 12, None, [])),
        ("Drug N=200", "25 (12,5%)", (25, 200, 12.5, None, [])),
        ("Drug (N=1,200) %", "<1", (None, 1200, None, "<", [])),
        ("Drug N=200 n (%)", "1 (<1)", (1, 200, None, "<", [])),
        ("Drug N=200 n (%)", "0", (0, 200, None, None, [])),
        ("Drug N=200 %", "5†", (None, 200, 5, None, [])),
        ("Drug N=200 n (%)", "24 (30)", (24, None, 30, None, ["percent_disagrees"])),
        ("Drug N=200 %", "130", (None, 200, 130, None, ["percent_out_of_range"])),
        ("Drug N=20 n (%)", "24 (12)", (24, None, 12, None, ["more_affected_than_at_risk", "percent_disagrees"])),
        ("Drug N=200", "12", None),
        ("Drug N=200 n (%)", "12", None),
        ("Drug N=200", "12 (3)", None),
        ("Drug N=200 %", "12% (3%)", None),
        ("Drug N=200 Mean (SD)", "24 (12)", None),
        ("Drug N=200 Events per 100 patient-years", "4.1", None),
        ("Difference, %", "8", None),
        ("P value", "0.04", None),
    ],
)
def test_cells(events, header, cell, expected):
    rows = events(f"Reaction | {header}", f"Nausea | {cell}")
    assert fields(rows, "affected at_risk percent percent_operator flags") == ([expected] if expected else [])


def test_stacked_headers_grades_organ_systems_and_totals(events):
    rows = events(
        " | 2:Drug | 2:Placebo",
        " | All Grades (%) | Grade 3-4 (%) | All Grades (%) | Grade 3-4 (%)",
        "No. of patients | 2:200 | 2:100",
        "Any adverse reaction | 80 | 9 | 70 | 5",
        "Gastrointestinal disorders | | | |",
        "Diarrhea* | 30 | 2 | 10 | 0",
        caption="Table 2: Serious Adverse Reactions in ≥10% of Patients",
    )
    assert fields(rows[4:], "arm grade at_risk percent") == [
        ("Drug", "All Grades", 200, 30),
        ("Drug", "Grade 3-4", 200, 2),
        ("Placebo", "All Grades", 100, 10),
        ("Placebo", "Grade 3-4", 100, 0),
    ]
    assert fields(rows[::4], "term organ_system is_aggregate threshold serious") == [
        ("Any adverse reaction", None, True, None, True),
        ("Diarrhea", "Gastrointestinal disorders", False, 10, True),
    ]


def test_a_column_of_a_kind_of_events_is_no_arm(events):
    rows = events("Event | All TEAEs, n (%) | Treatment-related TEAEs, n (%)", "Nausea | 7 (25.9) | 6 (22.2)")
    assert fields(rows, "arm affected notes") == [(None, 7, "All TEAEs"), (None, 6, "Treatment-related TEAEs")]


def test_sizes_stated_anew_replace_those_above(events):
    rows = events(" | Drug N=200 % | Placebo N=100 %", "Rash | 5 | 1", "Women | n=80 | n=40", "Vaginitis | 9 | 2")
    assert fields(rows, "term at_risk") == [("Rash", 200), ("Rash", 100), ("Vaginitis", 80), ("Vaginitis", 40)]


def test_count_and_percent_in_two_columns_and_a_total(events):
    rows = events(" | 2:Drug (N=50) | 2:Total (N=100)", " | n | % | n | %", "Rash | 5 | 10 | 7 | 7")
    assert fields(rows, "affected percent flags") == [(5, 10, []), (7, 7, ["total_group"])]


def test_arms_in_rows(events):
    rows = events("Treatment | Nausea | Rash", "Drug (N=200) | 12% | 3%", "Placebo (N=100) | 4% | 1%")
    assert fields(rows[1:3], "term arm at_risk percent") == [("Rash", "Drug", 200, 3), ("Nausea", "Placebo", 100, 4)]


def test_terms_stacked_in_one_cell_must_pair_off(events):
    rows = events(" | Drug %", "Eye disorders Dry eye Blurred vision | 9; 4", "Cough Rash Fever | 3; 2")
    assert fields(rows, "term organ_system percent") == [
        ("Dry eye", "Eye disorders", 9),
        ("Blurred vision", "Eye disorders", 4),
    ]


def test_a_severity_row_takes_the_term_above(events):
    rows = events(" | Drug %", "Fluid retention |", "Any | 50", "Severe | 7")
    assert fields(rows, "term grade") == [("Fluid retention", "Any"), ("Fluid retention", "Severe")]


def test_headers_that_miss_their_columns_give_nothing(events):
    assert events(" | Drug % | Placebo % | |", "Rash | 30 | 4 | 20 | 2", "Cough | 12 | 3 | 10 | 5") == []


@pytest.mark.parametrize(
    ("caption", "threshold"),
    [
        ("Reactions in at least 2% of patients", 2),
        ("Reactions in 5% or more", 5),
        ("Reactions in ≥10% with a difference between arms of >5%", 10),
        ("Reactions ≥5% higher than with placebo", None),
        ("Reactions in ≥20% (all grades) or ≥2% (grade 3)", None),
    ],
)
def test_thresholds(caption, threshold):
    assert threshold_of(caption) == threshold


def test_marks_are_dropped_and_powers_kept():
    assert [unmarked(text) for text in ("Rash^a,b", "Edema¹²", "75 mg/m²", "50×10⁹/L")] == [
        "Rash",
        "Edema",
        "75 mg/m²",
        "50×10⁹/L",
    ]


def test_results_with_their_statistics(results):
    rows = results(
        " | Drug (n=50) | Placebo (n=40) | Difference (95% CI) | P",
        "Death, n (%) | 5 (10) | 8 (20) | −10 (−25 to 5) | 0.2",
        "Weight (kg), mean (SD) | 70.1 (8.2) | 72.5 (9.0) | −2.4 (−6 to 1) | 0.1",
        "Stay, median (IQR) | 4 (2–7) | 5 (3–9) | | 0.3",
        "Unexplained | 4.1 (2.2) | 5.0 (2.1) | | 0.3",
    )
    assert fields(rows[::2], "outcome arm statistic value dispersion_type spread low high unit analyzed") == [
        ("Death", "Drug", "COUNT_OF_PARTICIPANTS", 5, None, None, None, None, "Participants", 50),
        ("Weight (kg)", "Drug", "MEAN", 70.1, "Standard Deviation", 8.2, None, None, "kg", 50),
        ("Stay", "Drug", "MEDIAN", 4, "Inter-Quartile Range", None, 2, 7, None, 50),
    ]


def test_after_the_comparison_a_row_may_be_under_the_title_or_not(results):
    rows = results(
        " | Drug N=50 | Placebo N=40",
        "Overall survival | |",
        "Median (months) | 12.1 | 9.0",
        "(95% CI) | (10.0, NE) | (7.1, 11.2)",
        "Hazard ratio | 2:0.7",
        "Relapse | 10% | 30%",
    )
    assert fields(rows[::2], "outcome class_title value low high") == [
        ("Overall survival", None, 12.1, 10, None),
    ]


def test_results_with_arms_in_rows_and_a_size_for_each_visit(results):
    rows = results(
        " | 2:Baseline | 2:Week 12",
        " | Mean (SD) | n | Mean (SD) | n",
        "Pain score | | | |",
        "Exercise | 6.1 (1.0) | 41 | 3.0 (1.2) | 37",
        "Control | 6.0 (1.1) | 40 | 5.1 (1.3) | 35",
    )
    assert fields(rows[:2], "outcome arm time_frame value analyzed") == [
        ("Pain score", "Exercise", "Baseline", 6.1, 41),
        ("Pain score", "Exercise", "Week 12", 3, 37),
    ]


def test_a_size_under_one_title_does_not_reach_the_next(results):
    rows = results(
        " | Drug N=50 | Placebo N=40",
        "Duration of response | n=20 | n=8",
        "Median | 9 | 4",
        "Pain score | |",
        "Median | 2 | 3",
    )
    assert fields(rows[::2], "outcome analyzed") == [("Duration of response", 20), ("Pain score", None)]


def test_a_count_that_fits_no_size_is_not_taken_for_a_percentage(results):
    assert results(" | Drug (n=50) | Placebo (n=40)", "Relapse | 16 (16.5%) | 9 (9.3%)") == []


def test_columns_under_a_p_value_header_are_no_arms(results):
    rows = results(
        " | 2:Group | 2:P value", " | Drug | Control | Time | Treatment group", "Relapse (%) | 10 | 20 | 0.3 | 0.04"
    )
    assert fields(rows, "arm value") == [("Drug", 10), ("Control", 20)]


def test_a_grade_heading_over_bare_levels(events):
    rows = events(" | 2:Drug N=80", " | 2:Grade", " | All % | 3 %", "Rash | 30 | 2")
    assert fields(rows, "arm grade at_risk") == [("Drug", "All Grade", 80), ("Drug", "Grade 3", 80)]


def test_a_count_is_not_taken_for_a_mean_on_the_captions_word(results):
    assert results(" | Drug | Placebo", "Ovulation (%) | 6 (15.4) | 9 (21.0)", caption="Outcomes, mean (SD)") == []


def test_numbers_measured_are_no_results(results):
    rows = results(
        " | 2:Drug | 2:Placebo",
        " | No. of patients | Mean | No. of patients | Mean",
        "Time in bed | 48 | 2.5 | 39 | 3.1",
    )
    assert fields(rows, "value analyzed") == [(2.5, 48), (3.1, 39)]
    assert results(" | Drug | Placebo", "Urate, n | 48 | 39", caption="Mean changes") == []


@pytest.mark.parametrize(
    ("row", "caption"),
    [
        ("Eyes affected, n (%) | 9 (18) | 20 (50)", "Outcomes"),
        ("Weight | 70 ± 8 | 72 ± 9", "Outcomes"),
        ("Week 4 | 10% | 20%", "Healing"),
        ("Pain score | 3.1 ± 1 | 2.0 ± 1", "Mean change at week 4"),
        ("Heartburn | 10% | 20%", "Percent of patients without relapse"),
        ("Implantation rate | 20/90 (22.2) | 9/80 (11.3)", "Outcomes"),
        ("Smokers | 10% | 20%", "Response by subgroup"),
        ("Pneumonia | 10% | 20%", "Causes of death"),
        ("Patients with a pain score, n | 48 | 39", "Outcomes"),
    ],
)
def test_no_row_unless_it_is_plain_what_the_number_is(results, row, caption):
    assert results(" | Drug (n=50) | Placebo (n=40)", row, caption=caption) == []


@pytest.mark.parametrize(
    ("header", "arms"),
    [
        ("Yoga | Walking | Europe", ["Yoga", "Walking"]),
        ("Drug | Placebo | ΔDrug – ΔPlacebo", ["Drug", "Placebo"]),
        ("Yoga | Control group | Control group change", ["Yoga", "Control group"]),
        ("Lean (n=9) | Obese (n=9) | Other (n=9)", []),
    ],
)
def test_arms_are_named_by_the_paper_or_stand_beside_a_control(results, header, arms):
    assert [row.arm for row in results(f" | {header}", "Relapse | 10% | 20% | 30%")] == arms


def test_a_section_does_not_reach_past_a_later_visit(results):
    rows = results(" | Drug | Placebo", "Bleeding | |", "Growth rate | 9% | 8%", "Day 90 | |", "Falls | 5% | 6%")
    assert fields(rows[::2], "outcome class_title") == [("Growth rate", "Bleeding"), ("Falls", None)]


def test_a_title_that_stands_twice_gives_no_row(results):
    section = ["Relapse | |", "Week 4 | 9% | 8%"]
    assert len(results(" | Drug | Placebo", *section)) == 2
    assert results(" | Drug | Placebo", "Ward | |", *section, "Home | |", *section) == []


def test_rows_far_below_a_title_give_nothing(results):
    rows = results(" | Drug | Placebo", "Bleeding | |", *(f"Site {site} rate | 9% | 8%" for site in "ABCDE"))
    assert [row.outcome for row in rows[-1:]] == ["Site B rate"]


def test_two_cells_that_claim_one_result_give_nothing(results):
    assert results(" | Drug | Placebo", "Relapse | 9% | 8%", "Relapse | 5% | 6%") == []


def test_a_grade_in_the_stub_and_a_title_that_narrows_another(events):
    assert fields(events("Reaction, Grade ≥3 | Drug %", "Rash | 2"), "grade") == [("Grade ≥3",)]
    rows = events(" | Drug %", "Edema |", "With premedication |", "Severe | 2")
    assert fields(rows, "term grade notes") == [("Edema", "Severe", "With premedication")]


def test_a_column_with_two_sizes_gives_nothing(events):
    assert events(" | Drug (n=200)", " | 5 mg n=150", " | 9 mg n=50", "Rash | 10%") == []


def test_a_percentage_that_no_count_gives_has_another_denominator(events):
    rows = events(" | Drug N=50 % | Placebo N=1000 %", "Rash | 4.0 | 1.1", "Low sodium | 3.3 | 1.2")
    assert [row.at_risk for row in rows] == [50, 1000, None, None]


@pytest.mark.parametrize(
    ("note", "sizes"),
    [
        ("† N=80.", [200, None]),
        ("* Includes hives. † Based on the number of men.", [200, None]),
        ("† Includes priapism (n=2).", [200, 200]),
        ("The denominator varied from 180 to 195.", [None, None]),
    ],
)
def test_footnotes_on_denominators(events, note, sizes):
    rows = events(" | Drug N=200 %", "Rash* | 9", "Impotence† | 5", f"2:{note}")
    assert [row.at_risk for row in rows] == sizes


@pytest.mark.parametrize(
    ("above", "last"),
    [
        (["Diarrhea |", "Any | 30", "Severe | 12"], "Cough"),
        (["Serious Grade 3 events |", "Sepsis | 12"], "Adverse events of any kind"),
        (["Eye disorders |", "Dry eye | 12"], "Any adverse event"),
    ],
)
def test_a_title_ends_where_it_no_longer_governs(events, above, last):
    rows = events(" | Drug %", *above, f"{last} | 20")
    assert fields(rows[-1:], "organ_system grade serious notes") == [(None, None, None, None)]


def test_terms_that_may_be_only_the_serious_ones_give_no_row(events):
    rows = events(" | Drug %", "Serious adverse events | 9", "Sepsis | 2", "Nausea | 20", "Cough | 3")
    assert [row.term for row in rows] == ["Serious adverse events", "Nausea", "Cough"]


def test_a_row_under_the_captions_threshold_was_listed_for_another_reason(events):
    rows = events(" | Drug % | Placebo %", "Rash | 12 | 1", "Colitis | 2 | 0", caption="Adverse Reactions in ≥10%")
    assert [row.threshold for row in rows] == [10, 10, None, None]


def test_baseline_tables_and_groups_that_are_no_arms_give_nothing(results):
    body = "Smokers, n (%) | 5 (10) | 8 (20)"
    assert results(" | Drug (n=50) | Placebo (n=40)", body, caption="Baseline characteristics") == []
    assert results(" | Men (n=50) | Women (n=40)", body) == []


def test_printed_values_read_back():
    draw = random.Random(4)
    for _ in range(300):
        low, value, high = sorted(draw.randrange(-9999, 9999) / 100 for _ in range(3))
        style = draw.choice(["{} ({} to {})", "{} [{}, {}]", "{} (95% CI {}; {})", "{} ({}–{})^a"])
        printed = read_cell(
            style.format(value, low, high).replace("-", draw.choice("-−")).replace(".", draw.choice(".·"))
        )
        assert (printed.lead.value, printed.limits) == (value, (low, high))


def test_any_jumble_of_cells_is_read_without_error(events, results):
    draw = random.Random(11)
    cells = [
        "",
        "",
        "Drug (N=20)",
        "Placebo",
        "n",
        "%",
        "n (%)",
        "Mean",
        "SD",
        "(95% CI)",
        "N=0",
        "2:Total",
        "3:Week 4",
        "Nausea",
        "Eye disorders",
        "Grade 3",
        "*",
        "P",
        "5",
        "0/0",
        "4 (20)",
        "<1",
        "(1, 2)",
        "3; 4",
        "1.5 ± 2",
        "-",
        "Group",
    ]
    for _ in range(150):
        rows = [" | ".join(draw.choices(cells, k=draw.randint(1, 5))) for _ in range(draw.randint(1, 7))]
        assert all(row.term for row in events(*rows))
        assert all(row.outcome and row.arm for row in results(*rows))


def test_a_value_merged_down_belongs_to_its_first_row(catalog):
    head = markup(["Adverse event, n (%) | Drug (N=28) | Placebo (N=28)"])
    body = '<tr><td>Pneumonia</td><td rowspan="2">3 (10.7)</td><td>2 (7.1)</td></tr><tr><td>Sepsis</td><td>1 (3.6)</td></tr>'
    table = (
        f"<table-wrap><caption><p>Adverse events</p></caption><table><thead>{head}</thead>{body}</table></table-wrap>"
    )
    reading = reading_of(parsed("jats", article(table)), catalog)
    rows = checked(reading, adverse_events(reading, catalog))
    assert [(row.term, row.affected) for row in rows] == [("Pneumonia", 3), ("Pneumonia", 2), ("Sepsis", 1)]
