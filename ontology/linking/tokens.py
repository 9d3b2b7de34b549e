"""Cuts a text into words, with what the linker needs to know of each held in arrays."""

import re
import struct
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology.key_filter import Keys, build_filter, passing
from ontology.linking.cues import cue_openings
from ontology.word_lists import words
from ontology.words import KEY_MASK, MAX_WORDS, SUPERSCRIPTS, WORD, WORD_PATTERN, name_key, word_key

# The pieces cover the text, so their sizes add up to offsets. A word takes its space along, which halves their number.
_PIECE = re.compile(rf"(?:{WORD_PATTERN}) ?|[\W_{SUPERSCRIPTS}]+")
# No name runs across a sentence's end, a line's or a table cell's.
_BOUNDARY = re.compile(r"[\n|;?!=<>]|[.:]\s")
_BOUNDARY_KEY = word_key("endofsentenceorcell")
_FIELDS = np.dtype([("key", "<i8"), ("size", "<i4"), ("width", "<i4"), ("ends_clause", "?"), ("starts_cue", "?")])
_PACK = struct.Struct("<qii??").pack
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 200_000, 40
_SMALLEST_FILTER = 1024  # keys


class _Stretches(dict[str, bytes]):
    """For what stands between two spaces, the packed fields of its pieces, with the space after it.

    A text's whole array is then one split and one join, with no Python code run for a stretch that is known.
    """

    def __missing__(self, stretch: str) -> bytes:
        packed = b"".join(map(_fields, _PIECE.findall(f"{stretch} ")))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(stretch) <= _LONGEST_REMEMBERED:
            self[stretch] = packed
        return packed


@lru_cache(1 << 16)
def _fields(piece: str) -> bytes:
    if WORD.match(piece):
        word = piece.rstrip(" ")
        lower = word.lower()
        flags = (lower in words("clause_ends.txt"), f"{lower} " in cue_openings())
        return _PACK(word_key(word), len(piece), len(word), *flags)
    if _BOUNDARY.search(piece):
        return _PACK(_BOUNDARY_KEY, len(piece), 0, True, False)
    return _PACK(0, len(piece), 0, ")" in piece, False)


_stretches = _Stretches()


class Tokens(NamedTuple):
    text: str
    offsets: NDArray[np.int64]  # where each piece starts, then the end of the text and of a space after it
    fields: NDArray[np.void]
    keyed: NDArray[np.intp]  # the pieces that count in a key: not fillers, nor punctuation within a sentence
    stops: NDArray[np.intp]  # where in `keyed` each sentence or cell ends

    def run_keys(self) -> Keys:
        """Row n, column i holds the key of the n + 1 words from keyed piece i."""
        count = len(self.keyed)
        keys = np.full(count + MAX_WORDS + 1, _BOUNDARY_KEY, dtype=np.int64)
        keys[1 : count + 1] = self.fields["key"][self.keyed]
        sums = keys.cumsum()
        step = sums.itemsize
        runs: Keys = np.ndarray((MAX_WORDS, count), np.int64, sums, step, (step, step)) - sums[:count]
        runs &= KEY_MASK
        return runs

    def spans(self, run_keys: Keys, key_filter: bytes) -> list[tuple[int, int]]:
        """The offsets of the runs that pass the filter, and start and end at the edges of words."""
        runs = passing(run_keys.ravel(), key_filter)
        if not len(runs):
            return []
        extra, first = np.divmod(runs, len(self.keyed))
        width, size = self.fields["width"], self.fields["size"]
        # A run across a sentence's end, or the text's, has no name's key, but may pass a filter by chance.
        inside = first + extra < self.stops[self.stops.searchsorted(first)]
        first, last = self.keyed[first[inside]], self.keyed[(first + extra)[inside]]
        joined_before = (first > 0) & (width[first - 1] == size[first - 1])
        following = np.minimum(last + 1, len(width) - 1)
        joined_after = (following > last) & (width[last] == size[last]) & (width[following] > 0)
        whole = ~(joined_before | joined_after)
        first, last = first[whole], last[whole]
        return list(zip(self.offsets[first].tolist(), (self.offsets[last] + width[last]).tolist(), strict=True))


def tokenize(text: str) -> Tokens:
    fields = np.frombuffer(b"".join(map(_stretches.__getitem__, text.split(" "))), dtype=_FIELDS)
    offsets = np.zeros(len(fields) + 1, dtype=np.int64)
    fields["size"].cumsum(out=offsets[1:])
    (keyed,) = fields["key"].nonzero()
    (stops,) = np.append(fields["width"][keyed] == 0, True).nonzero()
    return Tokens(text, offsets, fields, keyed, stops)


class Wanted(NamedTuple):
    """A few names to look for, besides the catalog's."""

    key_filter: bytes
    most_words: int

    def spans(self, tokens: Tokens, run_keys: Keys) -> list[tuple[int, int]]:
        """Where they may stand; the caller compares the words."""
        return tokens.spans(run_keys[: self.most_words], self.key_filter)


def wanted(names: Collection[str]) -> Wanted:
    keys = np.array(list(map(name_key, names)), dtype=np.int64)
    # Repeats make the filter roomier, at no cost worth counting, so that no run passes it by chance.
    key_filter = build_filter(np.resize(keys, max(len(keys), _SMALLEST_FILTER)))
    return Wanted(key_filter, max(len(WORD.findall(name)) for name in names))
