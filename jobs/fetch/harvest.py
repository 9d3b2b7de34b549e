"""One request to one source: list what matches, download what is new or changed, and note what has gone."""

import secrets
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import msgspec
from msgspec import Struct

from jobs.fetch.downloads import download
from jobs.fetch.entries import DIGEST_LENGTH, Ask, Dates, Entry, Position
from jobs.fetch.errors import AllowanceError, SourceError, TransientError
from jobs.fetch.holdings import Holdings
from jobs.fetch.journal import Journal
from jobs.fetch.services.rest import RestService
from jobs.fetch.tally import Tally
from jobs.fetch.templates import EARLIEST
from jobs.fetch.watermarks import Bookmark, Standing, standing
from jobs.ingest import Intake
from jobs.progress import progress
from lakehouse.batches import Shard
from lakehouse.purges import standing_purges
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.errors import BadInputError
from schemas.fetching import FetchRun
from schemas.home import Home
from schemas.identity import digest

_OVER_THE_MOST = "over --max"
_PURGED = "purged (see `med purge --list`)"
_NOT_DELIVERED = "counted by the service but not given"


class Harvested(Struct):
    run: FetchRun
    left_out: dict[str, int] = {}
    problems: list[str] = []


def new_run(ask: Ask, service: RestService | None = None) -> FetchRun:
    now = datetime.now(UTC)
    matching = (
        ask.queries,
        ask.ids,
        ask.since,
        ask.until,
        ask.shard,
        service and (service.source.base_url, service.mapping),
    )
    return FetchRun(
        run_id=secrets.token_hex(8),
        source=ask.source,
        request=ask.name,
        step=ask.step,
        request_key=digest(ask.source, ask.name, ask.step, *matching),
        queries=ask.queries,
        started_at=now,
        updated_at=now,
    )


class Harvest:
    def __init__(self, home: Home, service: RestService, ask: Ask, intake: Intake) -> None:
        self._service, self._source, self._ask = service, service.source, ask
        self._lake, self._run = Lakehouse(home.lakehouse_uri), new_run(ask, service)
        views = Views(self._lake)
        self._standing = Standing() if ask.extent == "everything" else standing(views, self._run.request_key)
        self._holdings = Holdings(views, ask)
        self._journal = Journal(home, intake, self._run)
        self._tally = Tally(self._source, ask, self._run, self._holdings, self._journal)
        self._mark = Bookmark(self._run.started_at.date(), self._changes_since(), Position())
        purges = standing_purges(self._lake.storage)
        self._purged = {item for purge in purges for item in purge.items}
        self._purged_digests = {each[:DIGEST_LENGTH] for purge in purges for each in purge.content_hashes}
        self.is_down = False

    def run(self) -> Harvested:
        run, tally = self._run, self._tally
        with closing(self._holdings), closing(self._journal):
            try:
                self._gather()
                self._download()
            except (SourceError, BadInputError) as error:
                run.error, self.is_down = str(error), isinstance(error, TransientError | AllowanceError)
            tally.withdraw(self._lake, self._service.client.has_answered and not run.error)
            is_whole = not tally.left_out.keys() & {_OVER_THE_MOST, _NOT_DELIVERED}
            run.status = "failed" if run.error or run.failed else "done" if is_whole else "incomplete"
            if run.status == "done":
                run.watermark = self._mark.began.isoformat()
            elif run.failed:
                run.error = run.error or tally.problems[0]
        rejected = [f"rejected {origin}: {reason}" for origin, reason in self._journal.rejected]
        return Harvested(run, dict(tally.left_out), tally.problems + rejected)

    def _gather(self) -> None:
        ask, adapter = self._ask, self._source.adapter
        for item_id in ask.ids:
            self._take(Entry(item_id))
        # Whole pages cost the fewest requests, and a listing the fewest bytes once some records are stored.
        whole = bool(adapter.search) and (not adapter.listing or self._holdings.is_empty)
        resumes = whole and len(ask.queries) == 1 and not ask.most
        if resumes and self._standing.bookmark:
            self._mark = self._standing.bookmark
            self._run.position = msgspec.json.encode(self._mark).decode()
        since = self._mark.since
        self._run.since = since.isoformat() if since else None
        dates = Dates(max(filter(None, (since, ask.since)), default=None), ask.until)
        for query in ask.queries:
            self._list(query, dates, whole, resumes)
        self._run.position = None
        if ask.queries and not whole and not since and not self._tally.left_out[_OVER_THE_MOST]:
            # What the request held and no longer lists may be withdrawn, or may only have ceased to match.
            for item_id in self._holdings.unseen_members() if adapter.deletes else ():
                self._holdings.enqueue(Entry(item_id))

    def _changes_since(self) -> date | None:
        """The watermark less the overlap, unless a complete listing is wanted."""
        operation, watermark = self._service.by_query, self._standing.watermark
        if not watermark or not self._ask.queries or not operation or not operation.dates:
            return None
        if self._source.adapter.listing and (self._ask.extent != "changes" or self._standing.needs_complete_listing):
            return None
        return watermark - timedelta(days=self._source.overlap_days)

    def _list(self, query: str, dates: Dates, whole: bool, resumes: bool) -> None:
        if dates.since and dates.until and dates.since > dates.until:
            return
        with progress(f"{self._source.name}: searching") as bar:
            for page in self._service.pages(query, dates, whole, self._mark.position, self._ask.most):
                bar.total = page.position.total
                for entry in page.entries:
                    self._take(entry)
                bar.update(len(page.entries))
                cursor = page.position.cursor
                if resumes and cursor and self._service.client.credentials.scrubbed(cursor) == cursor:
                    mark = msgspec.structs.replace(self._mark, position=page.position)
                    self._run.position = msgspec.json.encode(mark).decode()
                    self._journal.add(())
                missing = max((page.position.total or 0) - page.position.received, 0)
                if self._is_full and (
                    missing or (page.position.total is None and self._tally.left_out[_OVER_THE_MOST])
                ):
                    self._tally.leave_out(_OVER_THE_MOST, missing)
                    return
                if page.is_last and missing:
                    self._tally.leave_out(_NOT_DELIVERED, missing)

    @property
    def _is_full(self) -> bool:
        return self._ask.most is not None and self._run.found >= self._ask.most

    def _take(self, entry: Entry) -> None:
        if not Shard(*self._ask.shard).holds(digest(entry.id)):
            return
        entry = self._unless_purged(entry)
        if not self._holdings.first_sight(entry.id):
            self._journal.add(() if self._is_full else entry.payload)  # it may have changed between two pages
            return
        if self._is_full:
            self._tally.leave_out(_OVER_THE_MOST)
            return
        self._run.found += 1
        if entry.outcome:
            self._tally.enter(entry)
        else:
            self._holdings.enqueue(entry)

    def _download(self) -> None:
        with progress(self._source.name, self._holdings.queued) as bar:

            def wanted() -> Iterator[Entry]:
                for entry in map(self._with_history, self._holdings.queue()):
                    if entry.outcome:
                        self._tally.enter(entry, was_asked=False)
                        bar.update()
                    else:
                        yield entry

            for entry in download(self._service, wanted()):
                # Other people's sites refuse robots often, and that is no failure of the run.
                if entry.outcome == "failed" and self._ask.followed and not self._source.base_url:
                    entry.settled("left_out", "its site did not give it")
                self._tally.enter(self._unless_purged(entry))
                bar.update()

    def _unless_purged(self, entry: Entry) -> Entry:
        """By its id before it is downloaded, and afterwards by its bytes, which may have come under another."""
        has_its_bytes = (entry.digest or "")[:DIGEST_LENGTH] in self._purged_digests
        if has_its_bytes or (self._source.name, entry.id) in self._purged:
            return Entry(entry.id).settled("left_out", _PURGED)
        return entry

    def _with_history(self, entry: Entry) -> Entry:
        """Settled already, if what is stored of it will do."""
        known = self._holdings.known(entry.id)
        if not known or self._ask.extent == "everything":
            return entry
        if known.digest and not known.withdrawn_as:
            entry.held, entry.current_on = known, self._holdings.current_on(known, self._standing.watermark)
        if known.outcome in ("failed", "absent"):
            entry.current_on = EARLIEST  # that check vouches for nothing
        if known.outcome == "failed":
            entry.reason = known.reason
        elif self._ask.followed and datetime.now(UTC) - known.checked_at < timedelta(days=self._source.recheck_days):
            return entry.settled("unchanged" if known.outcome == "stored" else known.outcome, known.reason)
        return entry.settled("unchanged") if entry.is_current else entry
