import sys

import msgspec
import pypdfium2
import pytest

from jobs.pdf.document import parse_layout
from jobs.pdf.layout import Layout
from jobs.pdf.mineru.artefacts import packed, read_output
from jobs.pdf.mineru.command import parse_all
from jobs.pdf.mineru.conversion import converted
from jobs.pdf.mineru.formats import from_content_list, from_middle
from jobs.pdf.mineru.formulas import plain_text
from jobs.pdf.text_layer.reading import read_words
from schemas.documents import PrintedLine
from schemas.errors import BadInputError
from schemas.pdfs import MineruSettings
from schemas.settings import Limits
from tests.pdf import mineru_stand_in
from tests.pdf.mineru_stand_in import block, middle
from tests.pdf.test_gate import ingest, states
from tests.pdf.typesetting import PROSE, SCAN, encrypted, lines, paper, pdf, text


def program(file, command):
    file.write_text(f"#!/bin/sh\n{command}\n")
    file.chmod(0o755)


@pytest.fixture
def starts(tmp_path, monkeypatch):
    """Puts stand-ins for MinerU and the GPU's driver on the path, and lists MinerU's starts."""
    program(tmp_path / "nvidia-smi", "echo NVIDIA H100")
    program(tmp_path / "mineru-kit", f'exec {sys.executable} {mineru_stand_in.__file__} "$@"')
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("STAND_IN_LOG", str(tmp_path / "log"))
    return lambda: (tmp_path / "log").read_text().splitlines()


def scripted(script):
    return pdf(f"{SCAN}%script {script}\n")


def document(output, printed):
    if isinstance(printed, bytes):
        printed = read_words(pypdfium2.PdfDocument(printed), lambda: None)
    built = parse_layout("paper", msgspec.json.encode(converted(output, printed)))
    built.finish()
    return built


@pytest.mark.parametrize("required", ["0", "1"])
def test_without_a_gpu_it_exits_99_and_changes_nothing(med, monkeypatch, tmp_path, required):
    ingest(med, "gout", paper())
    program(tmp_path / "nvidia-smi", "echo No devices were found; exit 6")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("REQUIRE_GPU", required)
    before = med.sql("SELECT * FROM ledger")
    result = med("mineru-run")
    assert result.code == 99 and "No devices were found" in result.err
    assert med.sql("SELECT * FROM ledger") == before


def test_a_crash_fails_one_pdf_of_the_batch_and_a_later_run_retries_it(med, starts, monkeypatch):
    files = {"a": scripted("first"), "b": scripted("crash"), "c": scripted("faint"), "d": encrypted(SCAN)}
    med("run", "--skip=publish", "--skip=embed", *(med.write(name, content) for name, content in files.items()))
    result = med("mineru-run")
    assert result.code == 1 and "exited 1: Failed to parse the PDF: CUDA out of memory" in result.err
    assert states(med) == {"a": "pdf_ir_ready", "b": "failed", "c": "pdf_ir_ready", "d": "failed"}
    assert starts() == ["3 auto", "2 auto", "1 auto", "1 ocr"]
    assert med.column("SELECT DISTINCT reader_version FROM pdf_readings") == ["4.0.12"]
    assert med.column("SELECT count(DISTINCT run_id) FROM pdf_readings WHERE octet_length(artefacts) > 0") == [1]
    monkeypatch.setenv("STAND_IN_MENDED", "1")
    assert med("mineru-run").code == 0 and starts()[4:] == ["1 auto"]
    assert med("stage", "parse", "--json").json()["counts"] == {}


def test_a_hang_is_ended(starts):
    [reason] = parse_all([(scripted("hang"), 1)], MineruSettings(start_seconds=1, seconds_per_page=1), "auto")
    assert "did not finish in 2 s" in reason


def test_a_missing_mineru_blames_no_pdf(med, starts, monkeypatch):
    ingest(med, "gout", paper())
    monkeypatch.setenv("MEDKG__PDF__MINERU__COMMAND", "no-such-mineru")
    result = med("mineru-run")
    assert result.code == 1 and "pdf.mineru.command" in result.err and states(med) == {"gout": "pdf_downloaded"}


def test_an_import_stops_at_the_gate_and_a_bad_one_keeps_the_earlier(med):
    ingest(med, "scan", pdf(SCAN))
    good = med.write("out/middle_json.json", middle([block("text", "Read elsewhere.")]))
    assert med("mineru-import", good.parent, "--doc-key", "scan").code == 0
    for content, cause in (("{", "damaged"), ({"pages": 3}, "not MinerU's"), (middle([], []), "not of all 1 pages")):
        result = med("mineru-import", med.write("bad.json", content), "--doc-key", "scan")
        assert result.code == 1 and cause in result.err
    assert med.sql("SELECT status, reader FROM pdfs") == [
        {"status": "pdf_ir_ready", "reader": "MinerU 4.0.12, imported"}
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("$p < 0 . 0 0 1$", "p < 0.001"),
        (r"( $9 5 \%$ CI $- 0 . 6 9 { - } 0 . 9 0$ )", "( 95% CI -0.69-0.90 )"),
        (r"$4 \times 1 0 ^ { 9 } / \mathrm { L }$", "4 × 10⁹/L"),
        (r"$\geq 1 , 2 5 0 ~ \mathrm { m g }$", "≥ 1,250 mg"),
        (r"$( 0 . 6 9 , 0 . 9 0 )$", "(0.69, 0.90)"),
        ("HR 0.74 $^ { 1 2 }$", "HR 0.74¹²"),
        ("as shown<sup>3,4</sup> in 2<sup>a</sup>", "as shown [3,4] in 2^a"),
        ("from $5 to $10", "from $5 to $10"),
    ],
)
def test_formulas_become_text(written, expected):
    assert plain_text(written) == expected


def entry(kind, page, top=200, **more):
    return {"type": kind, "page_idx": page, "bbox": [100, top, 900, top + 30], **more}


def test_a_continued_table_cites_both_pages_and_levels_are_inferred():
    rows = "<table><tr><td>Event</td><td>Drug</td></tr><tr><td>Rash</td><td>4</td></tr></table>"
    entries = [
        entry("text", 0, 200, text="2 Results", text_level=1),
        entry("text", 0, 250, text="2.1 Safety", text_level=1),
        entry("table", 0, 300, table_body=rows, table_caption=["Table 1. Events"]),
        entry("table", 1, 200, table_body=""),
    ]
    [found] = [b for b in document(from_content_list(entries), Layout(2, [])).blocks if b.block_type == "table"]
    assert (found.text, found.path) == ("Event | Drug\nRash | 4", "2 Results > 2.1 Safety")
    assert found.locator == "page 1, box 100 300 900 330; page 2, box 100 200 900 230"


def test_a_ragged_table_keeps_its_text_and_gives_no_cells():
    rows = "<table><tr><td>Event</td><td>Drug</td><td>Placebo</td></tr><tr><td>Rash</td><td>4</td></tr></table>"
    built = document(from_content_list([entry("table", 0, table_body=rows)]), Layout(1, []))
    assert "Rash | 4" in built.document.text and built.document.flags == ["ragged_table"] and not built.cells


def test_the_text_layer_restores_a_fused_mark_and_a_lost_minus():
    printed = pdf(text(60, 200, "The ratio was 0.74", ("12", "raised"), " and the change –3.2 mm."))
    output = from_middle(middle([block("text", "The ratio was 0.7412 and the change 3.2 mm.")]))
    assert document(output, printed).blocks[1].text == "The ratio was 0.74¹² and the change –3.2 mm."


def test_running_heads_that_mineru_kept_are_removed():
    head = block("text", "Journal of Gout", (0.1, 0.02, 0.5, 0.04))
    output = from_middle(middle(*([head, block("text", f"Page {word}.")] for word in ("one", "two", "three"))))
    assert "Journal" not in document(output, Layout(3, [])).document.text


@pytest.mark.parametrize(
    ("output", "printed", "cause"),
    [
        (middle([block("text", "Ten pages.")], is_whole=False), Layout(1, []), "not of all"),
        (middle([]), Layout(1, [], unread_pages=[1]), "needs OCR"),
        (middle([block("text", "Another paper.")]), pdf(lines(50, 200, [PROSE] * 20)), "another PDF"),
        (
            middle(
                *[[block("header", "The Journal of Gout"), block("text", f"The Journal of Gout {n}")] for n in "abc"]
            ),
            Layout(3, []),
            "running head",
        ),
    ],
    ids=["partial", "unread", "other", "heads"],
)
def test_a_bad_reading_fails_its_gate(output, printed, cause):
    with pytest.raises(BadInputError, match=cause):
        document(from_middle(output), printed)


def test_blocks_out_of_order_are_reflowed_or_refused():
    def page(words):
        return middle([block("text", each, (0.1, 0.8 - n / 20, 0.9, 0.84 - n / 20)) for n, each in enumerate(words)])

    mended = document(from_middle(page(["Four.", "Three.", "Two.", "One."])), Layout(1, []))
    assert [each.text for each in mended.blocks[1:]] == ["One.", "Two.", "Three.", "Four."]
    with pytest.raises(BadInputError, match="out of reading order"):
        document(from_middle(page(["A sentence", "that goes", "on and", "on and", "ends."])), Layout(1, []))


@pytest.mark.parametrize("name", ["", "W2162544110_content_list.json"])
def test_the_recorded_output_converts_with_every_span_exact(shared, name):
    folder = shared / "sources/mineru/W2162544110"
    output = read_output(packed(folder / name, Limits()), Limits())
    built = document(output, (folder / "W2162544110_origin.pdf").read_bytes())
    whole = built.document.text
    for each in built.blocks:
        printed = msgspec.json.decode(each.boxes, type=list[PrintedLine])
        assert whole[each.start_char : each.end_char] == each.text
        assert (printed[0].start, printed[-1].end, printed[0].page) == (0, len(each.text), each.page)
    assert built.document.doi == "10.1136/bmj.a1655" and built.document.title.startswith("Developing and evaluating")
    assert "published a framework [1] to help" in whole
    assert "design more effective interventions and apply them" in whole  # over a page's end and two boxes
    assert "convened with Sally Macintyre" in whole  # MinerU has these two columns the wrong way round
