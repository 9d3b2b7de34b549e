"""Writes concepts to the read-only file that `Catalog` opens."""

import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from string import ascii_lowercase

import msgspec
import numpy as np
import pyarrow as pa

from ontology.key_filter import build_filter
from ontology.words import name_key
from schemas.concepts import Concept

_TEXTS = pa.list_(pa.string())
CONCEPT_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("concept_id", "family", "label", "vocabulary"), pa.string()),
        **dict.fromkeys(("synonyms", "codes", "parents"), _TEXTS),
    }
)
_BATCH = 20_000


def compile_catalog(concepts: Sequence[Concept], path: Path) -> None:
    """The file appears whole or not at all, so several processes may compile to one path."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(Path(__file__).with_name("catalog.sql").read_text())
            _fill(database, concepts)
            database.commit()
        draft.replace(path)


def _fill(database: sqlite3.Connection, concepts: Sequence[Concept]) -> None:
    records = map(msgspec.msgpack.Encoder().encode, concepts)
    database.executemany(
        "INSERT INTO concepts VALUES (?, ?, ?, ?)",
        (
            (n, c.concept_id, zlib.crc32(record), record)
            for n, (c, record) in enumerate(zip(concepts, records, strict=True))
        ),
    )
    names = np.fromiter(_keyed_names(concepts), dtype=[("key", np.int64), ("number", np.int64)])
    names = names[np.argsort(names["key"], kind="stable")]  # SQLite takes sorted rows several times faster
    database.executemany(
        "INSERT INTO names VALUES (?, ?)", zip(names["key"].tolist(), names["number"].tolist(), strict=True)
    )
    database.executemany(
        "INSERT OR IGNORE INTO codes VALUES (?, ?, ?)",
        ((code.curie, int(code.relation == "cross_reference"), n) for n, c in enumerate(concepts) for code in c.codes),
    )
    database.executemany(
        "INSERT INTO children VALUES (?, ?)", ((parent, c.concept_id) for c in concepts for parent in c.parents)
    )
    batches = [concepts[start : start + _BATCH] for start in range(0, len(concepts) + 1, _BATCH)]
    parts = {
        "key_filter": build_filter(names["key"]),
        "concepts": _packed(map(concept_rows, batches)),
        "ancestors": _packed(map(_ancestor_rows, batches)),
    }
    database.executemany("INSERT INTO parts VALUES (?, ?)", parts.items())


def _keyed_names(concepts: Sequence[Concept]) -> Iterator[tuple[int, int]]:
    # As names, a lone letter or a numeral such as "II" would match in every table.
    meaningless = {name_key(text) for text in ("", *ascii_lowercase, *map(str, range(100)))}
    for number, concept in enumerate(concepts):
        for key in {name_key(name.text) for name in concept.synonyms}:
            if key not in meaningless:
                yield key, number


def concept_rows(concepts: Sequence[Concept]) -> pa.Table:
    columns: list[list[object]] = [[] for _ in CONCEPT_SCHEMA]
    for concept in concepts:
        row = (concept.concept_id, concept.family, concept.label, concept.vocabulary)
        lists = (list(dict.fromkeys(name.text for name in concept.synonyms)), concept.exact_codes, concept.parents)
        for column, value in zip(columns, (*row, *lists), strict=True):
            column.append(value)
    return pa.table(columns, schema=CONCEPT_SCHEMA)


def _ancestor_rows(concepts: Sequence[Concept]) -> pa.Table:
    ancestors = pa.array([concept.ancestors for concept in concepts], _TEXTS)
    ids = pa.array([concept.concept_id for concept in concepts], pa.string())
    return pa.table({"concept_id": ids.take(ancestors.value_parent_indices()), "ancestor_id": ancestors.values})


def _packed(tables: Iterator[pa.Table]) -> bytes:
    table = pa.concat_tables(tables)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
