import json

import pytest

from evaluation.doses import score
from schemas.errors import BadInputError


def figures(path, catalog):
    return {figure.name: figure.value for figure in score(path, catalog)}


def test_a_wrong_unit_or_frequency_costs(tmp_path, catalog):
    gold = [
        {"amount": 5, "amount_max": None, "unit": "mg", "frequency_per_day": 2},
        {"amount": 9, "amount_max": None, "unit": "g", "frequency_per_day": 1},
    ]
    (tmp_path / "dev.jsonl").write_text(json.dumps({"text": "Give 5 mg daily, then 9 mg daily.", "doses": gold}))
    measured = figures(tmp_path, catalog)
    assert (measured["amount and unit F1"], measured["frequency right"]) == (0.5, 0)


@pytest.mark.parametrize("content", ["", "words", '{"text": "No labels."}'])
def test_another_kind_of_file(content, tmp_path, catalog):
    (tmp_path / "set.jsonl").write_text(content)
    with pytest.raises(BadInputError, match="not a set of doses"):
        score(tmp_path / "set.jsonl", catalog)
