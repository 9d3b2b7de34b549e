"""A stream between an archive library and its input, for what the library would otherwise unpack without bound."""

from typing import IO

from schemas.settings import MEGABYTE

_LARGEST_READ = 2 * MEGABYTE
# A block of bzip2 can hold 45 MB in 40 bytes, and zipfile unpacks all that it has read.
_SIP = 64


class UnpackLimitError(Exception):
    """Ends the whole archive, at whatever depth it is raised."""


class TarStream:
    """tarfile reads a header whole, whatever size it claims, and seeks past a member that we do not open."""

    def __init__(self, stream: IO[bytes], end: int) -> None:
        self._stream, self._end = stream, end
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if size > _LARGEST_READ or self.tell() > self._end:
            raise UnpackLimitError
        return self._stream.read(max(size, 0))

    def seek(self, position: int) -> int:
        if position > self._end:
            raise UnpackLimitError
        if position < self.tell():
            raise EOFError("a member's size leads backwards")
        return self._stream.seek(position)


class ZipStream:
    """Gives a few bytes at a time while `sipping`."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell, self.seek, self.seekable = stream.tell, stream.seek, stream.seekable
        self.sipping = False

    def read(self, size: int = -1) -> bytes:
        return self._stream.read(min(size, _SIP) if self.sipping else size)
