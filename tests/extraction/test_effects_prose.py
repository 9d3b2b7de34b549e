import random
import time

import pytest

from extraction.building.reading import read_text, reading_of
from extraction.effects import effects
from tests.records import article, parsed


@pytest.fixture
def read(catalog):
    return lambda text, **where: list(effects(read_text(text, catalog, **where)))


def numbers(row):
    p = f"{row.p_operator}{row.p_value:g}" if row.p_operator else None
    values = (row.measure, row.value, row.ci_low, row.ci_high, row.ci_level, p)
    return " ".join(f"{value:g}" if isinstance(value, float) else value or "_" for value in values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Deaths fell (hazard ratio, 0.74; 95% confidence interval [CI], 0.65 to 0.85; P<0.001).",
            ["HR 0.74 0.65 0.85 0.95 <0.001"],
        ),
        (
            "Admissions fell [HR (95% CI) 0.73 (0.67, 0.79)] but with no difference in the risk of stroke [0.77 (0.55, 1.09)].",
            ["HR 0.73 0.67 0.79 0.95 _", "HR 0.77 0.55 1.09 0.95 _"],
        ),
        ("There was no difference in the risk of stroke (0.77; 95% CI 0.55 to 1.09).", []),
        ("Deaths fell (HR 0,74; IC 95% 0,61-0,89; p=0,002).", ["HR 0.74 0.61 0.89 0.95 =0.002"]),
        ("Falls were rarer (aOR 0·62 [0·41−0·93]; p=0·02).", ["OR 0.62 0.41 0.93 _ =0.02"]),
        ("Weight fell (mean difference −2.1 kg, 95% CI −3.0, −1.2).", ["MD -2.1 -3 -1.2 0.95 _"]),
        ("Weight fell (MD -2.1, 95% CI -3.0--1.2).", ["MD -2.1 -3 -1.2 0.95 _"]),
        ("Costs fell (mean difference −£1,133, 95% CI −2,004 to −63).", ["MD -1133 -2004 -63 0.95 _"]),
        ("SMD = −0.45, 95% CI [−0.70, −0.20], Z = 3.5, P = .0004", ["SMD -0.45 -0.7 -0.2 0.95 =0.0004"]),
        ("The win ratio was 1.36 (95.03% CI 1.09-1.68; p≤0.01).", ["WIN_RATIO 1.36 1.09 1.68 0.9503 <=0.01"]),
        ("OR=2.3, CI95%=[1.2,4.5], p=3.1×10⁻⁸.", ["OR 2.3 1.2 4.5 0.95 =3.1e-08"]),
        ("Risk rose (95% CI 1.1-2.1, OR = 1.5, P = 0.02).", ["OR 1.5 1.1 2.1 0.95 =0.02"]),
        ("Risk rose (P = 0.005; HR 1.4; 95% CI 1.2, 1.8).", ["HR 1.4 1.2 1.8 0.95 =0.005"]),
        ("Cure was 45% vs 30% (difference 15, 95% CI 5 to 25).", ["RD 15 5 25 0.95 _"]),
        (
            "The difference was 1.1 percentage points (upper limit of the one-sided 97.5% CI, 3.4).",
            ["RD 1.1 _ 3.4 0.975 _"],
        ),
        ("Median stay was 12 vs 9 days (difference 3.0 days, 95% CI 1-5).", ["OTHER 3 1 5 0.95 _"]),
        ("The log hazard ratio was -0.3 (95% CI -0.5 to -0.1).", ["OTHER -0.3 -0.5 -0.1 0.95 _"]),
        (
            "The rate ratio (RR) was 0.8 (0.7-0.9), and later RR 0.6 (0.5-0.7).",
            ["RATE_RATIO 0.8 0.7 0.9 _ _", "RATE_RATIO 0.6 0.5 0.7 _ _"],
        ),
        (
            "Stroke rose (HR 1.45, 90% CI 1.20-1.75), as did death (1.30, 1.10-1.54).",
            ["HR 1.45 1.2 1.75 0.9 _", "HR 1.3 1.1 1.54 0.9 _"],
        ),
        (
            "The hazard ratios were 0.72 and 0.81 (95% CI 0.55–0.94 and 0.66–0.99, respectively; P=0.01 and 0.04, respectively).",
            ["HR 0.72 0.55 0.94 0.95 =0.01", "HR 0.81 0.66 0.99 0.95 =0.04"],
        ),
        (
            "The ORs (95% CIs) by tertile were 1.00 (reference), 1.2 (0.9–1.6) and 2.1 (1.5-2.9) (P for trend <0.001).",
            ["OR 1.2 0.9 1.6 0.95 _", "OR 2.1 1.5 2.9 0.95 _"],
        ),
        (
            "The hazard ratio was 0.8 (0.7-0.9), and median survival was 14.2 (12.1-16.3) vs 11.0 (9.5-12.6).",
            ["HR 0.8 0.7 0.9 _ _"],
        ),
        (
            "Frailty mattered (OR 1.8, 95% CI 1.4-2.4), as did mood (β 0.14, 95% CI 0.08-0.20).",
            ["OR 1.8 1.4 2.4 0.95 _"],
        ),
        ("The HR was 0.74 [12].", ["HR 0.74 _ _ _ _"]),
        ("Mean differences were as follows: pain -6.1 (-11 to -2).", ["MD -6.1 -11 -2 _ _"]),
        ("Dust mattered (relative risk, 4.0; p less than 0.001).", ["RR 4 _ _ _ <0.001"]),
        ("Clots rose (relative risk 1.24, 95 percent nCI, 1.01-1.54).", ["RR 1.24 1.01 1.54 0.95 _"]),
        ("hazard ratio 0.67 (95% ci 0.52 to 0.86)", ["HR 0.67 0.52 0.86 0.95 _"]),
        ("Tai chi may reduce falls (RaR 0.81, 95% CI 0.67 to 0.99).", ["RATE_RATIO 0.81 0.67 0.99 0.95 _"]),
        (
            "The difference in eGFR slope was 1.2 ml per minute per 1.73 m2 (95% CI, 0.8 to 1.6).",
            ["MD 1.2 0.8 1.6 0.95 _"],
        ),
        ("Stools were alike (mean difference -0.5; 95% CI -1,6 to 0,6).", ["MD -0.5 -1.6 0.6 0.95 _"]),
        (
            "Both groups improved over time (difference 5.9, 3 to 8), but alike (between-group difference 0.4, -1 to 2).",
            ["MD 0.4 -1 2 _ _"],
        ),
        ("The HR was 1.5 [1, 2].", ["HR 1.5 _ _ _ _"]),
    ],
)
def test_reads_the_numbers(read, text, expected):
    assert [numbers(row) for row in read(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "RR was 18.5 and HR was 88.2 at rest.",
        "Heart rate fell with rest (HR 8.5, p = 0.01).",
        "The RR was 35.5% (95% CI 28-43) with chemotherapy.",
        "Warfarin OR aspirin 2.5 mg was given by Lee, MD, 2019.",
        "Assuming a hazard ratio of 0.75, 500 events give 90% power.",
        "We needed 400 patients to detect an odds ratio of 1.5 (95% CI 1.1-2.0).",
        "The non-inferiority margin was a treatment difference of 10%.",
        "There was no survival difference at 28 days [19].",
        "Scores were alike (95% CI for the difference: -2%, 14%).",
        "Trial MEM-MD-02 enrolled 400 people.",
        "HR-positive tumours grew by 1.5 (1.1-2.0) cm.",
        "There was no difference in cost between A (47.8, 95% CI 41.4, 54.2) and B (43.9, 95% CI 37.8, 49.9).",
        "Relief lasted longer in groups RM and RD, 8 (5-11) h and 12 (8-16) h.",
        "There was no difference in median time to progression, which was about 12 weeks [1, 18].",
        "Strokes were fewer (19% RRR, 1.1% ARR).",
        "Resting HR was 72 (95% CI 69-75) beats per minute.",
        "Time in the OR was 142.5 (120.0-171.5) minutes.",
        "Visual field MD was −4.2 dB (95% CI −5.1 to −3.3) at baseline.",
        "Scores rose in both arms (intervention group's mean difference=88.1; control group's mean difference=70.5).",
        "The within-group mean difference was 3.4 kg (95% CI 2.1 to 4.7).",
        "The minimal clinically important difference was 4.2 points (95% CI 3.1 to 5.3).",
        "We interpreted an SMD of 0.2 as small, 0.5 as moderate and 0.8 as large.",
        "HR increased from 68.2 (65.1-71.3) to 81.0 (77.4-84.6) during exercise.",
        "HRs ranged from 1.2 to 1.8.",
    ],
)
def test_other_numbers_are_not_effects(read, text):
    assert read(text) == []


def test_a_citation_mark_does_not_join_the_value(catalog):
    body = '<sec><title>Results</title><p>Deaths fell (HR 0.74<xref ref-type="bibr">12</xref>).</p></sec>'
    (row,) = effects(reading_of(parsed("jats", article(body)), catalog))
    assert (row.value, row.value_text, row.ci_low) == (0.74, "0.74", None)


def test_keeps_the_printed_forms(read):
    (row,) = read("It was a good year. Pain fell (mean difference −0·90, two-sided 95% CrI −1·50 to −0·30; p=0·010).")
    assert (row.value_text, row.ci_low_text, row.ci_high_text, row.p_text) == ("−0·90", "−1·50", "−0·30", "p = 0·010")
    assert (row.measure_text, row.ci_sides, row.ci_kind) == ("mean difference", 2, "credible")
    assert row.quote.startswith("Pain fell")


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("HR 1.5 (95% CI 0.6-0.9)", "value_outside_interval"),
        ("HR 0.7 (95% CI 0.9-0.6)", "reversed_interval"),
        ("OR -0.7 (95% CI -0.9 to -0.6)", "non_positive_ratio"),
        ("HR 0.7 (95% CI 0.6/0.9)", "unread_number"),
        ("MD 1.30 days lower, 95% CI 2.10 lower to 0.50 lower", "unread_number"),
        ("MD -0.50 (95% CI -079 to -0.21)", "unread_number"),
        ("OR 1,250 (95% CI 1,100-1,420)", "unread_number"),
    ],
)
def test_flags_doubtful_rows(read, text, flag):
    assert [row.flags for row in read(text)] == [[flag]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Worsening heart failure or death occurred in 16% in the dapagliflozin group and in 21% in the placebo group (HR 0.74, 0.65-0.85).",
            [("Worsening heart failure or death", "dapagliflozin", "placebo")],
        ),
        (
            "Compared with warfarin, apixaban reduced the risk of stroke (HR 0.79, 0.66-0.95).",
            [("stroke", "apixaban", "warfarin")],
        ),
        ("The HR for death with metformin versus insulin was 0.8 (0.7-0.9).", [("death", "metformin", "insulin")]),
        (
            "The HRs for PFS and OS were 0.6 (0.5-0.7) and 0.8 (0.7-0.9), respectively.",
            [("PFS", None, None), ("OS", None, None)],
        ),
        (
            "Aspirin reduced mortality (RR 0.8, 0.7-0.9) and stroke (RR 0.7, 0.6-0.8) compared with placebo.",
            [("mortality", "Aspirin", "placebo"), ("stroke", "Aspirin", "placebo")],
        ),
        ("Risk factors were higher pain (OR 2.1, 1.5-2.9) and age (OR 1.1, 1.0-1.2).", [(None, None, None)] * 2),
        ("Vaccine efficacy against infection was 91% (95% CI 86 to 95).", [(None, None, None)]),
        ("Death was associated with anaemia (OR 2.1, 1.5-2.9).", [(None, None, None)]),
        (
            "Relapse was 60% in the placebo group and 30% in the lithium group (RR 2.0, 1.5-2.7).",
            [("Relapse", None, None)],
        ),
        (
            "Fewer died with aspirin than with placebo. The hazard ratio was 0.8 (0.7-0.9).",
            [(None, "aspirin", "placebo")],
        ),
    ],
)
def test_attaches_outcome_and_arms_with_their_spans(read, text, expected):
    rows = read(text)
    assert [(row.outcome, row.intervention, row.comparator) for row in rows] == expected
    for row in rows:
        for field in ("outcome", "intervention", "comparator"):
            if words := getattr(row, field):
                assert text[getattr(row, f"{field}_start") : getattr(row, f"{field}_end")] == words


def test_attaches_population_time_and_margin(read):
    (row,) = read(
        "In patients with diabetes, cure at 12 weeks met the noninferiority margin of 10% (risk difference 1.2%, 95% CI -3 to 5)."
    )
    assert (row.population, row.time_frame) == ("patients with diabetes", "12 weeks")
    assert (row.hypothesis, row.margin_text) == ("non_inferiority", "10%")


@pytest.mark.parametrize(
    ("path", "text", "cited"),
    [
        ("Results", "Deaths fell (HR 0.8, 0.7-0.9).", False),
        ("Introduction", "Deaths fell (HR 0.8, 0.7-0.9).", True),
        ("Discussion", "Deaths fell in another trial (HR 0.8, 0.7-0.9).", True),
        ("Discussion", "The ABC trial was large [4]. Deaths fell (HR 0.8, 0.7-0.9).", True),
        ("Discussion", "Aspirin prevents strokes (HR 0.8, 0.7-0.9) (12, 13).", True),
        ("Discussion", "Deaths fell to 24% (8) with aspirin (HR 0.8, 0.7-0.9).", False),
        ("Discussion", "Unlike a previous study [4], we found fewer deaths (HR 0.8, 0.7-0.9).", False),
    ],
)
def test_tells_own_results_from_cited_ones(catalog, path, text, cited):
    reading = read_text(text, catalog, "pmc", path)
    reading.study_id = "NCT99999001"
    (row,) = effects(reading)
    assert (row.flags, row.study_id) == ((["cited_result"], None) if cited else ([], "NCT99999001"))


def test_leaves_registry_records_alone(read):
    assert read("HR 0.8 (95% CI 0.7-0.9)", source="ctgov") == []


NAMES = {
    "HR": ["HR", "aHR", "hazard ratio", "hazard ratio [HR]", "adjusted hazard ratio (HR)"],
    "OR": ["OR", "AOR", "odds ratio"],
    "RR": ["RR", "relative risk", "risk ratio (RR)"],
    "RATE_RATIO": ["IRR", "incidence rate ratio"],
    "WIN_RATIO": ["win ratio"],
    "MD": ["MD", "mean difference", "least-squares mean difference"],
    "SMD": ["SMD", "standardised mean difference"],
    "RD": ["RD", "risk difference"],
}


def test_reads_back_an_effect_in_any_style(read):
    choose = random.Random(7)
    for _ in range(1500):
        measure = choose.choice(list(NAMES))
        low, value, high = (n / 100 for n in sorted(choose.sample(range(-400 if "D" in measure else 1, 900), 3)))
        level, operator, p = choose.choice([90, 95, 99]), choose.choice("=<"), choose.randint(1, 999) / 1000
        point, minus = choose.choice(".·,"), choose.choice("-−–")
        v, lo, hi = (f"{n:.2f}".replace(".", point).replace("-", minus) for n in (value, low, high))
        bounds = lo + choose.choice([" to ", "–", "-", " - ", ", ", "; "]) + hi
        label = choose.choice(
            [f"{level}% CI", f"{level}%CI", f"{level} % CI", f"CI {level}%", f"{level}% confidence interval [CI]"]
        )
        name = choose.choice(NAMES[measure])
        named, labelled = (
            name + choose.choice([" ", ", ", " = ", "=", ": ", " of "]) + v,
            label + choose.choice([" ", ", ", ": ", " = "]),
        )
        effect = choose.choice(
            [
                f"{named}; {labelled}{bounds}",
                f"{named} [{labelled}{bounds}]",
                f"{named}, {label} ({bounds})",
                f"{name} ({label}): {v} ({bounds})",
            ]
        )
        text = f"It changed ({effect}; {choose.choice('Pp')}{choose.choice(['{}', ' {} ']).format(operator)}{f'{p:.3f}'.replace('.', point)})."
        assert [numbers(row) for row in read(text)] == [
            f"{measure} {value:g} {low:g} {high:g} {level / 100:g} {operator}{p:g}"
        ], text


@pytest.mark.parametrize(
    "piece",
    [
        "HR ",
        "(",
        "1,",
        "HR 0.5 (0.4-0.6), ",
        "0.5, ",
        "difference in a ",
        "95% CI ",
        "p=0.1 ",
        " ",
        "-",
        "adjusted ",
        "Patients were randomised to aspirin or placebo. It fell between groups (HR 0.5). ",
        "within group ",
    ],
)
def test_time_grows_with_length_and_no_faster(catalog, piece):
    def seconds(repeats):
        reading = read_text("The HR was 0.5, " + piece * repeats + "HR 0.7", catalog, "pmc", "Discussion")
        start = time.process_time()
        list(effects(reading))
        return time.process_time() - start

    assert seconds(3200) < 24 * seconds(400) + 0.1  # quadratic time would be 64 times as long
