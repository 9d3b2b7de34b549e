"""All that the lakehouse holds of a document."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from hashlib import sha256

from msgspec import Struct, structs

from jobs.purge.barrier import Watchlist
from jobs.purge.letters import Passages
from jobs.purge.tables import count_rows
from lakehouse.purges import standing_purges
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import from_arrow
from schemas.custody import Purge
from schemas.ledger import RawRecord
from schemas.settings import Limits

_EMPTY = sha256().hexdigest()
_LISTED = "(SELECT unnest($versions::VARCHAR[]))"
# A killed run leaves rows that the ledger does not know of.
_NAMED = """
    CREATE TABLE named AS
    SELECT version_id, doc_id FROM stored_ledger WHERE doc_id IS NOT NULL
    UNION SELECT version_id, doc_id FROM stored_documents
"""
_UNNAMED = "SELECT * FROM stored_raw WHERE version_id NOT IN (SELECT version_id FROM named)"
_VERSIONS = f"""
    SELECT version_id FROM named WHERE doc_id = $doc
    UNION SELECT version_id FROM ({_UNNAMED}) WHERE version_id = $doc
"""
_FAILED = f"""
    {_UNNAMED} AND (format = 'rejected' OR version_id IN (SELECT version_id FROM stored_ledger WHERE status = 'failed'))
"""
_OWN = f"SELECT * FROM stored_documents WHERE version_id IN {_LISTED}"
_SAME_WORK = f"""
    WITH own AS ({_OWN})
    SELECT doc_id FROM works WHERE work_id IN (SELECT work_id FROM works WHERE doc_id = $doc)
    UNION SELECT other.doc_id FROM live_documents AS other, own WHERE other.doi = own.doi OR other.pmid = own.pmid
        OR other.shared_id = own.shared_id OR other.work_key = own.work_key
    UNION SELECT doc_id FROM named JOIN stored_raw USING (version_id)
        WHERE content_hash IN (SELECT content_hash FROM stored_raw WHERE version_id IN {_LISTED})
"""
_IN_OTHER_WORKS = """
    SELECT count(DISTINCT passage) FROM live_documents, (SELECT unnest($passages) AS passage)
    WHERE doc_id NOT IN (SELECT unnest($work)) AND contains(text, passage)
"""
_ITEMS = f"""
    WITH own AS (SELECT origin, content_hash FROM stored_raw WHERE version_id IN {_LISTED} AND format <> 'rejected')
    SELECT source, item_id FROM stored_fetch_items
    WHERE left(digest, 32) IN (SELECT left(content_hash, 32) FROM own) OR item_id IN (SELECT origin FROM own)
    UNION SELECT source, source_id FROM stored_ledger WHERE doc_id = $doc
"""
# A reply may hold the abstract. While another document of the paper stays, so must word of its retraction.
_LOOKUPS = f"""
    WITH own AS (SELECT unnest([doi, pmid, pmcid]) AS id FROM ({_OWN})),
    staying AS (
        SELECT unnest([doi, pmid, pmcid]) AS id FROM live_documents WHERE doc_id NOT IN (SELECT unnest($purged))
    ),
    replies AS (SELECT source, lookup_id, unnest([doi, pmid, pmcid]) AS id FROM stored_lookups)
    SELECT source, lookup_id FROM replies SEMI JOIN own USING (id)
    EXCEPT SELECT source, lookup_id FROM replies SEMI JOIN staying USING (id)
"""


class Finding(Struct, kw_only=True):
    purge: Purge
    title: str | None
    rejected_inputs: list[str]  # their origins; they go whole, whatever else they hold
    same_work: list[str]  # other documents, which stay


def find_documents(lake: Lakehouse, doc_ids: Collection[str], limits: Limits) -> list[Finding]:
    """A purge that stands is carried on, with whatever has been found since."""
    views, recorded = Views(lake, frugal=True), {purge.doc_id: purge for purge in standing_purges(lake.storage)}
    views.query(_NAMED)
    unparsed, watchlist = defaultdict(set), Watchlist(doc_ids)
    for version_id, raw in _raw_records(views, _UNNAMED):
        unparsed[watchlist.find(raw)].add(version_id)
    findings = []
    for doc_id in doc_ids:
        purge = recorded.get(doc_id) or Purge(doc_id=doc_id, lakehouse=lake.uri, requested_at=datetime.now(UTC))
        versions = {*purge.version_ids, *unparsed[doc_id], *_column(views, _VERSIONS, doc=doc_id)}
        findings.append(_find(views, structs.replace(purge, version_ids=sorted(versions)), doc_ids, limits))
    return findings


def _find(views: Views, purge: Purge, purged: Collection[str], limits: Limits) -> Finding:
    doc, versions = purge.doc_id, purge.version_ids
    own = views.query(f"SELECT title, text FROM ({_OWN}) ORDER BY revision DESC", {"versions": versions}).fetchall()
    work = {*_column(views, _SAME_WORK, doc=doc, versions=versions), *purged}
    letters = dict(_letters(views, purge, Passages(text for _, text in own), work, limits))
    items = views.query(_ITEMS, {"doc": doc, "versions": versions}).fetchall()
    lookups = views.query(_LOOKUPS, {"versions": versions, "purged": list(purged)}).fetchall()
    versions = sorted({*versions, *letters})
    hashes = _column(views, f"SELECT content_hash FROM stored_raw WHERE version_id IN {_LISTED}", versions=versions)
    purge = structs.replace(
        purge,
        version_ids=versions,
        content_hashes=sorted({*purge.content_hashes, *hashes} - {_EMPTY}),
        items=sorted({*purge.items, *items}),
        lookups=sorted({*purge.lookups, *lookups}),
    )
    return Finding(
        purge=structs.replace(purge, rows=count_rows(views, purge)),
        title=own[0][0] if own else None,
        rejected_inputs=sorted(set(letters.values())),
        same_work=sorted(work - set(purged)),
    )


def _letters(
    views: Views, purge: Purge, passages: Passages, work: Collection[str], limits: Limits
) -> Iterator[tuple[str, str]]:
    """Each rejected input that is named after the document, or has words that no other work has. With its origin."""
    source_id = re.escape(purge.doc_id.partition(":")[2] or purge.doc_id)
    named, suspects = re.compile(rf"(?i)(?:^|/){source_id}(?:\.[a-z0-9]{{2,5}})*$"), []
    for version_id, raw in _raw_records(views, _FAILED):
        states_id = re.search(rf"(?i)(?<!\w){source_id}(?!\w)".encode(), raw.content)
        if version_id in purge.version_ids or (states_id and named.search(raw.origin)):
            yield version_id, raw.origin
        elif found := passages.found_in(raw.content, limits):
            suspects.append((version_id, raw.origin, list(found)))
    for version_id, origin, shared in suspects:
        if views.value(_IN_OTHER_WORKS, {"passages": shared, "work": list(work)}) < len(shared):
            yield version_id, origin


def _raw_records(views: Views, query: str) -> Iterator[tuple[str, RawRecord]]:
    for batch in views.batches(query, rows=20):
        yield from zip(batch["version_id"].to_pylist(), from_arrow(RawRecord, batch), strict=True)


def _column(views: Views, query: str, **parameters: object) -> list[str]:
    return [value for (value,) in views.query(query, parameters).fetchall()]
