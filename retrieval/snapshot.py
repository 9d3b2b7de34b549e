"""What readers have of the lakehouse: one published state that never changes, safe to share between threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from ontology.catalog import Catalog
from retrieval.lexical import Condition, WordIndex
from retrieval.manifest import Manifest
from retrieval.recent import Recent
from retrieval.rows import RowStore, SnapshotRows
from schemas.errors import MedkgError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from retrieval.arrays import Numbers, Scores

Item = TypeVar("Item")
Result = TypeVar("Result")
_REMEMBERED = 512


class SnapshotUnavailableError(MedkgError):
    """Its server cannot answer now."""


class RankedChunks(Protocol):
    """What ranking reads of chunks. It knows them by numbers, which are consecutive within a document."""

    def traits_of(self, numbers: "Numbers") -> "NDArray[np.void]":
        """As `retrieval.arrays.TRAITS`."""

    def nearest(self, vector: "Scores", conditions: Sequence[Condition], limit: int) -> "tuple[Numbers, Scores]":
        """By cosine, best first."""

    def best_expanded(
        self, terms: "NDArray[np.void]", conditions: Sequence[Condition], limit: int
    ) -> "tuple[Numbers, Scores]":
        """By the product of learned sparse vectors, best first."""

    def vectors(self, numbers: "Numbers") -> "Scores":
        """For a few ascending numbers of embedded chunks."""

    def cosines(self, vector: "Scores", numbers: "Numbers") -> "Scores":
        """For ascending numbers of embedded chunks."""


class Snapshot(SnapshotRows, ABC):
    chunk_index: WordIndex
    trial_index: WordIndex

    def __init__(self, manifest: Manifest, stores: Sequence[RowStore], catalog: Catalog, drug_names: str) -> None:
        super().__init__(stores, catalog)
        self.manifest = manifest
        self.ancestors = lru_cache(1 << 15)(self.catalog.ancestors)
        self._drug_names = drug_names
        self._recent = Recent(_REMEMBERED)

    @property
    @abstractmethod
    def ranked(self) -> RankedChunks: ...

    @property
    def drug_names(self) -> list[str]:
        return self._drug_names.split()

    def each(self, read: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`map`, in few trips to a server. `read` may be tried several times for an item, so it must change nothing."""
        return [read(item) for item in items]

    def remembered(
        self, key: Hashable, compute: Callable[[], Result], keep: Callable[[Result], bool] | None = None, size: int = 1
    ) -> Result:
        """The cache, which goes with its snapshot. A `size` of 1 is about 100 kB."""
        with suppress(KeyError):
            return cast(Result, self._recent[key])
        result = compute()
        if not keep or keep(result):
            self._recent.keep(key, result, size)
        return result
