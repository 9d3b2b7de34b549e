import time
from datetime import UTC, datetime

import pytest

from extraction.building.reading import read_text, reading_of
from extraction.eligibility import eligibility
from jobs.parse.text import parse_markdown, parse_text
from schemas.ledger import RawRecord
from tests.records import article, parsed, study


def read(built, catalog):
    criteria, thresholds = eligibility(reading_of(built, catalog))
    text = built.document.text
    for row in (*criteria, *thresholds):
        assert text[row.start_char : row.end_char] == row.quote
    for row in thresholds:
        assert row.criterion_id in {criterion.fact_id for criterion in criteria}
        assert text[row.limit_text_start : row.limit_text_end] == row.limit_text
        assert row.subject_start is None or text[row.subject_start : row.subject_end] == row.subject
    return criteria, thresholds


def registered(catalog, criteria="", **fields):
    return read(parsed("ctgov", study(eligibilityModule={"eligibilityCriteria": criteria, **fields})), catalog)


def interval(row):
    low = "" if row.low is None else f"{'[' if row.low_inclusive else '('}{row.low:g}"
    high = "" if row.high is None else f"{row.high:g}{']' if row.high_inclusive else ')'}"
    return f"{row.subject} {low},{high} {row.unit}"


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        (r"eGFR \>= 30", ["eGFR [30, None"]),
        ("HbA1c between 7% and 10.5%", ["HbA1c [7,10.5] %"]),
        ("Men or women 21 years or older", ["age [21, a"]),
        ("Aged 12 to <18 years", ["age [12,18) a"]),
        ("Children aged 6 months to 5 years", ["age [6,60] mo"]),
        ("18 ≤ BMI < 30 kg/m2", ["BMI [18,30) kg/m2"]),
        ("Potassium < 3.5 or > 5,5 mmol/L", ["Potassium ,3.5) mmol/L", "Potassium (5.5, mmol/L"]),
        ("AST or ALT more than three times the upper limit of normal", ["AST or ALT (3, {ULN}"]),
        ("Bilirubin must not exceed 1.5 x ULN", ["Bilirubin ,1.5] {ULN}"]),
        (
            "Platelets ≥ 100 × 10⁹/L and hemoglobin of at least 9 g/dL",
            ["Platelets [100, 10*9/L", "hemoglobin [9, g/dL"],
        ),
        (
            "Blood pressure > 160/100 mmHg",
            ["systolic blood pressure (160, mm[Hg]", "diastolic blood pressure (100, mm[Hg]"],
        ),
        ("NYHA class II, III or IV", ["NYHA class [2,4] None"]),
        ("T-score below -2.5", ["T-score ,-2.5) None"]),
        ("T-score between -2.5 and -1.0", ["T-score [-2.5,-1] None"]),
        ("NT-proBNP > 1 600 pg/mL", ["NT-proBNP (1600, pg/mL"]),
        ("NYHA class II-IVa", ["NYHA class [2,4] None"]),
        ("Life expectancy of at least six (6) months", ["Life expectancy [6, mo"]),
        ("Temperature of 38 C or higher", ["Temperature [38, Cel"]),
        ("Life expectancy under 6 months", ["Life expectancy ,6) mo"]),
        ("Pulse outside the range of 50 to 100 bpm", ["Pulse ,50) /min", "Pulse (100, /min"]),
        ("Glucose is not between 70 and 110 mg/dL", ["Glucose ,70) mg/dL", "Glucose (110, mg/dL"]),
        ("Infants born before 32 weeks of gestation", ["gestation ,32) wk"]),
        ("Not yet 18 years of age", ["age ,18) a"]),
        ("Subjects must be 50 years of age or older", ["age [50, a"]),
        ("Neuropathy of Grade 2 or worse", ["Neuropathy of Grade [2, None"]),
        ("Maximum weight of 120 kg", ["Maximum weight ,120] kg"]),
        ("Time since diagnosis > 6 months", ["Time since diagnosis (6, mo"]),
        ("Severe aortic stenosis (AVA < 1.0 cm2)", ["AVA ,1) cm2"]),
        ("Angina ≥ CCS II", ["Angina [2, None"]),
        ("LV mass index ≥ 125 g⁄m2", ["LV mass index [125, g/m2"]),
        ("BP > 140 mmHg systolic or > 90 mmHg diastolic", ["systolic (140, mm[Hg]", "diastolic (90, mm[Hg]"]),
        (
            "Blood pressure ≤160/110 and ≥90/60",
            ["systolic blood pressure [90,160] None", "diastolic blood pressure [60,110] None"],
        ),
        ("LVEF = 40%", []),
        ("Stable treatment for at least 3 months", []),
        ("Type 2 diabetes with at least two of the risk factors", []),
    ],
)
def test_thresholds_are_as_stated(criterion, expected, catalog):
    assert [interval(row) for row in registered(catalog, f"Exclusion Criteria:\n\n* {criterion}")[1]] == expected


@pytest.mark.parametrize("frame", ["Inclusion Criteria:\n\n* {}", "Inclusion Criteria:\n\n{}", "* {}", "{}"])
def test_bullets_and_headings_are_optional(frame, catalog):
    (row,) = registered(catalog, frame.format(r"Platelets \> 75,000/µL"))[1]
    assert interval(row) == "Platelets (75000, /uL"
    assert list(row.flags) == ([] if "Inclusion" in frame else ["kind_assumed"])


@pytest.mark.parametrize(
    ("subject", "concept_id"),
    [
        ("Sitting systolic pressure", "LAB:systolic_blood_pressure"),
        ("Pulmonary artery systolic pressure", None),
        ("Left ventricular end diastolic pressure", None),
    ],
)
def test_a_pressure_in_the_heart_or_lungs_is_no_blood_pressure(subject, concept_id, catalog):
    (row,) = registered(catalog, f"Inclusion Criteria:\n* {subject} > 35 mmHg")[1]
    assert row.concept_id == concept_id


@pytest.mark.parametrize(
    ("criterion", "is_level"),
    [
        ("Rise in serum creatinine of more than 0.3 mg/dL", False),
        ("Serum creatinine increased by at least 0.3 mg/dL", False),
        ("Serum creatinine more than 40% above baseline", False),
        ("Serum creatinine at least 0.3 mg/dL higher than the value on admission", False),
        ("Reduction in serum creatinine >35% from screening to randomization", False),
        ("Rise in serum creatinine above 2 mg/dL", True),
        ("Serum creatinine more than 2 times above the upper limit of normal", True),
    ],
)
def test_a_change_is_not_found_as_a_level(criterion, is_level, catalog):
    (row,) = registered(catalog, f"Exclusion Criteria:\n* {criterion}")[1]
    assert (row.concept_id, list(row.flags)) == (("LAB:creatinine", []) if is_level else (None, ["change_not_level"]))


def test_a_time_from_baseline_is_no_change(catalog):
    (row,) = registered(catalog, "Exclusion Criteria:\n* Life expectancy of <12 months from Baseline")[1]
    assert (row.high, row.unit, list(row.flags)) == (12, "mo", [])


def test_a_limit_for_other_people_is_of_the_same_test(catalog):
    criterion = "NT-proBNP (patients in sinus rhythm > 220 pg/mL, patients with atrial fibrillation > 660 pg/mL"
    rows = registered(catalog, f"Inclusion Criteria:\n* {criterion}")[1]
    assert [interval(row) for row in rows] == ["NT-proBNP (220, pg/mL", "NT-proBNP (660, pg/mL"]


def test_subjects_are_linked_and_groups_named(catalog):
    rows = registered(catalog, "Inclusion Criteria:\n* Hemoglobin < 12 g/dL in women or < 13 g/dL in men")[1]
    assert [(row.concept_id, row.high, row.applies_to) for row in rows] == [
        ("LAB:hemoglobin", 12, "in women"),
        ("LAB:hemoglobin", 13, "in men"),
    ]


@pytest.mark.parametrize(
    ("criterion", "flag"),
    [
        ("MMSE score = 24", "sign_doubtful"),
        ("BMI 40-20", "reversed_range"),
        ("Ferritin > 9 ng/blob", "unknown_unit"),
        ("Platelets < 100.000/mm3", "unread_number"),
    ],
)
def test_flags(criterion, flag, catalog):
    assert [list(row.flags) for row in registered(catalog, f"Inclusion Criteria:\n* {criterion}")[1]] == [[flag]]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"minimumAge": "18 Years"}, "age [18, a"),
        ({"minimumAge": "6 Months", "maximumAge": "17 Years"}, "age [0.5,17] a"),
    ],
)
def test_the_registry_s_ages_are_in_years(fields, expected, catalog):
    assert [interval(row) for row in registered(catalog, **fields)[1]] == [expected]


@pytest.mark.parametrize(
    ("criterion", "category", "assertion"),
    [
        ("Adults over 40 years", "demographics", "PRESENT"),
        ("No history of asthma", "medical_history", "ABSENT"),
        ("Willing to sign the consent form", "other", "HYPOTHETICAL"),
        ("Previous bariatric surgery", "procedures", "HISTORICAL"),
        ("Taking warfarin", "medications", "PRESENT"),
        ("For patients with anemia, ferritin above 100 ng/mL", "lab_values", "CONDITIONAL"),
    ],
)
def test_meaning(criterion, category, assertion, catalog):
    assert [(row.category, row.assertion) for row in registered(catalog, f"Inclusion Criteria:\n* {criterion}")[0]] == [
        (category, assertion)
    ]


def test_windows_and_conditions(catalog):
    (row,), _ = registered(catalog, "Inclusion Criteria:\n* If diabetic, an eye test within 30 days before screening")
    assert (row.conditions, row.time_relation, row.time_duration, row.time_reference) == (
        ["If diabetic"],
        "within",
        "30 days",
        "screening",
    )


def test_nested_lists(catalog):
    text = "Inclusion Criteria:\n\nPatients must meet all of the following:\n\n1. Raised NT-proBNP:\n   * \\> 300 pg/mL\n2. One of:\n\na. Edema\nb. Rales\n\nNon-inclusion criteria:\n\n* Gout"
    criteria, (threshold,) = registered(catalog, text)
    quotes = {row.fact_id: row.quote for row in criteria}
    assert [(row.kind, row.depth, quotes.get(row.parent_id), row.quote) for row in criteria] == [
        ("inclusion", 1, None, "Raised NT-proBNP:"),
        ("inclusion", 2, "Raised NT-proBNP:", "> 300 pg/mL"),
        ("inclusion", 1, None, "One of:"),
        ("inclusion", 2, "One of:", "Edema"),
        ("inclusion", 2, "One of:", "Rales"),
        ("exclusion", 1, None, "Gout"),
    ]
    assert threshold.subject == "NT-proBNP"


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (
            parse_text,
            "A trial\n\nInclusion Criteria:\nAge over 18\nAsthma\nExclusion Criteria:\nGout\n\nOutcomes:\nFEV1 > 80%",
        ),
        (
            parse_text,
            "Inclusion Criteria:\n- Age over 18\n- Asthma\nExclusion Criteria:\n- Gout\n\nWe then measured FEV1.",
        ),
        (parse_markdown, "**Inclusion Criteria:**\n- Age over 18\n- Asthma\nExclusion Criteria:\n- Gout"),
        (parse_markdown, "Inclusion Criteria:\nAge over 18\n\nAsthma\n\nExclusion Criteria:\nGout"),
        (
            parse_markdown,
            "# Trial\n## Inclusion criteria\n1. Age over 18\n2. Asthma\n## Exclusion criteria\n- Gout\n## Visits\n- Weekly",
        ),
    ],
)
def test_plain_text_and_markdown(parse, text, catalog):
    criteria, thresholds = read(
        parse(RawRecord("text", "/in/file", "0" * 64, text.encode(), datetime.now(UTC))), catalog
    )
    assert [(row.kind, row.quote) for row in criteria] == [
        ("inclusion", "Age over 18"),
        ("inclusion", "Asthma"),
        ("exclusion", "Gout"),
    ]
    assert [interval(row) for row in thresholds] == ["age (18, None"]


def test_a_paper_s_sentences(catalog):
    body = "<sec><title>Methods</title><p>We ran a trial. Exclusion criteria were: (1) gout; (2) asthma (mild; severe); and (3) BMI over 40. The inclusion criteria are shown in Table 1.</p></sec>"
    criteria, _ = read(parsed("jats", article(body)), catalog)
    assert [(row.kind, row.quote) for row in criteria] == [
        ("exclusion", quote) for quote in ("gout", "asthma (mild; severe)", "BMI over 40.")
    ]


@pytest.mark.parametrize(
    "piece", ["1", "1-", "BMI > 30 or ", "(", "if a ", "within 3 days of ", "class I, ", "Exclusion: "]
)
def test_time_is_linear(piece, catalog):
    def seconds(repeats):
        reading = read_text(f"Inclusion Criteria:\n- {piece * repeats}", catalog)
        start = time.process_time()
        eligibility(reading)
        return time.process_time() - start

    assert seconds(2400) < 24 * max(seconds(300), 0.005)


@pytest.mark.parametrize(
    "heading", ["II. Exclusion Criteria", "Exclusion criteria-Specific to HFpEF", "Exclusion older adults (end-users):"]
)
def test_a_heading_with_a_numeral_or_a_qualifier_opens_the_exclusions(catalog, heading):
    criteria, _ = registered(catalog, f"Inclusion Criteria:\n\n* Gout\n\n{heading}\n\n* Stroke")
    assert [(row.kind, row.quote) for row in criteria] == [("inclusion", "Gout"), ("exclusion", "Stroke")]
