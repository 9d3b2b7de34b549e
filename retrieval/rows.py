"""The snapshot's rows: one table at a time, by the values of its columns."""

import heapq
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Protocol

import msgspec

from ontology.catalog import Catalog
from schemas.errors import UsageError

TEXT_PART = 8192  # characters in a row of `texts`, so that a quote is read without its whole document
LIST_TYPE = "JSON_LIST"

# SQLite has neither lists nor booleans; these declared types bring them back.
sqlite3.register_converter(LIST_TYPE, msgspec.json.decode)
sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")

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


class LayerRows:
    def __init__(self, database: sqlite3.Connection, hidden: Collection[str] = ()) -> None:
        self._database = database
        self._lock = Lock()  # threads share the connection's prepared statements
        self.hidden = frozenset(hidden)
        self._types: dict[str, dict[str, str]] = {}

    @classmethod
    def open(cls, file: Path, hidden: Collection[str] = ()) -> "LayerRows":
        address = f"{file.as_uri()}?immutable=1&mode=ro"
        database = sqlite3.connect(
            address, uri=True, detect_types=sqlite3.PARSE_DECLTYPES, check_same_thread=False, cached_statements=512
        )
        database.execute(f"PRAGMA mmap_size = {file.stat().st_size}")
        return cls(database, hidden)

    def scan(
        self, table: str, where: Mapping[str, Wanted], from_document: str | None = None, only: Sequence[str] = ()
    ) -> Iterator[Row]:
        condition, values = self._condition(table, where)
        if from_document:  # rows are stored in the order of their documents
            condition += f" AND rowid >= (SELECT rowid FROM {table} WHERE doc_id >= ? ORDER BY doc_id LIMIT 1)"
            values.append(from_document)
        names = ("doc_id", *only) if only else tuple(self._columns(table))
        at, hidden = names.index("doc_id"), self.hidden
        selected = ", ".join(f"[{name}]" for name in names) if only else "*"
        # Where it gives the same order, the index on the place spares a sort of all rows before the first is read.
        by_place = "start_char" in where and isinstance(where.get("doc_id"), str)
        found = self._fetched(
            f"SELECT {selected} FROM {table} WHERE {condition} ORDER BY {'start_char, ' * by_place}rowid", values
        )
        return (dict(zip(names, row, strict=False)) for row in found if row[at] not in hidden)

    def count(self, table: str, where: Mapping[str, Wanted]) -> int:
        condition, values = self._condition(table, where)
        sql = f"SELECT count(*) FROM {table} WHERE {condition}"
        ((total,),) = self._fetched(sql, values)
        if self.hidden:
            ((hidden,),) = self._fetched(f"{sql} AND doc_id IN {_EACH}", [*values, json.dumps(list(self.hidden))])
            total -= hidden
        return int(total)

    def hidden_chunks(self) -> list[int]:
        found = self._fetched(f"SELECT number FROM chunks WHERE doc_id IN {_EACH}", [json.dumps(list(self.hidden))])
        return [number for (number,) in found]

    def _fetched(self, sql: str, values: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
        """In growing batches, since many readers want only the first few rows."""
        size = 10
        with self._lock:
            cursor = self._database.execute(sql, values)
            batch = cursor.fetchmany(size)
        while len(batch) == size:
            yield from batch
            size = min(2 * size, 640)
            with self._lock:
                batch = cursor.fetchmany(size)
        yield from batch

    def _condition(self, table: str, where: Mapping[str, Wanted]) -> tuple[str, list[Any]]:
        columns = self._columns(table)
        conditions, values = ["true"], []
        for column, wanted in where.items():
            test, given = _test(wanted)
            if columns[column] != LIST_TYPE:
                conditions.append(f"[{column}] {test}")
            elif self._columns(index := list_index(table, column)):
                conditions.append(f"rowid IN (SELECT row FROM {index} WHERE value {test})")
            else:
                conditions.append(f"EXISTS (SELECT 1 FROM json_each({table}.[{column}]) WHERE value {test})")
            values += given
        return " AND ".join(conditions), values

    def _columns(self, table: str) -> dict[str, str]:
        if table not in self._types:
            self._types[table] = dict(self._fetched("SELECT name, type FROM pragma_table_info(?)", [table]))
        return self._types[table]


_EACH = "(SELECT value FROM json_each(?))"


def list_index(table: str, column: str) -> str:
    return f"{table}_holding_{column}"


def _test(wanted: Wanted) -> tuple[str, list[Any]]:
    match wanted:
        case Between(None, None):
            return "IS NOT NULL", []
        case Between(None, high):
            return "<= ?", [high]
        case Between(low, None):
            return ">= ?", [low]
        case Between(low, high):
            return "BETWEEN ? AND ?", [low, high]
        case str() | int() | float() | None:
            return "IS ?", [wanted]
    return f"IN {_EACH}", [json.dumps(list(wanted))]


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


_DOCUMENT = itemgetter("doc_id")
