import time

import pytest

from extraction.reading import Reading
from extraction.recommendations import recommendations
from tests.records import parsed


def read(format_, content):
    builder = parsed(format_, content)
    text, rows = builder.document.text, list(recommendations(Reading(builder.document, builder.blocks, builder.cells)))
    for row in rows:
        assert text[row.start_char : row.end_char] == row.quote
        for name in ("grade", "population", "lead_in"):
            if words := getattr(row, name):
                assert text[getattr(row, f"{name}_start") : getattr(row, f"{name}_end")] == words
    return rows


def rows(body):
    return read("guideline_page", f"<html><title>Gout | Joint Society</title><body>{body}</body></html>")


@pytest.mark.parametrize(
    ("printed", "scheme", "strength", "certainty"),
    [
        ("(B recommendation)", "USPSTF", "B", None),
        ("(Strong recommendation; very low-quality evidence)", "GRADE", "strong", "very low"),
        ("(conditional recommendation, moderate certainty in the evidence)", "GRADE", "conditional", "moderate"),
        ("(Conditional recommendation, low certainty of evidence)", "GRADE", "conditional", "low"),
        ("(Weak; Low)", "GRADE", "weak", "low"),
        ("(High-quality evidence, strong recommendation)", "GRADE", "strong", "high"),
        ("(Weak for; Reviewed, Amended)", "GRADE", "weak", None),
        ("(Grade 2C)", "GRADE", "2", "C"),
        ("(1|⊕⊕○○)", "GRADE", "1", "⊕⊕○○"),
        ("(Class IIa; Level of Evidence: B-R)", "class and level", "IIa", "B-R"),
        ("(Standard; Evidence Strength Grade B)", "AUA", "standard", "B"),
        ("(II-2B)", "Canadian Task Force", "B", "II-2"),
        ("(recommendation category: A, evidence type: 3)", "ACIP GRADE", "A", "3"),
        ("(AII)", None, "A", "II"),
        ("[C]", None, "C", None),
        ("(Good practice statement)", None, "good practice statement", None),
        ("Grade of Recommendation: Weak recommendation based on low-quality evidence, 2C.", "GRADE", "weak", "low"),
        ("</p><p><b>Strength of Recommendation: Limited</b>", None, "limited", None),
        ("</p><p>Strong recommendation, moderate certainty evidence", "GRADE", "strong", "moderate"),
        ("(Strong recommendation, high-quality evidence for men; weak for women)", "GRADE", None, None),
        ("[2019]", None, None, None),
    ],
)
def test_grades(printed, scheme, strength, certainty):
    (row,) = rows(f"<p>Offer a urate-lowering drug after a second flare. {printed}</p>")
    assert (row.scheme, row.strength, row.certainty, row.body) == (scheme, strength, certainty, "Joint Society")


@pytest.mark.parametrize(
    ("statement", "direction", "population"),
    [
        ("We recommend allopurinol for adults with tophi to prevent flares", "for", "adults with tophi"),
        (
            "In adults with gout, stones, or tophi, we suggest against fasting",
            "against",
            "adults with gout, stones, or tophi",
        ),
        ("Do not offer colchicine to pregnant women", "against", "pregnant women"),
        ("We recommend that clinicians not screen men aged 70 or older", "against", "men aged 70 or older"),
        ("We recommend that adults who are not treated have a test", "for", "adults who are not treated"),
        ("We recommend that aspirin is given if ibuprofen is not tolerated", "for", None),
        ("Routine imaging of the joint is not recommended", "against", None),
        ("There is insufficient evidence to recommend for or against cherries", "neither", None),
        ("Offer ice, but do not wait for it. Do not offer heat", None, None),
        ("Give vitamin (D) with every meal", "for", None),
    ],
)
def test_direction_and_population(statement, direction, population):
    (row,) = rows(f"<p>{statement}. (Grade 1B)</p>")
    assert (row.direction, row.population, row.grade) == (direction, population, "Grade 1B")


def test_each_compared_body_has_its_own_rows_and_definitions_have_none():
    found = rows(
        "<h2>Areas of Agreement</h2><p>Both groups recommend a low-purine diet (Grade 1B).</p><h2>Comparison of Recommendations</h2>"
        "<table><tr><th>JS (2019)<td><p>Offer a diet to adults with gout. (Grade 1B)<p>Trials suggest that it should help."
        "<tr><th>KS (2021)<td><p>Do not offer a diet routinely.<p>Diets are common among such people.</table>"
        "<h2>Grading Schemes</h2><p>Strong: clinicians should follow this advice. (Grade 1A)</p><p>JS, Joint Society</p>"
    )
    assert [(row.body, row.year, row.grade, row.direction) for row in found] == [
        ("Joint Society (JS)", 2019, "Grade 1B", "for"),
        ("KS", 2021, None, "against"),
    ]


def test_lists():
    whole, first, second, headed = rows(
        "<p>We suggest one of these drugs:</p><ul><li>Naproxen<li>Colchicine (Weak For)</ul>"
        "<p>In children with gout, we recommend against:</p><ul><li>Fasting for a day (Grade 1C)<li>Any high-dose aspirin (Grade 2B)</ul>"
        "<p>The following recommendations rest on opinion (Level C):</p><ul><li>Rest should be advised.</ul>"
    )
    assert whole.quote == "We suggest one of these drugs:\n\nNaproxen\n\nColchicine (Weak For)"
    assert [(row.direction, row.population, row.strength) for row in (first, second)] == [
        ("against", "children with gout", "1"),
        ("against", "children with gout", "2"),
    ]
    assert (headed.quote, headed.certainty) == ("Rest should be advised.", "C")


def test_a_statement_graded_apart_for_two_groups():
    found = rows(
        "<p>Treat the adults to a lower goal.<p><b>For ages 30 to 59, Strong Recommendation – Grade A</b>"
        "<p><b>For ages 18 to 29, Expert Opinion – Grade E</b>"
    )
    assert [(row.population, row.strength) for row in found] == [
        ("ages 30 to 59", "strong"),
        ("ages 18 to 29", "expert opinion"),
    ]


def test_two_grades_in_a_paragraph_are_two_rows():
    found = rows("<p>Offer ice at once (Grade 2C). Do not offer heat (Grade 1B). Both were studied.</p>")
    assert [row.quote for row in found] == ["Offer ice at once (Grade 2C).", "Do not offer heat (Grade 1B)."]


def test_tables_with_grade_columns():
    found = rows(
        "<table><tr><th>COR<th>LOE<th>Recommendations<tr><td>2a<td>B-NR<td>In adults with gout, a diet is reasonable."
        "<tr><td>3: Harm<td>C-LD<td>Fasting can be harmful.</table>"
        "<table><tr><th>Grade<th>Definition<tr><td>A<td>The panel recommends the service.</table>"
        "<table><tr><th>Population<th>Recommendation<th>Grade<tr><td>Older men<td>The USPSTF recommends against tests.<td>D</table>"
    )
    assert [(row.strength, row.certainty, row.direction, row.population) for row in found] == [
        ("2a", "B-NR", "for", "adults with gout"),
        ("3: Harm", "C-LD", "against", None),
        ("D", None, "against", "Older men"),
    ]
    assert (found[2].body, found[2].scheme) == ("USPSTF", "USPSTF")


def test_the_uspstf_file():
    record = {
        "id": 7,
        "title": "Gout: Screening -- Adults over 50 ",
        "grade": "I",
        "gradeVer": 1,
        "text": "<p>Too little is known.</p>",
    }
    (row,) = read("uspstf", record)
    assert (row.grade, row.scheme, row.direction, row.population, row.certainty) == (
        "I",
        "USPSTF",
        "neither",
        "Adults over 50",
        None,
    )


@pytest.mark.parametrize(
    "unit", ["(", "we recommend that ", "In adults with ", "Strong , ", "The Big College of ", "Do this now. [A] "]
)
def test_a_repetitive_line_takes_linear_time(unit):
    def seconds(count):
        start = time.process_time()
        rows(f"<p>Offer one of the drugs below {unit * count}</p>")
        return time.process_time() - start

    assert seconds(5000) < 40 * max(seconds(500), 0.01)
