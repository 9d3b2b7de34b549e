"""The steps of one search that failed. It goes on without them, and says so."""

from collections.abc import Callable
from typing import TypeVar

from retrieval.snapshot import SnapshotUnavailableError
from schemas.errors import MedkgError

Result = TypeVar("Result")
WITHOUT = "searched without"  # how each warning begins


class Failures:
    def __init__(self) -> None:
        self._causes: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        return [f"{WITHOUT} {name}: {cause}" for name, cause in self._causes.items()]

    def attempt(self, name: str, work: Callable[[], Result]) -> Result | None:
        try:
            return work()
        except SnapshotUnavailableError:  # to go on would pass an outage off as a lack of evidence
            raise
        except MedkgError as error:
            self._causes[name] = str(error)
        except Exception as error:  # the libraries' exceptions share no base class
            self._causes[name] = f"{type(error).__name__}: {error}"
        return None
