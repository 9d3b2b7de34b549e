"""The one document model. Offsets count the code points of `Document.text`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

BlockType = Literal["title", "heading", "paragraph", "list_item", "table", "caption", "footnote"]
TermKind = Literal[
    "condition",
    "keyword",
    "intervention",
    "other_name",
    "mesh",
    "product",
    "generic_name",
    "ingredient",
    "drug_class",
    "package",
    "registration",
    "reference",
    "retracts",
]

PATH_SEPARATOR = " > "
CELL_SEPARATOR = " | "
LABEL_SOURCES = ("dailymed", "openfda")
# What a PDF turned out to be, in `document_types`. Other documents are known by their source.
PDF_LABEL, PDF_ARTICLE, PDF_GUIDELINE, PDF_PROTOCOL = "Drug label", "Journal article", "Guideline", "Trial protocol"
FIGURE_TEXT = "figure_text"  # flags a block of a figure's labels, which is searched but states no fact
MODEL_SEPARATOR = " and "  # between the dense and the sparse model's names


class Document(Struct, kw_only=True):
    source: str
    source_id: str
    doc_id: str = ""  # `source:source_id` unless given
    title: str | None = None
    year: int | None = None
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    url: str | None = None
    licence: str | None = None
    publisher: str | None = None  # the journal, sponsor or labeler
    document_types: Sequence[str] = ()
    language: str | None = None
    revision: str = ""  # the source's own version and date, written so that newer sorts later
    deleted: bool = False
    retracted: bool = False
    shared_id: str | None = None  # an id that other sources give the same text: a PMCID or a set id
    work_key: str | None = None  # a wider identity, where the record states one: a PMID or an FDA application
    flags: Sequence[str] = ()
    text: str = ""

    def __post_init__(self) -> None:
        self.doc_id = self.doc_id or f"{self.source}:{self.source_id}"

    @property
    def is_label(self) -> bool:
        return self.source in LABEL_SOURCES or self._is_pdf_of(PDF_LABEL)

    @property
    def is_paper(self) -> bool:
        return self.source in ("pmc", "pubmed") or self._is_pdf_of(PDF_ARTICLE)

    @property
    def is_guideline(self) -> bool:
        return self.source == "guideline" or self._is_pdf_of(PDF_GUIDELINE)

    @property
    def is_protocol(self) -> bool:
        return self._is_pdf_of(PDF_PROTOCOL)

    def _is_pdf_of(self, kind: str) -> bool:
        return self.source == "pdf" and kind in self.document_types


def registry_record(study_id: str) -> str:
    """The `doc_id` of a trial's own record."""
    return f"ctgov:{study_id}"


def is_registry_record(doc_id: str) -> bool:
    return doc_id.startswith(registry_record(""))


def is_label_row(document: Mapping[str, Any]) -> bool:
    """As `Document.is_label`, for a row of the view."""
    return document["source"] in LABEL_SOURCES or (
        document["source"] == "pdf" and PDF_LABEL in document["document_types"]
    )


class Block(Struct, gc=False):
    block_type: BlockType
    path: str
    start_char: int
    end_char: int
    text: str
    locator: str  # the way back into the raw record: a JSON pointer, an XPath, a line number, or page and box
    section_code: str | None = None  # the LOINC code of a label's section
    depth: int = 0  # of a list item; 1 is the outermost list
    table_id: str | None = None  # of a table, its caption and its footnotes
    header_rows: int = 0
    row_locators: Sequence[str] = ()  # one for each line of a table that was rendered from JSON
    page: int | None = None  # of a PDF: the physical page on which the block begins, from 1
    flags: Sequence[str] = ()
    boxes: str | None = None  # of a PDF: a JSON list of `PrintedLine`


class PrintedLine(Struct, array_like=True, gc=False):
    """Where a stretch of a block stands, in thousandths of its page as shown, from the top left."""

    start: int  # from the block's start
    end: int
    page: int
    left: int
    top: int
    right: int
    bottom: int
    words: list[int] = []  # for each word after the first: its offset from `start`, then its left edge


class TableCell(Struct, gc=False):
    table_id: str
    row_index: int
    column_index: int
    text: str
    start_char: int
    end_char: int
    is_header: bool = False
    row_span: int = 1
    column_span: int = 1


class StatedTerm(Struct, frozen=True, gc=False):
    """A name or identifier that a record gives as data, such as a trial's other name for its drug."""

    kind: TermKind
    name: str
    code: str | None = None  # a CURIE
    subject: str | None = None  # what it is said of: the drug that has this name or class; an intervention's type


class Chunk(Struct, gc=False):
    chunk_id: str
    path: str
    start_char: int
    end_char: int
    text: str
    tokens: int  # words and punctuation marks, whatever the encoder
    header: str | None = None  # the caption and header rows of a table that began in an earlier chunk


class Embedding(Struct, gc=False):
    chunk_id: str
    input_hash: str  # of the encoder and the text that it was given: the key of the cache
    vector: bytes  # little-endian float32, of unit length
    terms: bytes | None = None  # from a learned sparse model: pairs of a word piece's id and its weight
