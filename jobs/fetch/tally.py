"""Entering each settled record in the journal, and counting what became of it."""

from collections import Counter
from datetime import UTC, datetime

from msgspec import structs

from jobs.fetch.entries import Ask, Entry
from jobs.fetch.holdings import Holdings
from jobs.fetch.journal import Journal
from jobs.fetch.sources import Source
from jobs.fetch.withdrawals import restored, withdrawals
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.fetching import FetchedItem, FetchRun, Lookup

_EXAMPLES = 20
_STATE = ("version", "digest", "etag", "modified", "leads")


class Tally:
    def __init__(self, source: Source, ask: Ask, run: FetchRun, holdings: Holdings, journal: Journal) -> None:
        self._source, self._ask, self._run, self._holdings, self._journal = source, ask, run, holdings, journal
        self._named = set() if ask.followed else set(ask.ids)
        self._gone: dict[str, Entry] = {}
        self.left_out: Counter[str] = Counter()
        self.problems: list[str] = []  # the first few, each of which makes the command fail

    def leave_out(self, reason: str, count: int = 1) -> None:
        self.left_out[reason] += count
        self._run.left_out = self.left_out.total()
        self._run.left_out_reasons = [f"{reason}: {count}" for reason, count in self.left_out.most_common()]

    def enter(self, entry: Entry, was_asked: bool = True) -> None:
        known = self._holdings.known(entry.id)
        if entry.outcome in ("absent", "moved") and self._source.adapter.deletes and known and known.digest:
            self._gone[entry.id] = entry
            return
        if entry.outcome == "stored" and known:
            is_same = known.digest == entry.digest
            if known.withdrawn_as and (is_same or known.version == entry.version):
                entry.payload = restored(entry.payload, known.withdrawn_as)
            elif is_same and self._ask.extent != "everything" and not known.withdrawn_as:
                entry.outcome = "unchanged"
                # What came with a record, such as word of its retraction, may be new all the same.
                besides = entry.payload if self._source.adapter.holds == "records" else ()
                entry.payload = [found for found in besides if isinstance(found, Lookup)]
        self._write(entry, known, self._item(entry, known), was_asked)

    def withdraw(self, lake: Lakehouse, is_trusted: bool) -> None:
        """A 404 is believed only from a service that has also answered, since a wrong address gives nothing else."""
        if not self._gone:
            return
        source, views = self._source, Views(lake)
        ended = withdrawals(views, source.name, source.base_url, self._gone if is_trusted else ())
        by_id = {gone.source_id: (gone, record) for gone, record in ended}
        for entry in self._gone.values():
            known = self._holdings.known(entry.id)
            item = self._item(entry, known)
            if entry.id in by_id:
                gone, record = by_id[entry.id]
                entry.payload, item.withdrawn_as = [record], gone.revision
                entry.outcome = item.outcome = "deleted"
            self._write(entry, known, item, was_asked=True)

    def _item(self, entry: Entry, known: FetchedItem | None) -> FetchedItem:
        assert entry.outcome
        item = FetchedItem(
            source=self._source.name,
            item_id=entry.id,
            request=self._ask.name,
            step=self._ask.step,
            outcome=entry.outcome,
            reason=entry.reason,
            checked_at=datetime.now(UTC),
        )
        if known and entry.outcome != "stored":
            item = structs.replace(item, **{name: getattr(known, name) for name in (*_STATE, "withdrawn_as")})
        if entry.outcome in ("stored", "unchanged"):
            for name in _STATE:
                setattr(item, name, getattr(entry, name) or getattr(item, name))
        return item

    def _write(self, entry: Entry, known: FetchedItem | None, item: FetchedItem, was_asked: bool) -> None:
        self._count(entry)
        last = self._holdings.last_outcome(entry.id)
        is_news = (
            not known
            or item.outcome == "stored"
            or (item.outcome, item.reason) != (("unchanged", None) if last == ("stored", None) else last)
            or (item.version, item.etag, list(item.leads)) != (known.version, known.etag, list(known.leads))
            or (was_asked and self._source.recheck_days > 0)
        )
        self._journal.add(entry.payload, item if is_news else None)

    def _count(self, entry: Entry) -> None:
        assert entry.outcome
        self._run.deleted += entry.deletions
        if entry.outcome in ("stored", "unchanged", "deleted", "failed"):
            setattr(self._run, entry.outcome, getattr(self._run, entry.outcome) + 1)
        elif entry.outcome != "moved":
            self.leave_out(entry.reason or "not found")
        is_missed = (
            entry.outcome in ("absent", "left_out") and entry.id in self._named and self._ask.extent != "changes"
        )
        if (entry.outcome == "failed" or is_missed) and len(self.problems) < _EXAMPLES:
            self.problems.append(f"{entry.id}: {entry.reason or 'not found'}")
