"""Reading the snapshot: a folder that `publish` writes whole, and that is never changed afterwards."""

import json
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from retrieval.lexical import LexicalIndex
from schemas.errors import MedkgError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LAYOUT = 1  # raised when the files change; a snapshot of another layout is rebuilt, not migrated
MANIFEST_FILE = "current.json"
ROWS_FILE = "rows.sqlite"
CHUNK_INDEX = "chunk_index"
TRIAL_INDEX = "trial_index"
VECTORS_FILE = "vectors.f32"
VECTOR_CHUNKS_FILE = "vector_chunks.i64"

# SQLite has neither lists nor booleans; these declared types bring them back.
sqlite3.register_converter("JSON_LIST", json.loads)
sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")


class Manifest(Struct):
    layout: int
    generation: str  # the folder
    watermark: str  # of the lakehouse state that it shows
    published_at: str
    chunks: int
    vectors: int
    encoder: str | None
    size: int  # of its files, by which one that was cut short or lost is noticed


def folder_size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def read_manifest(folder: Path) -> Manifest | None:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return (
        manifest if manifest.layout == LAYOUT and manifest.size == folder_size(folder / manifest.generation) else None
    )


class Snapshot:
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        if manifest is None:
            raise MedkgError(
                f"{folder.parent} has no usable snapshot; run `med run PATH`, or `med run` to publish again"
            )
        self.manifest = manifest
        self._folder = folder / manifest.generation
        address = f"{(self._folder / ROWS_FILE).as_uri()}?immutable=1&mode=ro"
        self._rows = sqlite3.connect(address, uri=True, detect_types=sqlite3.PARSE_DECLTYPES)
        self._rows.row_factory = sqlite3.Row

    @cached_property
    def chunk_index(self) -> LexicalIndex:
        return LexicalIndex(self._folder / CHUNK_INDEX)

    @cached_property
    def trial_index(self) -> LexicalIndex:
        return LexicalIndex(self._folder / TRIAL_INDEX)

    @cached_property
    def vector_chunks(self) -> "NDArray[np.int64]":
        """The numbers of the embedded chunks, ascending."""
        import numpy as np

        return np.fromfile(self._folder / VECTOR_CHUNKS_FILE, "<i8")

    def rows(self, table: str, **equal: str | int) -> list[dict[str, Any]]:
        return list(self.scan(table, **equal))

    def scan(self, table: str, **equal: str | int) -> Iterator[dict[str, Any]]:
        """In the order published: by document, then by place in it."""
        conditions = " AND ".join(f"{column} = :{column}" for column in equal) or "true"
        return map(dict, self._rows.execute(f"SELECT * FROM {table} WHERE {conditions} ORDER BY rowid", equal))

    def text(self, doc_id: str) -> str:
        return str(self.rows("texts", doc_id=doc_id)[0]["text"])

    def cosines(self, vector: "NDArray[np.float32]") -> "NDArray[np.float32]":
        """One for each of `vector_chunks`."""
        import numpy as np

        vectors = np.memmap(self._folder / VECTORS_FILE, "<f4", "r", shape=(len(self.vector_chunks), len(vector)))
        return np.asarray(vectors @ vector)
