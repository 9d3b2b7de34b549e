import json

import pytest

from evaluation import effect_context, effects
from evaluation.effect_labels import Labels
from extraction.building.reading import read_text
from extraction.effects import effects as extract
from schemas.errors import BadInputError


def values(figures):
    return {figure.name: figure.value for figure in figures}


def test_a_wrong_bound_and_a_wrong_p_value_count(tmp_path, catalog):
    label = {
        "measure": "HR",
        "value": 0.8,
        "ci_low": 0.7,
        "ci_high": 0.9,
        "ci_level": 0.95,
        "p_operator": "=",
        "p_value": 0.5,
    }
    lines = [{"text": f"HR 0.8 (95% CI 0.7-{high})", "effects": [label]} for high in (0.9, 0.95)]
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, lines)))
    figures = values(effects.score(tmp_path / "set.jsonl", catalog))
    assert (figures["effects precision"], figures["level accuracy"], figures["p-value accuracy"]) == (0.5, 1.0, 0.0)


def test_another_outcome_and_swapped_arms_are_wrong(catalog):
    (row,) = extract(read_text("Stroke was lower with aspirin than with placebo (HR 0.8, 0.7-0.9).", catalog))
    right, wrong = (
        Labels("any stroke", ("aspirin 75 mg", "placebo"), True),
        Labels("bleeding", ("placebo", "aspirin"), True),
    )
    assert [effect_context.outcome_is_right(row, labels) for labels in (right, wrong)] == [True, False]
    assert [effect_context.arms_are_right(row, labels) for labels in (right, wrong)] == [True, False]


@pytest.mark.parametrize("task", [effects, effect_context])
@pytest.mark.parametrize("name", ["notes.txt", "set.tar.xz"])
def test_a_file_of_another_kind_is_refused(tmp_path, catalog, task, name):
    (tmp_path / name).write_text("words")
    with pytest.raises(BadInputError):
        task.score(tmp_path / name, catalog)
