"""Chunking and linking with the encoder."""

import pytest

from ontology.catalog import Catalog
from tests.records import article, citation, citations, study
from tests.replay.server import Response

CLINIC = "The patients came back to the clinic every single week. "
ASSAY = "Potassium in serum got measured by an automated laboratory assay. "
ONLY_CHUNKS = [f"--skip={stage}" for stage in ("link", "extract", "embed", "publish", "maintain")]
NOT_SEARCHED = [f"--skip={stage}" for stage in ("embed", "publish", "maintain")]
FACTS = ("study_conditions", "study_interventions", "pico", "criteria", "doses")


@pytest.mark.parametrize(("first", "second", "chunks"), [(32, 18, 2), (18, 32, 1), (48, 2, 1)])
def test_a_change_of_subject_ends_a_chunk_of_half_its_target(med, serve, monkeypatch, first, second, chunks):
    vllm = serve()
    med("run", med.write("a.xml", article(f"<sec><p>{CLINIC * first}{ASSAY * second}</p></sec>")), *ONLY_CHUNKS)
    assert (med.column("SELECT count(*) FROM chunks"), vllm.texts) == ([1], [])
    monkeypatch.setenv("MEDKG__CHUNKING__COHERENCE", "true")
    assert med("run", *ONLY_CHUNKS).code == 0
    found = med.column("SELECT text FROM chunks ORDER BY start_char")
    assert len(found) == chunks
    assert chunks == 1 or found[1] == (ASSAY * second).strip()


def test_without_the_server_only_documents_that_need_sentence_vectors_fail(med, serve, monkeypatch):
    serve().fault = lambda request, answer: Response("", 503)
    monkeypatch.setenv("MEDKG__CHUNKING__COHERENCE", "true")
    long, short = med.write("a.xml", article(f"<p>{CLINIC * 50}</p>")), med.write("b.xml", citations(citation()))
    assert med("run", long, short, *ONLY_CHUNKS).code == 1
    assert med.column("SELECT doc_id FROM chunks") == ["pubmed:1"]
    assert med.column("SELECT stage FROM dead_letters WHERE reason LIKE '%replied 503%'") == ["chunk"]


def test_a_name_that_the_catalog_lacks_gets_candidates_and_changes_no_link_or_fact(med, serve, catalog, monkeypatch):
    few = [catalog.search(name)[0] for name in ("asthma", "gout", "aspirin", "heart failure")]
    monkeypatch.setattr(Catalog, "__iter__", lambda _: iter(few))
    record = study(
        arms=[("A", "EXPERIMENTAL", "Zorbex"), ("B", "PLACEBO_COMPARATOR", "Dummy placebo")],
        conditionsModule={
            "conditions": ["Asthma", "Feeble heart", "Wobbly knees", "Asthma; Stubborn"],
            "keywords": ["Quality"],
        },
    )
    med("run", med.write("a.json", record), *NOT_SEARCHED)

    def settled():
        facts = [med.sql(f"SELECT * EXCLUDE activity_id FROM {view} ORDER BY ALL") for view in FACTS]
        return facts, med.sql("SELECT fact_id, concept_id, codes FROM mentions WHERE flags = [] ORDER BY ALL")

    before, vllm = settled(), serve()
    monkeypatch.setenv("MEDKG__LINKING__NEAR_NAMES", "true")
    assert med("run", *NOT_SEARCHED).code == 0
    assert settled() == before
    leads = med.sql("FROM mentions WHERE reasons = ['near_in_meaning'] ORDER BY start_char")
    assert [(lead["quote"], lead["concept_id"], lead["codes"], lead["flags"]) for lead in leads] == [
        (name, None, [], ["unlinked"]) for name in ("Feeble heart", "Wobbly knees", "Zorbex")
    ]
    assert (leads[0]["candidates"][0], leads[2]["candidates"]) == (few[3].concept_id, [few[2].concept_id])
    assert med("status", "--json").json()["pending"]["link"] == 0

    vllm.texts.clear()
    med(
        "run",
        med.write("b.json", study("NCT99999002", conditionsModule={"conditions": ["Wonky heart"]})),
        *NOT_SEARCHED,
    )
    assert vllm.texts == ["Wonky heart"]
