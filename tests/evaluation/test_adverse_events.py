import pytest

from evaluation import adverse_event_tables, adverse_event_terms, arm_results
from evaluation.adverse_event_tables import GoldCell, matches
from evaluation.adverse_event_terms import GoldReaction, compare
from schemas.errors import BadInputError
from schemas.facts import AdverseEvent


@pytest.mark.parametrize("task", [adverse_event_tables, adverse_event_terms, arm_results])
@pytest.mark.parametrize("content", [b"", b'{"a": 1}\n{"b": 2}', b"\xff\xfe"])
def test_a_file_of_the_wrong_kind_is_refused(catalog, tmp_path, task, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(BadInputError):
        task.score(tmp_path / "other", catalog)


def test_an_invented_count_is_no_match():
    cell = GoldCell("set", "Nausea", "drug", 12, None, 200)
    row = {
        "fact_id": "",
        "study_id": None,
        "start_char": 0,
        "end_char": 0,
        "quote": "",
        "locator": "",
        "term": "Nausea",
        "arm": "Drug",
        "percent": 12,
        "at_risk": 200,
    }
    assert matches(cell, AdverseEvent(**row))
    assert not matches(cell, AdverseEvent(**row, affected=24))


def test_a_part_of_a_term_is_wrong():
    gold = [GoldReaction("back pain", "Back pain", 1, "Back pain"), GoldReaction("rash", "Rash", 2, "Rash")]
    assert compare(["pain", "Rashes"], gold) == (["Rash"], ["pain"], ["back pain"])
