"""The snapshot against the lakehouse."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from jobs.publish import watermark
from jobs.publish.rows import ROW_TABLES
from lakehouse.sql import Views
from retrieval.manifest import MANIFEST_FILE, read_manifest
from retrieval.snapshot import Snapshot
from schemas.home import Home


def check(home: Home, views: Views, checked: Counter[str]) -> Iterator[str]:
    """A home that has never been published has no projection to check."""
    if read_manifest(home.snapshot_folder) is None:
        if (home.snapshot_folder / MANIFEST_FILE).exists():
            yield "the snapshot is damaged, or of another release; run `med stage publish`"
        return
    snapshot = Snapshot(home.snapshot_folder)
    if snapshot.manifest.watermark != watermark(views):
        yield "the snapshot is behind the lakehouse; run `med stage publish`"
        return
    rebuild = f"delete {home.snapshot_folder} and run `med stage publish`"
    for table, (sql, _) in ROW_TABLES.items():
        for expected, found in zip_longest(views.stream(sql), snapshot.scan(table)):
            checked["snapshot rows"] += 1
            if not (expected and found and expected.items() <= found.items()):
                yield f"the snapshot's {table} differ from the lakehouse's; {rebuild}"
                break
    chunks = views.value("SELECT count(*) FROM chunks")
    if any(
        snapshot.text(row["doc_id"]) != row["text"] for row in views.stream("SELECT doc_id, text FROM live_documents")
    ):
        yield f"the snapshot's texts differ from the lakehouse's; {rebuild}"
    if {snapshot.count("chunks"), snapshot.chunk_index.size, int(snapshot.arrays.live.sum())} != {chunks}:
        yield f"the snapshot's indexes do not hold the lakehouse's {chunks:,} chunks; {rebuild}"
