"""A host's rate limit, kept in a file so that it holds across threads and processes."""

import fcntl
import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jobs.fetch.errors import AllowanceError
from schemas.adapters import Rate

LONGEST_PAUSE = 600  # seconds; a service that asks for more has failed for this run
# Requests do not take equally long to arrive, so they are spaced a little wider than the limit needs.
_MARGIN = 1.05
# A request that left late may be followed this much sooner, or every late wake-up would lower the rate.
_CATCH_UP = 0.02
_DAY = 86_400
_STATE = struct.Struct("<dqq")  # when the next request is due; the day; the requests counted on it


class Gate:
    def __init__(self, folder: Path, host: str, sleep: Callable[[float], None]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._turns, self._pause = folder / host, folder / f"{host}.pause"
        self._sleep = sleep

    @contextmanager
    def turn(self, rate: Rate, weight: int = 1) -> Iterator[Callable[[], None]]:
        """Waits until a request may leave. The next one's wait starts when the function yielded says that it has."""
        interval = weight * _MARGIN * rate.seconds / rate.requests
        with os.fdopen(os.open(self._turns, os.O_RDWR | os.O_CREAT, 0o666), "r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            due, day, used = _STATE.unpack(file.read(_STATE.size).ljust(_STATE.size, b"\0"))
            due = min(due, time.time() + max(interval, LONGEST_PAUSE))  # the clock may have been set back
            while (wait := max(due, self._paused_until()) - time.time()) > 0:
                self._sleep(wait)
            if rate.per_day:
                day, used = (today := int(time.time() // _DAY)), (used if day == today else 0) + 1
                if used > rate.per_day:
                    raise AllowanceError(f"its {rate.per_day:,} requests a day are used up; run again tomorrow (UTC)")

            def book() -> None:
                left = max(due, time.time() - _CATCH_UP * min(rate.seconds, 1))
                os.pwrite(file.fileno(), _STATE.pack(left + interval, day, used), 0)

            def sent() -> None:
                if not file.closed:
                    book()
                    file.close()

            book()  # in case this process is killed just after the request leaves
            yield sent
            sent()

    def pause(self, seconds: float) -> None:
        """Holds back every request to the host, as its Retry-After asks."""
        until = max(time.time() + seconds, self._paused_until())
        self._pause.touch()
        os.utime(self._pause, (until, until))

    def _paused_until(self) -> float:
        until = self._pause.stat().st_mtime if self._pause.exists() else 0
        return until if until < time.time() + LONGEST_PAUSE else 0
