"""`med pdf-text-run`: reads the waiting PDFs by their text layers."""

from concurrent.futures import ThreadPoolExecutor

from jobs.pdf.gate import Choice, Result, in_batches, is_due, reading_of, store_readings, stored_pdfs
from jobs.pdf.pdfium_worker import text_layer
from jobs.progress import progress
from jobs.runner import worker_count
from lakehouse.ledger import new_attempt_id
from lakehouse.store import Lakehouse
from schemas.errors import BadInputError
from schemas.home import Home
from schemas.ledger import RawRecord
from schemas.pdfs import PdfReading

VERSION = 1  # raised whenever the same PDF would give another layout


def run_text_layer(home: Home, choice: Choice) -> list[Result]:
    from pypdfium2 import PDFIUM_INFO

    lake, run_id, version = Lakehouse(home.lakehouse_uri), new_attempt_id(), f"{VERSION}, PDFium {PDFIUM_INFO.build}"
    pdfs = [pdf for pdf in stored_pdfs(lake, choice.keys) if is_due(pdf, choice) and choice.shard.holds(pdf.version_id)]

    def read(content: bytes) -> PdfReading | str:
        try:
            layout = text_layer(content, home.settings.pdf)
        except BadInputError as error:
            return str(error)
        finally:
            bar.update()
        if not layout.items or 2 * len(layout.unread_pages) > layout.pages:
            count = len(layout.unread_pages) if layout.items else layout.pages
            return (
                f"needs MinerU: {count} of its {layout.pages} pages are scanned or have no readable text layer; "
                "`med mineru-run` reads them"
            )
        return reading_of(layout, "text_layer", version, run_id)

    results = []
    workers = worker_count(home)
    with ThreadPoolExecutor(workers) as pool, progress("pdf-text-run", len(pdfs), "PDFs") as bar:
        for batch in in_batches(lake, pdfs, RawRecord):
            readings = zip([pdf for pdf, _ in batch], pool.map(read, [raw.content for _, raw in batch]), strict=True)
            results += store_readings(home, f"pdf-text-run: text layer {version}", list(readings))
    return results
