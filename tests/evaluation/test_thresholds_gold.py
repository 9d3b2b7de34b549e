import pytest

from evaluation.comparisons import stated_bounds
from evaluation.thresholds import score
from schemas.errors import BadInputError


def figures(path, catalog):
    return {figure.name: figure.value for figure in score(path, catalog)}


@pytest.mark.parametrize(
    ("words", "bounds"),
    [
        ("at least 1,500/mm3", (1500, None)),
        ("no more than 2.5", (None, 2.5)),
        ("II-IV", (2, 4)),
        ("= 18", None),
        ("< 18 or > 75", None),
    ],
)
def test_the_gold_reader(words, bounds):
    assert stated_bounds(words) == bounds


def test_misses_extra_rows_and_wrong_subjects_cost(tmp_path, catalog):
    (tmp_path / "NCT1_inc.txt").write_bytes(b"BMI > 30\r\nLVEF < 40%\r\nfor > 3 days")
    (tmp_path / "NCT1_inc.ann").write_text(
        "T1\tValue 4 8\t> 30\nT2\tMeasurement 10 14\tLVEF\nR1\tHas_value Arg1:T2 Arg2:T1\nT3\tValue 26 34\t> 3 days\n"
    )
    assert [figure.value for figure in score(tmp_path, catalog)] == [0.5, 0.5, 0.5, 0.5, 0, 1]


def test_another_kind_of_file(tmp_path, catalog):
    (tmp_path / "set.jsonl").write_text("{}")
    for path in (tmp_path, tmp_path / "set.jsonl"):
        with pytest.raises(BadInputError, match="not a brat set"):
            score(path, catalog)
