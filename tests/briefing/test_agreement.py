import msgspec
import pytest

from briefing.agreement import compare
from schemas.facts import Effect


def effect(numbers, outcome="Death from any cause", measure="HR", **columns):
    printed = dict(zip(("value", "ci_low", "ci_high"), numbers.split(), strict=False))
    values = {name: float(text) for name, text in printed.items()} | {
        f"{name}_text": text for name, text in printed.items()
    }
    place = {
        "fact_id": f"{numbers}{outcome}",
        "study_id": None,
        "start_char": 0,
        "end_char": 1,
        "quote": "",
        "locator": "",
    }
    return msgspec.to_builtins(
        Effect(**place, **{"outcome": outcome, "measure": measure, "ci_level": 0.95} | values | columns)
    )


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (effect("0.83 0.73 0.93"), "agrees"),
        (effect("0.83 0.73 0.93", outcome=None), "agrees"),
        (effect("0.83"), "agrees"),
        (effect("1.21 1.08 1.37"), "reversed"),
        (effect("0.85 0.73 0.93"), "differs"),
        (effect("0.83 0.70 0.93"), "differs"),
        (effect("0.83 0.70 0.96", ci_level=0.99), "agrees"),
        # Another result, of which nothing follows.
        (effect("0.83", outcome="Stroke"), None),
        (effect("0.70 0.60 0.80", outcome="Death from any cause or stroke or infarction"), None),
        (effect("0.70 0.60 0.80", subgroup="women"), None),
        (effect("0.70 0.60 0.80", time_frame="5 years"), None),
        (effect("0.70 0.60 0.80", measure="OR"), None),
        (effect("0.70 0.60 0.80", intervention="Drug 25 mg"), None),
        (effect("0.70 0.60 0.80", flags=["cited_result"]), None),
    ],
)
def test_a_result_is_found_again_only_where_it_is_the_same(other, verdict):
    registry = effect("0.825 0.732 0.928", time_frame="12 months", intervention="Drug 10 mg")
    assert [pair.verdict for pair in compare([registry], [other])] == ([verdict] if verdict else [])


def test_another_analysis_is_no_conflict_where_the_same_one_agrees():
    others = [effect("0.70 0.60 0.80"), effect("0.83 0.73 0.93")]
    assert [pair.verdict for pair in compare([effect("0.825 0.732 0.928")], others)] == ["agrees"]
