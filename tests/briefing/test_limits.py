import msgspec
import pytest

from briefing.sections.limits import is_binding
from extraction.building.reading import reading_of
from extraction.eligibility import eligibility
from tests.records import parsed, study


@pytest.mark.parametrize(
    ("criterion", "binding"),
    [
        ("Left ventricular ejection fraction (LVEF) > 40% and structural heart disease", ["> 40%"]),
        (
            "BMI greater than or equal to 30 kg/m2 at screening or at randomisation",
            ["greater than or equal to 30 kg/m2"],
        ),
        ("Preserved function and no prior measurement of LVEF ≤ 40%", []),
        ("A hospital stay in the last year or NT-proBNP ≥ 1500 pg/ml", []),
        ("eGFR < 60 ml/min/1.73m2 and/or albuminuria", []),
        ("A rise in creatinine kinase > 800 U/l", []),
        ("For the insulin sub-study, HbA1c ≥ 7%", []),
    ],
)
def test_only_a_limit_that_everyone_met_describes_the_population(catalog, criterion, binding):
    record = study(eligibilityModule={"eligibilityCriteria": f"Inclusion Criteria:\n\n* {criterion}"})
    (read,), limits = msgspec.to_builtins(eligibility(reading_of(parsed("ctgov", record), catalog)))
    assert limits
    assert [limit["limit_text"] for limit in limits if is_binding(limit, read)] == binding
