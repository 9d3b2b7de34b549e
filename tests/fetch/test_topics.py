import json
import re

import pytest

from jobs.fetch.topic_queries import facets_of, queries_for
from schemas.adapters import TopicPhrases
from tests.fetch.stock import IN_TOPIC, PARSE_ONLY, TODAY, TOPIC, documents, paper, set_id, spl, stock_topic, trial
from tests.replay.queries import matching
from tests.replay.server import Refusal


def down(request, answer):
    raise Refusal(503, "<html><body>Service unavailable</body></html>")


def test_from_a_topic_to_a_briefing_and_then_nothing_again(med, live):
    stock_topic(live)
    result = med("brief", TOPIC, "--fetch", "--out", med.folder / "out")
    assert result.code == 0, result.err
    assert documents(med) == IN_TOPIC
    assert "NCT99990002" in json.dumps(json.loads((med.folder / "out" / "dossier.json").read_text()))
    assert re.search(r"at most: ctgov 3, pubmed [23], dailymed 2", result.err)  # a record may meet two searches
    assert result.err.count("skipped openalex: it needs sources.openalex.key: free at") == 1
    assert med.sql("SELECT item_id, reason FROM fetch_items WHERE outcome = 'left_out' ORDER BY 1") == [
        {"item_id": "PMC9000102", "reason": "no open licence"},
        {"item_id": "PMC9000103", "reason": "not among PMC's open texts"},
    ]

    live.clear_logs()
    entries = med.column("SELECT count(*) FROM stored_ledger")
    again = med("ingest", "topic", TOPIC.lower(), "--auto", "--skip", "embed")
    assert (again.code, live.gave) == (0, {})
    assert med.column("SELECT count(*) FROM stored_ledger") == entries
    assert [each["name"] for each in med("sources", "saved", "--json").json()] == [TOPIC]

    # A retraction that only an index knows of reaches the snapshot too.
    live.crossref.papers["10.9999/paper.101"]["updated-by"] = [{"type": "retraction"}]
    assert med("ingest", "crossref", "10.9999/paper.101", "--auto", "--skip", "embed").code == 0
    assert med.column("SELECT doc_id FROM documents WHERE retracted ORDER BY 1") == ["pmc:PMC9000101", "pubmed:101"]
    assert med("verify").code == 0


def test_the_nightly_run_brings_changes_and_deletions(med, live):
    stock_topic(live)
    assert med("ingest", "topic", TOPIC, *PARSE_ONLY).code == 0
    live.ctgov.add(trial(1, updated=TODAY, results=[101, 105], value="0.75"), trial(4, updated=TODAY))
    live.pubmed.add(paper(105), paper(102, "Corrected.", TODAY, "NCT99990002"))
    live.dailymed.add(spl(1, 2, "Take 2 mg once a week."), "Wegovy (semaglutide) injection", str(TODAY))
    del live.pubmed.records["103"]
    live.pubmed_files.delete(103, 555)
    live.clear_logs()

    result = med("ingest", "updates", *PARSE_ONLY)
    assert result.code == 0, result.err
    assert {name: sorted(live.gave[name]) for name in ("ctgov", "pubmed", "dailymed")} == {
        "ctgov": ["NCT99990001", "NCT99990004"],
        "pubmed": ["102", "105"],
        "dailymed": [set_id(1)],
    }
    assert live.ctgov.log[0].parameters["filter.advanced"].endswith(",MAX]")
    assert documents(med) == sorted({*IN_TOPIC, "ctgov:NCT99990004", "pubmed:105"} - {"pubmed:103"})
    assert (
        len(med.sql("FROM documents WHERE text LIKE '%Take 2 mg%' OR text LIKE '%Corrected.%' OR text LIKE '%0.75%'"))
        == 3
    )


def test_a_source_that_stays_down_fails_alone_and_keeps_its_watermark(med, live):
    stock_topic(live)
    working, live.pubmed.fault = live.pubmed.fault, down
    result = med("ingest", "topic", TOPIC, *PARSE_ONLY)
    assert result.code == 1
    assert "med: pubmed failed: it replied 503: Service unavailable" in result.err
    assert len(live.pubmed.log) == 5  # one request's attempts, and then it is left alone
    assert documents(med) == [doc_id for doc_id in IN_TOPIC if doc_id.startswith(("ctgov", "dailymed"))]
    marks = med.sql("SELECT DISTINCT source, watermark FROM watermarks ORDER BY 1")
    assert {each["source"]: each["watermark"] for each in marks} == {
        "ctgov": str(TODAY),
        "dailymed": str(TODAY),
        "pubmed": None,
    }
    assert list(med("status", "--json").json()["failed_fetches"]) == ["pubmed"]

    live.pubmed.fault = working
    assert med("ingest", "updates", *PARSE_ONLY).code == 0
    assert documents(med) == IN_TOPIC


def test_a_large_topic_is_counted_and_not_fetched_unasked(med, live):
    live.ctgov.add(*map(trial, range(5001)))
    dry = med("ingest", "topic", "semaglutide", "--dry-run")
    assert 'AREA[InterventionSearch]"Wegovy"' in dry.out and "ctgov 5,001" in dry.out
    refused = med("ingest", "topic", "semaglutide")
    assert (refused.code, live.gave) == (2, {})
    assert "5,001 records" in refused.err and med("sources", "saved").out == "Nothing is saved.\n"

    # Nor is it by a later run, after one that could not count it.
    working, live.ctgov.fault = live.ctgov.fault, down
    assert med("ingest", "topic", "semaglutide").code == 1
    live.ctgov.fault = working
    nightly = med("ingest", "updates")
    assert (nightly.code, live.gave) == (1, {}) and "5,001 records" in nightly.err

    capped = med("ingest", "topic", "semaglutide", "--max", 3)
    assert (capped.code, len(live.gave["ctgov"])) == (0, 3)
    assert "left out: over --max 4,998" in capped.out
    assert med.sql("SELECT status, left_out, watermark FROM fetch_runs WHERE source = 'ctgov' AND found > 0") == [
        {"status": "incomplete", "left_out": 4998, "watermark": None}
    ]
    assert med("sources", "forget", "Semaglutide").code == 0
    assert med("sources", "saved", "--json").json() == []


@pytest.mark.parametrize(
    "topic",
    [
        'zorbinib" OR "a',
        "zorb) OR (AREA[Phase]PHASE3",
        "zorb*[au] NOT x",
        "zorb\\ {since} {words}",
        "zorb\nRANGE[MIN,MAX]",
    ],
)
def test_a_topics_words_stay_text(catalog, topic):
    facets, asked = facets_of(topic, catalog), []
    (query,) = queries_for(facets, TopicPhrases(other='"{words}"[tiab]'))
    matching(query, lambda field, value: asked.append((field, value)) or ())
    assert asked == [("tiab", name) for facet in facets for name in facet.names]
    assert not set("".join(value for _, value in asked)) & set('"\\[]()*{}\n')


def test_every_name_of_a_large_class_is_asked_for(catalog):
    (facet,) = facets_of("antihypertensive agents", catalog)
    queries = queries_for([facet], TopicPhrases(other='"{words}"'))
    assert len(queries) > 1 and "losartan" in map(str.lower, facet.names)
    assert all(any(f'"{name}"' in query for query in queries) for name in facet.names)


def test_a_topic_is_widened_to_spellings_narrower_kinds_and_combinations(catalog):
    drug, combination, condition = facets_of("trials of empagliflozin vs. Entresto in heart failure", catalog)
    assert {"BI 10773", "BI10773", "Jardiance"} <= set(drug.names) and drug.drugs == ["empagliflozin"]
    assert {"sacubitril and valsartan", "Entresto"} <= set(combination.drugs)
    assert "hfpef" in map(str.lower, condition.names) and "diastolic heart failure" not in condition.names
