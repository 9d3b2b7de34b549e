"""The process in which a PDF's text layer is read."""

import gc
from collections.abc import Callable

from msgspec import Struct

from extraction.isolation import open_pdf, run_apart, serve
from jobs.pdf.layout import Layout
from schemas.errors import BadInputError
from schemas.pdfs import PdfSettings

_END_WITHIN = 1 << 14  # bytes; some servers add their own after it


class _Request(Struct):
    content: bytes
    max_pages: int
    words_only: bool


def text_layer(content: bytes, settings: PdfSettings, words_only: bool = False) -> Layout:
    # PDFium would read the first pages of such a file without a word.
    if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-_END_WITHIN:]:
        raise BadInputError("damaged: the PDF is cut short; download it again")
    return run_apart(__name__, _Request(content, settings.max_pages, words_only), Layout, settings)


def _answer(request: _Request, on_page: Callable[[], object]) -> Layout:
    from pypdfium2 import PdfiumError

    from jobs.pdf.text_layer.reading import read_text_layer, read_words

    gc.set_threshold(100_000)
    pdf = open_pdf(request.content)
    if len(pdf) > request.max_pages:
        raise BadInputError(
            f"too large: {len(pdf):,} pages, and the limit is {request.max_pages:,}; split it, or raise pdf.max_pages"
        )
    try:
        return (read_words if request.words_only else read_text_layer)(pdf, on_page)
    except PdfiumError as error:
        raise BadInputError(f"damaged: a page cannot be read ({error}); download it again") from None


if __name__ == "__main__":
    serve(_Request, _answer)
