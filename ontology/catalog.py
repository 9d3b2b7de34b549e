"""Reads a compiled catalog. Nothing is loaded until it is asked for, so opening one costs a few milliseconds.

The concepts that look-ups return are shared, and must not be changed.
"""

import sqlite3
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

import msgspec

from ontology.vocabularies.curies import curie
from ontology.words import WORD, name_key, spelled
from schemas.concepts import Concept

if TYPE_CHECKING:
    import pyarrow as pa

_decode = msgspec.msgpack.Decoder(Concept).decode
_RECENT_LOOK_UPS = 2048


def _rows(database: sqlite3.Connection, lock: Lock, query: str, *values: object) -> list[Any]:
    with lock:  # threads share the connection's prepared statements (CPython issue 118172)
        return database.execute(query, values).fetchall()


def _concepts(rows: Callable[..., list[Any]], query: str, *values: object) -> tuple[Concept, ...]:
    return tuple([_decode(record) for (record,) in rows(query, *values)])


class Catalog:
    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path = path
        self._database = database
        self._rows = partial(_rows, database, Lock())
        self._concepts = lru_cache(_RECENT_LOOK_UPS)(partial(_concepts, self._rows))

    @classmethod
    def open(cls, path: Path) -> Self:
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        return cls(path, sqlite3.connect(address, uri=True, check_same_thread=False))

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM concepts")[0][0])

    def __iter__(self) -> Iterator[Concept]:
        """In order of precedence, as `merge` takes its base. Not for two threads at once."""
        return (_decode(record) for (record,) in self._database.execute("SELECT record FROM concepts ORDER BY number"))

    def get(self, code: str) -> Concept | None:
        """The concept with this id or exact code. A retired code gives its replacement."""
        return next(iter(self._with_code(code, cross_references=False)), None)

    def with_code(self, code: str) -> list[Concept]:
        """What `get` finds, then the concepts that only refer to the code."""
        return self._with_code(code, cross_references=True)

    def with_key(self, key: int) -> list[Concept]:
        query = "SELECT record FROM names JOIN concepts USING (number) WHERE key = ? ORDER BY number"
        return list(self._concepts(query, key))

    def search(self, query: str, limit: int = 10) -> list[Concept]:
        """Concepts with that code or name; then those with a name that holds every word of it, shortest first."""
        from ontology.linking.candidates import ranked_candidates

        if not spelled(query):
            return []
        found = self.with_code(query.strip()) if ":" in query else []
        found += (candidate.concept for candidate in ranked_candidates(query, self, in_prose=False))
        found += self.with_key(name_key(query))
        if len({concept.concept_id for concept in found}) < limit:
            found += self._holding_words(query, limit)
        return list({concept.concept_id: concept for concept in found}.values())[:limit]

    def ancestors(self, code: str) -> tuple[str, ...]:
        """Ids of the concept itself and all above it; none for an unknown code."""
        return concept.ancestors if (concept := self.get(code)) else ()

    def children(self, concept_id: str) -> list[str]:
        query = "SELECT concept_id FROM children WHERE parent_id = ? ORDER BY concept_id"
        return [child for (child,) in self._rows(query, concept_id)]

    def descendants(self, code: str) -> tuple[str, ...]:
        """Ids of the concept itself and all below it; none for an unknown code."""
        if not (concept := self.get(code)):
            return ()
        query = (
            "WITH RECURSIVE below(id) AS (SELECT ? UNION SELECT concept_id FROM children JOIN below ON parent_id = id) "
            "SELECT id FROM below ORDER BY id"
        )
        return tuple(concept_id for (concept_id,) in self._rows(query, concept.concept_id))

    def concept_table(self) -> "pa.Table":
        return self._table("concepts")

    def ancestor_table(self) -> "pa.Table":
        return self._table("ancestors")

    @cached_property
    def key_filter(self) -> bytes:
        return self._part("key_filter")

    def _with_code(self, code: str, cross_references: bool) -> list[Concept]:
        query = (
            "SELECT record FROM codes JOIN concepts USING (number) "
            "WHERE curie IN (?1, ?2) AND is_cross_reference <= ?3 "
            "GROUP BY number ORDER BY min(is_cross_reference), concept_id != ?1, number"
        )
        return list(self._concepts(query, code, curie(code), cross_references))

    def _holding_words(self, query: str, limit: int) -> list[Concept]:
        import pyarrow.compute as pc

        names = self._names
        for word in sorted(WORD.findall(query.lower()), key=len, reverse=True):  # the longest rules out most
            names = names.filter(pc.match_substring(names["name"], word))
        shortest = names["number"].take(pc.sort_indices(pc.utf8_length(names["name"]))).unique()[:limit]
        return [self._concepts("SELECT record FROM concepts WHERE number = ?", n)[0] for n in shortest.to_pylist()]

    @cached_property
    def _names(self) -> "pa.RecordBatch":
        import pyarrow as pa
        import pyarrow.compute as pc

        synonyms = self.concept_table()["synonyms"].combine_chunks()
        return pa.record_batch({"name": pc.utf8_lower(synonyms.flatten()), "number": synonyms.value_parent_indices()})

    def _part(self, name: str) -> bytes:
        return bytes(self._rows("SELECT content FROM parts WHERE name = ?", name)[0][0])

    def _table(self, name: str) -> "pa.Table":
        import pyarrow as pa

        return pa.ipc.open_stream(self._part(name)).read_all()
