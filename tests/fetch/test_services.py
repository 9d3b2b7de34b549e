from datetime import timedelta

import pytest

from jobs.fetch.entries import Dates, Position
from jobs.fetch.services import open_service
from jobs.fetch.sources import open_source
from schemas.home import find_home
from tests.fetch.stock import PARSE_ONLY, PDF, TODAY, YESTERDAY, documents, full_text, paper, set_id, trial
from tests.records import citation, citations
from tests.replay import KEYS
from tests.replay.indexes import Index
from tests.replay.server import Response

PAGE = "<html><head><title>Gout</title></head><body><h1>Gout</h1><p>We recommend that adults with gout take {} every day.</p></body></html>"


def test_trials_by_id_alias_and_date(med, live):
    live.ctgov.add(trial(1), trial(2, updated="2026-03-01"), trial(3))
    live.ctgov.aliases["NCT99990007"] = "NCT99990003"
    result = med("ingest", "ctgov", "--nct", "nct99990001,NCT99990007", "NCT99990404")
    assert (result.code, sorted(live.gave["ctgov"])) == (1, ["NCT99990001", "NCT99990003"])
    assert result.err == "med: ctgov: NCT99990404: not found\n"
    assert med("ingest", "ctgov", "--since", "2026-01-01", "--until", "2026-12-31", *PARSE_ONLY).code == 0
    assert med("ingest", "ctgov", "NCT99990001").out.split() == ["ctgov", "1", "found:", "1", "unchanged"]
    assert len(live.gave["ctgov"]) == len(documents(med)) == 3


def test_a_withdrawn_trial_leaves_and_can_come_back(med, live, monkeypatch):
    live.ctgov.add(trial(1), trial(2), trial(3))
    fetch = ("ingest", "ctgov", "--query", "obesity", "--save", *PARSE_ONLY)
    med(*fetch)
    del live.ctgov.studies["NCT99990001"]
    live.ctgov.add(trial(2, condition="Asthma"))  # no longer matches, but is still registered
    assert "deleted" not in med("ingest", "updates").out
    monkeypatch.setattr("jobs.fetch.watermarks._BETWEEN_COMPLETE_LISTINGS", timedelta(0))
    assert "1 deleted" in med("ingest", "updates", *PARSE_ONLY).out
    assert documents(med) == ["ctgov:NCT99990002", "ctgov:NCT99990003"]
    live.ctgov.add(trial(1))
    med(*fetch)
    assert len(documents(med)) == 3

    # A wrong address gives 404 for everything, and deletes nothing.
    live.ctgov.fault = lambda *_: Response(status=404)
    assert med("ingest", "ctgov", "NCT99990001", "--again", *PARSE_ONLY).code == 1
    assert len(documents(med)) == 3


def test_pubmed_is_listed_past_its_limit_even_on_one_day(live, tmp_path):
    live.pubmed.add(*map(citation, range(30_000_000, 40_100_000, 1000)))
    service = open_service(open_source(find_home(str(tmp_path)), "pubmed"))
    revised = TODAY.replace(2020, 1, 2)
    for dates in (Dates(), Dates(revised, revised + timedelta(days=1))):
        listed = [entry.id for page in service.pages("", dates, False, Position(), None) for entry in page.entries]
        assert sorted(listed) == sorted(live.pubmed.records)


def test_a_paper_revised_within_the_overlap_is_fetched_once_for_each_revision(med, live):
    for revised in (YESTERDAY, YESTERDAY, TODAY, TODAY):
        live.pubmed.add(paper(1, revised=revised))
        assert med("ingest", "pubmed", "--pmid", "PMID: 1").code == 0
    assert live.gave["pubmed"] == ["1", "1"]


def test_pubmeds_files_are_checked_and_taken_once(med, live):
    live.pubmed_files.publish("baseline", pubmed26n0001=citations(paper(1), paper(2)))
    live.pubmed_files.publish(
        "updatefiles", pubmed26n0002=citations(paper(3), '<DeleteCitation><PMID Version="1">1</PMID></DeleteCitation>')
    )
    working, damaged = live.pubmed_files.fault, [Response(b"not the file")]
    live.pubmed_files.fault = lambda request, answer: (
        damaged.pop() if damaged and request.path.endswith(".gz") else working(request, answer)
    )
    assert med("ingest", "pubmed_files", "--query", "baseline").code == 0
    assert med("ingest", "pubmed_files", "--query", "updatefiles", "--save").code == 0
    live.clear_logs()
    assert med("ingest", "updates", *PARSE_ONLY).code == 0
    assert live.gave == {"pubmed_files": ["/deleted.pmids.gz"]}
    assert documents(med) == ["pubmed:2", "pubmed:3"]


def test_pmc_gives_the_newest_version_where_the_licence_allows(med, live, configure):
    configure(all__commercial=True)
    live.pmc.add("PMC1001", full_text("PMC1001", "Old."), 9)
    live.pmc.add("PMC1001", full_text("PMC1001", "New."), 10)
    live.pmc.add("PMC1002", full_text("PMC1002"), license_code="CC BY-NC")
    result = med("ingest", "pmc", "--pmcid", "PMC1001", "PMC1002")
    assert (result.code, result.err) == (1, "med: pmc: PMC1002: no licence for commercial use\n")
    live.pmc.articles["PMC1001.10"][1]["is_retracted"] = True
    assert med("ingest", "pmc", "PMC1001", *PARSE_ONLY).code == 0
    assert live.gave["pmc"] == ["PMC1001.10"]
    assert med.sql("SELECT text, retracted FROM documents") == [{"text": "An article\n\nNew.", "retracted": True}]


def test_keys_reach_no_file_and_no_output(med, live, configure):
    configure(**KEYS, openfda__page_size=1)
    live.pubmed.add(paper(1))
    live.openfda.records["drug/label"] += [{"set_id": set_id(number), "version": "1"} for number in range(3)]
    live.openfda.fault = lambda request, answer: Response(request.target, 500) if live.openfda.log[2:] else answer()
    results = [med("ingest", "pubmed", "1"), med("ingest", "openfda", "--all"), med("sources", "--json"), med("status")]
    assert [result.code for result in results] == [0, 1, 0, 0]
    assert all(request.parameters["api_key"] == Index.key for request in live.pubmed.log + live.openfda.log)
    tables = [med.sql(f"FROM stored_{name}") for name in ("ledger", "fetch_runs", "fetch_items")]
    assert "search_after" in str(tables) and "[key]" in str(tables)
    assert Index.key not in f"{tables} {results}" and "medkg.invalid" not in str(tables[0])


def test_a_guideline_page_is_known_by_its_address_and_asked_for_conditionally(med, live, site):
    site.files = {"/a/index.html": PAGE.format("allopurinol"), "/b/index.html": PAGE.format("allopurinol"), "/c": PDF}
    addresses = [site.url + path for path in site.files]
    assert med("ingest", "guideline", *addresses, "--save").code == 0
    site.files["/a/index.html"] = PAGE.format("water")
    assert med("ingest", "updates", *PARSE_ONLY).code == 0
    assert sorted(request.status for request in site.log[3:]) == [200, 304, 304]
    assert med.sql("SELECT url, text LIKE '%water%' AS changed FROM documents ORDER BY 1") == [
        {"url": f"{site.url}/a/index.html", "changed": True},
        {"url": f"{site.url}/b/index.html", "changed": False},
    ]


def test_a_token_in_an_address_is_sent_and_never_stored(med, live, site):
    site.files = {"/a": PAGE.format("water")}
    assert med("ingest", "guideline", f"{site.url}/a?token=hidden1", "--save").code == 2
    assert (
        med("ingest", "guideline", *PARSE_ONLY, *(f"{site.url}/a?token=hidden{number}" for number in (1, 2))).code == 0
    )
    assert sorted(request.parameters["token"] for request in site.log) == ["hidden1", "hidden2"]
    assert len(documents(med)) == 2
    assert "hidden" not in str(
        [med.sql(f"FROM {view}") for view in ("ledger", "fetch_runs", "fetch_items", "documents")]
    )


def test_a_pdf_is_stored_and_goes_no_further(med, live, site):
    site.files = {"/a.pdf": PDF, "/page": PAGE, "/cut.pdf": Response(PDF, cut="silent")}
    assert med("ingest", "pdf", "--uri", f"{site.url}/a.pdf", "--doc-key", "gout-2026").code == 0
    assert med("ingest", "pdf", "--uri", med.write("b.pdf", PDF), "--doc-key", "local", *PARSE_ONLY).code == 0
    for path, cause in (("/page", "not a PDF"), ("/cut.pdf", "cut short"), ("/none", "404")):
        result = med("ingest", "pdf", "--uri", site.url + path, "--doc-key", "bad")
        assert result.code == 1 and cause in result.err
    assert med.sql("SELECT source_id, stage, status FROM ledger ORDER BY 1") == [
        {"source_id": key, "stage": "ingest", "status": "pdf_downloaded"} for key in ("gout-2026", "local")
    ]
    assert documents(med) == [] and med("verify").code == 0
    assert med("status", "--json").json()["pdfs_waiting"] == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("nowhere --query a", "there is no source 'nowhere'"),
        ("ctgov", "either ids, or --query"),
        ("ctgov ../version", "is no id of ctgov"),
        ("dailymed --until 2020-01-01", "takes no --until"),
        ("pmc --query a", "takes no --query, only --id"),
        ("openalex --query a", "needs sources.openalex.key"),
        ("mondo --all", "med catalog update --fetch mondo"),
        ("updates --since 2020-01-01", "takes no --since"),
        ("topic the of", "no word to search for"),
        ("pdf --uri ftp://127.0.0.1/a.pdf --doc-key a", "is no web address"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_any_request(med, arguments, said):
    result = med("ingest", *arguments.split())
    assert (result.code, result.out) == (2, "") and said in result.err


@pytest.mark.parametrize(
    ("setting", "said"),
    [("ctgv__attempts", "sources.ctgv, which is no source"), ("all__key", "would go to every source")],
)
def test_a_setting_that_would_go_astray_stops_the_command(med, configure, setting, said):
    configure(**{setting: 1})
    result = med("ingest", "ctgov", "--all")
    assert result.code == 2 and said in result.err
