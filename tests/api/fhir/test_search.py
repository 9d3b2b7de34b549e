import json
from datetime import datetime
from decimal import Decimal

import fhirpathpy
import pytest
from fhirpathpy.models import models
from hypothesis import given, settings
from hypothesis import strategies as st

from api.fhir import bundles, matching
from api.fhir.parameters import PARAMETERS
from fhir_export.entries import RESOURCE_TYPES
from tests.api.fhir.asking import entries, estimates, every, get, link
from tests.fhir_export.conformance import assert_closed, assert_valid

pytestmark = pytest.mark.xdist_group("fhir")

REGISTERED = [-4.8, -0.29, -0.22, 0.7, 0.8, 0.8, 0.8, 0.8, 0.97, 1.11]
REPORTED = [0.44, 0.66]
EMPAGLIFLOZIN = sorted(REGISTERED + REPORTED)
RATIOS = [0.61, 0.66, 0.8, 0.8, 0.8, 0.8, 0.97]
STATISTIC_TYPE = "http://terminology.hl7.org/CodeSystem/statistic-type"


def kinds(resources):
    return sorted({resource["resourceType"] for resource in resources})


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("study=NCT99999001", EMPAGLIFLOZIN),  # the paper gives the trial's other id
        ("study=ResearchStudy/NCT99999091", EMPAGLIFLOZIN),
        ("study:identifier=https://clinicaltrials.gov|NCT99999002", [0.61]),
        ("study=http://127.0.0.1/fhir/ResearchStudy/NCT99999002,NCT99999777", [0.33, 0.61]),
        ("study=Citation/NCT99999002", []),
        ("study:missing=true", [0.22, 1.75]),
        ("study.phase=phase-2", [0.61]),
        ("study.condition=heart failure", EMPAGLIFLOZIN),
        ("study.title:contains=CROSSOVER", [0.61]),
        ("drug=empagliflozin", EMPAGLIFLOZIN),  # and not the trial in which both arms get it
        ("drug=Jardiance", EMPAGLIFLOZIN),
        ("drug=SGLT2 inhibitors", EMPAGLIFLOZIN),
        ("drug=UNII:HDC1R2M35U", EMPAGLIFLOZIN),
        ("drug=HDC1R2M35U", EMPAGLIFLOZIN),
        ("drug=https://www.nlm.nih.gov/mesh|C570240", EMPAGLIFLOZIN),
        ("drug=http://loinc.org|HDC1R2M35U", []),
        ("drug=metformin", []),
        ("drug=placebo", []),
        ("drug=xq 4471", [0.61]),
        ("drug=XQ-4471,aspirin", [0.22, 0.33, 0.61]),
        ("drug=XQ-4471&drug=aspirin", []),
        ("drug:not=empagliflozin&statistic-type=HR", [0.61]),
        ("condition=heart failure", REGISTERED),
        ("condition=http://purl.obolibrary.org/obo/mondo.owl|MONDO:0005252", REGISTERED),
        ("condition=aspirin", []),
        ("outcome=hospitalization", [0.8]),
        ("outcome=failure heart", [0.8]),
        ("outcome=Hospitalis", [0.8]),
        ("outcome=ace", []),
        ("outcome:contains=ace", [0.97]),
        ("outcome:exact=mace", []),
        ("outcome:exact=MACE", [0.97]),
        ("outcome-type=primary&study=NCT99999001", [0.8]),
        ("statistic-type=HR", RATIOS),
        (f"statistic-type={STATISTIC_TYPE}|C93150", RATIOS),
        ("statistic-type:text=hazard", RATIOS),
        ("statistic-type=win-ratio,OTHER", [-0.22, 1.11]),
        ("statistic-type=http://loinc.org|C93150", []),
        ("hypothesis=non-inferiority", [0.97]),
        ("status=retired", [0.22]),
        ("status:not=active", [0.22]),
        ("title=mácE", [0.97]),
        ("title=non-inferiority", []),
        ("description:contains=ratio\\, log", [-0.22]),
        ("context=HDC1R2M35U&context-type=outcome-type&statistic-type=OR", [0.7]),
        ("context-type-value=outcome-type$primary", [0.61, 0.8]),
        ("context-type-value=focus$HDC1R2M35U", []),
        ("publisher=med&status=retired", [0.22]),
        ("publisher=Cochrane", []),
        ("version=1", []),
        ("title=&status=retired", [0.22]),
        ("_lastUpdated=gt2020&_lastUpdated=lt2999-01-01T00:00:00+01:00&status=retired", [0.22]),
        ("date=lt2020,gt2999", []),
    ],
)
def test_parameters(fhir, query, expected):
    assert estimates(every(fhir, f"Evidence?{query}", headers={"Prefer": "handling=strict"})) == expected


def test_a_resource_is_found_by_what_it_says_of_itself(fhir):
    evidence = every(fhir, "Evidence?title=MACE")[0]
    (identifier,) = evidence["identifier"]
    for query in (f"_id={evidence['id']}", f"url={evidence['url']}", f"identifier={identifier['system']}|{identifier['value']}"):  # fmt: skip
        assert every(fhir, f"Evidence?{query}") == [evidence]
    assert get(fhir, f"Evidence/{evidence['id']}") == evidence
    assert every(fhir, f"Evidence?variable={evidence['variableDefinition'][-1]['observed']['reference']}") == [evidence]
    assert [each["id"] for each in every(fhir, "ResearchStudy?identifier=NCT99999091")] == ["NCT99999001"]
    assert [each["id"] for each in every(fhir, "ResearchStudy?drug=Jardiance")] == ["NCT99999001"]
    assert [each["title"] for each in every(fhir, "Citation?identifier=https://pubmed.ncbi.nlm.nih.gov|1")] == [
        "Paper 1"
    ]


def test_a_date_lasts_as_long_as_its_precision(fhir):
    updated = every(fhir, "Evidence")[0]["meta"]["lastUpdated"]
    elsewhere = datetime.fromisoformat(updated).astimezone(datetime.fromisoformat("2020-01-01T00:00-05:00").tzinfo)
    for date in (updated[:4], updated[:7], updated[:10], updated[:19] + "Z", updated, elsewhere.isoformat()):
        prefixes = ("", "eq", "ne", "gt", "ge", "lt", "le", "sa", "eb", "ap")
        finding = [each for each in prefixes if get(fhir, "Evidence", params={"_lastUpdated": each + date, "_count": 0})["total"]]  # fmt: skip
        assert finding == ["", "eq", "ge", "le", "ap"]


@pytest.mark.parametrize("query", ["", "&_sort=-title", "&_sort=_lastUpdated,_id", "&title:contains=e"])
def test_pages_hold_every_match_once(fhir, query):
    whole = get(fhir, f"Evidence?_count=1000{query}")
    assert every(fhir, f"Evidence?_count=3{query}") == entries(whole)
    assert whole["total"] == len(entries(whole)) > 10
    if "-title" in query:
        titles = [each["title"].casefold() for each in entries(whole)]
        assert titles == sorted(titles, reverse=True)


def test_counts_and_subsets(fhir):
    for query in ("_count=0", "_summary=count"):
        bundle = get(fhir, f"Evidence?statistic-type=HR&{query}")
        assert (bundle["total"], "entry" in bundle, link(bundle, "next")) == (len(RATIOS), False, None)
    assert "total" not in get(fhir, "Evidence?_total=none")
    assert link(get(fhir, "Evidence?_count=99999"), "self").endswith("_count=1000")
    subset = every(fhir, "ResearchStudy?_elements=title")[0]
    assert (sorted(subset), subset["meta"]["tag"][0]["code"]) == (["id", "meta", "resourceType", "status", "title"], "SUBSETTED")  # fmt: skip


def test_documents_can_be_listed_without_their_text(fhir):
    attachments = (every(fhir, f"DocumentReference?_elements={name}")[0]["content"][0]["attachment"] for name in ("id", "content"))  # fmt: skip
    assert ["data" in attachment for attachment in attachments] == [False, True]


def test_post_is_the_same_search(fhir):
    posted = fhir.post("/fhir/Evidence/_search?_count=2", data={"drug": "Jardiance", "statistic-type": "HR"})
    assert posted.json() == get(fhir, "Evidence?_count=2&drug=Jardiance&statistic-type=HR")
    assert fhir.post("/fhir/Evidence/_search", json={"drug": "x"}).status_code == 415


def test_includes(fhir):
    def included(query):
        return entries(get(fhir, query), "include")

    assert kinds(included("Evidence?title=MACE&_include=Evidence:variable")) == ["EvidenceVariable", "Group"]
    assert kinds(included("Evidence?title=MACE&_include=Evidence:variable:Group")) == ["Group"]
    assert kinds(included("Evidence?title=MACE&_revinclude=Provenance:target")) == ["Provenance"]
    assert [each["id"] for each in included("Evidence?outcome=mortality&_include=Evidence:study")] == ["NCT99999001"]
    assert not included("Evidence?study=NCT99999777&_include=Evidence:study")
    assert estimates(included("ResearchStudy?_id=NCT99999001&_revinclude=Evidence:study")) == EMPAGLIFLOZIN
    further = included("Evidence?title=MACE&_include=Evidence:study&_include:iterate=ResearchStudy:eligibility")
    assert kinds(further) == ["EvidenceVariable", "ResearchStudy"]
    urls = [entry["fullUrl"] for entry in get(fhir, "Evidence?_include:iterate=*&_revinclude:iterate=*")["entry"]]
    assert len(urls) == len(set(urls)) > 50


def test_one_bundle_has_all_of_a_studys_evidence(fhir):
    bundle = get(fhir, "ResearchStudy/NCT99999001/$evidence")
    resources = {
        entry["fullUrl"].removeprefix("http://127.0.0.1/fhir/"): entry["resource"] for entry in bundle["entry"]
    }
    assert len(resources) == len(bundle["entry"]) and kinds(resources.values()) == sorted(RESOURCE_TYPES)
    assert estimates(resources.values()) == EMPAGLIFLOZIN
    assert_closed(resources)


@pytest.mark.parametrize("asked", ["drug=Jardianse", "drug:not=Jardianse", "study.condition=Jardianse"])
def test_a_name_that_the_catalog_lacks_is_not_passed_off_as_a_lack_of_evidence(fhir, asked):
    (warning,) = entries(get(fhir, f"Evidence?{asked}"), "outcome")
    assert "is known as 'Jardianse'" in warning["issue"][0]["diagnostics"]
    assert not entries(get(fhir, "Evidence?drug=Jardiance"), "outcome")


@pytest.mark.parametrize("unknown", ["colour=red", "_sort=colour", "_include=Evidence:colour", "_summary=text"])
def test_what_is_unknown_is_said_to_be_ignored_or_refused(fhir, unknown):
    bundle = get(fhir, f"Evidence?status=retired&{unknown}")
    assert (bundle["total"], link(bundle, "self")) == (1, "http://127.0.0.1/fhir/Evidence?status=retired")
    assert unknown.partition("=")[0] in entries(bundle, "outcome")[0]["issue"][0]["diagnostics"]
    assert fhir.get(f"/fhir/Evidence?{unknown}", headers={"Prefer": "handling=strict"}).status_code == 400


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("Evidence/none", 404, "no Evidence/none"),
        ("Group/NCT99999001", 404, "no Group/"),
        ("Patient", 404, "it has Evidence"),
        ("ResearchStudy/NCT99999777/$evidence", 404, "Evidence?study=NCT99999777"),
        ("Evidence?_count=-1", 400, "_count"),
        ("Evidence?date=2026-02-30", 400, "no date"),
        ("Evidence?date=lt0001", 400, "years"),
        ("Evidence?title:not=x", 400, "no modifier 'not'"),
        ("Evidence?study.colour=red", 400, "colour"),
        ("Evidence?drug:missing=maybe", 400, "true or false"),
        ("Evidence?_cursor=abc", 400, "next link"),
        ("Evidence?title=%FF", 400, "UTF-8"),
        (f"Evidence?drug={'a,' * 300}", 400, "at most"),
        ("Evidence?_format=xml", 406, "application/fhir+json"),
        ("$export?_type=Patient", 400, "Patient"),
        ("$export?_typeFilter=Evidence", 400, "_typeFilter"),
        ("$export?_since=yesterday", 400, "no date"),
        ("$export-file/Patient.ndjson", 404, "manifest"),
    ],
)
def test_errors_are_outcomes(fhir, path, status, words):
    response = fhir.get(f"/fhir/{path}")
    assert (response.status_code, response.headers["content-type"].partition(";")[0]) == (
        status,
        "application/fhir+json",
    )
    assert words in response.json()["issue"][0]["diagnostics"]


def test_formats(fhir):
    for given_format in ("json", "application/json", "application/fhir+json", "application/fhir%2Bjson"):
        assert fhir.get(f"/fhir/metadata?_format={given_format}", headers={"Accept": "text/xml"}).status_code == 200
    accepted = ("application/fhir+xml, application/fhir+json;q=0.9", "application/fhir+json; fhirVersion=5.0")
    refused = ("application/fhir+xml", "application/fhir+json; fhirVersion=4.0")
    assert [fhir.get("/fhir/metadata", headers={"Accept": each}).status_code for each in accepted + refused] == [200, 200, 406, 406]  # fmt: skip
    assert '"value": 0.80\n' in fhir.get("/fhir/Evidence?outcome=hospitalisation&_pretty=true").text
    assert fhir.put("/fhir/Evidence/1", json={}).status_code == 405


def test_a_search_that_costs_too_much_is_refused(fhir, monkeypatch):
    monkeypatch.setattr(matching, "MOST_EXAMINED", 5)
    monkeypatch.setattr(bundles, "MOST_INCLUDED", 2)
    for query in ("title=x", "study=NCT99999002&_include=*"):
        assert fhir.get(f"/fhir/Evidence?{query}").json()["issue"][0]["code"] == "too-costly"
    assert get(fhir, "Evidence?study=NCT99999002&title=asthma")["total"] == 1


def test_the_servers_own_replies_are_valid(fhir, shared):
    paths = ("metadata", "SearchParameter", "CodeSystem", "OperationDefinition", "Evidence?_count=1&x=1", "Evidence/x")
    for path in paths:
        assert_valid(json.loads(fhir.get(f"/fhir/{path}").content, parse_float=Decimal), shared / "fhir")


def test_the_capability_statement_is_true(fhir, shared):
    declared = {each["type"]: each for each in get(fhir, "metadata")["rest"][0]["resource"]}
    for file in (shared / "fhir" / "search-parameters").iterdir():
        standard = json.loads(file.read_bytes())
        for base in {"Evidence", "EvidenceVariable"} & set(standard["base"]):
            wanted = {"name": standard["code"], "definition": standard["url"], "type": standard["type"]}
            assert wanted in declared[base]["searchParam"]
    for resource_type, capability in declared.items():
        queries = [f"_include={each}" for each in capability.get("searchInclude", ())]
        queries += [f"_revinclude={each}" for each in capability.get("searchRevInclude", ())]
        queries += [f"{each['name']}={'a$b' if each['type'] == 'composite' else 2020}" for each in capability["searchParam"]]  # fmt: skip
        get(fhir, f"{resource_type}?{'&'.join(queries)}", headers={"Prefer": "handling=strict"})


def test_our_published_parameters_point_at_real_elements(fhir):
    for published in every(fhir, "SearchParameter"):
        assert every(fhir, f"SearchParameter?url={published['url']}") == [
            get(fhir, f"SearchParameter/{published['id']}")
        ]
        for base in published["base"]:
            resources = every(fhir, f"{base}?{published['code']}:missing=false")
            assert any(fhirpathpy.evaluate(each, published["expression"], model=models["r5"]) for each in resources), published["id"]  # fmt: skip


_NAMES = sorted(
    {code for _, code in PARAMETERS} | {"_count", "_sort", "_cursor", "_include", "_revinclude", "_elements"}
)
_SUFFIXES = ["", ":not", ":missing", ":text", ":exact", ":identifier", ":Group", ".title", ":iterate", "."]
_VALUES = st.lists(st.sampled_from([*",|$\\/:*-\0 ", "9999", "-12-31", "T23:59:59.999", "0001", "gt", "ap", "+23:59", "true", "Evidence", "title"]) | st.text(max_size=3), max_size=5)  # fmt: skip


@settings(max_examples=300, deadline=None, database=None)
@given(st.sampled_from(RESOURCE_TYPES[:2] * 3 + RESOURCE_TYPES), st.lists(st.tuples(st.sampled_from(_NAMES), st.sampled_from([""] * 8 + _SUFFIXES), _VALUES), max_size=3))  # fmt: skip
def test_no_search_fails_the_server(fhir, resource_type, asked):
    pairs = [(name + suffix, "".join(value)) for name, suffix, value in asked]
    assert fhir.get(f"/fhir/{resource_type}", params=pairs).status_code in (200, 400)
