"""Knowing a purged document when it comes again, in any version, before its bytes are stored."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import cast

from lakehouse.ledger import Outcome
from lakehouse.purges import standing_purges
from lakehouse.store import Lakehouse
from schemas.documents import Document
from schemas.ledger import RawRecord

PURGED = "purged"
# The formats that come by the million, by the source that they give. Each spells its id out.
_SOURCES = {"ctgov": "ctgov", "pubmed": "pubmed", "jats": "pmc", "spl": "dailymed", "openfda": "openfda"}
_SOURCES |= {"faers": "faers", "gudid": "gudid"}
# These never give one of those sources. A format that is in neither list may give any.
_OF_OTHER_SOURCES = ("guideline_page", "guideline_summary", "uspstf", "fetched_page", "text", "markdown", "json_text")


class Watchlist:
    """A record's id is known only by parsing it, so only those that may have one of these ids are parsed."""

    def __init__(self, doc_ids: Collection[str]) -> None:
        self._doc_ids = set(doc_ids)
        self._signs: dict[str, list[bytes]] = defaultdict(list)
        for source, _, source_id in (doc_id.partition(":") for doc_id in doc_ids):
            # No escape or prefix can break up a run of digits.
            self._signs[source].append(max(re.findall(rb"[0-9]+", source_id.encode()), key=len, default=b""))

    def find(self, raw: RawRecord) -> str | None:
        """The id of the listed document that this is a version of."""
        if not self._may_be_listed(raw):
            return None
        from jobs.parse import parse_record

        try:
            doc_id = cast(Document, parse_record(raw).finish()[Document][0]).doc_id
        except Exception:  # the parse stage will make a dead letter of it, and say why
            return None
        return doc_id if doc_id in self._doc_ids else None

    def _may_be_listed(self, raw: RawRecord) -> bool:
        if raw.format in _SOURCES:
            content = raw.content.replace(b"\0", b"")  # UTF-16 too
            return any(sign in content for sign in self._signs.get(_SOURCES[raw.format], ()))
        return raw.format not in _OF_OTHER_SOURCES or bool(self._signs.keys() - _SOURCES.values())


def without_purged(lake: Lakehouse, outcomes: Iterable[Outcome], skipped: Counter[str]) -> list[Outcome]:
    """`outcomes` are those of ingest."""
    if not (purges := standing_purges(lake.storage)):
        return list(outcomes)
    doc_ids = {purge.doc_id for purge in purges}
    hashes, watchlist = {each for purge in purges for each in purge.content_hashes}, Watchlist(doc_ids)
    admitted = []
    for outcome in outcomes:
        raw = cast(RawRecord, outcome.rows[RawRecord][0])
        if raw.content_hash in hashes or outcome.version.doc_id in doc_ids or watchlist.find(raw):
            skipped[PURGED] += 1
        else:
            admitted.append(outcome)
    return admitted
