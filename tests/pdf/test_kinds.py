import pytest

from extraction.building.reading import reading_of
from extraction.facts import document_facts
from schemas.eligibility import Criterion
from schemas.facts import Effect
from schemas.recommendations import Recommendation
from tests.pdf.typesetting import PROSE, lines, parsed, pdf, text

COVER = text(150, 200, "Clinical Study Protocol", size=16, font="bold") + lines(50, 300, [PROSE] * 8)


def facts(catalog, kind, *pages):
    return [
        fact
        for fact in document_facts(reading_of(parsed(pdf(*pages)), catalog), catalog, bytes)
        if isinstance(fact, kind)
    ]


def page(*rows):
    """A row is a heading, or a marker and the lines that hang from it."""
    drawn, y = "", 130
    for row in rows:
        if isinstance(row, str):
            drawn, y = drawn + text(50, y + 10, row, font="bold"), y + 30
        else:
            drawn, y = drawn + text(50, y, row[0]) + lines(85, y, row[1:]), y + 12 * len(row[1:])
    return drawn


GOUT = ("Gout that a doctor has confirmed by finding crystals in the fluid of", "a joint")


@pytest.mark.parametrize(
    "rows",
    [
        ["3 PATIENT SELECTION", "3.1 Eligibility Criteria", ("3.1.1", "Age over 18 years"), ("3.1.2", *GOUT), "3.2 Ineligibility Criteria", ("3.2.1", "Prior stroke")],
        ["5 Study Population", "5.1 Inclusion Criteria", "Age", ("1.", "Age over 18 years"), "Disease", ("2.", *GOUT), "5.2 Exclusion Criteria", ("1.", "Prior stroke")],
        ["6 INCLUSION CRITERIA", ("(a)", "Age over 18 years"), ("(b)", *GOUT), "7 EXCLUSION CRITERIA", ("(a)", "Prior stroke")],
    ],
    ids=["clauses", "subheadings", "chapters"],
)  # fmt: skip
def test_a_protocols_criteria_are_those_of_its_chapter(catalog, rows):
    synopsis = page("SYNOPSIS", "Inclusion criteria", ("1.", "Adults"), "Exclusion criteria", ("1.", "Stroke"))
    changes = page("9 SUMMARY OF CHANGES", "9.1 Inclusion Criteria", ("1.", "Age over 21 years"))
    found = facts(catalog, Criterion, COVER, synopsis, page(*rows), changes)
    assert [(each.kind, each.quote, each.page) for each in found] == [
        ("inclusion", "Age over 18 years", 3),
        ("inclusion", " ".join(GOUT), 3),
        ("exclusion", "Prior stroke", 3),
    ]


def test_a_guideline_gives_its_recommendations(catalog):
    first = text(50, 130, "Guideline for the Management of Gout", size=16, font="bold") + lines(
        50,
        200,
        [
            "We recommend allopurinol as the first treatment for all adults with gout",
            "(strong recommendation, moderate-quality evidence).",
        ],
    )
    [found] = facts(catalog, Recommendation, first)
    assert (found.strength, found.page) == ("strong", 1)


@pytest.mark.parametrize(("sign", "values"), [("-", [-0.5]), ("\x01", [])])
def test_no_number_is_stated_behind_a_sign_that_could_not_be_read(catalog, sign, values):
    sentence = text(50, 200, f"The mean difference in pain was {sign}0.5 (95% CI {sign}0.9 to 1.2).")
    assert [each.value for each in facts(catalog, Effect, sentence)] == values
