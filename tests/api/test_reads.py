from types import SimpleNamespace
from urllib.parse import quote

import pytest

from api.operations.concepts import FindRequest, find_concepts
from api.operations.operation import Reader
from lakehouse.tables import FACT_VIEWS
from ontology.merge import Vocabulary
from retrieval.access import Access
from schemas.concepts import Term
from schemas.settings import Settings
from tests.api.licensed import ACADEMIC, FULL, NON_COMMERCIAL, OPEN, PUBLIC, RESTRICTED, STUDY


def items(client, path, headers=None, **params):
    """Of every page."""
    found = []
    while True:
        reply = client.get(path, params=params, headers=headers)
        assert reply.status_code == 200, reply.text
        found += reply.json()["items"]
        if not (cursor := reply.json()["next_cursor"]):
            return found
        assert len(reply.json()["items"]) == params.get("limit", 50)
        params["cursor"] = cursor


@pytest.mark.parametrize("view", FACT_VIEWS)
def test_pages_hold_each_row_of_the_sql_view_once(client, demo, view):
    served = items(client, f"/v1/facts/{view}", limit=7, include_doubtful=True)
    stored = {row["fact_id"]: row for row in demo.sql(f"SELECT * FROM {view}")}
    assert sorted(row["fact_id"] for row in served) == sorted(stored)
    for row in served:
        assert {
            name: stored[row["fact_id"]][name] for name in row.keys() - {"source_id", "retracted"}
        }.items() <= row.items()


def test_flagged_and_retracted_facts_come_only_when_asked_for(guarded):
    plain = {row["value"] for row in items(guarded, "/v1/facts/effects", FULL, limit=1)}
    every = items(guarded, "/v1/facts/effects", FULL, include_doubtful=True)
    doubtful = {row["value"]: (row["flags"], row["retracted"]) for row in every if row["value"] not in plain}
    assert doubtful == {2.5: (["value_outside_interval"], False), 0.11: ([], True)}


def test_facts_are_filtered(guarded):
    def values(**params):
        return sorted(row["value"] for row in items(guarded, "/v1/facts/effects", FULL, **params))

    assert values(study_id="nct99999000", outcome_type="primary") == [0.8]
    assert values(doc_id=f"ctgov:{STUDY}", outcome_type=["primary", "secondary"], measure="HR") == [0.6, 0.8]
    assert values(measure="OR") == []
    gliflozins = items(guarded, "/v1/facts/doses", FULL, concept_id="MESH:D000077203", doc_id=OPEN)
    assert [(row["drug"], row["amount"]) for row in gliflozins] == [("empagliflozin", 10)]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("studyid=NCT1", "study_id"),
        ("measure=hr", "$.measure[0]"),
        ("limit=1001", "1000"),
        ("limit=1&limit=2", "only once"),
        ("include_doubtful=null", "bool"),
    ],
)
def test_a_bad_parameter_is_refused_and_not_ignored(client, query, said):
    reply = client.get(f"/v1/facts/effects?{query}")
    assert (reply.status_code, said in reply.json()["detail"]) == (400, True)


@pytest.mark.parametrize("query", ["cursor=%21", "cursor=eA", "concept_id=aspirin"])
def test_what_does_not_exist_gives_no_empty_page(client, query):
    assert client.get(f"/v1/facts/doses?{query}").status_code == 404


def test_studies_are_found_by_what_they_test(guarded):
    def found(**params):
        return [row["study_id"] for row in items(guarded, "/v1/studies", PUBLIC, **params)]

    assert found() == [STUDY, "NCT99999002"]
    assert found(tested="MESH:D000077203") == [STUDY]  # the other has the drug as its comparator
    assert found(intervention="MESH:D000077203") == found()
    assert found(condition="MESH:D006333", phase="PHASE3", has_results=True) == [STUDY]
    assert found(condition="MESH:D006333", tested="MESH:D001241") == found(phase="PHASE1") == []
    assert guarded.get("/v1/studies?tested=aspirin", headers=PUBLIC).status_code == 404


def test_a_study_has_its_design_and_papers(guarded):
    study = guarded.get("/v1/studies/NCT99999000", headers=PUBLIC).json()
    assert (study["study_id"], [arm["label"] for arm in study["arms"]]) == (STUDY, ["Empagliflozin", "Placebo"])
    relations = {document["doc_id"]: document["relation"] for document in study["documents"]}
    assert relations == {f"ctgov:{STUDY}": "record"} | dict.fromkeys((RESTRICTED, NON_COMMERCIAL, OPEN), "reports")


def test_a_studys_evidence_leads_with_primary_results_and_counts_what_is_left_out(guarded):
    evidence = guarded.get(f"/v1/studies/{STUDY}/evidence?limit=1", headers=FULL).json()
    effects = evidence["effects"]
    assert ([row["value"] for row in effects["items"]], effects["more"], effects["doubtful"]) == ([0.8], 7, 1)
    assert [(row["arm"], row["value"]) for row in evidence["arm_results"]["items"]] == [
        ("Empagliflozin", 10),
        ("Placebo", 20),
    ]
    assert [row["affected"] for row in evidence["adverse_events"]["items"]] == [1, 2]
    assert guarded.get(f"/v1/studies/{STUDY}/evidence?limit=1", headers=PUBLIC).json()["effects"]["more"] == 5


def test_a_study_known_only_from_a_paper_has_its_evidence(guarded):
    evidence = guarded.get("/v1/studies/NCT99999003/evidence", headers=PUBLIC).json()
    assert (evidence["study"], [row["value"] for row in evidence["effects"]["items"]]) == (None, [0.77])
    assert guarded.get("/v1/studies/NCT99999004/evidence", headers=PUBLIC).status_code == 404


def test_a_limit_on_two_tests_is_found_by_either(guarded):
    for name in ("alanine aminotransferase", "aspartate aminotransferase"):
        (test,) = guarded.get("/v1/concepts", params={"q": name, "family": "lab", "limit": 1}, headers=PUBLIC).json()[
            "items"
        ]
        assert [
            row["low"] for row in items(guarded, "/v1/facts/thresholds", PUBLIC, concept_id=test["concept_id"])
        ] == [120]


def test_every_facts_span_gives_its_quote_in_context(client):
    facts = items(client, "/v1/facts/effects")
    assert facts
    for fact in facts:
        document, start, end = f"/v1/documents/{fact['doc_id']}", fact["start_char"], fact["end_char"]
        span = client.get(f"{document}/span", params={"start_char": start, "end_char": end, "context": 20}).json()
        text = client.get(f"{document}/text").json()["text"]
        assert (span["before"], span["quote"], span["after"]) == (
            text[max(start - 20, 0) : start],
            fact["quote"],
            text[end : end + 20],
        )


def test_any_id_can_stand_in_a_path(guarded):
    (document,) = items(guarded, "/v1/documents", PUBLIC, source="text")
    assert document["doc_id"] == "text:10.1000/a%2Fb c?"
    reply = guarded.get(
        f"/v1/documents/{quote(document['doc_id'], safe='')}/span?start_char=14&end_char=15", headers=PUBLIC
    )
    assert reply.json()["quote"] == "😀"


@pytest.mark.parametrize(
    ("headers", "whole"),
    [(PUBLIC, {OPEN}), (ACADEMIC, {OPEN, NON_COMMERCIAL}), (FULL, {OPEN, NON_COMMERCIAL, RESTRICTED})],
)
def test_a_tier_reads_every_abstract_and_the_bodies_that_it_is_granted(guarded, headers, whole):
    for doc_id in (OPEN, NON_COMMERCIAL, RESTRICTED):
        path = f"/v1/documents/{doc_id}"
        text = guarded.get(f"{path}/text", headers=headers).json()
        assert ("0.70 to 0.94" in text["text"], "keepers" in text["text"]) == (True, doc_id in whole)
        assert (
            "\n\n".join(block["text"] for block in items(guarded, f"{path}/blocks", headers, limit=2)) == text["text"]
        )
        assert len(items(guarded, "/v1/facts/effects", headers, doc_id=doc_id, limit=1)) == 1 + (doc_id in whole)
        last = {"start_char": text["characters"] - 5, "end_char": text["characters"]}
        assert guarded.get(f"{path}/span", params=last, headers=headers).status_code == (
            200 if doc_id in whole else 403
        )


def test_a_cursor_does_not_tell_that_withheld_rows_match(guarded):
    params = {"doc_id": RESTRICTED, "concept_id": "UNII:HDC1R2M35U", "limit": 1}
    assert guarded.get("/v1/facts/mentions", params=params, headers=FULL).json()["next_cursor"]
    page = guarded.get("/v1/facts/mentions", params=params, headers=PUBLIC).json()
    assert (len(page["items"]), page["next_cursor"]) == (1, None)


def test_concepts_are_found_read_and_listed(client):
    (drug,) = client.get("/v1/concepts?q=Jardiance&limit=1").json()["items"]
    assert drug["label"] == "empagliflozin"
    assert client.get(f"/v1/concepts/{drug['codes'][-1]}").json() == drug
    members = items(client, "/v1/concepts/MESH:D000077203/descendants", limit=2)
    assert members == items(client, "/v1/concepts/MESH:D000077203/descendants", limit=1000)
    assert drug["concept_id"] in [member["concept_id"] for member in members]
    tests = client.get("/v1/concepts?q=potassium&family=lab").json()["items"]
    assert {concept["family"] for concept in tests} == {"lab"}


def test_a_restricted_name_is_neither_shown_nor_searched(guarded):
    assert guarded.get("/v1/concepts/ATC:V", headers=FULL).json()["label"] == "Secretwording agents"
    assert guarded.get("/v1/concepts/ATC:V", headers=PUBLIC).json()["label"] == "ATC:V"
    assert guarded.get("/v1/concepts?q=secretw", headers=FULL).json()["items"]
    assert guarded.get("/v1/concepts?q=secretw", headers=PUBLIC).json()["items"] == []
    assert guarded.get("/v1/concepts?q=ATC:V", headers=PUBLIC).json()["items"][0]["concept_id"] == "ATC:V"


def test_an_open_concept_hides_the_names_that_a_restricted_vocabulary_adds(catalog_of):
    catalog = catalog_of(
        Vocabulary("ndc", [Term("A:2", "drug", "lovastatin")]),
        Vocabulary("snomed", [Term("B:1", "drug", "monacolin", same_as=("A:2",))]),
    )

    def names(query, *granted):
        reader = Reader(SimpleNamespace(catalog=catalog), Settings(), Access(frozenset(granted)))
        return [concept.synonyms for concept in find_concepts(reader, FindRequest(query)).items]

    assert names("monac", "snomed") == [["lovastatin", "monacolin"]]
    assert (names("monac"), names("lovas"), names("B:1")) == ([], [["lovastatin"]], [["lovastatin"]])


def test_links_count_offsets_in_the_text_as_sent(client):
    text = "😀  No heart failure.\r\nShe takes Jardiance."
    mentions = client.post("/v1/link", json={"text": text}).json()["mentions"]
    assert [(text[each["start_char"] : each["end_char"]], each["label"], each["assertion"]) for each in mentions] == [
        ("heart failure", "heart failure", "negated"),
        ("Jardiance", "empagliflozin", "present"),
    ]


def test_extraction_gives_what_a_run_would_and_stores_nothing(client, demo, med):
    text = (
        "Patients received dapagliflozin 10 mg once daily. The risk of death was lower with dapagliflozin than\n"
        "with placebo (hazard ratio,  0.83; 95% CI, 0.71 to 0.97).\n\nInclusion criteria:\n- Age 18 years or older\n"
    )
    before = demo.files()
    reply = client.post("/v1/extract", json={"text": text}).json()
    assert demo.files() == before
    med.add("note.txt", text)
    for view, column, expected in (("effects", "value", 0.83), ("doses", "amount", 10), ("thresholds", "low", 18)):
        (row,) = reply[view]
        assert (row[column], row["quote"]) == (expected, reply["text"][row["start_char"] : row["end_char"]])
        assert med.column(f"SELECT quote FROM {view}") == [row["quote"]]


@pytest.mark.parametrize(
    ("kind", "text", "view", "column", "expected"),
    [
        (
            "label_adverse_reactions",
            "The most common adverse reactions are nausea and headache.",
            "adverse_events",
            "term",
            ["nausea", "headache"],
        ),
        ("label_dosage", "The recommended dose of metformin is 500 mg twice daily.", "doses", "frequency_per_day", [2]),
        (
            "label_clinical_studies",
            "Metformin reduced the risk of death (HR 0.80; 95% CI 0.70, 0.91).",
            "effects",
            "value",
            [0.8],
        ),
        ("abstract", "Metformin reduced the risk of death (HR 0.80; 95% CI 0.70, 0.91).", "effects", "value", [0.8]),
        (
            "guideline",
            "We recommend metformin for adults with type 2 diabetes (Grade A).",
            "recommendations",
            "direction",
            ["for"],
        ),
    ],
)
def test_a_text_is_read_as_its_kind(client, kind, text, view, column, expected):
    reply = client.post("/v1/extract", json={"text": text, "read_as": kind}).json()
    assert [row[column] for row in reply[view]] == expected
