"""Statements: rows and spans of the snapshot, each with the words around it and its source's name."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from briefing.grouping import grouped
from briefing.source_names import document_name, trial_names
from extraction.sentences import split_sentences
from retrieval.access import Access
from retrieval.answers.units import unmarked_header_rows
from retrieval.pdf_pages import page_spans
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.documents import CELL_SEPARATOR, Block, Document
from schemas.errors import MedkgError

Statement = dict[str, Any]  # `doc_id`, `start_char`, `end_char`, `quote`, `source_name`, and a fact's columns

_AROUND = 260  # characters of context on each side
_HOLDERS = (dict, list, tuple, Struct)
_START = itemgetter("start_char")
_BLOCK_COLUMNS = ("block_type", "path", "start_char", "end_char", "locator", "section_code", "table_id", "header_rows")


class Passage(Struct, omit_defaults=True):
    """What stands around a quote."""

    path: str
    before: str = ""
    after: str = ""
    is_table: bool = False
    pages: list[int] = []  # of a PDF
    caption: str | None = None
    header: list[str] = []  # of a table's row: the lines that say what its cells are


class Source(Struct):
    doc_id: str
    name: str
    title: str | None
    source: str
    source_id: str
    year: int | None
    publisher: str | None
    doi: str | None
    pmid: str | None
    url: str | None
    licence: str | None
    text_terms: str
    retracted: bool


def document_kind(row: Row) -> str:
    """A user's own text counts as a paper."""
    document = Document(source=row["source"], source_id=row["source_id"], document_types=row["document_types"])
    return "label" if document.is_label else "guideline" if document.is_guideline else "paper"


def passage_key(statement: Statement) -> str:
    return f"{statement['doc_id']}@{statement['start_char']}-{statement['end_char']}"


def statements_in(value: Any) -> Iterator[Statement]:
    """Of a Struct, dict, list or tuple, at any depth."""
    held = astuple(value) if isinstance(value, Struct) else value.values() if isinstance(value, dict) else value
    for inner in held:
        if isinstance(inner, dict) and "quote" in inner:
            yield inner
        elif isinstance(inner, _HOLDERS):
            yield from statements_in(inner)


class Citations:
    def __init__(self, snapshot: Snapshot, access: Access) -> None:
        self._snapshot, self._access = snapshot, access
        self._documents: dict[str, Row] = {}
        self._names: dict[str, str] = {}
        self.text = cache(snapshot.text)
        self.blocks = cache(lambda doc_id: list(snapshot.select("blocks", _BLOCK_COLUMNS, doc_id=doc_id)))

    def load(self, doc_ids: Iterable[str]) -> list[Row]:
        """The documents' rows, fetched together."""
        wanted = sorted(set(doc_ids))
        if missing := [doc_id for doc_id in wanted if doc_id not in self._documents]:
            self._documents |= {row["doc_id"]: row for row in self._snapshot.scan("documents", doc_id=missing)}
            self._names |= trial_names(self._snapshot, [doc_id for doc_id in missing if self.is_registry(doc_id)])
        return [self._documents[doc_id] for doc_id in wanted]

    def document(self, doc_id: str) -> Row:
        return self._documents.get(doc_id) or self.load([doc_id])[0]

    def is_registry(self, doc_id: str) -> bool:
        return bool(self.document(doc_id)["source"] == "ctgov")

    def name(self, doc_id: str) -> str:
        document = self.document(doc_id)
        return self._names.get(doc_id) or document_name(document, document_kind(document) == "label")

    def readable(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row["end_char"] <= self._access.readable_end(self.document(row["doc_id"]))]

    def fact(self, row: Row, **columns: object) -> Statement:
        return row | {"source_name": self.name(row["doc_id"])} | columns

    def span(self, doc_id: str, start: int, end: int, **columns: object) -> Statement:
        quote = self.text(doc_id)[start:end]
        return self.fact({"doc_id": doc_id, "start_char": start, "end_char": end, "quote": quote}, **columns)

    def block(self, block: Row, **columns: object) -> Statement:
        return self.span(block["doc_id"], block["start_char"], block["end_char"], **columns)

    def field(self, doc_id: str, locator_end: str, **columns: object) -> Statement | None:
        """The paragraph that a part of a structured record was rendered to."""
        found = (block for block in self.blocks(doc_id) if block["locator"].endswith(locator_end))
        return next((self.block(block, **columns) for block in found if block["block_type"] != "title"), None)

    def sentences(self, block: Row) -> list[Statement]:
        whole = Block(**{name: block[name] for name in _BLOCK_COLUMNS}, text=self.block(block)["quote"])
        return [self.span(block["doc_id"], each.start, each.end) for each in split_sentences(whole)]

    def block_at(self, row: Row) -> Row:
        blocks = self.blocks(row["doc_id"])
        return blocks[max(bisect_right(blocks, row["start_char"], key=_START) - 1, 0)]

    def by_block(self, rows: Iterable[Row]) -> list[tuple[Row, list[Row]]]:
        """One document's rows, with each table or paragraph that they stand in."""
        groups = grouped(rows, lambda row: self.block_at(row)["start_char"]).values()
        return [(self.block_at(own[0]), own) for own in groups]

    def header_rows(self, table: Row) -> int:
        return int(table["header_rows"]) or unmarked_header_rows(self.block(table)["quote"].split("\n"))

    def caption(self, table: Row) -> Row | None:
        own = (block for block in self.blocks(table["doc_id"]) if block["table_id"] == table["table_id"])
        return next((block for block in own if block["block_type"] == "caption"), None) if table["table_id"] else None

    def check(self, statement: Statement) -> None:
        doc_id, start, end = statement["doc_id"], statement["start_char"], statement["end_char"]
        if self.text(doc_id)[start:end] != statement["quote"]:
            raise MedkgError(f"a quote from {doc_id} does not match its text at {start}; run `med verify`")
        if not self.readable([statement]):
            raise MedkgError(f"a quote from {doc_id} at {start} is outside the licence tier; please report it")

    def passage(self, statement: Statement) -> Passage:
        doc_id, start, end = statement["doc_id"], statement["start_char"], statement["end_char"]
        text, block = self.text(doc_id), self.block_at(statement)
        pages = [span.page for span in page_spans(self._snapshot, doc_id, start, end)]
        if block["block_type"] == "table":
            caption = self.caption(block)
            above = text[block["start_char"] : start]
            return Passage(
                block["path"],
                above.rpartition("\n")[2],
                text[end : block["end_char"]].partition("\n")[0],
                is_table=True,
                pages=pages,
                caption=self.block(caption)["quote"] if caption else None,
                header=_header(above, self.header_rows(block), statement),
            )
        first, last = max(block["start_char"], start - _AROUND), min(max(block["end_char"], end), end + _AROUND)
        before, after = text[first:start], text[end:last]
        return Passage(
            block["path"],
            before if first == block["start_char"] else f"… {before.partition(' ')[2]}",
            after if last >= block["end_char"] else f"{after.rpartition(' ')[0]} …",
            pages=pages,
        )

    def source(self, doc_id: str) -> Source:
        row = self.document(doc_id)
        return Source(name=self.name(doc_id), **{name: row[name] for name in Source.__struct_fields__ if name in row})


def _header(above: str, header_rows: int, statement: Statement) -> list[str]:
    """The table's own header, and the registry's row of denominators."""
    lines = above.split("\n")[:-1]
    counted = f"{statement.get('units_analyzed_type') or 'Participants'} analyzed"
    denominators = (counted, f"{counted}: {statement.get('class')}")
    return lines[:header_rows] + [line for line in lines if line.partition(CELL_SEPARATOR)[0] in denominators]
