import json

import pytest

from extraction.devices import devices
from extraction.faers import faers
from extraction.reading import Reading
from schemas.errors import BadInputError
from tests.records import parsed

NAMESPACE = 'xmlns="http://www.fda.gov/cdrh/gudid"'


def device_xml(di="0999", version=1, brand="Brace", size='<size unit="Millimeter" value="28"/>', attributes=""):
    return (
        f"<device {attributes}><publicVersionNumber>{version}</publicVersionNumber><identifiers>"
        "<identifier><deviceId>1999</deviceId><deviceIdType>Package</deviceIdType></identifier>"
        f"<identifier><deviceId>{di}</deviceId><deviceIdType>Primary</deviceIdType></identifier></identifiers>"
        f"<brandName>{brand}</brandName><rx>true</rx><otc/><singleUse>false</singleUse>"
        f"<deviceSizes><deviceSize><sizeType>Length</sizeType>{size}</deviceSize></deviceSizes></device>"
    )


LOOKUP = {
    "identifiers": {
        "identifier": [{"deviceId": "1999", "deviceIdType": "Package"}, {"deviceId": "0999", "deviceIdType": "Primary"}]
    },
    "brandName": "Brace",
    "rx": True,
    "otc": None,
    "singleUse": False,
    "deviceSizes": {"deviceSize": [{"sizeType": "Length", "size": {"unit": "Millimeter", "value": "28"}}]},
}
OPENFDA = {
    "identifiers": [{"id": "1999", "type": "Package"}, {"id": "0999", "type": "Primary"}],
    "brand_name": "Brace",
    "is_rx": "true",
    "is_single_use": "false",
    "device_sizes": [{"type": "Length", "unit": "Millimeter", "value": "28"}],
}
REPORT = {
    "safetyreportid": "77",
    "receivedate": "20200131",
    "serious": "1",
    "seriousnessdeath": "2",
    "seriousnesshospitalization": "1",
    "patient": {
        "patientonsetage": "6",
        "patientonsetageunit": "802",
        "drug": [
            {"medicinalproduct": "PRETENDOL", "drugcharacterization": "1", "drugadministrationroute": "048"},
            {"medicinalproduct": "EXAMPLAMIDE", "drugcharacterization": "2", "drugadministrationroute": "013"},
            {"medicinalproduct": "SALT"},
        ],
        "reaction": [{"reactionmeddrapt": "Rash", "reactionoutcome": "1"}, {"reactionmeddrapt": "Rash"}],
    },
}


def rows(extractor, format_, content):
    content = content if isinstance(content, str) else json.dumps(content)
    builder = parsed(format_, content)
    found = list(extractor(content.encode(), Reading(builder.document, builder.blocks)))
    assert all(builder.document.text[row.start_char : row.end_char] == row.quote for row in found)
    return found


@pytest.mark.parametrize(
    "content",
    [
        f"<gudid {NAMESPACE}>{device_xml()}</gudid>",
        f"<data>{device_xml(size='<size><unit>Millimeter</unit><value>28</value></size>', attributes=NAMESPACE)}</data>",
        device_xml(attributes=NAMESPACE),
        {"gudid": {"device": LOOKUP}},
        OPENFDA,
    ],
    ids=["release", "merged", "single", "lookup", "openfda"],
)
def test_every_form_gives_the_same_device(content):
    (row,) = rows(devices, "gudid", content)
    assert (row.primary_di, row.other_dis, row.brand_name) == ("0999", ["1999"], "Brace")
    assert (row.prescription, row.over_the_counter, row.single_use) == (True, None, False)
    assert row.sizes == ["Length: 28 Millimeter"]
    assert "Prescription: yes. Single use: no." in row.quote and row.quote.endswith("Length: 28 Millimeter")


@pytest.mark.parametrize(
    "content", [{"gudid": None}, {"gudid": {"device": {"identifiers": 3}}}, "<gudid/>", device_xml(di="")]
)
def test_a_device_needs_its_primary_identifier(content):
    with pytest.raises(BadInputError, match="not a GUDID device"):
        parsed("gudid", content)


def test_a_release_is_cut_by_device_and_replies_without_records_are_skipped(med):
    members = [device_xml(version=10, brand="New"), device_xml(version=9, brand="Older one"), device_xml("0998")]
    med.write("release", f"<gudid {NAMESPACE}><header><frequency>full</frequency></header>{''.join(members)}</gudid>")
    med.write("history.json", {"history": {}})
    med.write("udi.json", {"udi": "(01)0999", "di": "0999"})
    med.write("counts.json", {"results": [{"time": "20200101", "count": 3}]})
    med.write("reports.json", {"meta": {}, "results": [REPORT]})
    assert med("run", "--skip", "embed", med.folder / "input").code == 0
    titles = med.column("SELECT doc_id || ' ' || title FROM documents ORDER BY 1")
    assert titles == ["faers:77 FAERS report 77", "gudid:0998 Brace", "gudid:0999 New"]
    assert med.column("SELECT count(*) FROM adverse_events") == [0]


def test_a_report_its_drugs_and_its_reactions():
    report, *drugs, first, second = rows(faers, "faers", REPORT)
    assert (report.received, report.serious, report.seriousness) == ("2020-01-31", True, ["hospitalization"])
    assert (report.age, report.age_unit, report.sex) == (6, "months", None)
    assert [(drug.drug, drug.role, drug.route) for drug in drugs] == [
        ("PRETENDOL", "suspect", "oral"),
        ("EXAMPLAMIDE", "concomitant", "code 013"),
        ("SALT", None, None),
    ]
    assert (first.quote, first.locator) == ("Reaction: Rash. Outcome: recovered.", "/patient/reaction/0")
    assert (second.outcome, second.fact_id != first.fact_id) == (None, True)


@pytest.mark.parametrize("content", [{"safetyreportid": "1"}, {"safetyreportid": "1", "patient": {"drug": [1]}}])
def test_a_malformed_report_is_refused(content):
    with pytest.raises(BadInputError, match="not a FAERS report"):
        parsed("faers", content)
