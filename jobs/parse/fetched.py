"""Records that only fetching makes: a page with the address it came from, and a withdrawal."""

import msgspec

from extraction.building.builder import DocumentBuilder
from jobs.parse.guideline_page import parse_guideline_page
from schemas.documents import Document
from schemas.fetching import Withdrawal
from schemas.ledger import RawRecord


def parse_fetched_page(raw: RawRecord) -> DocumentBuilder:
    """Read as a browser would have saved it, so that a page which states no address of its own is known by this one."""
    mark = f"<!-- saved from url=({len(raw.origin):04}){raw.origin} -->".encode()
    return parse_guideline_page(msgspec.structs.replace(raw, content=raw.content + mark))


def parse_withdrawal(raw: RawRecord) -> DocumentBuilder:
    gone = msgspec.json.decode(raw.content, type=Withdrawal)
    return DocumentBuilder(Document(source=gone.source, source_id=gone.source_id, revision=gone.revision, deleted=True))
