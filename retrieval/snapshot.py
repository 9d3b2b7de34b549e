"""Opens one generation of the snapshot. All its files are opened at once, so it outlives their removal."""

import mmap
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ontology.catalog import Catalog
from retrieval.lexical import LexicalIndex
from retrieval.manifest import CHUNK_INDEX, HIDDEN_FILE, ROWS_FILE, TRIAL_INDEX
from retrieval.manifest import Manifest as Manifest
from retrieval.manifest import read_manifest as read_manifest
from retrieval.rows import Between as Between
from retrieval.rows import LayerRows
from retrieval.rows import SnapshotRows as SnapshotRows
from schemas.errors import MedkgError

if TYPE_CHECKING:
    from retrieval.arrays import ChunkArrays


class Snapshot(SnapshotRows):
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        if manifest is None:
            raise MedkgError(
                f"{folder.parent} has no usable snapshot; run `med run PATH`, or `med run` to publish again"
            )
        self.manifest = manifest
        generation = folder / manifest.generation
        hidden = msgspec.json.decode((generation / HIDDEN_FILE).read_bytes())
        self.layers = [LayerRows.open(folder / at.folder / ROWS_FILE, hidden[at.folder]) for at in manifest.layers]
        super().__init__(self.layers, Catalog.open(folder / manifest.catalog, shared=True))
        self.chunk_index = LexicalIndex(generation / CHUNK_INDEX)
        self.trial_index = LexicalIndex(generation / TRIAL_INDEX)
        self._files = [_mapped(folder / layer.folder) for layer in manifest.layers]

    @cached_property
    def arrays(self) -> "ChunkArrays":
        from retrieval.arrays import ChunkArrays

        hidden = [number for layer in self.layers for number in layer.hidden_chunks()]
        return ChunkArrays(self.manifest.layers, self._files, hidden)


def _mapped(layer: Path) -> dict[str, mmap.mmap]:
    mapped = {}
    for file in layer.iterdir():
        if file.name != ROWS_FILE and file.stat().st_size:
            with file.open("rb") as stream:
                mapped[file.name] = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    return mapped
