from functools import cache

import pytest

from jobs.review.corrections import settled
from jobs.review.desk import Desk
from jobs.review.printed import places_of_number
from schemas.errors import UsageError
from schemas.home import Home
from tests.review.stock import addresses

FACTS = {
    "paper": ("effects", "value = 0.62"),
    "stroke": ("effects", "outcome = 'Stroke'"),
    "dose": ("doses", "amount = 5"),
    "event": ("adverse_events", "arm = 'Placebo'"),
    "limit": ("thresholds", "true"),
    "link": ("mentions", "concept_id IS NULL"),
}


@pytest.fixture(scope="module")
def corrected(unreviewed):
    desk = Desk(Home(unreviewed.home), "ada")
    case = cache(lambda name: desk.cases(addresses(desk, *FACTS[name])[:1])[0])
    return lambda name, changes: settled(case(name).fact, case(name).fact, changes, case(name).source, desk.catalog)


@pytest.mark.parametrize(
    ("text", "printed", "not_printed"),
    [
        ("HR 0.74 (0·65–0·85)", [0.74, 0.65, 0.85], [74, 0.7, -0.85, 65]),
        ("MD −5.2 (−6.3 to -4.5)", [-5.2, -6.3, -4.5], [5.2, 6.3, 4.5]),
        ("CI 0.7 -0.9; -1.5--0.5", [0.9, -0.9, -1.5, -0.5], [1.5, 0.5]),
        ("HbA1c in 1,553 of 10 000", [1553, 10000], [15, 0.553]),
        ("p=0,313; p<.001; 2.5E-4; 3 × 10⁻⁵", [0.313, 0.001, 0.00025, 0.00003], [2.5, 3]),
        ("twenty-four weeks, 5%-10%", [24, 5, 10], [-10, 20, 4]),
    ],
)
def test_the_numbers_that_a_text_prints(text, printed, not_printed):
    assert [number for number in printed + not_printed if places_of_number(number, text)] == printed


@pytest.mark.parametrize(
    ("fact", "changes", "expected"),
    [
        ("paper", {"measure": "or"}, {"measure": "OR", "measure_text": "OR"}),
        ("paper", {"ci_level": "95", "p_value": ""}, {"ci_level": 0.95, "p_text": None, "p_operator": None}),
        (
            "paper",
            {"intervention": "PLACEBO", "comparator": "enalapril"},
            {"intervention": "placebo", "comparator_start": 53},
        ),
        ("paper", {"flags": "cited_result"}, {"flags": ["cited_result"]}),
        ("stroke", {"value": "0.5", "ci_low": ""}, {"value_text": "0.5", "ci_low_text": None, "flags": []}),
        ("dose", {"unit": "mcg", "frequency_per_day": ""}, {"unit": "ug", "frequency_text": None}),
        ("dose", {"drug": "hepatic"}, {"concept_id": None}),
        (
            "event",
            {"affected": "20", "arm": "enalapril"},
            {"affected": 20, "arm": "Enalapril", "group_id": "EG000", "cell_text": None},
        ),
        ("event", {"term": "asthma"}, {"term": "Asthma", "concept_id": "MONDO:0004979"}),
        ("limit", {"high": "", "low": "2.5", "low_inclusive": "True"}, {"high_inclusive": None, "low_inclusive": True}),
        ("link", {"concept_id": "MESH:D006333"}, {"concept_id": "MONDO:0005252", "flags": [], "family": "condition"}),
    ],
)
def test_what_shows_a_column_follows_it(corrected, fact, changes, expected):
    row = corrected(fact, changes)
    assert {name: getattr(row, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("fact", "changes", "said"),
    [
        ("paper", {"value": "0.63"}, "the quote does not print 0.63"),
        ("paper", {"value": "0.9"}, "value <= ci_high does not hold"),
        ("paper", {"value": "nan"}, "takes a number"),
        ("paper", {"value": "0,80"}, "takes a number"),
        ("paper", {"ci_level": "0.99"}, "does not print 99"),
        ("paper", {"ci_level": "0.5"}, "does not print 50"),
        ("paper", {"outcome": "survival"}, "does not have the words"),
        ("paper", {"comparator": "enalapril"}, "are the same"),
        ("paper", {"measure": "NNT"}, "is one of HR"),
        ("paper", {"quote": "x"}, "quote cannot be corrected"),
        ("paper", {"flags": "mine"}, "flags can be set to"),
        ("stroke", {}, "keep the fact flagged"),
        ("dose", {"amount": ""}, "cannot be empty"),
        ("dose", {"unit": "spoons"}, "no unit"),
        ("dose", {"frequency_per_day": "3"}, "It gives 2 for “twice daily”"),
        ("event", {"affected": "100", "at_risk": "10"}, "affected <= at_risk"),
        ("limit", {"low": "2.5"}, "low_inclusive"),
        ("limit", {"limit_text": "Asthma"}, "limit_text"),
        ("link", {"concept_id": "MESH:D000000"}, "no concept"),
    ],
)
def test_no_span_no_fact(corrected, fact, changes, said):
    with pytest.raises(UsageError, match=said):
        corrected(fact, changes)
