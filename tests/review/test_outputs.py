import json

from jobs.graph.mapping import subgraphs
from jobs.graph.plan import changed_documents
from jobs.review.stage import apply_decisions
from lakehouse.sql import Views
from tests.review.stock import addresses, decide


def test_decisions_reach_every_output(own, desk, tmp_path):
    (activity,) = own.column("SELECT DISTINCT activity_id FROM effects")
    (misread,) = addresses(desk, "effects", "value = 0.62")
    decide(desk, "doses", "amount = 10", "reject")
    decide(desk, "adverse_events", "arm = 'Placebo' AND term = 'Cough'", "reject")
    decide(desk, "effects", "outcome = 'Stroke'", "correct", ci_low="", ci_high="")
    changes = "value=0.8", "ci_low=0.7", "ci_high=0.9", "p_value=0.001"
    corrected = own("review", "correct", misread.fact_id[:8], *changes, "--author", "grace", "--note", "revised")
    assert (corrected.code, corrected.err.splitlines()[0]) == (0, "corrected: 1")

    assert own.sql(
        "SELECT value_text, p_text, flags, review, activity_id FROM effects WHERE review IS NOT NULL ORDER BY 1"
    ) == [
        {"value_text": "0.80", "p_text": "p < 0.001", "flags": [], "review": "corrected", "activity_id": activity},
        {"value_text": "1.4", "p_text": "p = 0.03", "flags": [], "review": "corrected", "activity_id": activity},
    ]
    summaries = " ".join(own.column("SELECT summary FROM facets"))
    assert [words in summaries for words in ("0.62", "10 mg", "5 mg", "hazard ratio 1.4")] == [False, False, True, True]
    facts = [fact for hit in own("search", "enalapril", "--json").json()["hits"] for fact in hit["facts"]]
    assert [fact["amount"] for fact in facts if fact["view"] == "doses"] == [5]
    assert [(fact["value"], fact["review"]) for fact in facts if fact["fact_id"] == misread.fact_id] == [
        (0.8, "corrected")
    ]
    answer = own("ask", "What was the hazard ratio for stroke in NCT99999001?", "--json").json()["answers"][0]
    assert (answer["effect"]["value"], answer["effect"]["ci_low"]) == (1.4, None)
    assert any("reviewer" in note for note in answer["notes"])

    assert own("brief", "enalapril", "--out", tmp_path).code == 0
    dossier = (tmp_path / "dossier.json").read_text()
    assert ('"value":0.62' in dossier, '"review":"corrected"' in dossier) == (False, True)
    assert own("fhir", "export", "--out", tmp_path).code == 0
    evidence = map(json.loads, (tmp_path / "Evidence.ndjson").read_text().splitlines())
    said = [(each["statistic"][0]["quantity"]["value"], "reviewer" in str(each.get("note"))) for each in evidence]
    assert sorted(said) == [(0.8, False), (0.8, True), (1.4, True)]

    graphs = list(subgraphs(desk.lake, list(changed_documents(Views(desk.lake), ()))))
    nodes = [(node.label, row) for graph in graphs for node, row in graph.owned.items()]
    assert [row["amount"] for label, row in nodes if label == "Dose"] == [5]
    reviewed = {(row["value"], row["activity_id"]) for label, row in nodes if label == "Evidence" and row.get("review")}
    assert reviewed == {(0.8, activity), (1.4, activity)}
    assert "0.62" not in str([row.get("facet_endpoint") for _, row in nodes])
    assert [row["arm"] for graph in graphs for _, kind, _, row in graph.edges if kind == "HAS_AE"] == ["Enalapril"]

    assert own("verify", "--json").json()["problems"] == []
    assert own.sql("SELECT author, note FROM review_decisions ORDER BY decided_at DESC LIMIT 1") == [
        {"author": "grace", "note": "revised"}
    ]
    assert apply_decisions(desk.home) == {}


def test_the_rows_that_repeat_a_fact_follow_it(own, desk):
    assert (
        len(
            decide(
                desk,
                "mentions",
                "lower(quote) = 'hepatic dysfunction'",
                "correct",
                "everywhere",
                concept_id="MONDO:0005154",
            )
        )
        == 3
    )
    decide(desk, "mentions", "quote = 'enalapril' AND doc_id LIKE 'dailymed%'", "reject")
    decide(desk, "mentions", "locator LIKE '%conditionsModule%'", "correct", concept_id="MONDO:0005009")
    decide(desk, "criteria", "quote LIKE 'Creatinine%'", "correct", kind="exclusion")
    apply_decisions(desk.home)
    assert own.sql("SELECT DISTINCT concept_id, flags, confidence FROM mentions WHERE quote ILIKE 'hepatic%'") == [
        {"concept_id": "MONDO:0005154", "flags": [], "confidence": 1}
    ]
    assert own.column("SELECT concept_id FROM doses") == [None, None]
    assert own.column("SELECT concept_id FROM study_conditions") == ["MONDO:0005009"]
    assert own.sql("SELECT kind, flags FROM thresholds") == [{"kind": "exclusion", "flags": []}]
    decide(desk, "criteria", "quote LIKE 'Creatinine%'", "reject")
    apply_decisions(desk.home)
    assert own.sql("SELECT * FROM thresholds") == own.sql("SELECT * FROM facets WHERE facet_type = 'eligibility'") == []
