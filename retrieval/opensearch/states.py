"""What the snapshot is made of in OpenSearch.

A generation is four indexes, filled from nothing. Each publish then adds a revision to it. Nothing that a reader can
see is ever changed: an OpenSearch document counts from the revision `since` and before the revision `until`, and every
read names its revision. The aliases, whose filter does the same, are moved in one step to make a revision live.
"""

import base64
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from ontology.catalog import Catalog
from retrieval.manifest import LAYOUT, Manifest
from retrieval.opensearch.server import Json, Server, hits_of
from schemas.home import Home

FOREVER = 2**31 - 1
CONTENTS = ("rows", "chunks", "trials")
KINDS = (*CONTENTS, "files")  # the last has the states, the catalog and the batches to load
_PART_BYTES = 8 << 20


class Revision(Struct, frozen=True):
    generation: str
    number: int

    def index(self, *kinds: str) -> str:
        return ",".join(f"{self.generation}-{kind}" for kind in kinds)

    @property
    def visible(self) -> list[Json]:
        return [{"range": {"since": {"lte": self.number}}}, {"range": {"until": {"gt": self.number}}}]

    @property
    def state_path(self) -> str:
        return f"{self.index('files')}/_doc/state-{self.number}"


class State(Struct, frozen=True):
    revision: Revision
    manifest: Manifest  # its size is in OpenSearch documents
    form: str  # a revision is added only to a generation with the same
    shards: int
    trials: int
    lakehouse: str
    live_from: datetime


def live_state(server: Server) -> State | None:
    reply = server.find("POST", f"{server.settings.prefix}-files/_search", {"query": {"term": {"kind": "state"}}})
    stored = [hit["_source"]["state"] for hit in hits_of(reply or {})]
    return msgspec.convert(stored[0], State) if stored and stored[0]["manifest"]["layout"] == LAYOUT else None


def file_parts(revision: Revision, name: str, content: bytes) -> Iterator[tuple[str, str, Json]]:
    starts = range(0, len(content) or 1, _PART_BYTES)
    for part, start in enumerate(starts):
        packed = zlib.compress(content[start : start + _PART_BYTES], 1)
        yield revision.index("files"), f"{name}-{part}", {"kind": "file", "parts": len(starts), "content": packed}


def read_file(server: Server, revision: Revision, name: str) -> Iterator[bytes]:
    part, parts = 0, 1
    while part < parts:
        stored = server.request("GET", f"{revision.index('files')}/_doc/{name}-{part}")["_source"]
        part, parts = part + 1, stored["parts"]
        yield zlib.decompress(base64.b64decode(stored["content"]))


def catalog_copy(home: Home, name: str) -> Path:
    """Where this machine keeps the catalog that it fetched."""
    (folder := home.folder / "opensearch").mkdir(parents=True, exist_ok=True)
    return folder / name


def fetch_catalog(home: Home, server: Server, revision: Revision, name: str) -> Catalog:
    file = catalog_copy(home, name)
    with FileLock(file.with_name("fetch.lock")):
        if not file.exists():
            with (draft := file.with_name("draft")).open("wb") as stream:
                stream.writelines(read_file(server, revision, "catalog"))
            draft.replace(file)
        for other in set(file.parent.glob("*.sqlite")) - {file}:
            other.unlink()
        return Catalog.open(file)
