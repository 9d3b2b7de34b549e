import json

from jobs.catalog.service_terms import chembl_terms, icd11_terms, rxnav_terms
from tests.fetch.stock import trial
from tests.replay import KEYS

MONDO = """format-version: 1.2
ontology: mondo

[Term]
id: MONDO:9999001
name: zorbosis
is_a: MONDO:0011122
"""


def replies(**by_source):
    return lambda source, ids: {
        key: json.dumps(reply).encode() for key, reply in by_source[source].items() if key in ids
    }


def test_a_home_fetches_vocabularies_once_told_to_and_then_keeps_them_current(med, live, catalog, monkeypatch):
    # Merging onto the default takes many seconds. `catalog` has compiled the default itself, which all homes share.
    monkeypatch.setattr("jobs.catalog.compiled.default_concepts", list)
    live.mondo.files["/mondo.obo"] = MONDO
    offline = med("catalog", "update")
    assert (offline.code, live.mondo.log) == (0, []) and "--fetch" in offline.err

    result = med("catalog", "update", "--fetch", "mondo", "hpo")
    assert result.code == 1 and "med: hpo failed" in result.err
    assert med("catalog", "show", "zorbosis", "--json").json()["concept_id"] == "MONDO:9999001"
    assert med("catalog", "update", "--json").json()["is_new"] is False
    assert [request.status for request in live.mondo.log] == [200, 304]

    live.mondo.files["/mondo.obo"] = "<html>Down for maintenance</html>"
    result = med("catalog", "update")
    assert result.code == 1 and f"{live.mondo.url}/mondo.obo: wrong kind of file" in result.err
    assert med("catalog", "update", "--offline").code == 0 and len(live.mondo.log) == 3
    live.mondo.files["/mondo.obo"] = MONDO.replace("zorbosis", "zorbitis")
    assert med("catalog", "update", "--json").json()["is_new"]
    assert len(med("catalog", "list", "--json").json()["loads"]) == 1


def test_the_services_are_asked_about_the_concepts_in_use(med, live, configure, monkeypatch):
    loaded = {}
    monkeypatch.setattr(
        "jobs.catalog.fetching.load_terms", lambda home, kind, origin, terms: loaded.update({kind: terms})
    )
    configure(**KEYS)
    med("run", "--skip=embed", "--skip=publish", med.write("trials.json", [trial(1), trial(2, condition="Asthma")]))
    live.rxnav.rxcuis["53AXN4NNHX"] = ["1991302"]
    live.rxnav.classes["1991302"] = [("1991302", "Zorbin Blocker"), ("55", "Insulin Analog")]
    names = [
        {"syn_type": "RESEARCH_CODE", "molecule_synonym": "ZB-10177"},
        {"syn_type": "TRADE_NAME", "molecule_synonym": "Zorbacombi"},
    ]
    live.chembl.molecules = [
        {"pref_name": "SEMAGLUTIDE", "molecule_chembl_id": "CHEMBL2108724", "molecule_synonyms": names}
    ]
    live.icd11.entities = [
        {"title": "Obesity", "theCode": "5B81"},
        {"title": "Obesity in adults", "theCode": "5B81.01"},
    ]

    def expiring(request, answer):
        if len(live.icd11.log) == 2:
            live.icd11.token = "another"
        return answer()

    live.icd11.fault = expiring
    result = med("catalog", "update", "--fetch", "rxnav", "chembl", "icd11")
    assert result.code == 0, result.err
    assert {(term.code, *term.same_as) for terms in loaded.values() for term in terms if term.same_as} == {
        ("UNII:53AXN4NNHX", "RXCUI:1991302"),
        ("UNII:53AXN4NNHX", "CHEMBL:CHEMBL2108724"),
        ("MONDO:0011122", "ICD11:5B81"),
    }
    assert [term.label for term in loaded["rxnav"] if term.label] == ["Zorbin Blocker"]
    assert [name.text for term in loaded["chembl"] for name in term.synonyms] == ["ZB-10177"]
    assert live.icd11.tokens_given >= 2


def test_chembls_recorded_replies_give_codes_and_classes_but_no_brand_of_a_combination(catalog, shared):
    folder = shared / "sources" / "api_responses"
    aspirin, mechanisms = (
        json.loads((folder / name).read_bytes())
        for name in ("chembl_molecule_CHEMBL25.json", "chembl_mechanism_pembrolizumab.json")
    )
    drugs = [catalog.search(name, 1)[0] for name in ("aspirin", "pembrolizumab")]
    molecules = [{"molecules": [aspirin]}, {"molecules": [{"molecule_chembl_id": "CHEMBL3137343"}]}]
    ask = replies(
        chembl={drug.label: reply for drug, reply in zip(drugs, molecules, strict=True)},
        chembl_mechanism={"CHEMBL3137343": mechanisms},
    )
    terms = chembl_terms(drugs, catalog, ask)
    assert [term.same_as for term in terms[:2]] == [("CHEMBL:CHEMBL25",), ("CHEMBL:CHEMBL3137343",)]
    assert [name for term in terms for name in term.synonyms if name.kind != "code"] == []
    assert any(term.parents for term in terms if term.code == drugs[1].concept_id)


def test_a_code_that_is_not_the_only_exact_match_is_not_taken(catalog):
    drug, condition = catalog.get("UNII:53AXN4NNHX"), catalog.get("MONDO:0011122")
    assert (
        rxnav_terms([drug], catalog, replies(rxnav={"53AXN4NNHX": {"idGroup": {"rxnormId": ["1", "2"]}}}, rxclass={}))
        == []
    )
    found = {
        "destinationEntities": [
            {"title": "Obesity", "theCode": "5B81&XS25"},
            {"title": "Obesity hypoventilation", "theCode": "7A42.0"},
        ]
    }
    assert icd11_terms([condition], catalog, replies(icd11={condition.label: found})) == []
