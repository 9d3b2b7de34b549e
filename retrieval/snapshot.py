"""Opens one generation of the snapshot. All its files are opened at once, so it outlives their removal."""

import mmap
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from ontology.catalog import Catalog
from retrieval.lexical import LexicalIndex
from retrieval.manifest import CHUNK_INDEX, DRUG_NAMES_FILE, HIDDEN_FILE, ROWS_FILE, TRIAL_INDEX
from retrieval.manifest import Manifest as Manifest
from retrieval.manifest import read_manifest as read_manifest
from retrieval.rows import Between as Between
from retrieval.rows import LayerRows
from retrieval.rows import SnapshotRows as SnapshotRows
from schemas.errors import MedkgError

if TYPE_CHECKING:
    from retrieval.arrays import ChunkArrays

Result = TypeVar("Result")
_REMEMBERED = 512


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
        self.ancestors = lru_cache(1 << 15)(self.catalog.ancestors)
        self.chunk_index = LexicalIndex(generation / CHUNK_INDEX)
        self.trial_index = LexicalIndex(generation / TRIAL_INDEX)
        self._files = [_mapped(folder / layer.folder) for layer in manifest.layers]
        self._drug_names = (generation / DRUG_NAMES_FILE).read_text("utf-8")
        self._memory: OrderedDict[Hashable, Any] = OrderedDict()
        self._memory_lock = Lock()

    @property
    def drug_names(self) -> list[str]:
        return self._drug_names.split()

    def remembered(
        self, key: Hashable, compute: Callable[[], Result], keep: Callable[[Result], bool] | None = None
    ) -> Result:
        """The cache, which holds what was used last and goes with its snapshot."""
        with self._memory_lock:
            if key in self._memory:
                self._memory.move_to_end(key)
                return cast(Result, self._memory[key])
        result = compute()
        if keep and not keep(result):
            return result
        with self._memory_lock:
            self._memory[key] = result
            if len(self._memory) > _REMEMBERED:
                self._memory.popitem(last=False)
        return result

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
