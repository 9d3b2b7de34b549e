"""The vectors that are already stored for a text, found without reading the whole table for every batch."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from lakehouse.store import Lakehouse
from schemas.documents import Embedding

# The first four bytes of each file's hashes, sorted. A file never changes, so a worker reads it once.
_known: dict[str, NDArray[np.uint32]] = {}


def stored_vectors(lake: Lakehouse, hashes: Collection[str]) -> dict[str, bytes]:
    files, wanted = lake.files(Embedding), _beginnings(hashes)
    for file in _known.keys() - set(files):
        del _known[file]
    likely = [file for file in files if _may_hold(lake, file, wanted)]
    found = lake.scan_files(Embedding, likely, input_hash=hashes).to_table()
    return dict(zip(found["input_hash"].to_pylist(), found["vector"].to_pylist(), strict=True))


def _may_hold(lake: Lakehouse, file: str, wanted: NDArray[np.uint32]) -> bool:
    if file not in _known:
        hashes = lake.dataset(Embedding, [file]).to_table(columns=["input_hash"])["input_hash"]
        _known[file] = _beginnings(hashes.to_pylist())
    return bool((_known[file].searchsorted(wanted, "right") > _known[file].searchsorted(wanted)).any())


def _beginnings(hashes: Iterable[str]) -> NDArray[np.uint32]:
    return np.sort(np.frombuffer(bytes.fromhex("".join(each[:8] for each in hashes)), np.uint32))
