"""Knowing a PDF, and storing it unread."""

from jobs.ingest.inputs import InputFile, Record, check_size, text_revision
from schemas.identity import digest
from schemas.settings import Limits

MARK_WITHIN = 1024  # bytes of either end, as readers of PDFs allow


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:MARK_WITHIN]


def pdf_in_file(file: InputFile, limits: Limits) -> Record:
    """Files of one name in different folders are different documents."""
    check_size(file.size, limits.record_mb, "record_mb")
    key = f"{file.name}@{digest(file.origin)[:8]}"
    return Record("pdf", file.origin, file.stream.read(), text_revision(file), key)
