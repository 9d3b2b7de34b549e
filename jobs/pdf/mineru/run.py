"""`med mineru-run` and `med mineru-import`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from inference.gpu import gpu_names
from jobs.pdf.gate import Choice, Result, StoredPdf, in_batches, is_due, reading_of, store_readings, stored_pdfs
from jobs.pdf.layout import Layout
from jobs.pdf.mineru.artefacts import packed, read_output
from jobs.pdf.mineru.command import FAILED, mineru_version, parse_all
from jobs.pdf.mineru.conversion import ThinTextError, converted
from jobs.pdf.pdfium_worker import text_layer
from jobs.progress import progress
from lakehouse.ledger import new_attempt_id
from lakehouse.store import Lakehouse
from schemas.errors import BadInputError, GpuRequiredError, UsageError
from schemas.home import Home
from schemas.ledger import RawRecord
from schemas.pdfs import PdfReading

Readings = list[tuple[StoredPdf, PdfReading | str]]


class _Checked(NamedTuple):
    pdf: StoredPdf
    content: bytes
    printed: Layout


def run_mineru(home: Home, choice: Choice) -> list[Result]:
    """MinerU itself would fall back to the CPU, so the GPU is checked here, whatever the profile."""
    try:
        gpu_names()
    except GpuRequiredError as error:
        raise GpuRequiredError(
            f"mineru-run needs a GPU, and {error}. Nothing was changed. `med pdf-text-run` reads a PDF's text layer "
            "without one, and `med mineru-import` takes output made on another machine"
        ) from None
    lake, settings = Lakehouse(home.lakehouse_uri), home.settings.pdf
    pdfs = [
        pdf
        for pdf in stored_pdfs(lake, choice.keys)
        if (is_due(pdf, choice) or (pdf.reason or "").startswith((FAILED, "needs MinerU")))
        and choice.shard.holds(pdf.version_id)
    ]
    if not pdfs:
        return []
    model, run_id = f"MinerU {mineru_version(settings.mineru)}, {settings.mineru.tier}", new_attempt_id()
    results = []
    with progress("mineru-run", len(pdfs), "PDFs") as bar:
        for batch, refused in _batches(home, lake, pdfs):
            results += store_readings(home, model, [*refused, *_read(home, batch, run_id, "auto")])
            bar.update(len(batch) + len(refused))
    return results


def _batches(home: Home, lake: Lakehouse, pdfs: list[StoredPdf]) -> Iterator[tuple[list[_Checked], Readings]]:
    """What is encrypted, damaged or too long never reaches the GPU."""
    batch: list[_Checked] = []
    refused: Readings = []
    for pdf, raw in (each for stored in in_batches(lake, pdfs, RawRecord) for each in stored):
        try:
            batch.append(_Checked(pdf, raw.content, text_layer(raw.content, home.settings.pdf, words_only=True)))
        except BadInputError as error:
            refused.append((pdf, str(error)))
        if sum(each.printed.pages for each in batch) >= home.settings.pdf.mineru.batch_pages:
            yield batch, refused
            batch, refused = [], []
    yield batch, refused


def _read(home: Home, batch: list[_Checked], run_id: str, ocr: str) -> Readings:
    readings: Readings = []
    thin = []
    outputs = parse_all([(each.content, each.printed.pages) for each in batch], home.settings.pdf.mineru, ocr)
    for each, artefacts in zip(batch, outputs, strict=True):
        try:
            read = artefacts if isinstance(artefacts, str) else _reading(home, artefacts, each.printed, run_id)
            readings.append((each.pdf, read))
        except BadInputError as error:
            if isinstance(error, ThinTextError) and ocr == "auto":
                thin.append(each)
            else:
                readings.append((each.pdf, str(error)))
    return readings + (_read(home, thin, run_id, "ocr") if thin else [])


def _reading(home: Home, artefacts: bytes, printed: Layout, run_id: str) -> PdfReading:
    output = read_output(artefacts, home.settings.limits)
    return reading_of(converted(output, printed), "mineru", output.version, run_id, artefacts)


def import_output(home: Home, path: Path, key: str) -> list[Result]:
    lake = Lakehouse(home.lakehouse_uri)
    pdfs = stored_pdfs(lake, [key])
    if len(pdfs) > 1:
        raise UsageError(f"{key!r} names {len(pdfs)} PDFs: {', '.join(pdf.doc_key for pdf in pdfs)}")
    [(pdf, raw)] = next(in_batches(lake, pdfs, RawRecord))
    try:
        artefacts = packed(path, home.settings.limits)
        reading = _reading(
            home, artefacts, text_layer(raw.content, home.settings.pdf, words_only=True), new_attempt_id()
        )
    except BadInputError as error:
        return store_readings(home, "MinerU, imported", [(pdf, str(error))])
    return store_readings(home, f"MinerU {reading.reader_version}, imported", [(pdf, reading)])
