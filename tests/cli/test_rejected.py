import gzip
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from jobs import chunk
from schemas.errors import BadInputError
from tests.fetch.stock import PDF
from tests.records import citation, citations

STAGES = [f"--skip={stage}" for stage in ("chunk", "publish")]


def test_only_rejections_since_the_moment_fail_the_command(med):
    assert med("rejected").code == 0
    med("run", med.write("old.xml", "<article><front>"), *STAGES)
    between = datetime.now(UTC)
    assert med("rejected", "--since", between.isoformat()).out == "Nothing was rejected.\n"
    med("run", med.write("new.xml", "<article><body>"), *STAGES)
    assert med("rejected", "--json").json()["count"] == 2
    for same_moment in (between.astimezone(timezone(timedelta(hours=5))), between.replace(tzinfo=None)):
        result = med("rejected", "--since", same_moment.isoformat())
        assert (result.code, "new.xml" in result.out, "old.xml" in result.out) == (1, True, False)
    assert med("rejected", "--since", "last night").code == 2


def states(med):
    return {Path(each["origin"]).name: each["state"] for each in med("rejected", "--json").json()["latest"]}


def test_a_letter_is_mended_by_its_file_and_opens_again_when_the_fault_comes_back(med):
    lines = ['{"id": "a", "text": "Sound."}', '{"id": "b", "text": ']
    med.write("cut#1.xml", citations(citation(1), citation(2))[:-60])
    med.write("left.xml", "<article><front>")
    folder = med.write("notes.jsonl", "\n".join(lines)).parent
    med("run", folder, *STAGES)
    assert states(med) == {"cut#1.xml": "open", "left.xml": "open", "notes.jsonl#line 2": "open"}

    med.write("cut#1.xml", citations(citation(1), citation(2)))
    med.write("notes.jsonl", lines[0])  # which gives nothing new to store
    (folder / "left.xml").unlink()
    med("run", folder, *STAGES)
    assert states(med) == {"cut#1.xml": "mended", "left.xml": "open", "notes.jsonl#line 2": "mended"}

    med("run", med.write("notes.jsonl", "\n".join(lines)), *STAGES)
    assert states(med)["notes.jsonl#line 2"] == "open"
    ids = [each["letter_id"] for each in med("rejected", "--open", "--json").json()["latest"]]
    assert med("rejected", "dismiss", *ids).out == "Dismissed: 2\n"
    assert (med("rejected", "--open").code, med("rejected").code) == (0, 1)


def test_a_dismissed_input_fails_no_later_run_until_it_changes(med):
    folder = med.write("cut.xml", "<article>").parent
    assert med("run", folder, *STAGES).code == 1
    med("rejected", "dismiss", *med.column("SELECT letter_id FROM dead_letters"))
    again = med("run", folder, *STAGES)
    assert (again.code, "1 skipped: dismissed 1" in again.out, again.err) == (0, True, "")
    med.write("cut.xml", "<article><p>")
    assert med("run", folder, *STAGES).code == 1


def test_inputs_are_tried_again_from_their_files_or_from_the_bytes_kept(med, monkeypatch):
    deep = med.write("deep.gz", gzip.compress(gzip.compress(citations(citation(1)).encode())))
    fixed, bad = med.write("fixed.xml", "<article>"), med.write("bad.xml", "<article><p>")
    with monkeypatch.context() as limited:
        limited.setenv("MEDKG__LIMITS__ARCHIVE_DEPTH", "1")
        med("run", deep, fixed, bad, *STAGES)
    deep.unlink()
    fixed.write_text(citations(citation(2)))
    result = med("rejected", "retry", *STAGES)
    assert (result.code, "bad.xml" in result.out, "Tried: 3. Still open: 1" in result.out) == (1, True, True)
    assert med.column("SELECT doc_id FROM documents ORDER BY 1") == ["pubmed:1", "pubmed:2"]

    (letter,) = med("rejected", "--open", "--json").json()["latest"]
    told = med("rejected", "explain", letter["letter_id"], "--save", med.folder / "copy")
    assert (f"Mend {bad}" in told.out, (med.folder / "copy").read_bytes()) == (True, bad.read_bytes())
    assert med("rejected", "explain", "nothing").code == 2


def test_documents_that_a_stage_failed_are_queued_and_done_again(med, monkeypatch):
    skip = ("--skip=link", "--skip=publish")

    def server_is_down(*_):
        raise BadInputError("no reply: the server is down")

    with monkeypatch.context() as down:
        down.setattr(chunk, "chunk_document", server_is_down)
        med("run", *skip, "--skip=embed", med.write("a.xml", citations(citation(1), citation(2), citation(3))))
        again = med("rejected", "retry", *skip, "--json")
        assert (again.code, len(again.json()["open"])) == (1, 3)
    med("run", *skip, "--skip=embed", med.write("b.xml", citations(citation(3, revised="2021"))))
    letters = {each["doc_id"]: each for each in med.sql("SELECT * FROM dead_letters")}
    assert [letters[f"pubmed:{pmid}"]["state"] for pmid in (1, 2, 3)] == ["open", "open", "mended"]
    assert len(med("rejected", "--json", "explain", letters["pubmed:1"]["letter_id"]).json()["tries"]) == 2

    queued = med("rejected", "retry", letters["pubmed:1"]["letter_id"], "--queue-only", "--json").json()
    assert (queued["queued"], med("status", "--json").json()["pending"]["chunk"]) == ({"chunk": 1}, 1)
    assert med("rejected", "retry", "--stage", "parse").out == "No dead letter is open.\n"
    assert med("rejected", "retry", *skip).code == 0
    assert med.column("SELECT DISTINCT doc_id FROM chunks ORDER BY 1") == ["pubmed:1", "pubmed:2", "pubmed:3"]
    assert (med.column("SELECT state FROM dead_letters"), med("verify").code) == (["mended"], 0)


def test_a_failed_pdf_goes_back_before_the_gate(med):
    med("ingest", "pdf", "--uri", med.write("a.pdf", PDF), "--doc-key", "paper")
    assert med("pdf-text-run").code == 1
    (letter,) = med("rejected", "--json").json()["latest"]
    assert "then `med pdf-text-run`" in med("rejected", "explain", letter["letter_id"]).out
    assert "Queued at pdf_read: 1, for `med pdf-text-run`" in med("rejected", "retry").out
    assert (med.column("SELECT status FROM pdfs"), med("pdf-text-run").code) == (["pdf_downloaded"], 1)
    med("ingest", "pdf", "--uri", med.write("b.pdf", PDF.replace(b"filler", b"better")), "--doc-key", "paper")
    assert states(med) == {"a.pdf": "mended"}
