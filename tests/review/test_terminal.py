import io

import pytest


def waiting(med):
    return {
        queue["name"]: [item["words"][:12] for item in queue["items"]]
        for queue in med("review", "list", "--json").json()
    }


def test_the_queues_are_ranked_and_reading_them_writes_nothing(unreviewed):
    before = unreviewed.files()
    assert waiting(unreviewed) == {
        "changed": [],
        "conflicts": ["Cardiovascul"],
        "flagged": ["Analysis: St", "Creatinine b", "Creatinine b", "Asthma"],
        "suggestions": [],
        "links": ["hepatic dysf", "hepatic dysf"],
    }
    assert unreviewed.files() == before


def test_a_sitting_in_the_terminal(own, monkeypatch):
    answers = ["r", "u", "c value=0.8 ci_low=0.7 ci_high=0.9", "a", "k as registered", "", "a", "c 'kind", "r", "2!"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers)))
    result = own("review", "--author", "ada")
    shown = " ".join(result.out.split())
    assert result.code == 0, result.err
    for words in (
        "⟦Cardiovascular death was",
        "cannot stand as plain fact",
        "quotation mark is not closed",
        "2 liver disorder",
    ):
        assert words in shown
    verdicts = ["reject", "reopen", "correct", "keep", "accept", "reject", *["correct"] * 3]
    assert own.column("SELECT verdict FROM review_decisions ORDER BY decision_id") == verdicts
    assert own.sql("SELECT flags, review FROM effects WHERE outcome = 'Stroke'") == [
        {"flags": ["value_outside_interval"], "review": "kept"}
    ]
    assert not any(waiting(own).values())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["reject", "abc"], "is no fact_id"),
        (["reject", "0" * 32], "is not in this home"),
        (["correct", "0" * 8, "value"], "COLUMN=VALUE"),
    ],
)
def test_a_wrong_command_stores_nothing(unreviewed, arguments, said):
    result = unreviewed("review", *arguments)
    assert (result.code, said in result.err) == (2, True)
    assert not (unreviewed.home / "lakehouse" / "review_decisions").exists()
