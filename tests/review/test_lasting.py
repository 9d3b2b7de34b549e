from datetime import UTC, datetime

from msgspec import structs

import extraction.facts
import jobs.extract
from jobs.review.cases import Order
from jobs.review.queues import read_queues
from jobs.review.stage import apply_decisions
from jobs.stage import Batch
from lakehouse.batches import Shard, pending_work
from lakehouse.ledger import Activity, commit
from lakehouse.sql import Views
from schemas.facts import Effect
from tests.records import hazard_ratio, outcome
from tests.review.stock import addresses, decide, trial

STATE = "SELECT outcome, value, ci_low, flags, review FROM effects WHERE doc_id LIKE 'ctgov%' AND outcome <> 'New' ORDER BY 1"


def state(med):
    return [tuple(row.values()) for row in med.sql(STATE)]


def test_a_later_extractor_changes_nothing_that_was_decided(own, desk, monkeypatch):
    decide(desk, "effects", "outcome = 'Stroke'", "reject")
    decide(desk, "effects", "value = 0.62", "accept")
    apply_decisions(desk.home)
    read = extraction.facts.document_facts

    def otherwise(*given):
        return (structs.replace(row, comparator="nothing") if isinstance(row, Effect) else row for row in read(*given))

    monkeypatch.setattr(extraction.facts, "document_facts", otherwise)
    (work,) = pending_work(Views(desk.lake), "extract", "extract 999", "link", 10**9, Shard())
    outcomes = jobs.extract.extract(Batch(desk.home, work))
    commit(
        desk.lake, Activity("extract", f"{work.recipe} > extract 999"), outcomes, desk.home.settings.maintenance.grace
    )
    query = "SELECT value, comparator, review FROM effects ORDER BY 1"
    expected = [
        {"value": 0.62, "comparator": "placebo", "review": "accepted"},
        {"value": 0.8, "comparator": "nothing", "review": None},
    ]
    assert own.sql(query) == expected
    assert apply_decisions(desk.home) == {"documents": 2}
    assert own.sql(query) == expected


def test_a_decision_holds_until_its_own_words_change(own, desk):
    decide(desk, "effects", "outcome = 'Stroke'", "correct", ci_low="", ci_high="")
    decide(desk, "effects", "outcome LIKE 'Cardio%'", "reject")
    decide(desk, "adverse_events", "arm = 'Placebo'", "reject")
    apply_decisions(desk.home)

    def update(*skipped, **changes):
        assert (
            own("run", "--skip=embed", "--skip=publish", *skipped, own.write("trial.json", trial(**changes))).code == 0
        )

    # Every effect gets another id, and the adverse events keep theirs.
    inserted = [outcome(analysis=hazard_ratio("0.55", "0.4", "0.7"), title="New")]
    update("--skip=review", updated="2025-02-01", first=inserted)
    assert own.column("SELECT arm FROM adverse_events") == ["Enalapril"]
    apply_decisions(desk.home)
    assert state(own) == [("Stroke", 1.4, None, [], "corrected")]

    update(updated="2025-03-01", stroke="0.7")
    assert state(own) == [("Stroke", 0.7, 0.5, ["review_outdated"], "outdated")]
    assert own.column("SELECT arm FROM adverse_events") == ["Enalapril"]
    ((item,),) = (queue.items for queue in read_queues(desk.home, ["changed"], 10))
    assert "ada: correct; ci_low=, ci_high=; the quote was" in " ".join(own("review", "show", item.fact_id).out.split())

    accepted = desk.decide(desk.cases([item.address]), Order("accept"))
    apply_decisions(desk.home)
    assert state(own) == [("Stroke", 0.7, 0.5, [], "accepted")]
    desk.undo(accepted)
    apply_decisions(desk.home)
    assert state(own) == [("Stroke", 0.7, 0.5, ["review_outdated"], "outdated")]


def test_corrections_add_up_and_reopening_withdraws_them(own, desk):
    query = "SELECT * FROM doses ORDER BY fact_id"
    before, (dose,) = own.sql(query), addresses(desk, "doses", "amount = 5")
    for order in (Order("correct", {"amount": "10"}), Order("correct", {"frequency_per_day": "1"}), Order("accept")):
        desk.decide(desk.cases([dose]), order)
    apply_decisions(desk.home)
    assert own.sql("SELECT amount_text, frequency_text FROM doses WHERE review = 'corrected'") == [
        {"amount_text": "10 mg", "frequency_text": "once daily"}
    ]
    desk.decide(desk.cases([dose]), Order("reject"))
    assert own("review", "reopen", dose.fact_id).code == 0
    assert own.sql(query) == before
    assert own.column("SELECT verdict FROM review_decisions ORDER BY decision_id") == ["correct"] * 3 + [
        "reject",
        "reopen",
    ]


def test_the_views_before_a_decision_can_be_read_and_a_purge_takes_it(own, desk):
    before = datetime.now(UTC).isoformat()
    decide(desk, "effects", "value = 0.62", "reject")
    apply_decisions(desk.home)
    query = "SELECT value FROM effects WHERE doc_id = 'pubmed:1'"
    assert (own.sql(query), own("sql", query, "--as-of", before, "--format=json").json()) == ([], [{"value": 0.62}])
    assert own("purge", "pubmed:1", "--yes").code == 0
    assert own.sql("SELECT * FROM review_decisions") == own.sql("SELECT * FROM stored_review_marks") == []
