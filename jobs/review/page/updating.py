"""Brings the outputs up to date whenever the reviewer pauses, so that no key waits for that."""

import sys
from threading import Event, Thread

from jobs.review.outputs import update_outputs
from schemas.errors import MedkgError
from schemas.home import Home

_PAUSE_SECONDS = 5


class Updater:
    def __init__(self, home: Home) -> None:
        self.failure: str | None = None
        self._home, self._decided, self._closing = home, Event(), Event()
        self._wanted = self._done = 0
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return self._done < self._wanted

    def note_decision(self) -> None:
        self._wanted += 1
        self._decided.set()

    def close(self) -> None:
        self._closing.set()
        self._decided.set()
        self._thread.join()
        if self.is_behind:
            print("updating the outputs", file=sys.stderr)
            update_outputs(self._home)

    def _work(self) -> None:
        while self._decided.wait():
            self._decided.clear()
            wanted = self._wanted
            if self._closing.wait(_PAUSE_SECONDS):
                return
            if wanted == self._wanted:
                try:
                    update_outputs(self._home)
                    self._done, self.failure = wanted, None
                except MedkgError as error:
                    self.failure = str(error)
