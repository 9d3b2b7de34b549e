"""The contract of a document stage: a function from a batch of rows to a batch of rows."""

import ctypes
import sqlite3
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lakehouse.batches import StoredRows, Work
from lakehouse.ledger import Outcome, Rows, Version
from lakehouse.store import Lakehouse
from schemas.errors import BadInputError, MedkgError
from schemas.home import Home


class Pulse(ctypes.Structure):
    """Memory that a worker shares with its runner. `number` counts from 1 to the document in hand, or is 0."""

    _fields_ = (("number", ctypes.c_int64), ("beats", ctypes.c_int64))


class Batch:
    def __init__(self, home: Home, work: Work, pulse: Pulse | None = None) -> None:
        self._pulse = pulse or Pulse()
        self.home = home
        self.lake = Lakehouse(home.lakehouse_uri)
        self.versions = work.versions
        self.earlier = work.earlier
        self.stored = StoredRows(self.lake, work)

    def alive(self) -> None:
        """Long work on one document calls this as it gets on, or is taken for a hang."""
        self._pulse.beats += 1

    def each(self, process: Callable[[Version], Rows | None]) -> list[Outcome]:
        """`process` returns None to let the `earlier` rows stand.

        A document that fails becomes a dead letter. A failure of the machine or the storage ends the batch.
        """
        outcomes = []
        for number, version in enumerate(self.versions, 1):
            self._pulse.number = number
            self.alive()
            try:
                rows = process(version)
                outcomes.append(
                    Outcome(version, unchanged=self.earlier[version.version_id])
                    if rows is None
                    else Outcome(version, rows)
                )
            except BadInputError as error:
                outcomes.append(Outcome(version, failure=str(error)))
            except (MedkgError, MemoryError, OSError, sqlite3.Error):
                raise
            except Exception as error:
                failure = f"fault in medkg: {type(error).__name__}: {error}; please report it with this record"
                outcomes.append(Outcome(version, failure=failure))
            finally:
                self._pulse.number = 0
        return outcomes


class Stage(NamedTuple):
    name: str
    version: int  # raised whenever the same input would give other rows; the stage then redoes every document
    after: str
    batch_size: int  # in the units of `Version.size`
    process: Callable[[Batch], Sequence[Outcome]]
    model: Callable[[Home], str | None] | None = None

    def step(self, model: str | None = None) -> str:
        """This stage's part of a recipe."""
        return f"{self.name} {self.version}" + (f" ({model})" if model else "")
