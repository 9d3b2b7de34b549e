"""Where a request stands: the day up to which it has missed nothing, and where an interrupted search stopped."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import msgspec

from jobs.fetch.entries import Position
from lakehouse.sql import Views

# Only a complete listing shows what has gone, so a nightly run makes one this often.
_BETWEEN_COMPLETE_LISTINGS = timedelta(days=7)
_MARKS = """
    SELECT max(watermark), max(watermark) FILTER (since IS NULL), last(position ORDER BY updated_at)
    FROM stored_fetch_runs WHERE request_key = ?
"""


class Bookmark(msgspec.Struct):
    began: date  # of the run that was interrupted: pages before the cursor are only as new as that
    since: date | None
    position: Position


class Standing(NamedTuple):
    watermark: date | None = None
    listed_whole: date | None = None
    bookmark: Bookmark | None = None

    @property
    def needs_complete_listing(self) -> bool:
        return not self.listed_whole or datetime.now(UTC).date() - self.listed_whole >= _BETWEEN_COMPLETE_LISTINGS


def standing(views: Views, request_key: str) -> Standing:
    *days, bookmark = views.query(_MARKS, [request_key]).fetchall()[0]
    watermark, listed_whole = (date.fromisoformat(day) if day else None for day in days)
    return Standing(watermark, listed_whole, msgspec.json.decode(bookmark, type=Bookmark) if bookmark else None)
