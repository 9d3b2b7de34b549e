import json

import pytest

from extraction.building.reading import read_text, reading_of
from extraction.effects import effects
from tests.records import parsed

DESIGN = (
    "We randomly assigned 474 adults to receive either dapagliflozin (10 mg once daily) or matching placebo. "
    "Follow-up was long. Few left. All were seen. "
)


@pytest.fixture
def read(catalog):
    return lambda text: list(effects(read_text(text, catalog)))


@pytest.mark.parametrize(
    "result",
    [
        "Death occurred in 11.6% and 13.9%, respectively (hazard ratio, 0.83; 95% CI, 0.71 to 0.97).",
        "Dapagliflozin reduced mortality (HR 0.8, 0.7-0.9).",
        "The between-group difference in weight was -1.2 kg (95% CI -2.0 to -0.4).",
    ],
)
def test_the_randomisation_gives_the_arms(read, result):
    (row,) = read(DESIGN + result)
    assert (row.intervention, row.comparator) == ("dapagliflozin", "placebo")
    assert DESIGN[row.intervention_start : row.intervention_end] == "dapagliflozin"
    assert DESIGN[row.comparator_start : row.comparator_end] == "placebo"


@pytest.mark.parametrize(
    "text",
    [
        DESIGN + "Smokers had higher mortality (21% vs 12%; HR 1.8, 1.2-2.6).",
        DESIGN + "Mortality rose after dapagliflozin was stopped (HR 1.8, 1.2-2.6).",
        DESIGN + "In the placebo group, anaemia increased mortality (HR 1.8, 1.2-2.6).",
        "Adults were randomised to aspirin, warfarin, or placebo. Stroke was alike between groups (HR 0.9, 0.7-1.1).",
        "Adults were randomised to 10 mg or 25 mg of aspirin or placebo. The HR was 0.9 (0.7-1.1).",
    ],
)
def test_another_contrast_or_a_third_arm_gives_none(read, text):
    assert [row.arms for row in read(text)] == [[]]


@pytest.mark.parametrize(
    ("text", "comparator"),
    [
        ("Bleeding was less frequent with apixaban than with warfarin (HR 0.69, 0.60-0.80).", "warfarin"),
        ("Bleeding was more frequent with warfarin than with apixaban (HR 0.69, 0.60-0.80).", None),
        ("Mortality was higher with placebo than with aspirin (HR 0.7, 0.6-0.9).", "placebo"),
        ("Mortality was higher with placebo than with aspirin (HR 1.3, 1.1-1.5).", None),
        ("Stroke occurred in 12% with warfarin versus 8% with apixaban (HR 0.66, 0.5-0.9).", None),
        ("Median survival was 14 months with nivolumab versus 9 months with docetaxel (HR 0.7, 0.5-0.9).", "docetaxel"),
        ("Median survival was 14 months with nivolumab versus 9 months with docetaxel (HR 1.4, 1.1-1.9).", None),
        (
            "Relapse occurred in 18% of those assigned to yoga and 28% assigned to usual care (RR 0.65, 0.5-0.9).",
            "usual care",
        ),
    ],
)
def test_a_ratio_that_runs_the_other_way_has_arms_without_roles(read, text, comparator):
    (row,) = read(text)
    assert (len(row.arms), row.comparator) == (2, comparator)


def test_one_sentence_of_json_lines(catalog):
    line = json.dumps({"id": "a", "text": "Aspirin reduced stroke compared with placebo (HR 0·8, 95% CI 0·7–0·9)"})
    (row,) = effects(reading_of(parsed("json_text", line), catalog))
    assert (row.outcome, row.arms, row.ci_high, row.flags) == ("stroke", ["Aspirin", "placebo"], 0.9, [])
