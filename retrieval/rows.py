"""The snapshot's rows: one table at a time, by the values of its columns."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

from ontology.catalog import Catalog
from schemas.errors import UsageError

TEXT_PART = 8192  # characters in a row of `texts`, so that a quote is read without its whole document
_DOCUMENT = itemgetter("doc_id")

Row = dict[str, Any]


class Between(NamedTuple):
    """Both ends count, and None leaves one open."""

    low: str | float | None = None
    high: str | float | None = None


Wanted = str | float | None | Between | Collection[str | int]


class RowStore(Protocol):
    def scan(
        self, table: str, where: Mapping[str, Wanted], from_document: str | None = None, only: Sequence[str] = ()
    ) -> Iterator[Row]: ...

    def count(self, table: str, where: Mapping[str, Wanted]) -> int: ...


class SnapshotRows:
    """A condition is a value, a collection of values or a range. On a list it asks whether any item meets it.

    Rows come in the order of their documents' ids, then of their place in the document.
    """

    def __init__(self, layers: Sequence[RowStore], catalog: Catalog) -> None:
        self._layers = layers
        self.catalog = catalog

    def rows(self, table: str, **where: Wanted) -> list[Row]:
        return list(self.scan(table, **where))

    def scan(self, table: str, **where: Wanted) -> Iterator[Row]:
        return self._merged(table, where)

    def select(self, table: str, columns: Sequence[str], **where: Wanted) -> Iterator[Row]:
        """As `scan`, with only these columns and `doc_id`."""
        return self._merged(table, where, only=columns)

    def count(self, table: str, **where: Wanted) -> int:
        return sum(layer.count(table, where) for layer in self._layers)

    def page(self, table: str, after: str | None, limit: int, **where: Wanted) -> tuple[list[Row], str | None]:
        """The rows after a cursor, and the cursor of the next page if there is one.

        A cursor names a place in a document, so in a later snapshot it skips and repeats no unchanged document's row.
        """
        place, _, doc_id = (after or "0:").partition(":")
        if not (place.isascii() and place.isdecimal() and len(place) < 10):
            raise UsageError("the cursor is not one that a page gave")
        placed = (
            (number, row)
            for document, rows in groupby(self._merged(table, where, doc_id), _DOCUMENT)
            for number, row in islice(enumerate(rows), int(place) if document == doc_id else 0, None)
        )
        rows = [row for _, row in islice(placed, limit)]
        following = next(placed, None)
        return rows, following and f"{following[0]}:{following[1]['doc_id']}"

    def text(self, doc_id: str, start: int = 0, end: int | None = None) -> str:
        first = start // TEXT_PART
        parts = self.scan("texts", doc_id=doc_id, part=Between(first, end and end // TEXT_PART))
        before = first * TEXT_PART
        return "".join(part["text"] for part in parts)[start - before : end and end - before]

    def _merged(
        self, table: str, where: Mapping[str, Wanted], from_document: str | None = None, only: Sequence[str] = ()
    ) -> Iterator[Row]:
        found = [layer.scan(table, where, from_document, only) for layer in self._layers]
        return found[0] if len(found) == 1 else heapq.merge(*found, key=_DOCUMENT)
