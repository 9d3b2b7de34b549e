"""Documents, their text and their blocks, as far as the caller's tier may read them."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from api.operations.operation import NotFoundError, Reader, WithheldError, operation
from api.operations.paging import NextCursor, PageRequest, given, page
from ontology.identifiers import Scheme, normalise
from retrieval.access import TextTerms
from retrieval.rows import Between, Row
from schemas.documents import BlockType
from schemas.errors import UsageError

MAX_CHARACTERS = 500_000  # of text in one reply

DocId = Annotated[str, Meta(min_length=1, description="Such as `ctgov:NCT03036124`. In a path, write `/` as `%2F`")]
Offset = Annotated[int, Meta(ge=0, le=2**31, description="In Unicode code points, from 0")]
_Year = Annotated[int, Meta(ge=0, le=9999)]
_PAPER_IDS: tuple[Scheme, ...] = ("pmid", "pmcid", "doi")
_EXAMPLE = "ctgov:NCT99999901"


class DocumentRequest(Struct, forbid_unknown_fields=True):
    doc_id: DocId


class DocumentsRequest(PageRequest, kw_only=True):
    source: Annotated[tuple[str, ...], Meta(description="Such as `ctgov`, `pubmed`, `pmc` or `dailymed`")] = ()
    source_id: Annotated[tuple[str, ...], Meta(description="An NCT id, PMID, PMCID or set id")] = ()
    work_id: Annotated[tuple[str, ...], Meta(description="One paper or label, from all its sources")] = ()
    pmid: tuple[str, ...] = ()
    pmcid: tuple[str, ...] = ()
    doi: tuple[str, ...] = ()
    year_from: _Year | UnsetType = UNSET
    year_to: _Year | UnsetType = UNSET
    retracted: bool | UnsetType = UNSET


class TextRequest(DocumentRequest):
    start_char: Offset = 0
    end_char: Offset | UnsetType = UNSET


class SpanRequest(DocumentRequest):
    start_char: Offset
    end_char: Offset
    context: Annotated[int, Meta(ge=0, le=10_000, description="Characters on each side")] = 300


class BlocksRequest(PageRequest, kw_only=True):
    doc_id: DocId
    block_type: tuple[BlockType, ...] = ()
    section_code: Annotated[tuple[str, ...], Meta(description="The LOINC code of a label's section")] = ()


class Document(Struct):
    doc_id: str
    source: str
    source_id: str
    work_id: str
    title: str | None
    year: int | None
    doi: str | None
    pmid: str | None
    pmcid: str | None
    url: str | None
    licence: str | None
    publisher: str | None
    document_types: list[str]
    language: str | None
    retracted: bool
    flags: list[str]
    updated_at: str
    characters: int
    text_terms: Annotated[TextTerms, Meta(description="Of the text past the title and abstract")]
    readable_end: Annotated[int, Meta(description="Your tier may read the text up to this offset")]


class Documents(Struct):
    items: list[Document]
    next_cursor: NextCursor


class Text(Struct):
    doc_id: str
    start_char: int
    end_char: int
    text: str
    characters: Annotated[int, Meta(description="Of the whole document")]
    readable_end: Annotated[int, Meta(description="Your tier may read the text up to this offset")]


class Span(Struct):
    document: Document
    path: Annotated[str, Meta(description="The headings above the start of the span")]
    page: int | None
    start_char: int
    end_char: int
    before: str
    quote: str
    after: str


class Block(Struct):
    block_type: BlockType
    path: str
    start_char: int
    end_char: int
    text: str
    locator: str
    section_code: str | None
    depth: int
    table_id: str | None
    header_rows: int
    page: int | None
    flags: list[str]


class Blocks(Struct):
    items: list[Block]
    next_cursor: NextCursor


def list_documents(reader: Reader, request: DocumentsRequest) -> Documents:
    where = given(request, ("source", "work_id", "retracted"))
    for scheme in _PAPER_IDS:
        if ids := getattr(request, scheme):
            where[scheme] = [normalise(scheme, each) or each.lower() for each in ids]
    if ids := request.source_id:  # a user's own id may only look like one of these, so it is also tried as given
        where["source_id"] = [*ids, *(each.upper() for each in ids if each.lower().startswith(("nct", "pmc")))]
    if years := given(request, ("year_from", "year_to")):
        where["year"] = Between(years.get("year_from"), years.get("year_to"))
    rows, cursor = page(reader, "documents", request, where)
    return Documents([_described(reader, row) for row in rows], cursor)


def read_document(reader: Reader, request: DocumentRequest) -> Document:
    for row in reader.snapshot.rows("documents", doc_id=request.doc_id):
        return _described(reader, row)
    raise NotFoundError(f"there is no document {request.doc_id[:80]!r}; an id looks like ctgov:NCT03036124")


def read_text(reader: Reader, request: TextRequest) -> Text:
    document, start, end = read_document(reader, request), request.start_char, request.end_char
    if end is UNSET:
        end = max(start, min(document.readable_end, start + MAX_CHARACTERS))
    check_range(document, start, end)
    text = reader.snapshot.text(document.doc_id, start, end)
    return Text(document.doc_id, start, end, text, document.characters, document.readable_end)


def read_span(reader: Reader, request: SpanRequest) -> Span:
    document, start, end = read_document(reader, request), request.start_char, request.end_char
    if start == end:
        raise NotFoundError("the span is empty: end_char must be above start_char")
    check_range(document, start, end)
    first, last = max(0, start - request.context), min(document.readable_end, end + request.context)
    text = reader.snapshot.text(document.doc_id, first, last)
    block = next(reader.snapshot.scan("blocks", doc_id=document.doc_id, end_char=Between(start + 1)))
    before, quote, after = text[: start - first], text[start - first : end - first], text[end - first :]
    return Span(document, block["path"], block["page"], start, end, before, quote, after)


def list_blocks(reader: Reader, request: BlocksRequest) -> Blocks:
    readable = Between(None, read_document(reader, DocumentRequest(request.doc_id)).readable_end)
    where = given(request, ("doc_id", "block_type", "section_code")) | {"end_char": readable}
    rows, cursor = page(reader, "blocks", request, where)
    for row in rows:
        row["text"] = reader.snapshot.text(request.doc_id, row["start_char"], row["end_char"])
    return Blocks(msgspec.convert(rows, list[Block]), cursor)


def _described(reader: Reader, row: Row) -> Document:
    return msgspec.convert(row | {"readable_end": reader.access.readable_end(row)}, Document)


def check_range(document: Document, start: int, end: int) -> None:
    if not start <= end <= document.characters:
        raise NotFoundError(f"{start} to {end} is no part of the document, which has {document.characters} characters")
    if end - start > MAX_CHARACTERS:
        raise UsageError(f"a reply holds at most {MAX_CHARACTERS:,} characters; ask for the text in parts")
    if end > document.readable_end:
        raise WithheldError(
            f"the text past offset {document.readable_end} is {document.text_terms}, and your licence tier does not "
            "cover that; the service's operator can grant another"
        )


OPERATIONS = (
    operation(list_documents, "GET /v1/documents", "List documents", {"source": ["ctgov"], "limit": 2}),
    operation(read_document, "GET /v1/documents/{doc_id}", "Describe a document", {"doc_id": _EXAMPLE}),
    operation(
        read_text,
        "GET /v1/documents/{doc_id}/text",
        f"Read a document's text. Without `end_char` it goes as far as your tier may read, or for {MAX_CHARACTERS:,} "
        "characters.",
        {"doc_id": _EXAMPLE, "start_char": 0},
    ),
    operation(
        read_span,
        "GET /v1/documents/{doc_id}/span",
        "Read a quote in its context. Takes the `doc_id`, `start_char` and `end_char` of any hit, answer or fact.",
        {"doc_id": _EXAMPLE, "start_char": 19, "end_char": 30, "context": 40},
    ),
    operation(
        list_blocks,
        "GET /v1/documents/{doc_id}/blocks",
        "List a document's headings, paragraphs and tables",
        {"doc_id": _EXAMPLE, "block_type": ["heading"], "limit": 3},
    ),
)
