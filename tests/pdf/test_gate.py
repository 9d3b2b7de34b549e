import io
import signal

import pytest
from PIL import Image

from extraction import isolation
from jobs import pipeline
from jobs.pdf.pdfium_worker import text_layer
from retrieval.opening import open_snapshot
from retrieval.pdf_pages import PageUnavailableError, excerpts_of, page_image, page_spans
from schemas.home import find_home
from tests.conftest import Med
from tests.pdf.typesetting import PROSE, SCAN, encrypted, lines, paper, pdf, text

FAST = ("--skip", "embed")
PUBMED = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>77</PMID><Article><ArticleTitle>Gout</ArticleTitle>
</Article></MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/GOUT.1</ArticleId></ArticleIdList>
</PubmedData></PubmedArticle></PubmedArticleSet>"""


def ingest(med, key, content):
    return med("ingest", "pdf", "--uri", med.write(f"{key}.pdf", content), "--doc-key", key)


def states(med):
    return {row["doc_key"].partition("@")[0]: row["status"] for row in med.sql("SELECT doc_key, status FROM pdfs")}


@pytest.fixture(scope="module")
def through(tmp_path_factory):
    """One paper taken through the gate, with what each step printed and left."""
    med = Med(tmp_path_factory.mktemp("gate"))
    med.steps, files = {}, (med.write("gout.pdf", paper()), med.write("gout.xml", PUBMED))
    for name, command in {
        "met": ("run", *FAST, *files),
        "too early": ("postpdf-start", "--doc-key", "gout.pdf", *FAST),
        "read": ("pdf-text-run",),
        "run": ("run", *FAST),
        "released": ("postpdf-start", *FAST),
    }.items():
        med.steps[name] = med(*command), states(med)["gout.pdf"], med.column("SELECT value FROM effects")
    return med


def test_only_postpdf_start_goes_on(through):
    assert {name: (result.code, *rest) for name, (result, *rest) in through.steps.items()} == {
        "met": (0, "pdf_downloaded", []),
        "too early": (1, "pdf_downloaded", []),
        "read": (0, "pdf_ir_ready", []),
        "run": (0, "pdf_ir_ready", []),
        "released": (0, "released", [0.74]),
    }
    assert "med pdf-text-run" in through.steps["met"][0].out and "med postpdf-start" in through.steps["run"][0].out


def test_a_fact_has_its_page_and_its_reader(through):
    [effect] = through.sql("SELECT page, recipe FROM effects JOIN activities USING (activity_id)")
    assert effect["page"] == 2 and "pdf-text-run: text layer" in effect["recipe"]


def test_a_pdf_joins_the_work_whose_doi_it_states(through):
    assert through.column("SELECT work_id FROM documents") == ["pmid:77", "pmid:77"]


def test_a_quote_is_boxed_on_its_page(through):
    home = find_home(str(through.home))
    snapshot, [effect] = open_snapshot(home), through.sql("SELECT * FROM effects")
    doc_id, start = effect["doc_id"], effect["start_char"] + effect["quote"].index("0.74")
    [(page, [box])] = page_spans(snapshot, doc_id, start, start + 4)
    assert page == 2 and box == pytest.approx((110 / 600, 184 / 800, 135 / 600, 194 / 800), abs=0.005)
    [[(_, image, [box])]] = excerpts_of(home, snapshot, doc_id, [(start, start + 4)], 600)
    marked = (
        Image.open(io.BytesIO(image.content))
        .convert("L")
        .crop([a * b for a, b in zip(box, image[2:] * 2, strict=True)])
    )
    assert marked.getextrema()[0] < 100  # there is ink in the box
    assert page_spans(snapshot, "pubmed:77", 0, 4) == []
    with pytest.raises(PageUnavailableError, match="no page 3"):
        page_image(home, snapshot, doc_id, 3)


def test_a_new_parser_needs_no_gate_and_lets_nothing_through_it(med, monkeypatch):
    def parsed():
        assert med("stage", "parse").code == 0
        return {row["source_id"]: row["text"] for row in med.sql("SELECT source_id, text FROM documents")}

    ingest(med, "released", paper())
    med("pdf-text-run")
    med("postpdf-start", "--release-only")
    first = parsed()
    # It is stored again, and read anew by a reader that sees another number. Neither is released.
    med("run", *(f"--skip={name}" for name in pipeline.STAGE_NAMES), med.write("unread.pdf", paper("0.5")))
    monkeypatch.setattr("jobs.pdf.text_run.text_layer", lambda _, settings: text_layer(paper("0.81"), settings))
    med("pdf-text-run", "--again", "--doc-key", "released")
    parse = pipeline.DOCUMENT_STAGES["parse"]
    monkeypatch.setitem(pipeline.DOCUMENT_STAGES, "parse", parse._replace(version=parse.version + 1))
    assert parsed() == first and "0.74" in first["released"]
    assert med.column("SELECT recipe FROM activities WHERE stage = 'parse'")[0].endswith(f"parse {parse.version + 1}")
    assert states(med) == {"released": "pdf_ir_ready", "unread.pdf": "pdf_downloaded"}
    med("postpdf-start", "--release-only")
    assert "0.81" in parsed()["released"]


def test_a_bad_pdf_fails_alone_with_its_cause_and_can_be_retried(med, monkeypatch):
    page = lines(50, 200, [PROSE] * 4)
    files = {
        "good": pdf(page, page + text(50, 300, "More."), SCAN),
        "locked": encrypted(page),
        "cut": paper()[:900],
        "damaged": b"%PDF-1.7\nnothing\n%%EOF",
        "long": pdf(*[page] * 4),
        "scan": pdf(SCAN + f"3 Tr {page}"),
    }
    med("run", "--skip=publish", *FAST, *(med.write(name, content) for name, content in files.items()))
    monkeypatch.setenv("MEDKG__PDF__MAX_PAGES", "3")
    result = med("pdf-text-run")
    causes = dict(
        tuple(row.values())
        for row in med.sql("SELECT split_part(doc_key, '@', 1), split_part(reason, ':', 1) FROM pdfs")
    )
    assert causes == {
        "good": None,
        "locked": "encrypted",
        "cut": "damaged",
        "damaged": "damaged",
        "long": "too large",
        "scan": "needs MinerU",
    }
    assert result.code == 1 and "no text was read from page 3; scanned pages need MinerU" in result.err
    assert med("pdf-text-run", "--json").json() == {"pdfs": []}
    monkeypatch.delenv("MEDKG__PDF__MAX_PAGES")
    assert med("pdf-text-run", "--doc-key", "long").code == 0
    assert len(med.sql("SELECT 1 FROM dead_letters")) == 4
    assert med("pdf-text-run", "--doc-key", "other").code == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (f"os.kill(os.getpid(), {signal.SIGSEGV.value})", "crashed the PDF reader"),
        ("time.sleep(60)", "too slow"),
        ("bytearray(3 << 30)", "pdf.memory_mb"),
    ],
)
def test_a_crash_or_hang_of_the_reader_ends_only_its_own_process(tmp_path, monkeypatch, fault, cause):
    (tmp_path / "faulty.py").write_text(
        f"import os, time\nfrom extraction.isolation import serve\nserve(int, lambda request, on_page: {fault})"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with pytest.raises(isolation.BadInputError, match=cause):
        isolation.run_apart("faulty", 1, int, isolation.PdfSettings(page_seconds=1 if "sleep" in fault else 30))
