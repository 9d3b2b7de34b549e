"""The pages of a PDF that hold a quote."""

from typing import Annotated, NamedTuple

from msgspec import Meta

from api.operations.documents import Document, DocumentRequest, read_document
from api.operations.operation import NotFoundError, Reader, WithheldError
from api.workspace.page import File, PageNumber, Visit, page
from retrieval.pdf_pages import Box, PageUnavailableError, page_image, page_spans

_WIDTH = 1500  # pixels
_CONTEXT = 8  # per cent of the page's height, above and below a quote
_MOST_PAGES = 4

_Percent = Annotated[int, Meta(ge=0, le=100)]


class ImageRequest(DocumentRequest):
    number: PageNumber
    top: _Percent = 0
    bottom: _Percent = 100


class Strip(NamedTuple):
    page: int
    top: int
    bottom: int
    boxes: list[Box]


def may_see_pages(reader: Reader, document: Document) -> bool:
    """Even the page of the abstract shows more than the abstract."""
    return document.text_terms in reader.access.texts


def strips_of(reader: Reader, document: Document, start: int, end: int) -> list[Strip]:
    spans = page_spans(reader.snapshot, document.doc_id, start, end) if may_see_pages(reader, document) else []
    return [
        Strip(
            number,
            max(0, round(100 * min(box.top for box in boxes)) - _CONTEXT),
            min(100, round(100 * max(box.bottom for box in boxes)) + _CONTEXT),
            boxes,
        )
        for number, boxes in spans[:_MOST_PAGES]
    ]


def show_pdf_page(visit: Visit, request: ImageRequest) -> File:
    document = read_document(visit.reader, request)
    if not may_see_pages(visit.reader, document):
        raise WithheldError(
            f"a page shows text that is {document.text_terms}, and your licence tier does not cover that"
        )
    crop = Box(0, request.top / 100, 1, request.bottom / 100)
    try:
        image = page_image(visit.home, visit.reader.snapshot, document.doc_id, request.number, _WIDTH, crop)
    except PageUnavailableError as error:
        raise NotFoundError(str(error)) from error
    return File(image.content, image.media_type)


PAGES = (page(show_pdf_page, "/documents/{doc_id}/pages/{number}"),)
