"""A source's record has gone, or has come back."""

from collections.abc import Iterable, Iterator

import msgspec
import pyarrow as pa

from jobs.fetch.entries import Payload
from jobs.ingest.inputs import Record
from lakehouse.sql import Views
from schemas.fetching import Withdrawal

_REVISIONS = """
    SELECT live.source_id, coalesce(received.revision, parsed.revision)
    FROM current_versions AS live
    JOIN winning_attempts AS parsed ON parsed.version_id = live.version_id AND parsed.stage = 'parse'
    JOIN winning_attempts AS received ON received.version_id = live.version_id AND received.stage = 'ingest'
    WHERE live.source = $source AND live.source_id IN (SELECT source_id FROM gone)
"""


def withdrawals(views: Views, source: str, address: str, ids: Iterable[str]) -> Iterator[tuple[Withdrawal, Record]]:
    """One for each that is a current document. It outranks the version it ends, and any later version outranks it."""
    views.connection.register("gone", pa.table({"source_id": pa.array(list(ids), pa.string())}))
    for source_id, revision in views.query(_REVISIONS, {"source": source}).fetchall():
        gone = Withdrawal(source, source_id, f"{revision}|deleted")
        yield gone, Record("withdrawal", f"{address}#{source_id}", msgspec.json.encode(gone))


def restored(payload: Iterable[Payload], withdrawn_as: str) -> list[Payload]:
    """The version that was withdrawn has come back, and must outrank its own withdrawal."""
    return [
        found._replace(saved_at=f"{withdrawn_as}|restored")
        if isinstance(found, Record) and not found.saved_at
        else found
        for found in payload
    ]
