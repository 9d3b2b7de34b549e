"""The snapshot in use. A newer one is opened and warmed beside it, and only then takes its place."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from threading import Event, Thread
from time import monotonic

import msgspec

from api.observability import metrics
from api.observability.logs import logger
from api.operations.operation import NotFoundError, Reader
from api.operations.table import OPERATIONS
from briefing.suggestions import UnknownTopicError
from retrieval.access import owner_access
from retrieval.opening import live_manifest, open_snapshot, whereabouts
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError
from schemas.home import Home

POLL_SECONDS = 1.0
_RETRY_SECONDS = 30

_log = logger(__name__)


class LiveSnapshot:
    def __init__(self, home: Home) -> None:
        self.settings = home.settings
        self.snapshot: Snapshot | None = None  # a request keeps the one that it began with
        self.looked = Event()  # set once the snapshot that was there at the start is in use, or none was found
        self.home = home
        self._failed: tuple[str | None, float] = (None, 0.0)  # a generation, and when to try it again

    @contextmanager
    def following(self) -> Iterator[None]:
        stopped = Event()

        def follow() -> None:
            self.refresh()
            self.looked.set()
            if not self.snapshot:
                _log.warning("there is no usable snapshot; `med run` publishes one", folder=whereabouts(self.home))
            while not stopped.wait(POLL_SECONDS):
                self.refresh()

        follower = Thread(target=follow, name="snapshots")
        follower.start()
        try:
            yield
        finally:
            stopped.set()
            follower.join()

    def refresh(self) -> None:
        generation = None
        try:
            manifest = live_manifest(self.home)
            if not manifest or (self.snapshot and self.snapshot.manifest.generation == manifest.generation):
                return
            generation = manifest.generation
            if generation != self._failed[0] or monotonic() > self._failed[1]:
                self._open()
        except Exception as error:  # whatever is wrong with the new one, the old one goes on serving
            if generation is None and monotonic() < self._failed[1]:  # a server that is still down
                return
            self._failed = generation, monotonic() + _RETRY_SECONDS
            metrics.SNAPSHOT_OPENINGS.labels("failed").inc()
            # No caller's text has been near this, so its message is safe to log.
            _log.error("a snapshot could not be opened", generation=generation, cause=str(error), exc_info=error)

    def _open(self) -> None:
        started, snapshot = monotonic(), open_snapshot(self.home)
        reader = Reader(snapshot, self.settings, owner_access(self.settings.licences.held))
        for operation in OPERATIONS.values():
            with suppress(NotFoundError, UnknownTopicError, UsageError):
                operation.run(reader, msgspec.convert(operation.example, operation.request))
        self.snapshot = snapshot
        metrics.SNAPSHOT_OPENINGS.labels("opened").inc()
        metrics.PUBLISHED_AT.set(datetime.fromisoformat(snapshot.manifest.published_at).timestamp())
        _log.info("snapshot in use", generation=snapshot.manifest.generation, seconds=round(monotonic() - started, 2))
