"""Storing what is fetched, in the one order that is safe to interrupt: records, then their state, then the run's."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime

from msgspec import Struct, structs

from jobs.fetch.entries import Payload
from jobs.ingest import PACK_BYTES, Intake, store_pack
from jobs.ingest.inputs import Record, Rejected, Skipped
from lakehouse.store import Lakehouse
from lakehouse.tables import to_arrow
from schemas.fetching import FetchedItem, FetchRun, Lookup
from schemas.home import Home

_PACK_ROWS = 20_000
# A kill loses a tenth of the time spent so far, within these bounds in seconds.
_SOONEST, _LATEST = 1, 60


class Journal:
    """Writes one pack in the background while the next is fetched."""

    def __init__(self, home: Home, intake: Intake, run: FetchRun) -> None:
        self._home, self._lake, self._intake, self._run = home, Lakehouse(home.lakehouse_uri), intake, run
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._started = self._saved = time.monotonic()
        self._rows: list[Record | Rejected | Lookup | FetchedItem] = []
        self._size = 0
        self.rejected: list[tuple[str, str]] = []  # origin and reason of the first few

    def add(self, payload: Iterable[Payload], item: FetchedItem | None = None) -> None:
        for found in payload:
            if isinstance(found, Skipped):
                self._intake.skipped[found.reason] += 1
                continue
            if isinstance(found, Rejected) and len(self.rejected) < 20:
                self.rejected.append((found.origin, found.reason))
            self._rows.append(found)
            self._size += len(found.content)
            if self._size >= PACK_BYTES or len(self._rows) >= _PACK_ROWS:
                self._save()
        self._rows += [item] if item else []
        now = time.monotonic()
        is_due = now - self._saved > min(max((now - self._started) / 10, _SOONEST), _LATEST)
        if len(self._rows) >= _PACK_ROWS or (is_due and self._rows and (not self._writing or self._writing.done())):
            self._save()

    def close(self) -> None:
        with self._writer:
            self._save()
            assert self._writing
            self._writing.result()

    def _save(self) -> None:
        if self._writing:
            self._writing.result()  # after a pack that failed, no later state may be written
        run = structs.replace(self._run, updated_at=datetime.now(UTC))
        self._writing = self._writer.submit(self._write, self._rows, run)
        self._rows, self._size, self._saved = [], 0, time.monotonic()

    def _write(self, rows: Sequence[object], run: FetchRun) -> None:
        if pack := [row for row in rows if isinstance(row, Record | Rejected)]:
            store_pack(self._home, self._lake, pack, self._intake)
        kinds: tuple[type[Struct], ...] = (Lookup, FetchedItem, FetchRun)
        for kind in kinds:
            if of_kind := [row for row in (*rows, run) if isinstance(row, kind)]:
                self._lake.append(kind, to_arrow(kind, of_kind))
