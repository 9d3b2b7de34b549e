"""Pages a CPU-second: medkg's text layer, from bytes to a document, against pdfplumber's text and tables.

python benchmarks/pdf_speed.py ../shared/data/sources/pdf
"""

import io
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
import pdfplumber
import pypdfium2

from jobs.pdf.document import parse_layout
from jobs.pdf.text_layer.reading import read_text_layer


def ours(content: bytes) -> None:
    parse_layout("benchmark", msgspec.json.encode(read_text_layer(pypdfium2.PdfDocument(content)))).finish()


def plumber(content: bytes) -> tuple[float, float]:
    """The seconds for the text alone, and for the tables besides."""
    text = tables = 0.0
    with pdfplumber.open(io.BytesIO(content)) as pdf:
        for page in pdf.pages:
            text += seconds(page.extract_text)
            tables += seconds(page.extract_tables)
            page.close()
    return text, text + tables


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main(folder: Path) -> None:
    print(f"{'':52}{'pages':>6}{'medkg':>8}{'pdfplumber text':>17}{'and tables':>12}")
    rows = {}
    for file in sorted(folder.glob("*.pdf")):
        content = file.read_bytes()
        rows[file.stem] = (len(pypdfium2.PdfDocument(content)), seconds(ours, content), *plumber(content))
    rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    for name, (pages, own, text, both) in rows.items():
        print(f"{name[:50]:52}{pages:>6}{pages / own:>8.1f}{pages / text:>17.1f}{pages / both:>12.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
