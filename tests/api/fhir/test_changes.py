"""Paging, syncing and exporting while the data changes."""

import json

import pytest

from tests.api.fhir.asking import bulk, entries, estimates, every, get, link
from tests.fhir_export.conformance import assert_closed
from tests.fhir_export.library import main_trial, stocked
from tests.records import citations, hazard_ratio, outcome, study

pytestmark = pytest.mark.xdist_group("fhir")


def test_bulk_export_is_the_commands_export(fhir, library, serve):
    manifest, resources = bulk(fhir)
    library("fhir", "export", "--out", library.folder / "out")
    written = [
        json.loads(line) for file in (library.folder / "out").iterdir() for line in file.read_bytes().splitlines()
    ]
    assert resources == {f"{each['resourceType']}/{each['id']}": each for each in written}
    assert (manifest["requiresAccessToken"], manifest["error"]) == (False, [])
    # Another process, which has heard of no export, serves the same files.
    assert serve(library).get(manifest["output"][0]["url"]).content == fhir.get(manifest["output"][0]["url"]).content


def test_an_export_starts_by_post_and_ends_by_delete(fhir):
    body = {"resourceType": "Parameters", "parameter": [{"name": "_type", "valueString": "Group,Citation"}]}
    location = fhir.post("/fhir/$export", json=body).headers["content-location"]
    assert [file["type"] for file in get(fhir, location)["output"]] == ["Group", "Citation"]
    assert fhir.delete(location).status_code == 202
    assert [fhir.post("/fhir/$export", content=content).status_code for content in (b"", b"[", b"\xff")] == [
        202,
        400,
        400,
    ]


def test_a_client_misses_nothing_across_a_new_snapshot(fhir, tmp_path, serve):
    med = stocked(tmp_path)
    client = serve(med)
    before = {each["id"] for each in every(client, "Evidence")}
    manifest, resources = bulk(client)
    assert resources.keys() == bulk(fhir)[1].keys()  # ids are the same in another home
    # One cursor stops within the trial that will change, one in an unchanged paper, and one in a sorted order.
    begun = [get(client, f"Evidence?{query}") for query in ("_count=3", "_count=14", "_count=5&_sort=_id")]

    earlier = study("NCT99999000", outcomes=[outcome(analysis=hazard_ratio("0.77"))])
    deletion = citations('<DeleteCitation><PMID Version="1">1</PMID></DeleteCitation>')
    shortened = main_trial("2025-02-02")
    shortened["resultsSection"]["outcomeMeasuresModule"]["outcomeMeasures"][0]["analyses"] = []
    files = [med.write(name, record) for name, record in (("0.json", earlier), ("1.json", shortened), ("gone.xml", deletion))]  # fmt: skip
    assert med("run", "--skip", "embed", *files).code == 0
    client.app.state.live.refresh()

    lasting = before & {each["id"] for each in every(client, "Evidence")}
    assert len(lasting) == len(before) - 2
    for bundle in begun:
        paged = entries(bundle) + every(client, link(bundle, "next"))
        assert lasting <= {each["id"] for each in paged}
        assert len({(each["id"], each["meta"]["lastUpdated"]) for each in paged}) == len(paged)

    changed = sorted([0.77, *estimates(every(client, "Evidence?study=NCT99999001&context-type=focus"))])
    since = {"_lastUpdated": f"gt{begun[0]['meta']['lastUpdated']}"}
    assert estimates(entries(get(client, "Evidence", params=since))) == changed
    assert estimates(bulk(client, f"?_since={manifest['transactionTime']}")[1].values()) == changed
    assert client.get(manifest["output"][0]["url"]).status_code == 410
    assert_closed(bulk(client)[1])
