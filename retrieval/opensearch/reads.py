"""One revision's reads: remembered, and sent together where the caller has several things to read.

Code that reads the snapshot asks for one thing at a time. To gather its requests, `each` runs it with an empty answer
for whatever has not been fetched, throws that result away, fetches all that was missed, and runs it again.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from time import monotonic
from typing import Any, TypeVar

import msgspec

from retrieval.opensearch.server import Json, Server
from retrieval.opensearch.states import State
from retrieval.recent import Recent
from retrieval.snapshot import SnapshotUnavailableError

Item = TypeVar("Item")
Result = TypeVar("Result")
Fetch = Callable[[Sequence[Any]], Iterable[Any]]  # a value for each key

_REMEMBERED_BYTES = 64 << 20
_ENTRY_BYTES = 300
_CONFIRM_SECONDS = 5


class _Trial:
    def __init__(self) -> None:
        self.fetched: dict[tuple[Fetch, Hashable], Any] = {}
        self.missed: list[tuple[Fetch, Hashable]] = []

    def finish(self, read: Callable[[Item], Result], waiting: dict[int, Item]) -> Iterator[tuple[int, Result]]:
        """The results of the items that miss nothing."""
        for place, item in waiting.items():
            before = len(self.missed)
            try:
                result = read(item)
            except Exception:
                if len(self.missed) == before:
                    raise
            if len(self.missed) == before:
                yield place, result


_TRIAL: ContextVar[_Trial | None] = ContextVar("trial", default=None)


@contextmanager
def trying(trial: _Trial | None) -> Iterator[None]:
    """With None, every read gets its real answer."""
    token = _TRIAL.set(trial)
    try:
        yield
    finally:
        _TRIAL.reset(token)


class Reads:
    def __init__(self, server: Server, state: State) -> None:
        self.server, self.state = server, state
        self._recent, self._confirmed = Recent(_REMEMBERED_BYTES), monotonic()

    def search(self, kind: str, clauses: Json, **body: Any) -> Json:
        """`clauses` are those of a bool query."""
        revision = self.state.revision
        # The same copy of each shard every time, since copies' word statistics differ.
        head = {"index": revision.index(kind), "preference": self.state.manifest.generation}
        if "must" in clauses and self.state.shards > 1:
            head["search_type"] = "dfs_query_then_fetch"
        query = {"bool": clauses | {"filter": [*clauses.get("filter", ()), *revision.visible]}}
        lines = msgspec.json.Encoder().encode_lines([head, {"query": query, "track_total_hits": False} | body])
        return self.get(self.server.searches, lines) or {}

    def get(self, fetch: Fetch, key: Hashable) -> Any:
        """None for what a trial has yet to fetch."""
        asked, trial = (fetch, key), _TRIAL.get()
        if trial and asked in trial.fetched:
            return trial.fetched[asked]
        with suppress(KeyError):
            return self._recent[asked]
        if trial:
            trial.missed.append(asked)
            return None
        return self._fetch([asked])[asked]

    def each(self, read: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        waiting, results, outer = dict(enumerate(items)), dict[int, Result](), _TRIAL.get()
        trial = outer or _Trial()
        while True:
            with trying(trial):
                results.update(trial.finish(read, waiting))
            if not (waiting := {place: item for place, item in waiting.items() if place not in results}):
                return [results[place] for place in range(len(results))]
            if outer:
                raise LookupError("not fetched yet")
            trial.fetched |= self._fetch(trial.missed)
            trial.missed.clear()

    def _fetch(self, asked: Iterable[tuple[Fetch, Hashable]]) -> dict[tuple[Fetch, Hashable], Any]:
        self._confirm()
        keys = defaultdict[Fetch, list[Hashable]](list)
        for fetch, key in dict.fromkeys(asked):
            keys[fetch].append(key)
        found = {
            (fetch, key): value
            for fetch, wanted in keys.items()
            for key, value in zip(wanted, fetch(wanted), strict=True)
        }
        for each, value in found.items():
            self._recent.keep(each, value, _ENTRY_BYTES + len(msgspec.msgpack.encode([each[1], value])))
        return found

    def _confirm(self) -> None:
        """A reader that outlasts its revision must fail, and not find fewer rows."""
        if monotonic() - self._confirmed > _CONFIRM_SECONDS:
            if self.server.find("GET", self.state.revision.state_path) is None:
                raise SnapshotUnavailableError(
                    "the snapshot was removed while it was read; try again, or raise snapshot.grace_minutes"
                )
            self._confirmed = monotonic()
