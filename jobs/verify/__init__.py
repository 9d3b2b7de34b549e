"""Rechecks what is stored: every span against its text, every row against the ledger, and the snapshot."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct, field

from jobs.publish import watermark
from jobs.publish.rows import ROW_TABLES
from jobs.verify.shapes import check_shapes
from lakehouse.sql import WORKING_MEMORY, Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, record_schema
from retrieval.manifest import MANIFEST_FILE, read_manifest
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError
from schemas.home import Home

_PROBLEMS_LISTED = 50
_CHARACTERS_AT_ONCE = 100_000_000
_SPAN_VIEWS = {
    table.name: "quote" if "quote" in record_schema(kind).names else "text"
    for kind, table in STAGE_TABLES.items()
    if "start_char" in record_schema(kind).names
}
_STORED_ROWS = " UNION ALL ".join(
    f"SELECT version_id, attempt_id FROM stored_{table.name}" for table in STAGE_TABLES.values()
)
_MISCOUNTED = f"""
    SELECT attempt.origin, attempt.stage, attempt.row_count, coalesce(found, 0)
    FROM winning_attempts AS attempt
    LEFT JOIN (SELECT version_id, attempt_id, count(*) AS found FROM ({_STORED_ROWS}) GROUP BY ALL)
        USING (version_id, attempt_id)
    WHERE attempt.row_count <> coalesce(found, 0)
"""
_DOCUMENT_GROUPS = f"""
    SELECT min(doc_id), max(doc_id)
    FROM (SELECT doc_id, sum(length(text)) OVER (ORDER BY doc_id) // {_CHARACTERS_AT_ONCE} AS part FROM live_documents)
    GROUP BY part
"""


class Verification(Struct):
    ok: bool = True
    checked: Counter[str] = field(default_factory=Counter)
    problem_count: int = 0
    problems: list[str] = field(default_factory=list)  # the first few


def verify(home: Home) -> Verification:
    lake = Lakehouse(home.lakehouse_uri)
    if not lake.exists:
        raise MedkgError(f"{home.location} holds nothing to verify; name the home with --home, or run `med run PATH`")
    views = Views(lake, WORKING_MEMORY)
    result = Verification()
    for check in (
        _check_ledger(views, result.checked),
        _check_spans(views, result.checked),
        check_shapes(views, result.checked),
        _check_snapshot(home, views, result.checked),
    ):
        for problem in check:
            result.ok, result.problem_count = False, result.problem_count + 1
            if len(result.problems) < _PROBLEMS_LISTED:
                result.problems.append(problem)
    return result


def _check_ledger(views: Views, checked: Counter[str]) -> Iterator[str]:
    for origin, stage, expected, found in views.query(_MISCOUNTED).fetchall():
        yield f"{origin}: the ledger records {expected} rows from {stage}, and the tables hold {found}"
    for origin, intact in views.query("SELECT origin, sha256(content) = content_hash FROM raw_records").fetchall():
        checked["raw_records"] += 1
        if not intact:
            yield f"{origin}: the stored bytes do not match their hash"


def _check_spans(views: Views, checked: Counter[str]) -> Iterator[str]:
    """In Python, whose slices count code points and take constant time."""
    for bounds in views.query(_DOCUMENT_GROUPS).fetchall():
        texts = dict(
            views.query("SELECT doc_id, text FROM live_documents WHERE doc_id BETWEEN ? AND ?", bounds).fetchall()
        )
        for view, column in _SPAN_VIEWS.items():
            rows = views.query(
                f"SELECT doc_id, start_char, end_char, {column} FROM {view} WHERE doc_id BETWEEN ? AND ?", bounds
            )
            while batch := rows.fetchmany(5000):
                checked[view] += len(batch)
                for doc_id, start, end, words in batch:
                    if start < 0 or end - start != len(words) or texts.get(doc_id, "")[start:end] != words:
                        yield f"{doc_id}: a row of {view} is not the text at {start}–{end}"


def _check_snapshot(home: Home, views: Views, checked: Counter[str]) -> Iterator[str]:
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
