"""What a home has of one source, and the queue of what a request found. On disk, so that memory stays flat."""

import sqlite3
from collections.abc import Iterator
from datetime import date

import msgspec

from jobs.fetch.entries import Ask, Entry
from lakehouse.sql import Views
from lakehouse.tables import from_arrow
from schemas.fetching import FetchedItem

_TABLES = """
    CREATE TABLE known (id TEXT PRIMARY KEY, item BLOB) WITHOUT ROWID;
    CREATE TABLE members (id TEXT PRIMARY KEY, outcome TEXT, reason TEXT) WITHOUT ROWID;
    CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE queue (entry BLOB);
"""
_KNOWN = """
    SELECT * FROM stored_fetch_items WHERE source = ?
    QUALIFY row_number() OVER (PARTITION BY item_id ORDER BY checked_at DESC) = 1
"""
_MEMBERS = "SELECT item_id, outcome, reason FROM fetch_items WHERE source = ? AND request = ? AND step = ?"
_UNSEEN = "SELECT id FROM members WHERE outcome NOT IN ('deleted', 'left_out') AND id NOT IN (SELECT id FROM seen)"
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(FetchedItem).decode


class Holdings:
    def __init__(self, views: Views, ask: Ask) -> None:
        self._database = sqlite3.connect("")  # a temporary file
        self._database.executescript(_TABLES)
        for batch in views.batches(_KNOWN, [ask.source], rows=5000):
            rows = [(item.item_id, _encode(item)) for item in from_arrow(FetchedItem, batch)]
            self._database.executemany("INSERT INTO known VALUES (?, ?)", rows)
        members = (tuple(row.values()) for row in views.stream(_MEMBERS, [ask.source, ask.name, ask.step]))
        self._database.executemany("INSERT INTO members VALUES (?, ?, ?)", members)
        self.is_empty = not self._database.execute("SELECT 1 FROM known LIMIT 1").fetchone()
        self.queued = 0

    def close(self) -> None:
        self._database.close()

    def known(self, item_id: str) -> FetchedItem | None:
        row = self._database.execute("SELECT item FROM known WHERE id = ?", (item_id,)).fetchone()
        return _decode(row[0]) if row else None

    def last_outcome(self, item_id: str) -> tuple[str, str | None] | None:
        """With its reason, when this request last found it."""
        row = self._database.execute("SELECT outcome, reason FROM members WHERE id = ?", (item_id,)).fetchone()
        return (row[0], row[1]) if row else None

    def current_on(self, item: FetchedItem, watermark: date | None) -> date:
        """A run that missed nothing vouches for all that its request holds."""
        last = self.last_outcome(item.item_id)
        vouched = watermark if last and last[0] in ("stored", "unchanged") else None
        return max(item.checked_at.date(), vouched or date.min)

    def first_sight(self, item_id: str) -> bool:
        return bool(self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (item_id,)).rowcount)

    def unseen_members(self) -> list[str]:
        return [item_id for (item_id,) in self._database.execute(_UNSEEN)]

    def enqueue(self, entry: Entry) -> None:
        self.queued += 1
        self._database.execute("INSERT INTO queue VALUES (?)", (_encode((entry.id, entry.version, entry.leads)),))

    def queue(self) -> Iterator[Entry]:
        return (Entry(*msgspec.msgpack.decode(row)) for (row,) in self._database.execute("SELECT entry FROM queue"))
