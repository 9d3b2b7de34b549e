"""A token bucket for each caller."""

from math import ceil
from time import monotonic
from typing import NamedTuple

_MINUTE = 60


class Allowance(NamedTuple):
    remaining: int
    retry_after: int  # seconds; 0 where the request may go ahead


class Rates:
    """A bucket holds a minute's requests and refills evenly. All that is kept of one is when it will be full."""

    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}
        self._swept_at = monotonic()

    def take(self, caller: str, per_minute: int) -> Allowance:
        now, cost = monotonic(), _MINUTE / per_minute
        if now - self._swept_at > _MINUTE:
            self._full_at, self._swept_at = {name: at for name, at in self._full_at.items() if at > now}, now
        used = max(self._full_at.get(caller, now) - now, 0) + cost
        if used > _MINUTE:
            return Allowance(0, ceil(used - _MINUTE))
        self._full_at[caller] = now + used
        return Allowance(int((_MINUTE - used) / cost + 1e-6), 0)
