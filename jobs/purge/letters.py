"""Whether the bytes of a rejected input, which no parser could name, hold a document."""

import bz2
import lzma
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from schemas.settings import MEGABYTE, Limits

# Words that every format and encoding writes alike, and enough of them to be no accident.
_PASSAGE = re.compile(r"[A-Za-z][A-Za-z0-9 ]{24,78}[A-Za-z0-9]")
_BETWEEN_WORDS = re.compile(rb"(?:\s|\\[nrt])+")
_STEP = 1024  # of packed bytes; a decompressor gives nothing of the step in which it meets damage
_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b\x08": lambda: zlib.decompressobj(zlib.MAX_WBITS | 16),
    b"\xfd7zXZ\x00": lzma.LZMADecompressor,
    **{b"BZh%d1AY" % level: bz2.BZ2Decompressor for level in range(1, 10)},
    b"PK\x03\x04": lambda: zlib.decompressobj(-zlib.MAX_WBITS),
}
_PACKED = re.compile(b"|".join(map(re.escape, _UNPACKERS)))
_ZIP_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the member's name and extra field


class Passages:
    def __init__(self, texts: Iterable[str]) -> None:
        passages = {passage.encode() for text in texts for passage in _PASSAGE.findall(text)}
        self._inner_words = {passage: set(passage.split()[1:-1]) for passage in passages}

    def found_in(self, content: bytes, limits: Limits) -> set[str]:
        found: set[str] = set()
        for part in salvaged(content, limits) if self._inner_words else ():
            plain = _BETWEEN_WORDS.sub(b" ", part.replace(b"\0", b""))  # UTF-16 too
            words = set(plain.split())  # spares a pass over the bytes for nearly every passage
            found |= {each.decode() for each, inner in self._inner_words.items() if inner <= words and each in plain}
        return found


def salvaged(content: bytes, limits: Limits) -> Iterator[bytes]:
    """The bytes, and as much as can still be unpacked of whatever is packed in them."""
    allowance, waiting = limits.unpacked_mb * MEGABYTE, [(content, 0)]
    while waiting:
        content, depth = waiting.pop()
        yield content
        for packed in _PACKED.finditer(content) if depth <= limits.archive_depth else ():
            if unpacked := _unpacked(content, packed, allowance):
                allowance -= len(unpacked)
                waiting.append((unpacked, depth + 1))


def _unpacked(content: bytes, packed: re.Match[bytes], most: int) -> bytes:
    unpacker, start, found = _UNPACKERS[packed[0]](), packed.start(), bytearray()
    with suppress(zlib.error, lzma.LZMAError, OSError, struct.error):
        if packed[0].startswith(b"PK"):
            start += _ZIP_HEADER.size + sum(_ZIP_HEADER.unpack_from(content, start))
        while start < len(content) and len(found) < most and not unpacker.eof:
            found += unpacker.decompress(content[start : (start := start + _STEP)], most - len(found))
    return bytes(found)
