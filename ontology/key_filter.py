"""A Bloom filter over name keys, which turns away nearly every run of words before the catalog is asked."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]

# With two probes, about one key in a thousand passes wrongly.
_BITS_PER_KEY = 64
_PROBE_SHIFTS = (0, 31)


def build_filter(keys: Keys) -> bytes:
    bits = np.zeros(1 << (_BITS_PER_KEY * max(len(keys), 1) - 1).bit_length(), dtype=np.bool_)
    for shift in _PROBE_SHIFTS:
        bits[(keys >> shift) & (len(bits) - 1)] = True
    return np.packbits(bits, bitorder="little").tobytes()


def passing(keys: Keys, key_filter: bytes) -> NDArray[np.intp]:
    """The positions of the keys that may be in the filter."""
    table = np.frombuffer(key_filter, dtype=np.uint8)

    def set_bits(probes: Keys) -> NDArray[np.intp]:
        bytes_ = table.take((probes >> 3) & (len(table) - 1))
        return np.flatnonzero(((bytes_ >> (probes.astype(np.uint8) & 7)) & 1).view(np.bool_))

    first, second = _PROBE_SHIFTS
    positions = set_bits(keys >> first)
    return positions[set_bits(keys[positions] >> second)]
