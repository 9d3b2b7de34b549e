import pytest

from extraction.building.reading import read_text
from extraction.effects import effects


@pytest.mark.parametrize(
    ("sentence", "measures", "outcomes"),
    [
        ("There was a 23% relative risk reduction (HR 0.77; 95% CI, 0.66-0.90).", ["HR"], [None]),
        (
            "Weight fell by 14% with one and 2% with the other (difference, -12 percentage points; 95% CI, -13 to -11).",
            ["MD"],
            ["Weight"],
        ),
        (
            "The hazard ratios for death, myocardial infarction, and stroke were 0.85 (0.72-1.00), 0.79 (0.65-0.96), and 1.02 (0.80-1.30).",
            ["HR"] * 3,
            [None] * 3,
        ),
    ],
)
def test_nearby_words_do_not_rename_an_estimate(catalog, sentence, measures, outcomes):
    rows = list(effects(read_text(sentence, catalog)))
    assert ([row.measure for row in rows], [row.outcome for row in rows]) == (measures, outcomes)


@pytest.mark.parametrize("mark", ["¹²", " [12]", "^12,13", "^a"])
def test_a_citation_is_no_part_of_a_number(catalog, mark):
    for sentence in (
        f"Deaths fell (HR 0.74{mark}; 95% CI 0.60–0.91).",
        f"Deaths fell (HR 0.74; 95% CI 0.60–0.91{mark}).",
    ):
        assert [(row.value, row.ci_low, row.ci_high) for row in effects(read_text(sentence, catalog))] == [
            (0.74, 0.6, 0.91)
        ]
