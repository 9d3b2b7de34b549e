"""The fetchers on the services' own replies and on real records."""

import gzip
import json
import re
import tarfile

import jsonschema_rs
import pytest
import yaml

from tests.fetch.stock import PARSE_ONLY, PDF, full_text, paper, trial
from tests.replay import KEYS
from tests.replay.server import Response

DOI = "10.1016/j.addr.2015.01.008"


@pytest.fixture
def recorded(shared):
    return lambda name: json.loads((shared / "sources" / "api_responses" / f"{name}.json").read_bytes())


def test_the_registrys_requests_agree_with_its_api_description(med, live, shared, configure):
    configure(ctgov__page_size=1)
    live.ctgov.add(trial(1), trial(2), trial(3))
    med("ingest", "ctgov", "--query", "obesity", "--since", "2020-01-01", "--max", 2)
    med("ingest", "ctgov", "--all")
    med("ingest", "ctgov", "NCT99990001", "NCT99990002", "--again")
    med("ingest", "ctgov", "NCT99990001", "NCT99990002")
    paths = yaml.load((shared / "sources/ctgov/ctg-oas-v2.yaml").read_bytes(), yaml.CSafeLoader)["paths"]
    for request in live.ctgov.log:
        described = paths[re.sub(r"NCT\d{8}", "{nctId}", request.path.removeprefix("/api/v2"))]["get"]["parameters"]
        schemas = {each["name"]: each["schema"] for each in described}
        for name, text in request.parameters.items():
            read = {"array": lambda text: text.split(","), "string": str}.get(schemas[name]["type"], json.loads)
            jsonschema_rs.validate(schemas[name], read(text))
    assert {name for request in live.ctgov.log for name in request.parameters} == {
        *("query.term", "filter.advanced", "filter.ids", "fields", "countTotal", "pageSize", "pageToken")
    }


def test_the_registrys_recorded_pages_are_stored_as_their_files_are(med, other_med, live, shared):
    files = [shared / "sources/ctgov" / name for name in ("studies_page_first.json.gz", "studies_page_last.json")]
    first, last = gzip.decompress(files[0].read_bytes()), files[1].read_bytes()
    token = json.loads(first)["nextPageToken"]
    live.ctgov.fault = lambda request, _: Response(last if request.parameters.get("pageToken") == token else first)
    assert med("ingest", "ctgov", "--query", "heart failure").code == 0
    other_med("run", *PARSE_ONLY[1:], "--skip=parse", *files)
    hashes = "SELECT content_hash FROM raw_records ORDER BY 1"
    assert med.column(hashes) == other_med.column(hashes) and len(med.column(hashes)) > 100


def test_real_labels_reports_and_devices(med, live, shared):
    sources = shared / "sources"
    xml = next((sources / "spl").glob("carvedilol*.xml")).read_text()
    live.dailymed.add(xml, "carvedilol")
    with tarfile.open(sources / "openfda/drug_labels.tar.xz", "r|xz") as archive:
        (label,) = json.load(archive.extractfile(next(each for each in archive if each.isfile())))["results"][:1]
    live.openfda.records["drug/label"].append(label)
    live.openfda.records["drug/event"].append(
        report := json.loads((sources / "openfda/faers_event_4562564.json").read_bytes())
    )
    live.openfda.records["device/udi"].append(
        json.loads((sources / "devices/openfda_udi_documentation_example.json").read_bytes())["anatomy"]
    )
    live.gudid.devices["08717648200274"] = (
        sources / "devices/accessgudid_devices_lookup_by_device_identifier_code.json"
    ).read_bytes()
    for arguments in (
        ("spl", "--setid", *live.dailymed.labels),
        ("openfda", label["set_id"]),
        ("faers", "--query", f"safetyreportid:{report['safetyreportid']}"),
        ("faers", "--query", "safetyreportid:none"),
        ("udi", "--all"),
        ("gudid", "08717648200274", *PARSE_ONLY),
    ):
        result = med("ingest", *arguments)
        assert result.code == 0, result.err
    assert med.column("SELECT source FROM documents ORDER BY 1") == ["dailymed", "faers", "gudid", "gudid", "openfda"]


def test_europe_pmc_gives_only_its_open_texts(med, live, recorded, configure):
    configure(europepmc__page_size=3)
    results = [
        each for name in ("europepmc_search", "europepmc_search_2") for each in recorded(name)["resultList"]["result"]
    ]
    live.europepmc.results = results
    live.europepmc.texts = {each["pmcid"]: full_text(each["pmcid"]) for each in results if "pmcid" in each}
    is_open = sorted(each["pmcid"] for each in results if each["isOpenAccess"] == "Y")
    for _ in range(2):
        result = med("ingest", "europepmc", "--since", "1990-01-01")
        assert f"left out: no open licence {len(results) - len(is_open)}" in result.out
    assert med("ingest", "europepmc", "PMC3040717").code == 1
    assert sorted(live.gave["europepmc"]) == is_open


def test_what_the_indexes_say_of_a_paper(med, live, recorded, configure, site):
    configure(**KEYS)
    live.openalex.papers[DOI] = recorded("openalex_work")
    live.crossref.papers[DOI] = recorded("crossref_work")["message"]
    live.unpaywall.papers[DOI] = recorded("unpaywall_doi")
    live.semantic_scholar.papers[DOI] = recorded("semantic_scholar_paper")
    live.semantic_scholar.papers[DOI]["openAccessPdf"]["url"] = None  # a real address
    live.core.papers[DOI] = {"id": 1, "doi": DOI.upper(), "downloadUrl": ""}
    for pmid, licence in ((2, "cc-by"), (3, "publisher-specific-oa")):
        live.unpaywall.papers[f"10.9999/paper.{pmid}"] = {
            "best_oa_location": {"url_for_pdf": f"{site.url}/a.pdf", "license": licence}
        }
    site.files["/a.pdf"] = PDF
    live.pubmed.add(paper(1).replace("10.9999/paper.1", DOI), paper(2), paper(3))
    med("ingest", "pubmed", "1,2,3", *PARSE_ONLY)
    result = med("ingest", "enrich", "--pdfs")
    assert result.code == 0, result.err
    said = med.sql(
        f"SELECT source, pmid, cited_by, len(cites) > 30, open_licence, retracted FROM paper_lookups WHERE doi = '{DOI}' ORDER BY 1"
    )
    assert [tuple(row.values()) for row in said] == [
        ("core", None, None, False, None, False),
        ("crossref", None, 724, True, None, False),
        ("openalex", "25666165", 750, True, "cc-by-nc-nd", False),
        ("semantic_scholar", "25666165", 689, False, "CCBYNCND", False),
        ("unpaywall", None, None, False, "cc-by-nc-nd", False),
    ]
    # The one licensed copy is at a private address, where no reply may lead.
    assert site.log == [] and "no open licence 1" in result.out and "its site did not give it 1" in result.out
    live.clear_logs()
    assert med("ingest", "enrich").code == 0
    assert not any(service.log for service in live.services.values())


@pytest.mark.parametrize("index", ["openalex", "crossref", "core", "semantic_scholar"])
def test_a_search_of_an_index_pages_to_its_end_and_leads_to_pubmed(med, live, configure, index):
    configure(**KEYS, all__page_size=2)
    live.pubmed.add(paper(7))
    for number in range(5):
        doi = f"10.9999/{number}"
        live.services[index].papers[doi] = {
            "doi": doi,
            "DOI": doi,
            "pubmedId": 7,
            "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/7"},
            "externalIds": {"DOI": doi, "PubMed": "7"},
        }
    assert med("ingest", index, "--query", "gout").code == 0
    assert med.column("SELECT count(*) FROM paper_lookups") == [5]
    assert live.pubmed.gave == ([] if index == "crossref" else ["7"])
