"""Compares the snapshot, row by row, with the views that it was published from."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby, zip_longest
from operator import itemgetter

from jobs.publish import watermark
from jobs.publish.rows import ROW_TABLES
from lakehouse.sql import Views
from retrieval.local import LocalSnapshot
from retrieval.manifest import MANIFEST_FILE
from retrieval.opening import live_manifest, open_snapshot
from retrieval.snapshot import Snapshot
from schemas.home import Home

_REBUILD = "run `med stage publish --rebuild`"
_TEXTS = "SELECT doc_id, sha256(text) AS digest FROM live_documents WHERE text <> '' ORDER BY doc_id"


def check(home: Home, views: Views, checked: Counter[str]) -> Iterator[str]:
    """A folder that has never been published has no projection to check. A server is named in order to have one."""
    if live_manifest(home) is None:
        if home.settings.snapshot.backend == "opensearch":
            yield f"{home.settings.snapshot.url} has no snapshot of this release; run `med stage publish`"
        elif (home.snapshot_folder / MANIFEST_FILE).exists():
            yield "the snapshot is damaged, or of another release; run `med stage publish`"
        return
    snapshot = open_snapshot(home)
    if snapshot.manifest.watermark != watermark(views):
        yield "the snapshot is behind the lakehouse; run `med stage publish`"
        return
    for table, (sql, _) in ROW_TABLES.items():
        for expected, found in zip_longest(views.stream(sql), snapshot.scan(table)):
            checked["snapshot rows"] += 1
            if not (expected and found and expected.items() <= found.items()):
                yield f"the snapshot's {table} differ from the lakehouse's; {_REBUILD}"
                break
    texts = (
        {"doc_id": doc_id, "digest": sha256("".join(part["text"] for part in parts).encode()).hexdigest()}
        for doc_id, parts in groupby(snapshot.scan("texts"), itemgetter("doc_id"))
    )
    if any(expected != found for expected, found in zip_longest(views.stream(_TEXTS), texts)):
        yield f"the snapshot's texts differ from the lakehouse's; {_REBUILD}"
    chunks = views.value("SELECT count(*) FROM chunks")
    if {snapshot.count("chunks"), snapshot.chunk_index.size} != {chunks} or not _is_whole(home, snapshot):
        yield f"the snapshot's indexes do not hold the lakehouse's {chunks:,} chunks; {_REBUILD}"


def _is_whole(home: Home, snapshot: Snapshot) -> bool:
    if isinstance(snapshot, LocalSnapshot):
        return int(snapshot.ranked.live.sum()) == snapshot.manifest.chunks
    from jobs.publish.opensearch.counts import is_whole
    from retrieval.opensearch.server import connect
    from retrieval.opensearch.states import live_state

    server = connect(home.settings.snapshot)
    state = live_state(server)
    return state is not None and is_whole(server, state)
