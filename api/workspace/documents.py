"""A document, as far as the caller may read it, with a quote marked. A long one comes in parts."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from api.operations.documents import Document, DocumentRequest, Offset, check_range, read_document
from api.operations.operation import NotFoundError
from api.workspace.layout import caption_of, marker_over, pieces_of
from api.workspace.page import Visit, page
from api.workspace.pdf_pages import may_see_pages, strips_of
from retrieval.rows import Between, Row
from schemas.documents import PATH_SEPARATOR
from schemas.errors import UsageError

PART = 60_000  # characters; a browser takes seconds to lay out the tables of the largest records at once
WHOLE = 2_000_000  # the most that is shown at once on request


class DocumentPageRequest(DocumentRequest):
    start: Offset | None = None
    end: Offset | None = None
    part: Annotated[int, Meta(ge=1)] | Literal["all"] | None = None


class Section(NamedTuple):
    title: str
    level: int  # from 1
    start: int
    part: int
    is_implied: bool  # by its blocks' path: the text has no such heading


def show_document(visit: Visit, request: DocumentPageRequest) -> dict[str, Any]:
    snapshot, document = visit.reader.snapshot, read_document(visit.reader, request)
    quote = _quote(document, request)
    blocks = snapshot.rows("blocks", doc_id=document.doc_id, end_char=Between(None, document.readable_end))
    parts = max(1, round(document.readable_end / PART))  # the last takes up a short remainder
    part = request.part or (min(parts, quote[0] // PART + 1) if quote else 1)
    start, end = _stretch(document, part, parts, quote)
    shown = [block for block in blocks if block["start_char"] < end and block["end_char"] > start]
    marker = marker_over(snapshot, shown, [quote] if quote else [], anchored=True) if shown else None
    title = blocks[0] if blocks and blocks[0]["block_type"] == "title" else None
    pieces = pieces_of(snapshot, shown, marker, [(start, end)]) if marker else []
    return {
        "document": document,
        "title": pieces.pop(0).html if title and shown[0] is title else document.title or document.doc_id,
        "pieces": pieces,
        "sections": list(_sections(blocks, parts)),
        "continued": caption_of(snapshot, shown[0]) if shown and shown[0]["block_type"] == "table" else None,
        "quote": quote,
        "shows_quote": quote and start <= quote[0] < end,
        "quote_path": next((block["path"] for block in blocks if quote and block["end_char"] > quote[0]), None),
        "strips": strips_of(visit.reader, document, *quote) if quote else [],
        "may_see_pages": may_see_pages(visit.reader, document),
        "part": part,
        "last_part": parts,
        "may_be_whole": document.readable_end <= WHOLE,
        "studies": _studies(visit, document),
        "versions": [
            row for row in snapshot.scan("documents", work_id=document.work_id) if row["doc_id"] != document.doc_id
        ],
    }


def _quote(document: Document, request: DocumentPageRequest) -> tuple[int, int] | None:
    if request.start is None and request.end is None:
        return None
    if request.start is None or request.end is None or request.start == request.end:
        raise UsageError("a quote needs both `start` and `end`, and `end` above `start`")
    check_range(document, request.start, request.end)
    return request.start, request.end


def _stretch(document: Document, part: int | str, parts: int, quote: tuple[int, int] | None) -> tuple[int, int]:
    if isinstance(part, str):
        if document.readable_end > WHOLE:
            raise UsageError(f"a page holds at most {WHOLE:,} characters; read the document in parts")
        return 0, document.readable_end
    if part > parts:
        raise NotFoundError(f"the document has no part {part}, only {parts}")
    start, end = (part - 1) * PART, document.readable_end if part == parts else part * PART
    return start, max(end, quote[1]) if quote and start <= quote[0] < end else end


def _sections(blocks: Sequence[Row], parts: int) -> Iterator[Section]:
    """A section that a floating table returns to is not begun again."""
    begun = {""}
    for block in (block for block in blocks if block["block_type"] != "title"):
        path, start = block["path"].split(PATH_SEPARATOR), block["start_char"]
        is_heading, part = block["block_type"] == "heading", min(parts, start // PART + 1)
        if path[0] not in begun and not (is_heading and len(path) == 1):
            yield Section(path[0], 1, start, part, True)
        if is_heading:
            yield Section(path[-1], len(path), start, part, False)
        begun.add(path[0])


def _studies(visit: Visit, document: Document) -> list[Row]:
    snapshot = visit.reader.snapshot
    links = snapshot.rows("study_documents", doc_id=document.doc_id)
    stored = {row["study_id"]: row for row in snapshot.scan("studies", study_id=[link["study_id"] for link in links])}
    return [link | {"study": stored.get(link["study_id"])} for link in links]


PAGES = (page(show_document, "/documents/{doc_id}"),)
