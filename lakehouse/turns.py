"""Any number of commands may write to a home at once, but a purge, a restore or a migration must have it alone.

Such a one first closes the door, so that no new writer starts, and then waits for those that are at work.
"""

import fcntl
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from lakehouse.leases import lease
from schemas.bucket import SCHEME, Bucket
from schemas.errors import MedkgError

_WRITERS, _DOOR, _CLOSED = "turns/writers", "turns/door.lock", "turns/closed"
_AT_THE_DOOR = "waiting for a purge, restore or migration of {} to finish"
_FOR_WRITERS = "waiting for the commands that are writing to {} to finish"
_HELD: ContextVar[tuple[str, ...]] = ContextVar("homes", default=())


@contextmanager
def writing(location: str) -> Iterator[None]:
    """Around all that is read in order to write, and the writing. It may be nested, in itself or in `alone`."""
    with ExitStack() as held:
        if location in _HELD.get():
            pass
        elif location.startswith(SCHEME):
            held.enter_context(_writing_to_bucket(Bucket(location)))
        else:
            with _locked(Path(location), fcntl.LOCK_SH, _AT_THE_DOOR.format(location)):
                held.enter_context(_locked(Path(location, "lakehouse"), fcntl.LOCK_SH, ""))
        held.callback(_HELD.reset, _HELD.set((*_HELD.get(), location)))
        yield


@contextmanager
def alone(location: str) -> Iterator[Callable[[], None]]:
    """Yields a function that raises if the turn has been lost."""
    with ExitStack() as held:
        held.callback(_HELD.reset, _HELD.set((*_HELD.get(), location)))
        if location.startswith(SCHEME):
            yield held.enter_context(_alone_in_bucket(Bucket(location)))
        else:
            held.enter_context(_locked(Path(location), fcntl.LOCK_EX, _AT_THE_DOOR.format(location)))
            held.enter_context(_locked(Path(location, "lakehouse"), fcntl.LOCK_EX, _FOR_WRITERS.format(location)))
            yield lambda: None


@contextmanager
def _locked(folder: Path, mode: int, waiting: str) -> Iterator[None]:
    """On the folder itself, so that a run with nothing to do still writes no file."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"med: {waiting}", file=sys.stderr, flush=True)
            fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _writing_to_bucket(bucket: Bucket) -> Iterator[None]:
    """A writer shows itself and then looks at the door; the other side closes it and then looks for writers."""
    while True:
        name = f"{_WRITERS}/{secrets.token_hex(8)}"
        try:
            with lease(bucket, name) as confirm:
                if bucket.read(_CLOSED) is None:
                    yield
                    confirm()
                    return
        finally:
            with suppress(MedkgError):  # then it lapses
                bucket.delete(name)
        with lease(bucket, _DOOR):
            bucket.delete(_CLOSED)  # left by one that was killed


@contextmanager
def _alone_in_bucket(bucket: Bucket) -> Iterator[Callable[[], None]]:
    def outlast(writer: str) -> None:
        with lease(bucket, name := f"{_WRITERS}/{writer}"):
            pass
        bucket.delete(name)

    with lease(bucket, _DOOR) as confirm:
        bucket.write(_CLOSED, b"")
        try:
            if writers := bucket.names(_WRITERS):
                print(f"med: {_FOR_WRITERS.format(bucket.address)}", file=sys.stderr, flush=True)
                # Side by side, since each that was killed takes a whole term to be known for dead.
                with ThreadPoolExecutor(len(writers)) as pool:
                    list(pool.map(outlast, writers))
            yield confirm
        finally:
            with suppress(MedkgError):
                confirm()
                bucket.delete(_CLOSED)
