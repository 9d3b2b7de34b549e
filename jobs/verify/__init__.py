"""Rechecks what is stored: every span against its text, every row against the ledger, and the projections."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct, field

from jobs.verify import snapshot
from jobs.verify.shapes import check_shapes
from lakehouse.history import miscounted
from lakehouse.purges import standing_purges
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, record_schema
from retrieval.opening import live_manifest
from schemas.errors import MedkgError, UsageError
from schemas.home import Home

_PROBLEMS_LISTED = 50
_CHARACTERS_AT_ONCE = 100_000_000
_SPAN_VIEWS = {
    table.name: "quote" if "quote" in record_schema(kind).names else "text"
    for kind, table in STAGE_TABLES.items()
    if "start_char" in record_schema(kind).names
}
_STORED_AGAIN = "SELECT DISTINCT doc_id FROM stored_ledger WHERE doc_id IN (SELECT unnest(?::VARCHAR[]))"
# Both are materialised, or the join and the window would hold whole records and run out of memory.
_RAW_RECORDS = """
    WITH hashed AS MATERIALIZED (
        SELECT version_id, attempt_id, origin, sha256(content) = content_hash AS intact FROM stored_raw
    )
    SELECT hashed.origin, intact FROM hashed JOIN winning_attempts USING (version_id, attempt_id)
"""
_DOCUMENT_GROUPS = f"""
    WITH sizes AS MATERIALIZED (SELECT doc_id, length(text) AS characters FROM live_documents)
    SELECT min(doc_id), max(doc_id)
    FROM (SELECT doc_id, sum(characters) OVER (ORDER BY doc_id) // {_CHARACTERS_AT_ONCE} AS part FROM sizes)
    GROUP BY part
"""


class Verification(Struct):
    ok: bool = True
    checked: Counter[str] = field(default_factory=Counter)
    problem_count: int = 0
    problems: list[str] = field(default_factory=list)  # the first few


def verify(home: Home, only: Collection[str] = ()) -> Verification:
    """`only` names parts: lakehouse, snapshot, graph. Without it, all that the home has."""
    if "graph" in only and not home.settings.graph.uri:
        raise UsageError("there is no graph to verify; set graph.uri")
    if "snapshot" in only and live_manifest(home) is None:
        raise MedkgError("there is no usable snapshot to verify; run `med stage publish`")
    lake = Lakehouse(home.lakehouse_uri)
    if not lake.exists:
        raise MedkgError(f"{home.location} holds nothing to verify; name the home with --home, or run `med run PATH`")
    result = Verification()
    for problem in _problems(home, lake, only, result.checked):
        result.ok, result.problem_count = False, result.problem_count + 1
        if len(result.problems) < _PROBLEMS_LISTED:
            result.problems.append(problem)
    return result


def _problems(home: Home, lake: Lakehouse, only: Collection[str], checked: Counter[str]) -> Iterator[str]:
    views = Views(lake, frugal=True)
    if not only or "lakehouse" in only:
        yield from _check_ledger(views, checked)
        yield from _check_purges(lake, views, checked)
        yield from _check_spans(views, checked)
        yield from check_shapes(views, checked)
    if not only or "snapshot" in only:
        yield from snapshot.check(home, views, checked)
    if (not only or "graph" in only) and home.settings.graph.uri:
        from jobs.verify import graph

        yield from graph.check(home, views, checked)


def _check_ledger(views: Views, checked: Counter[str]) -> Iterator[str]:
    for origin, stage, expected, found in miscounted(views, "winning_attempts"):
        yield f"{origin}: the ledger records {expected} rows from {stage}, and the tables hold {found}"
    for origin, intact in views.query(_RAW_RECORDS).fetchall():
        checked["raw_records"] += 1
        if not intact:
            yield f"{origin}: the stored bytes do not match their hash"


def _check_purges(lake: Lakehouse, views: Views, checked: Counter[str]) -> Iterator[str]:
    if not (purges := standing_purges(lake.storage)):
        return
    checked["purges"] += len(purges)
    for purge in purges:
        if not purge.finished_at:
            yield f"{purge.doc_id}: its purge did not finish; run `med purge --resume`"
    for (doc_id,) in views.query(_STORED_AGAIN, [[purge.doc_id for purge in purges if purge.finished_at]]).fetchall():
        yield f"{doc_id}: it was purged, and has been stored again; purge it once more"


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
