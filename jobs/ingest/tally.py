"""What became of a run's inputs, read back from the ledger."""

from collections import Counter

import pyarrow as pa
from msgspec import Struct

from jobs.ingest import Intake
from lakehouse.sql import Views
from lakehouse.store import Lakehouse

_EXAMPLES = 20
_FATES = """
    CREATE TEMPORARY TABLE fates AS
    SELECT bool_or(is_new) AS is_new, min(origin) AS origin, min(reason) AS reason, max(attempt.source) AS source,
        bool_or(status = 'pdf_downloaded') AS waits, bool_or(deleted) AS deleted,
        bool_or(version_id IN (SELECT version_id FROM current_versions)) AS is_current,
        version_id IN (SELECT version_id FROM dead_letters WHERE state = 'dismissed')
            AND version_id NOT IN (SELECT version_id FROM dead_letters WHERE state = 'open') AS is_dismissed
    FROM inputs
    JOIN winning_attempts AS attempt USING (version_id)
    GROUP BY version_id
"""
_COUNTS = """
    SELECT
        CASE
            WHEN is_dismissed THEN 'skipped' WHEN reason IS NOT NULL THEN 'rejected'
            WHEN is_new THEN 'kept' ELSE 'skipped'
        END,
        CASE
            WHEN is_dismissed THEN 'dismissed'
            WHEN reason IS NOT NULL THEN split_part(reason, ':', 1)
            WHEN NOT is_new THEN 'already stored'
            WHEN waits THEN 'PDFs, not read'
            WHEN deleted THEN 'deletions'
            WHEN source IS NULL THEN 'not parsed yet'
            WHEN NOT is_current THEN 'superseded by another version'
            ELSE source
        END,
        count(*)
    FROM fates
    GROUP BY ALL
"""


class InputTally(Struct):
    kept: Counter[str]
    skipped: Counter[str]
    rejected: Counter[str]
    first_rejections: list[tuple[str, str]]  # origin and reason


def tally_inputs(lake: Lakehouse, intake: Intake) -> InputTally:
    """An input that was rejected by an earlier run is rejected again, unless its letter was dismissed."""
    views = Views(lake)
    new, known = pa.chunked_array(intake.new, pa.string()), pa.chunked_array(intake.known, pa.string())
    inputs = [pa.table({"version_id": ids, "is_new": pa.repeat(ids is new, len(ids))}) for ids in (new, known)]
    views.connection.register("inputs", pa.concat_tables(inputs))
    views.query(_FATES)
    counts: dict[str, Counter[str]] = {"kept": Counter(), "skipped": +intake.skipped, "rejected": Counter()}
    for fate, reason, count in views.query(_COUNTS).fetchall():
        counts[fate][reason] += count
    rejections = views.query(
        f"SELECT origin, reason FROM fates WHERE reason IS NOT NULL AND NOT is_dismissed ORDER BY ALL LIMIT {_EXAMPLES}"
    )
    return InputTally(**counts, first_rejections=rejections.fetchall())
