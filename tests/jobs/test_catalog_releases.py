import shutil
from datetime import UTC, datetime, timedelta

import pytest

from lakehouse.maintenance import maintain
from lakehouse.store import Lakehouse
from schemas.settings import Maintenance
from tests.records import citation, citations, label, study

PAPERS = citations(
    citation(1, "Zorblax syndrome was treated with aspirin."), citation(2, "Asthma was treated with aspirin.")
)
TABLE = "code,family,label,synonyms\nOWN:1,condition,Zorblax syndrome,zorblaxia|ZS-1\n"


def linked(med, words):
    return med.column(f"SELECT codes FROM mentions WHERE quote = '{words}' AND concept_id IS NOT NULL")


def stage(result, name):
    return next(stage["counts"] for stage in result.json()["stages"] if stage["stage"] == name)


def test_the_default_catalog_answers_in_an_empty_home(med):
    found = {
        name: med("catalog", "search", name, "--json").json()[0] for name in ("Jardiance", "BI 10773", "empagliflozin")
    }
    (concept_id,) = {concept["concept_id"] for concept in found.values()}
    assert concept_id in med("catalog", "show", "SGLT2 inhibitors", "--json").json()["descendants"]
    assert not med.home.exists()


def test_a_users_table_through_load_edit_and_unload(med):
    med.add("papers.xml", PAPERS)
    assert linked(med, "Zorblax syndrome") == []
    table = med.write("own.csv", TABLE)
    assert med("catalog", "load", "table", table, "--json").json()["release"] == 2
    assert med("status", "--json").json()["pending"]["link"] == 2
    run = med("run", "--skip", "embed", "--json")
    assert (stage(run, "link"), stage(run, "extract")) == ({"records": 1, "unaffected": 1}, {"records": 1})
    assert linked(med, "Zorblax syndrome") == [["OWN:1"]]
    assert len(linked(med, "Asthma")) == 1
    assert med.column(
        "SELECT label FROM concepts JOIN concept_ancestors USING (concept_id) WHERE ancestor_id = 'OWN:1'"
    ) == ["Zorblax syndrome"]

    before = med.files()
    assert med("catalog", "load", "table", table, "--json").json()["is_new"] is False
    assert stage(med("run", "--skip", "embed", "--json"), "link") == {}
    assert {file: time for file, time in med.files().items() if file.suffix != ".lock"}.items() <= before.items()

    med.write("own.csv", TABLE.replace("OWN:1", "OWN:2"))
    assert len(med("catalog", "load", "table", table, "--json").json()["removed"]) == 1
    shutil.rmtree(med.home / "catalog")  # only a projection
    med("run", "--skip", "embed")
    assert linked(med, "Zorblax syndrome") == [["OWN:2"]]

    assert med("catalog", "unload", "table").code == 0
    med("run", "--skip", "embed")
    views = med.views()
    maintain(Lakehouse(str(med.home / "lakehouse")), Maintenance(), datetime.now(UTC) + timedelta(days=8))
    assert (linked(med, "Zorblax syndrome"), med.views(), med("verify").code) == ([], views, 0)
    assert med.column("SELECT count(*) FROM stored_concepts") == med.column("SELECT count(*) FROM concepts")
    assert med.sql("SELECT * FROM stored_vocabulary_terms") == []


@pytest.mark.parametrize(
    ("kind", "content"), [("mondo", TABLE), ("table", "code,label\nA:1,x\n"), ("mesh", "<DescriptorRecordSet><Descr")]
)
def test_a_refused_vocabulary_leaves_the_release_in_place(med, kind, content):
    med.add("papers.xml", PAPERS)
    result = med("catalog", "load", kind, med.write("wrong.file", content))
    assert (result.code, "wrong.file" in result.err) == (1, True)
    assert med("catalog", "list", "--json").json() == {"release": 1, "loads": []}


def test_licensed_text_loads_and_leaves_only_while_the_licence_is_held(med, monkeypatch):
    rows = "atc_code,atc_name,ddd,uom,adm_r,note\nV,Secretwording agents,NA,NA,NA,NA\n"
    file = med.write("atc.csv", rows)
    refused = med("catalog", "load", "atc", file)
    assert (refused.code, "licences.held" in refused.err) == (1, True)

    monkeypatch.setenv("MEDKG__LICENCES__HELD", "atc,snomed")
    assert med("catalog", "load", "atc", file).code == 0
    med.add("paper.xml", citations(citation(1, "Patients took secretwording agent daily.")))
    concept = "SELECT label, synonyms FROM concepts WHERE concept_id = 'ATC:V'"
    assert med.sql(concept) == [{"label": "Secretwording agents", "synonyms": ["Secretwording agents"]}]

    monkeypatch.delenv("MEDKG__LICENCES__HELD")
    assert med.sql(concept) == [{"label": "ATC:V", "synonyms": []}]
    assert med.column("SELECT matched_name FROM mentions WHERE 'ATC:V' IN candidates") == [None]
    for shown in (med("catalog", "show", "ATC:V"), med("catalog", "search", "secretwording", "--json")):
        assert ("ATC:V" in shown.out, "Secretwording" in shown.out) == (True, False)


def test_a_records_own_names_apply_to_it_at_once_and_to_others_after_an_update(med):
    trial = study(title="A trial of QZ-98765", arms=[("A", "EXPERIMENTAL", "Empagliflozin")])
    trial["protocolSection"]["armsInterventionsModule"]["interventions"][0]["otherNames"] = ["QZ-98765"]
    product = '<manufacturedProduct><name>Zorblaxa</name><ingredient classCode="ACTIB"><ingredientSubstance><name>METFORMIN</name></ingredientSubstance></ingredient></manufacturedProduct>'
    med.write("trial.json", trial)
    med.write("label.xml", label(product=product))
    med.write("paper.xml", citations(citation(1, "Patients took QZ-98765 or Zorblaxa.")))
    med("run", "--skip", "embed", med.folder / "input")
    query = "SELECT DISTINCT split_part(doc_id, ':', 1) || ' ' || label FROM mentions JOIN concepts USING (concept_id) WHERE quote IN ('QZ-98765', 'Zorblaxa') ORDER BY 1"
    assert med.column(query) == ["ctgov empagliflozin", "dailymed metformin"]
    assert med("catalog", "update", "--json").json()["is_new"]
    med("run", "--skip", "embed")
    assert med.column(query)[2:] == ["pubmed empagliflozin", "pubmed metformin"]
    assert not med("catalog", "update", "--json").json()["is_new"]
