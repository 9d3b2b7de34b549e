import json

from msgspec import structs

from jobs.graph.mapping import subgraphs
from jobs.graph.plan import changed_documents
from jobs.review.cards import card_of
from jobs.review.cases import Order
from jobs.review.queues import read_queues
from jobs.review.stage import apply_decisions
from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.sql import Views
from schemas.assisted import ASSIST_STAGE, Suggestion
from schemas.facts import Effect
from tests.review.stock import addresses


def test_a_models_row_is_accepted_and_its_suggestion_taken(own, desk):
    (case,) = desk.cases(addresses(desk, "effects", "value = 0.62"))
    numbers = {"value": 0.8, "value_text": "0.80", "ci_low": None, "ci_high": None}
    asserted = structs.replace(case.fact, fact_id="a" * 32, flags=["model_asserted"], **numbers)
    suggestion = Suggestion(
        fact_id=case.fact.fact_id, fact_view="effects", changes=json.dumps({"outcome": "death", "outcome_start": 1})
    )
    version = case.source.version
    outcome = Outcome(
        Version(version_id=version.version_id, origin="paper", doc_id=version.doc_id),
        {Effect: [asserted], Suggestion: [suggestion]},
    )
    activity = Activity(ASSIST_STAGE, f"{version.recipes['extract']} > assist 1 (a model)")
    commit(desk.lake, activity, [outcome], desk.home.settings.maintenance.grace)

    flagged, suggested = read_queues(desk.home, ["flagged", "suggestions"], 10)
    assert asserted.fact_id in [item.fact_id for item in flagged.items]
    cases = desk.cases([suggested.items[0].address, suggested.items[0].address._replace(fact_id=asserted.fact_id)])
    cards = [card_of(each, desk) for each in cases]
    assert (cards[0].suggested, cards[1].read_by) == ({"outcome": "death"}, "assist 1 (a model)")
    desk.decide(cases[:1], Order("correct", cards[0].suggested))
    desk.decide(cases[1:], Order("accept"))
    apply_decisions(desk.home)

    assert own.sql(
        "SELECT outcome, flags, stage FROM effects JOIN activities USING (activity_id) WHERE review IS NOT NULL ORDER BY value"
    ) == [
        {"outcome": "death", "flags": [], "stage": "extract"},
        {"outcome": "Cardiovascular death", "flags": [], "stage": "assist"},
    ]
    assert (
        "hazard ratio 0.80"
        in own.column("SELECT summary FROM facets WHERE doc_id = 'pubmed:1' AND facet_type = 'endpoint'")[0]
    )
    graphs = subgraphs(desk.lake, list(changed_documents(Views(desk.lake), ())))
    (node,) = (row for graph in graphs for key, row in graph.owned.items() if key.id == asserted.fact_id)
    assert [node["activity_id"]] == own.column("SELECT activity_id FROM activities WHERE stage = 'assist'")
