"""A process that runs batches, and shows which document it has in hand, so that its death or hang can be blamed."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

from jobs.stage import Batch, Pulse, Stage
from jobs.tasks import Task
from lakehouse.ledger import commit
from schemas.errors import MedkgError
from schemas.home import Home

# A batch holds a million small objects, and at Python's default the collector takes a quarter of its time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_ORDINARY_SIZE = 2_000_000  # a document has `run.document_seconds` for each of these, begun
_OUT_OF_MEMORY = 12  # an exit code
_PR_SET_PDEATHSIG = 1
_SPAWN = multiprocessing.get_context("spawn")  # Delta's and DuckDB's threads do not survive a fork


class Death(NamedTuple):
    cause: str
    place: int | None  # in its batch, of the document that was in hand
    began: bool  # False: the worker never got as far as the batch


def run_batch(home: Home, stage: Stage, task: Task, pulse: Pulse) -> Counter[str]:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.collect(1)  # the last batch's cycles are too few to set that off, and each may hold a whole XML tree
    batch = Batch(home, task.work, pulse)
    outcomes = stage.process(batch)
    commit(batch.lake, task.activity, outcomes, home.settings.maintenance.grace)
    return Counter(
        "dead letters" if each.failure else "unaffected" if each.unchanged else "records" for each in outcomes
    )


class Worker:
    def __init__(self, home: Home) -> None:
        self._document_seconds = home.settings.run.document_seconds
        self._pulse = _SPAWN.RawValue(Pulse)
        self.connection, theirs = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_serve, args=(home, theirs, self._pulse))
        self._process.start()
        theirs.close()
        self._beats, self._silence = 0, 0.0

    def give(self, stage: Stage, task: Task) -> None:
        self._pulse.beats, self._beats, self._silence = 0, 0, 0.0
        with suppress(ConnectionError):  # `look` finds it dead
            self.connection.send((stage, task))

    def look(self, task: Task, seconds: float) -> Counter[str] | Death | None:
        """None while it is at work. `seconds` have passed since the last look."""
        if self.connection.poll():
            try:
                reply: Counter[str] | Exception = self.connection.recv()
            except (EOFError, OSError):
                self._process.join(5)
                return self._death(_cause(self._process.exitcode))
            if isinstance(reply, Exception):
                raise reply
            return reply
        if not self._process.is_alive():  # a program that it started may hold the pipe open
            return self._death(_cause(self._process.exitcode))
        number, beats = self._pulse.number, self._pulse.beats
        self._silence = self._silence + seconds if number and beats == self._beats else 0
        self._beats = beats
        allowed = self._document_seconds * (task.work.versions[number - 1].size // _ORDINARY_SIZE + 1)
        if self._silence > allowed:
            return self._death(f"timed out: no progress in {allowed} s; raise run.document_seconds, or report it")
        return None

    def stop(self) -> None:
        """Whatever it has not committed is never seen, so there is nothing to wait for."""
        self._process.kill()
        self._process.join()
        self.connection.close()

    def _death(self, cause: str) -> Death:
        self.stop()
        return Death(cause, self._pulse.number - 1 if self._pulse.number else None, self._pulse.beats > 0)


@contextmanager
def aside(work: Callable[[], None], at_once: bool) -> Iterator[None]:
    """Does `work` in another process while the block runs; or, if not `at_once`, here when it has ended."""
    if not at_once:
        yield
        work()
        return
    ours, theirs = _SPAWN.Pipe()
    process = _SPAWN.Process(target=_do_once, args=(work, theirs))
    process.start()
    theirs.close()
    try:
        yield
        try:
            error = ours.recv()
        except (EOFError, OSError):
            process.join(5)
            raise MedkgError(f"a worker ended with exit code {process.exitcode}; run again to resume") from None
        if error:
            raise error
    finally:
        process.kill()
        process.join()
        ours.close()


def _do_once(work: Callable[[], None], connection: Connection) -> None:
    _follow_parent()
    try:
        work()
        connection.send(None)
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        connection.send(error)


def _cause(exit_code: int | None) -> str:
    if exit_code in (_OUT_OF_MEMORY, -signal.SIGKILL):
        how = "an allocation failed" if exit_code == _OUT_OF_MEMORY else "its worker was killed, as the kernel does"
        return f"out of memory: {how}; give the run more memory"
    end = signal.strsignal(-exit_code) if exit_code and exit_code < 0 else f"exit code {exit_code}"
    return f"crashed its worker: {end}; please report it with this record"


def _serve(home: Home, connection: Connection, pulse: Pulse) -> None:
    _follow_parent()
    while True:
        stage, task = connection.recv()
        pulse.beats += 1
        try:
            connection.send(run_batch(home, stage, task, pulse))
        except MemoryError:
            os._exit(_OUT_OF_MEMORY)
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            connection.send(error)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent is killed."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if sys.platform == "linux":  # a document that hangs in native code lets no thread run
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
