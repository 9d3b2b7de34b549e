"""PDFs on their way through the gate, and the settings for reading them."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

READ_STAGE = "pdf_read"
RELEASE_STAGE = "postpdf"
UNREAD_SIGN = "\ufffd"  # stands for a glyph whose font does not say what it is

Reader = Literal["text_layer", "mineru"]
_Positive = Annotated[int, Meta(ge=1)]


class PdfReading(Struct):
    """What a reader made of a PDF. Nothing reads it until it is released."""

    reader: Reader
    reader_version: str
    run_id: str
    pages: int
    warnings: Sequence[str]
    layout: bytes  # JSON
    artefacts: bytes | None = None  # MinerU's output, as a zip file


class ReleasedPdf(Struct):
    """A copy of a reading's layout, so that a later reading cannot reach the parser without being released too."""

    run_id: str
    layout: bytes


class MineruSettings(Struct, frozen=True, forbid_unknown_fields=True):
    command: str = "mineru-kit"
    tier: Literal["flash", "basic", "standard", "advanced"] = "standard"
    batch_pages: _Positive = 500  # for one start of MinerU, which loads its models each time
    start_seconds: _Positive = 900
    seconds_per_page: _Positive = 30


class PdfSettings(Struct, frozen=True, forbid_unknown_fields=True):
    max_pages: _Positive = 2000
    page_seconds: _Positive = 30  # the longest that PDFium may take over one page
    memory_mb: _Positive = 2048  # for the process that reads one PDF
    mineru: MineruSettings = MineruSettings()
