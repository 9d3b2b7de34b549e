"""One layer's rows, in SQLite."""

import sqlite3
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from retrieval.rows import Between, Row, Wanted

LIST_TYPE = "JSON_LIST"

# SQLite has neither lists nor booleans; these declared types bring them back.
sqlite3.register_converter(LIST_TYPE, msgspec.json.decode)
sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")

_EACH = "(SELECT value FROM json_each(?))"
_IS = "IS ?"
# By whether the low and the high end are given
_RANGES = {(True, True): "BETWEEN ? AND ?", (True, False): ">= ?", (False, True): "<= ?", (False, False): "IS NOT NULL"}

_Tests = tuple[tuple[str, str], ...]  # columns, each with the SQL that follows its name


class LayerRows:
    def __init__(self, database: sqlite3.Connection, hidden: Collection[str] = ()) -> None:
        self._database = database
        self._lock = Lock()  # threads share the connection's prepared statements
        self.hidden = frozenset(hidden)
        self._types: dict[str, dict[str, str]] = {}
        self._statements: dict[Hashable, tuple[str, tuple[str, ...]]] = {}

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
        tests, values = _tests(where)
        shape = table, tests, bool(from_document), tuple(only)
        sql, names = self._statements.get(shape) or self._statements.setdefault(shape, self._statement(*shape))
        found = self._fetched(sql, [*values, from_document] if from_document else values)
        rows = map(dict, map(zip, repeat(names), found))
        return (row for row in rows if row["doc_id"] not in self.hidden) if self.hidden else rows

    def count(self, table: str, where: Mapping[str, Wanted]) -> int:
        tests, values = _tests(where)
        sql = f"SELECT count(*) FROM {table} WHERE {self._condition(table, tests)}"
        ((total,),) = self._fetched(sql, values)
        if self.hidden:
            ((hidden,),) = self._fetched(f"{sql} AND doc_id IN {_EACH}", [*values, _listed(self.hidden)])
            total -= hidden
        return int(total)

    def hidden_chunks(self) -> list[int]:
        found = self._fetched(f"SELECT number FROM chunks WHERE doc_id IN {_EACH}", [_listed(self.hidden)])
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

    def _statement(
        self, table: str, tests: _Tests, from_document: bool, only: tuple[str, ...]
    ) -> tuple[str, tuple[str, ...]]:
        """With the names of its columns."""
        condition = self._condition(table, tests)
        if from_document:  # rows are stored in the order of their documents
            condition += f" AND rowid >= (SELECT rowid FROM {table} WHERE doc_id >= ? ORDER BY doc_id LIMIT 1)"
        names = ("doc_id", *only) if only else tuple(self._columns(table))
        selected = ", ".join(f"[{name}]" for name in names)
        # Where it gives the same order, the index on the place spares a sort of all rows before the first is read.
        by_place = "start_char" in dict(tests) and ("doc_id", _IS) in tests
        return f"SELECT {selected} FROM {table} WHERE {condition} ORDER BY {'start_char, ' * by_place}rowid", names

    def _condition(self, table: str, tests: _Tests) -> str:
        columns, conditions = self._columns(table), ["true"]
        for column, test in tests:
            if columns[column] != LIST_TYPE:
                conditions.append(f"[{column}] {test}")
            elif self._columns(index := list_index(table, column)):
                conditions.append(f"rowid IN (SELECT row FROM {index} WHERE value {test})")
            else:
                conditions.append(f"EXISTS (SELECT 1 FROM json_each({table}.[{column}]) WHERE value {test})")
        return " AND ".join(conditions)

    def _columns(self, table: str) -> dict[str, str]:
        if table not in self._types:
            self._types[table] = dict(self._fetched("SELECT name, type FROM pragma_table_info(?)", [table]))
        return self._types[table]


def list_index(table: str, column: str) -> str:
    return f"{table}_holding_{column}"


def _listed(values: Collection[str | int]) -> str:
    """For `_EACH`."""
    return msgspec.json.encode(list(values)).decode()


def _tests(where: Mapping[str, Wanted]) -> tuple[_Tests, list[Any]]:
    """With the values for their placeholders."""
    tests, values = [], list[Any]()
    for column, wanted in where.items():
        if wanted is None or isinstance(wanted, (str, int, float)):
            tests.append((column, _IS))
            values.append(wanted)
        elif isinstance(wanted, Between):
            tests.append((column, _RANGES[wanted.low is not None, wanted.high is not None]))
            values += [end for end in wanted if end is not None]
        else:
            tests.append((column, f"IN {_EACH}"))
            values.append(_listed(wanted))
    return tuple(tests), values
