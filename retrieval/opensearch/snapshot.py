"""The live revision in OpenSearch. A reader needs no other access: the catalog comes from there too."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from retrieval.opensearch.chunks import ServerChunks
from retrieval.opensearch.reads import Reads, trying
from retrieval.opensearch.rows import PackedRows
from retrieval.opensearch.server import connect
from retrieval.opensearch.states import fetch_catalog, live_state, read_file
from retrieval.opensearch.words import ServerIndex
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError
from schemas.home import Home

Item = TypeVar("Item")
Result = TypeVar("Result")


class OpenSearchSnapshot(Snapshot):
    def __init__(self, home: Home) -> None:
        settings = home.settings.snapshot
        server = connect(settings)
        if (state := live_state(server)) is None:
            raise MedkgError(
                f"{settings.url} has no usable snapshot with the prefix {settings.prefix}; "
                "run `med run PATH`, or `med stage publish` to publish again"
            )
        self._reads = reads = Reads(server, state)
        catalog = fetch_catalog(home, server, state.revision, state.manifest.catalog)
        drug_names = b"".join(read_file(server, state.revision, "drug_names")).decode()
        super().__init__(state.manifest, [PackedRows(reads)], catalog, drug_names)
        self.chunk_index = index = ServerIndex(reads, "chunks", state.manifest.chunks)
        self.trial_index = ServerIndex(reads, "trials", state.trials)
        self._ranked = ServerChunks(reads, index)

    @property
    def ranked(self) -> ServerChunks:
        return self._ranked

    def each(self, read: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return self._reads.each(read, items)

    def remembered(
        self, key: Hashable, compute: Callable[[], Result], keep: Callable[[Result], bool] | None = None, size: int = 1
    ) -> Result:
        with trying(None):  # what is kept must not rest on a trial's empty answers
            return super().remembered(key, compute, keep, size)
