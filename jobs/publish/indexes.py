"""Chunks and trials as the word indexes take them, and the arrays that ranking reads of a local layer."""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import resources
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jobs.progress import progress
from jobs.publish.context import add_context
from jobs.publish.rows import write_table
from lakehouse.sql import Views
from retrieval.arrays import TRAITS
from retrieval.filters import chunk_tags, work_key
from retrieval.intents import served_intents
from retrieval.lexical import Entry
from retrieval.local.expansions import invert
from retrieval.local.vectors import APPROXIMATE_FROM, encode_vectors
from retrieval.local.words import LexicalWriter
from retrieval.manifest import CODES_FILE, TERMS_FILE, TRAITS_FILE, VECTORS_FILE
from retrieval.rows import Row, SnapshotRows
from schemas.documents import CELL_SEPARATOR
from schemas.identity import digest

_CHUNK_COLUMNS = {
    "number": "INTEGER PRIMARY KEY",
    "doc_id": "TEXT",
    "chunk_id": "TEXT",
    "path": "TEXT",
    "start_char": "INTEGER",
    "end_char": "INTEGER",
    "tokens": "INTEGER",
    "header": "TEXT",
    "embedded": "BOOLEAN",
}


class IndexedChunk(NamedTuple):
    entry: Entry
    row: list[Any]
    traits: tuple[int, ...]
    vector: bytes | None
    terms: bytes | None


def indexed_chunks(views: Views, written: SnapshotRows, first: int, encoder: str | None) -> Iterator[IndexedChunk]:
    """Numbers them from `first`."""
    ancestors = cache(written.catalog.ancestors)

    def classes_of(concepts: set[str]) -> set[str]:
        return set[str]().union(*map(ancestors, concepts))

    sql = resources.files("jobs.publish").joinpath("chunks.sql").read_text("utf-8")
    numbered = enumerate(views.stream(sql, {"encoder": encoder}), first)
    for doc_id, chunks in groupby(numbered, lambda at: at[1]["doc_id"]):
        (document,) = written.rows("documents", doc_id=doc_id)
        work, order = work_key(document["work_id"]), int(digest(doc_id)[:8], 16) << 32
        siblings = list(chunks)
        subjects = classes_of(add_context([chunk for _, chunk in siblings], document, written))
        for place, (number, chunk) in enumerate(siblings):
            concepts, tags = chunk["concepts"], chunk_tags(document, chunk)
            keys = {"concepts": concepts, "tags": tags, "classes": classes_of(set(concepts)), "subjects": subjects}
            intents = served_intents(chunk["path"], tuple(chunk["facet_types"] or ()))
            chunk |= {"number": number, "embedded": bool(chunk["vector"])}
            yield IndexedChunk(
                Entry(doc_id, _words(document, chunk), keys, number, document["year"]),
                [chunk[column] for column in _CHUNK_COLUMNS],
                (work, order | chunk["start_char"], intents, chunk["embedded"], place, len(siblings)),
                chunk["vector"],
                chunk["terms"],
            )


def write_chunk_rows(database: sqlite3.Connection, rows: Iterable[list[Any]]) -> None:
    write_table(database, "chunks", _CHUNK_COLUMNS, rows, ("chunk_id",))


def write_chunks(
    views: Views,
    database: sqlite3.Connection,
    written: SnapshotRows,
    index: LexicalWriter,
    folder: Path,
    first: int,
    encoder: str | None,
) -> int:
    """Into a local layer. Returns how many there are."""
    total = int(views.value("SELECT count(*) FROM chunks"))
    traits, expanded = np.zeros(total, TRAITS), dict[int, bytes]()

    def rows() -> Iterator[list[Any]]:
        for place, chunk in enumerate(indexed_chunks(views, written, first, encoder)):
            index.add(chunk.entry)
            traits[place] = chunk.traits
            if chunk.vector:
                vectors.seek(place * len(chunk.vector))
                vectors.write(chunk.vector)
            if chunk.terms:
                expanded[place] = chunk.terms
            yield chunk.row
            bar.update()

    with (folder / VECTORS_FILE).open("wb") as vectors, progress("publish", total, "chunks") as bar:
        write_chunk_rows(database, rows())
        if len(embedded := np.flatnonzero(traits["embedded"])):  # chunks with no vector get zeros
            vectors.truncate(vectors.tell() // (embedded[-1] + 1) * total)
    traits.tofile(folder / TRAITS_FILE)
    if len(embedded) >= APPROXIMATE_FROM:
        stored = np.memmap(folder / VECTORS_FILE, "<f4", "r").reshape(total, -1)
        (folder / CODES_FILE).write_bytes(encode_vectors(stored, traits["embedded"]))
    if expanded:
        (folder / TERMS_FILE).write_bytes(invert(expanded))
    return total


def _words(document: Row, chunk: Row) -> dict[str, str | None]:
    lines = chunk["text"].split("\n")
    return {
        "text": "\n".join(line for line in lines if CELL_SEPARATOR not in line),
        "rows": "\n".join([chunk["header"] or "", *(line for line in lines if CELL_SEPARATOR in line)]),
        "title": document["title"],
        **{field: chunk[field] for field in ("path", "facets", "names")},
    }


def trial_entries(written: SnapshotRows) -> Iterator[Entry]:
    for study in written.scan("studies"):
        stated = (
            term["name"] for term in written.scan("stated_terms", doc_id=study["doc_id"]) if term["kind"] != "reference"
        )
        names = filter(None, [study["study_id"], study["title"], study["acronym"], *stated])
        yield Entry(study["doc_id"], {"names": " ; ".join(names)}, {})
