"""A token bucket for each caller, in memory that all the workers share."""

import mmap
import struct
from hashlib import blake2b
from math import ceil
from pathlib import Path
from time import monotonic
from typing import NamedTuple

_MINUTE = 60
_SLOT = struct.Struct("8sd")  # a hash of the caller's name, and when its bucket will be full again
_SLOTS, _TRIED = 1 << 16, 8  # a caller has one of the slots that follow its hash
TABLE_BYTES = (_SLOTS + _TRIED) * _SLOT.size


class Allowance(NamedTuple):
    remaining: int
    retry_after: int  # seconds; 0 where the request may go ahead


class Rates:
    """A bucket holds a minute's requests and refills evenly.

    There is no lock, which would stall one worker's event loop on another's. Two requests of one caller in the same
    microsecond may be charged as one.
    """

    def __init__(self, shared: Path | None = None) -> None:
        if shared:
            with shared.open("r+b") as file:
                self._table = mmap.mmap(file.fileno(), TABLE_BYTES)
        else:
            self._table = mmap.mmap(-1, TABLE_BYTES)

    def take(self, caller: str, per_minute: int) -> Allowance:
        name = blake2b(caller.encode(errors="replace"), digest_size=8).digest()
        now, cost = monotonic(), _MINUTE / per_minute
        place, full_at = self._slot(name)
        used = max(full_at - now, 0) + cost
        if used > _MINUTE:
            return Allowance(0, ceil(used - _MINUTE))
        # Not `pack_into`, which first clears the slot.
        self._table[place : place + _SLOT.size] = _SLOT.pack(name, now + used)
        return Allowance(int((_MINUTE - used) / cost + 1e-6), 0)

    def _slot(self, name: bytes) -> tuple[int, float]:
        """The caller's own, or else that of the bucket which is full the soonest."""
        first, others = int.from_bytes(name) % _SLOTS * _SLOT.size, []
        for place in range(first, first + _TRIED * _SLOT.size, _SLOT.size):
            holder, full_at = _SLOT.unpack_from(self._table, place)
            if holder == name:
                return place, full_at
            others.append((full_at, place))
        return min(others)[1], 0
