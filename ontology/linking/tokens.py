"""Cuts a text into words, with what the linker needs to know of each held in arrays."""

import re
import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontology.key_filter import Keys
from ontology.linking.cues import cues_by_first_word
from ontology.word_lists import words
from ontology.words import KEY_MASK, MAX_WORDS, SUPERSCRIPTS, WORD, WORD_PATTERN, word_key

# The pieces cover the text, so their sizes add up to offsets. A word takes its space along, which halves their number.
_PIECE = re.compile(rf"(?:{WORD_PATTERN}) ?|[\W_{SUPERSCRIPTS}]+")
# No name runs across a sentence's end, a line's or a table cell's.
_BOUNDARY = re.compile(r"[\n|;?!=<>]|[.:]\s")
_BOUNDARY_KEY = word_key("endofsentenceorcell")
_FIELDS = np.dtype([("key", "<i8"), ("size", "<i4"), ("width", "<i4"), ("ends_clause", "?"), ("starts_cue", "?")])
_PACK = struct.Struct("<qii??").pack
_MOST_REMEMBERED = 200_000


class _Pieces(dict[str, bytes]):
    """Each piece's fields, packed: a text's whole array is then one join, with no Python code run for a known word."""

    def __missing__(self, piece: str) -> bytes:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if WORD.match(piece):
            word = piece.rstrip(" ")
            lower = word.lower()
            flags = (lower in words("clause_ends.txt"), lower in cues_by_first_word())
            self[piece] = _PACK(word_key(word), len(piece), len(word), *flags)
        elif _BOUNDARY.search(piece):
            self[piece] = _PACK(_BOUNDARY_KEY, len(piece), 0, True, False)
        else:
            self[piece] = _PACK(0, len(piece), 0, ")" in piece, False)
        return self[piece]


_pieces = _Pieces()


class Tokens(NamedTuple):
    pieces: list[str]
    offsets: NDArray[np.int64]  # where each piece starts, then the end of the text
    fields: NDArray[np.void]
    keyed: NDArray[np.intp]  # the pieces that count in a key: not fillers, nor punctuation within a sentence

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

    def spans(self, runs: NDArray[np.intp]) -> list[tuple[int, int]]:
        """The offsets of runs, given as flat positions in `run_keys`, that start and end at the edges of words."""
        extra, first = np.divmod(runs, max(len(self.keyed), 1))
        width, size = self.fields["width"], self.fields["size"]
        # A run across a sentence's end, or the text's, has no name's key, but may pass a filter by chance.
        ends = np.append(np.flatnonzero(width[self.keyed] == 0), len(self.keyed))
        inside = first + extra < ends[ends.searchsorted(first)]
        first, last = self.keyed[first[inside]], self.keyed[(first + extra)[inside]]
        joined_before = (first > 0) & (width[first - 1] == size[first - 1])
        following = np.minimum(last + 1, len(width) - 1)
        joined_after = (following > last) & (width[last] == size[last]) & (width[following] > 0)
        whole = ~(joined_before | joined_after)
        first, last = first[whole], last[whole]
        return list(zip(self.offsets[first].tolist(), (self.offsets[last] + width[last]).tolist(), strict=True))


def tokenize(text: str) -> Tokens:
    pieces = _PIECE.findall(text)
    fields = np.frombuffer(b"".join(map(_pieces.__getitem__, pieces)), dtype=_FIELDS)
    offsets = np.zeros(len(pieces) + 1, dtype=np.int64)
    fields["size"].cumsum(out=offsets[1:])
    return Tokens(pieces, offsets, fields, np.flatnonzero(fields["key"]))
