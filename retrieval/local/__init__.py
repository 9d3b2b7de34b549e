"""One generation of the snapshot in a folder. All its files are opened at once, so it outlives their removal."""

import mmap
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ontology.catalog import Catalog
from retrieval.local.rows import LayerRows
from retrieval.local.words import LexicalIndex
from retrieval.manifest import CHUNK_INDEX, DRUG_NAMES_FILE, HIDDEN_FILE, ROWS_FILE, TRIAL_INDEX, read_manifest
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError

if TYPE_CHECKING:
    from retrieval.local.chunks import ChunkArrays


class LocalSnapshot(Snapshot):
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        if manifest is None:
            raise MedkgError(
                f"{folder.parent} has no usable snapshot; run `med run PATH`, or `med run` to publish again"
            )
        generation = folder / manifest.generation
        hidden = msgspec.json.decode((generation / HIDDEN_FILE).read_bytes())
        self.layers = [LayerRows.open(folder / at.folder / ROWS_FILE, hidden[at.folder]) for at in manifest.layers]
        catalog = Catalog.open(folder / manifest.catalog)
        super().__init__(manifest, self.layers, catalog, (generation / DRUG_NAMES_FILE).read_text("utf-8"))
        self.chunk_index = LexicalIndex(generation / CHUNK_INDEX)
        self.trial_index = LexicalIndex(generation / TRIAL_INDEX)
        self._files = [_mapped(folder / layer.folder) for layer in manifest.layers]

    @cached_property
    def ranked(self) -> "ChunkArrays":
        from retrieval.local.chunks import ChunkArrays

        hidden = [number for layer in self.layers for number in layer.hidden_chunks()]
        return ChunkArrays(self.manifest.layers, self._files, hidden, self.chunk_index)


def _mapped(layer: Path) -> dict[str, mmap.mmap]:
    mapped = {}
    for file in layer.iterdir():
        if file.name != ROWS_FILE and file.stat().st_size:
            with file.open("rb") as stream:
                mapped[file.name] = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    return mapped
