"""What a document of each source takes to store and to embed, and what planning a stage costs on a long ledger.

python -m benchmarks.capacity HOME [DOCUMENTS]; the home must be embedded, and is only read.
"""

import multiprocessing
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.encoder import Encoder, open_encoder
from lakehouse.batches import Shard, pending_work
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES
from schemas.home import find_home
from schemas.ledger import LedgerEntry

_COUNTS = """
    SELECT source, count(DISTINCT doc_id), sum(row_count) FILTER (stage = 'embed'), sum(row_count)
    FROM live_attempts GROUP BY source ORDER BY source
"""
_LIVE_ROWS = """
    COPY (SELECT * FROM stored_{} SEMI JOIN (SELECT * FROM live WHERE source = '{}') USING (version_id, attempt_id))
    TO '{}' (COMPRESSION zstd)
"""
_SAMPLE = (
    "SELECT text FROM chunks SEMI JOIN (FROM live WHERE source = ?) USING (doc_id) ORDER BY md5(chunk_id) LIMIT 100"
)
# Each copy is other documents, with all stages done but the last.
_COPIES = """
    SELECT entry.* REPLACE (left(md5(version_id || copy), length(version_id)) AS version_id, doc_id || copy AS doc_id)
    FROM stored_ledger AS entry SEMI JOIN live_attempts USING (version_id, attempt_id), range({}) AS copies(copy)
    WHERE stage <> 'embed'
"""


def encoding_seconds(views: Views, encoder: Encoder, source: str) -> float:
    """The mean CPU time of a chunk, in a fixed sample."""
    texts = [text for (text,) in views.query(_SAMPLE, [source]).fetchall()]
    started = time.thread_time()
    for text in texts:
        encoder.encode(text)
    return (time.thread_time() - started) / len(texts)


def unit_costs(views: Views, encoder: Encoder, scratch: Path) -> None:
    views.query("CREATE TABLE live AS SELECT * FROM live_attempts")
    tables = ["ledger", *(table.name for table in TABLES.values() if table.stage)]
    print("source, documents, and for each document: chunks, rows, KB, CPU-seconds to embed")
    encoder.encode("loads the model")
    for source, documents, chunks, rows in views.query(_COUNTS).fetchall():
        stored = 0
        for table in dict.fromkeys(tables):
            views.define([f"stored_{table}"])
            if views.value(_LIVE_ROWS.format(table, source, scratch / "rows.parquet")):
                stored += (scratch / "rows.parquet").stat().st_size
        totals = (chunks, rows, stored / 1000, chunks * encoding_seconds(views, encoder, source))
        print(source, documents, *(f"{total / documents:.4g}" for total in totals))


def plan(uri: str) -> None:
    started = time.process_time()
    for _ in pending_work(Views(Lakehouse(uri)), "embed", "embed 1", "chunk", 1 << 20, Shard(0, 100)):
        pass
    # Not ru_maxrss, which a process inherits.
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    print(f"planning one shard of 100: {time.process_time() - started:.1f} CPU-seconds, {peak:.0f} MB")


def main(location: str, documents: str = "500000") -> None:
    home = find_home(location)
    views = Views(Lakehouse(home.lakehouse_uri))
    with TemporaryDirectory() as scratch:
        unit_costs(views, open_encoder(home.settings.encoder), Path(scratch))
        held = views.value("SELECT count(*) FROM current_versions")
        copies, lake = max(1, int(documents) // held), Lakehouse(f"{scratch}/lakehouse")
        schema = views.connection.sql("SELECT * FROM stored_ledger LIMIT 0").to_arrow_table().schema
        lake.append(LedgerEntry, views.connection.sql(_COPIES.format(copies)).to_arrow_table().cast(schema))
        print(f"a ledger of {copies * held} documents", flush=True)
        # A process of its own, whose peak of memory is the planning's.
        planner = multiprocessing.get_context("spawn").Process(target=plan, args=[f"{scratch}/lakehouse"])
        planner.start()
        planner.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
