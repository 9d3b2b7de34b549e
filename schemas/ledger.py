"""Raw records, and the ledger of what each stage did with them."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Format = Literal[
    "ctgov",
    "pubmed",
    "jats",
    "spl",
    "openfda",
    "faers",
    "gudid",
    "guideline_page",
    "guideline_summary",
    "uspstf",
    "text",
    "markdown",
    "json_text",
    "fetched_page",
    "mapped",
    "withdrawal",
    "pdf",
    "rejected",
]
# The next stage takes up only what is done. What is queued counts as never tried.
Status = Literal["done", "failed", "queued", "expired", "pdf_downloaded", "pdf_ir_ready"]


class RawRecord(Struct):
    format: Format
    origin: str  # the file or address, then `!/` before an archive's member, and `#` before a record's place
    content_hash: str  # SHA-256
    content: bytes
    received_at: datetime


class LedgerEntry(Struct, kw_only=True):
    """One stage's result for one version of one document. Writing it is what makes the stage's rows visible."""

    version_id: str
    attempt_id: str
    stage: str
    status: Status
    recipe: str  # the versions of this stage, its model and the stages before it
    holds_for: str | None = None  # a later recipe that was found to give these same rows
    activity_id: str
    software: str
    model: str | None = None
    origin: str
    doc_id: str | None = None
    source: str | None = None
    source_id: str | None = None
    revision: str | None = None  # from parse, the document's; from ingest, when a text's file was saved
    deleted: bool = False
    size: int = 0  # bytes of the raw record, then characters of its text
    row_count: int = 0
    reason: str | None = None
    finished_at: datetime
