import json

import pytest

from fhir_export.entries import RESOURCE_TYPES
from fhir_export.indexing import document_entries
from retrieval.local import LocalSnapshot
from tests.api.fhir.asking import bulk, entries, estimates, every, get, link
from tests.api.serving import bearer, key_entry
from tests.fhir_export.conformance import assert_closed, text_of
from tests.fhir_export.library import SECRET
from tests.records import hazard_ratio, outcome, study

pytestmark = pytest.mark.xdist_group("fhir")

PUBLIC, LICENSED = bearer("p" * 40), bearer("l" * 40)


def service(**tier):
    return {"keys": {"public": key_entry("p" * 40), "licensed": key_entry("l" * 40, "licensed")}, "tiers": {"licensed": tier}}  # fmt: skip


@pytest.fixture
def client(library, serve):
    return serve(library, service=service(texts=["non_commercial"]))


def words(resources):
    texts = [text_of(each) for each in resources if each["resourceType"] == "DocumentReference"]
    return json.dumps([*resources, *texts]).lower()


def test_links_keep_to_https_behind_a_proxy(client):
    bundle = get(
        client, "Evidence?_count=1", headers=PUBLIC | {"Host": "evidence.example", "X-Forwarded-Proto": "https"}
    )
    assert link(bundle, "next").startswith("https://evidence.example/fhir/Evidence?")


def test_an_export_holds_nothing_from_past_the_readable_end(client):
    (manifest, public), (_, licensed) = (bulk(client, headers=headers) for headers in (PUBLIC, LICENSED))
    assert manifest["requiresAccessToken"]
    assert SECRET.lower() in words(list(licensed.values())) and SECRET.lower() not in words(list(public.values()))
    assert set(estimates(licensed.values())) - set(estimates(public.values())) == {0.44}
    assert "sodium" not in words(list(licensed.values()))  # the guideline's terms are unknown
    assert_closed(public)
    assert_closed(licensed)
    hidden = licensed.keys() - public.keys()
    assert {at.partition("/")[0] for at in hidden} == {"Evidence", "EvidenceVariable", "Provenance"}
    for at in hidden:
        assert [client.get(f"/fhir/{at}", headers=headers).status_code for headers in (PUBLIC, LICENSED)] == [404, 200]
    for resource_type in RESOURCE_TYPES:
        found = {f"{resource_type}/{each['id']}": each for each in every(client, resource_type, headers=PUBLIC)}
        assert found == {at: each for at, each in public.items() if at.startswith(f"{resource_type}/")}


@pytest.mark.parametrize(
    "query",
    [
        f"Evidence?outcome={SECRET}",
        f"EvidenceVariable?title={SECRET}",
        "Evidence?description:contains=0.31&_sort=title",
        "Evidence?drug=empagliflozin&statistic-type=OR&outcome-type:missing=true",
        f"Evidence?variable.title={SECRET}",
        f"Provenance?target.outcome={SECRET}",
    ],
)
def test_a_count_tells_nothing_of_what_is_hidden(client, query):
    assert [get(client, f"{query}&_summary=count", headers=headers)["total"] for headers in (PUBLIC, LICENSED)] == [
        0,
        1,
    ]


@pytest.mark.parametrize("path", ["ResearchStudy/NCT99999001/$evidence", "ResearchStudy?_revinclude:iterate=*&_include:iterate=*"])  # fmt: skip
def test_includes_keep_to_the_tier(client, path):
    bundles = (get(client, path, headers=headers) for headers in (PUBLIC, LICENSED))
    assert [SECRET.lower() in words([entry["resource"] for entry in bundle["entry"]]) for bundle in bundles] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("change", "terms"),
    [({}, "open"), ({"time_frame_end": 10**6}, "non_commercial"), ({"arms": [SECRET]}, "non_commercial")],
)
def test_an_abstracts_result_is_hidden_if_part_of_it_was_read_from_the_body(library, monkeypatch, change, terms):
    snapshot = LocalSnapshot(library.home / "snapshot")
    scan = snapshot.scan

    def changed(table, **where):
        return (row | change if table == "effects" else row for row in scan(table, **where))

    monkeypatch.setattr(snapshot, "scan", changed)
    indexed = document_entries(snapshot, "pmc:PMC999999001")
    assert [entry.terms for entry in indexed if entry.measure == "HR"] == [terms]


def test_a_restricted_vocabularys_names_are_neither_shown_nor_searched(med, serve):
    med.home.mkdir()
    (med.home / "medkg.yaml").write_text("licences: {held: [atc]}")
    table = med.write("atc.csv", "atc_code,atc_name\nZ,Various\nZ01,Quillotropics\nZ01A,Quillic agents\nZ01AA,Quillides\nZ01AA01,zorbotide\n")  # fmt: skip
    assert med("catalog", "load", "atc", table).code == 0
    arms = [("A", "EXPERIMENTAL", "Zorbotide"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
    med.add("trial.json", study(arms=arms, outcomes=[outcome(("A", "Placebo"), analysis=hazard_ratio())]))
    client = serve(med, service=service(vocabularies=["atc"]), licences={"held": ["atc"]})

    def drugs(query, headers):
        found = entries(get(client, f"Evidence?drug={query}", headers=headers))
        return [each["useContext"][1]["valueCodeableConcept"]["text"] for each in found]

    assert (drugs("Quillides", PUBLIC), drugs("Quillides", LICENSED)) == ([], ["zorbotide"])
    assert drugs("http://www.whocc.no/atc|Z01AA", PUBLIC) == ["ATC:Z01AA01"]
