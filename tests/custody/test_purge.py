import io
import json
import shutil
import subprocess
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from jobs.purge import steps
from jobs.purge.letters import Passages
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES, stored_schema, to_arrow
from lakehouse.turns import alone, writing
from schemas.fetching import Lookup
from schemas.ledger import LedgerEntry
from schemas.quality import Measurement
from schemas.settings import Limits
from tests.custody.remains import SUMMARY, TRIAL, cut_copies, hits, is_sound, remains, secret_trial
from tests.fetch.conftest import configure, live  # noqa: F401
from tests.records import article, citation, citations, study

OTHERS = f"SELECT t::VARCHAR FROM (FROM blocks UNION ALL BY NAME FROM effects) t WHERE doc_id <> '{TRIAL}' ORDER BY 1"
ONLY_STORE = [word for stage in ("chunk", "link", "extract", "embed", "publish") for word in ("--skip", stage)]


def test_a_purge_leaves_none_of_the_text_and_keeps_it_out(home, monkeypatch):
    for name, content in cut_copies().items():
        home.write(name, content)
    home.write("unrelated.json", '{"protocolSection": {"see": "NCT99999001"')
    assert home("run", "--skip", "embed", home.folder / "input").code == 1
    # One version is stored and not parsed, and one was left by an ingest that was killed before the ledger had it.
    home("run", "--skip", "parse", *ONLY_STORE, home.write("c.json", secret_trial("2025-03-01")))
    with monkeypatch.context() as patch:
        append = Lakehouse.append
        patch.setattr(Lakehouse, "append", lambda *given: given[1] is LedgerEntry or append(*given))
        home("run", "--skip", "parse", *ONLY_STORE, home.write("d.json", secret_trial("2025-04-01")))
    effects = home.home / "lakehouse" / "effects"
    shutil.copy(max(effects.glob("*.parquet"), key=lambda file: file.stat().st_mtime), effects / "part.parquet#1")
    others, files = home.column(OTHERS), home.files()
    assert remains(home.home) >= {"raw", "documents", "blocks", "chunks", "effects", "facets", "snapshot"}

    shown = home("purge", TRIAL)
    assert (shown.code, "stored records: 6" in shown.out, "cut.json.gz" in shown.out) == (2, True, True)
    assert home.files() == files
    purged = home("purge", TRIAL, "--yes", "--reason", "asked for by its sponsor")
    assert purged.code == 0, purged.err
    assert remains(home.home) == set()
    assert (home.column(OTHERS), hits(home, "quokka"), len(hits(home)) > 0) == (others, [], True)
    assert [origin.rpartition("/")[2] for origin in home.column("SELECT origin FROM dead_letters")] == [
        "unrelated.json"
    ]
    assert is_sound(home)
    assert f"purged      {TRIAL}  asked for by its sponsor" in home("purge", "--list").out
    assert TRIAL not in home("sql", "--as-of", "1", "SELECT doc_id FROM documents").out

    files = home.files()
    newer = home.write("e.json", secret_trial("2026-01-01", "Another quokka summary."))
    again = home("run", "--skip", "embed", "--json", home.folder / "input").json()
    assert again["inputs"]["skipped"]["purged"] == 6
    assert (home("purge", TRIAL).out, home.files()) == (f"{TRIAL} is purged.\n", files)
    assert home("purge", TRIAL, "--lift").code == 0
    home("run", *ONLY_STORE, newer)
    assert home.column(f"SELECT count(*) FROM documents WHERE doc_id = '{TRIAL}'") == [1]


def test_a_purge_that_is_cut_short_at_each_step_resumes(home, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    for step in ("delete_documents", "erase_replaced_files", "replace_snapshot"):
        with monkeypatch.context() as patch:
            patch.setattr(steps, step, killed)
            assert home("purge", TRIAL, "--yes").code == 130
    assert "its purge did not finish" in home("verify", "--only", "lakehouse").out
    assert home("purge", TRIAL, "--lift").code == 1
    assert home("purge", "--resume").code == 0
    (record,) = home("purge", "--list", "--json").json()
    assert (record["rows"]["documents"], bool(record["finished_at"]), remains(home.home)) == (2, True, set())


def test_a_purge_waits_for_a_run_and_a_run_for_a_purge(home):
    for turn, command in ((writing, ["purge", "--resume"]), (alone, ["stage", "parse"])):
        with turn(str(home.home)):
            process = subprocess.Popen([*home.command, *command], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL)
            assert b"waiting for" in process.stderr.readline()
            assert process.poll() is None
        assert (process.communicate()[1], process.returncode) == (b"", 0)


def test_the_names_that_a_document_gave_leave_the_catalog(med):
    drug = {"type": "DRUG", "name": "Quokkagliflozin", "otherNames": ["QK-10773"]}
    med.write("trial.json", study(armsInterventionsModule={"interventions": [drug]}))
    med.write("paper.xml", citations(citation(1, "Patients were given QK-10773.")))
    med("run", *ONLY_STORE, med.folder / "input")
    assert med("catalog", "update").code == med("run", "--skip", "embed").code == 0
    (learned,) = med.column("SELECT concept_id FROM mentions WHERE doc_id = 'pubmed:1' AND quote = 'QK-10773'")
    now = datetime.now(UTC)
    figures = [
        Measurement(section=section, subject=subject, name="median", value=1, cases=1, reported_at=now)
        for section, subject in (("hazard ratios", f"{learned} T:1"), ("source", "all"))
    ]
    Lakehouse(str(med.home / "lakehouse")).append(Measurement, to_arrow(Measurement, figures))
    vectors = pa.table({"concept_id": [learned]}, metadata={"catalog": "an earlier one"})
    with pa.ipc.new_file(med.home / "catalog" / "vectors-0.arrow", vectors.schema) as writer:
        writer.write_table(vectors)
    assert remains(med.home) >= {"catalog", "concepts", "vocabulary_terms", "quality_figures"}
    assert med("purge", TRIAL, "--yes").code == 0
    assert remains(med.home) == set()
    assert is_sound(med)
    assert med.column("SELECT subject FROM stored_quality_figures") == ["all"]
    assert "no longer all kept" in med("sql", "--as-of", "2", "SELECT 1").err


def test_other_documents_of_the_work_are_named_and_keep_its_lookups(med):
    in_pmc = '<ArticleIdList><ArticleId IdType="pmc">PMC999999001</ArticleId></ArticleIdList>'
    med.write("paper.xml", citations(citation(1, data=in_pmc)))
    med.write("article.xml", article())
    med.write("notes.jsonl", json.dumps({"_id": 'it\'s \\ "odd" é%', "text": "A wombat."}))
    med("run", *ONLY_STORE, med.folder / "input")
    reply = Lookup(
        source="openalex",
        lookup_id="W1",
        content=b"quokka",
        pmid="1",
        pmcid="PMC999999001",
        fetched_at=datetime.now(UTC),
    )
    Lakehouse(str(med.home / "lakehouse")).append(Lookup, to_arrow(Lookup, [reply]))
    wrong = med("purge", "pubmed:1", "pmc999999001", "--yes")
    assert (wrong.code, "did you mean pmc:PMC999999001?" in wrong.err, med("purge", "--list", "--json").json()) == (
        2,
        True,
        [],
    )
    assert "The same work stays in pmc:PMC999999001" in med("purge", "pubmed:1", "--yes").out
    assert med.column("SELECT lookup_id FROM lookups") == ["W1"]
    assert med("purge", "pmc:PMC999999001", 'text:it\'s \\ "odd" é%', "--yes").code == 0
    assert (remains(med.home), med.column("SELECT count(*) FROM stored_ledger")) == (set(), [0])


def test_a_purged_record_is_not_fetched_until_that_is_lifted(med, live):  # noqa: F811
    live.ctgov.add(secret_trial())
    fetch = ["ingest", "ctgov", "--id", "NCT99999001"]
    assert med(*fetch).code == med("purge", TRIAL, "--yes").code == 0
    asked = len(live.ctgov.log)
    refused = med(*fetch)
    assert (refused.code, "purged" in refused.err, len(live.ctgov.log)) == (1, True, asked)
    assert "left out: purged" in med("ingest", "ctgov", "--all").out
    assert remains(med.home) == set()
    assert med("purge", TRIAL, "--lift").code == med(*fetch).code == 0
    assert remains(med.home) == {"raw"}


def test_a_purged_pdf_is_refused_under_its_key_and_under_another(med):
    def store(key, words):
        return med("ingest", "pdf", "--uri", med.write("a.pdf", f"%PDF-1.4\n% {words}\n%%EOF\n"), "--doc-key", key)

    assert store("first", "quokka").code == med("purge", "pdf:first", "--yes").code == 0
    for refused in (store("first", "wombat"), store("second", "quokka")):
        assert (refused.code, "purged" in refused.err) == (1, True)
    assert remains(med.home) == set()


@pytest.mark.parametrize("cut", [0, 60])
def test_a_passage_is_found_in_a_zip_that_has_lost_its_directory(cut):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("other.txt", "Nothing of note. " * 9)
        archive.writestr("wrapped.txt", SUMMARY.replace(" with ", "\r\n  with ") * 9)
    assert Passages([SUMMARY]).found_in(packed.getvalue()[: -cut or None], Limits()) == {SUMMARY.rstrip(".")}


def test_every_table_is_reached_by_a_purge_or_holds_nothing_of_documents():
    by_other_keys = {"fetch_items", "lookups", "quality_figures", "vocabulary_terms", "concepts", "concept_ancestors"}
    without_text = {"catalog_releases", "vocabulary_loads", "fetch_runs", "saved_requests", "runs"}
    unkeyed = {
        table.name for kind, table in TABLES.items() if not {"doc_id", "version_id"} & {*stored_schema(kind).names}
    }
    assert unkeyed == by_other_keys | without_text
