"""Unpacking a file, and all that is packed in it, within the limits."""

import bz2
import errno
import gzip
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast

from jobs.ingest.formats import split_file
from jobs.ingest.inputs import Found, InputFile, NotARecordError, Record, Rejected, Skipped
from jobs.ingest.metering import TarStream, UnpackLimitError, ZipStream
from schemas.errors import BadInputError
from schemas.settings import MEGABYTE, Limits

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
# zipfile, tarfile and bz2 let these out on a damaged header. RuntimeError is also a password or an unknown compression.
_ODD_HEADER = (OSError, OverflowError, RuntimeError, ValueError, struct.error)
_SMALLEST_RECORD = 100  # bytes; each record or member costs at least this much of the allowance
_TAR_HEADER = 512


class Unpacker:
    """Reads one file on disk, and all that is packed in it, under one allowance."""

    def __init__(self, limits: Limits, packed_size: int) -> None:
        self._limits = limits
        self._allowance = max(limits.unpacked_mb * MEGABYTE, limits.unpack_ratio * packed_size)
        self._room_for_records = self._allowance

    def count(self, found: Found) -> None:
        """Each record of an XML set repeats the set's prologue, so records can outgrow their file."""
        self._room_for_records -= max(_SMALLEST_RECORD, len(found.content) if isinstance(found, Record) else 0)
        if self._room_for_records < 0:
            raise UnpackLimitError

    def read(self, file: InputFile, depth: int) -> Iterator[Found]:
        try:
            with _as_damage():
                members = self._members(file)
            if members is None:
                yield from split_file(file, self._limits)
                return
            if depth >= self._limits.archive_depth:
                raise BadInputError(f"too deep: over {depth} archives within each other; unpack it yourself")
            empty = True
            for member in _checked(members):
                empty = False
                yield from self.read(member, depth + 1) if isinstance(member, InputFile) else [member]
            if empty:
                raise BadInputError("empty: the archive holds no file")
        except NotARecordError as error:
            yield self.reject(file, str(error)) if file.named else Skipped(file.origin, str(error).partition(":")[0])
        except BadInputError as error:
            yield self.reject(file, str(error))
        except _DAMAGE as error:
            yield self.reject(file, f"damaged archive: {error}; it may be cut short, so download it again")

    def reject(self, file: InputFile, reason: str) -> Rejected:
        file.stream.seek(0)
        fits = file.size <= self._limits.record_mb * MEGABYTE
        return Rejected(file.origin, reason, file.stream.read() if fits else b"")

    def _members(self, file: InputFile) -> Iterator[InputFile | Found] | None:
        head = _peek(file.stream)
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._zip_members(file)
        if _is_tar(head):
            return self._tar_members(file, file.stream)
        for magic, decompress in _DECOMPRESSORS.items():
            if head.startswith(magic):
                stream = decompress(file.stream)
                return self._tar_members(file, stream) if _is_tar(_peek(stream)) else self._decompressed(file, stream)
        return None

    def _decompressed(self, file: InputFile, stream: IO[bytes]) -> Iterator[InputFile]:
        with self._unpacked(stream) as (copy, size):
            yield file._replace(name=PurePosixPath(file.name).stem, stream=copy, size=size)

    def _zip_members(self, file: InputFile) -> Iterator[InputFile | Found]:
        packed = ZipStream(file.stream)
        with zipfile.ZipFile(cast(IO[bytes], packed)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise BadInputError("unknown format: an office document; save it as plain text")
            if sum(entry.file_size for entry in archive.infolist()) > self._allowance:
                raise UnpackLimitError
            for entry in archive.infolist():
                if entry.is_dir():
                    continue
                try:
                    packed.sipping = False
                    with _as_damage(), archive.open(entry) as stream:
                        packed.sipping = entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
                        yield from self._member(file, entry.filename, stream)
                except _DAMAGE as error:
                    cause = "it has a password; unpack it yourself" if entry.flag_bits & 1 else error
                    yield Rejected(f"{file.origin}!/{entry.filename}", f"damaged archive: {cause}")

    def _tar_members(self, file: InputFile, stream: IO[bytes]) -> Iterator[InputFile | Found]:
        metered = cast(IO[bytes], TarStream(stream, self._allowance + file.size))
        with tarfile.open(fileobj=metered, mode="r:") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would remember millions of entries
                if entry.isfile() and (content := archive.extractfile(entry)):
                    yield from self._member(file, entry.name, content)
            # tarfile takes a cut between members, or inside a header, for the end of the archive.
            if stream.read(_TAR_HEADER) != bytes(_TAR_HEADER):
                raise EOFError("its end marker is missing")

    def _member(self, archive: InputFile, name: str, stream: IO[bytes]) -> Iterator[InputFile | Found]:
        path = PurePosixPath(printable(name))
        origin = f"{archive.origin}!/{path}"
        with self._unpacked(stream) as (copy, size):
            if any(map(is_hidden, path.parts)):
                yield Skipped(origin, "hidden file")
            else:
                yield InputFile(origin, path.name, copy, size, archive.saved_at, named=False)

    @contextmanager
    def _unpacked(self, stream: IO[bytes]) -> Iterator[tuple[IO[bytes], int]]:
        with SpooledTemporaryFile(32 * MEGABYTE) as copy:
            while block := stream.read(MEGABYTE):
                self._allowance -= len(block)
                if self._allowance < 0:
                    raise UnpackLimitError
                copy.write(block)
            size = copy.tell()
            copy.seek(0)
            yield copy, size


@contextmanager
def _as_damage() -> Iterator[None]:
    """A failure of the disk has an error number, and is no fault of the archive."""
    try:
        yield
    except _ODD_HEADER as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise EOFError(error) from error


def _checked(members: Iterator[InputFile | Found]) -> Iterator[InputFile | Found]:
    with _as_damage():
        yield from members


def _peek(stream: IO[bytes]) -> bytes:
    head = stream.read(_TAR_HEADER)
    stream.seek(0)
    return head


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\x00", b"ustar ")


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def printable(name: str) -> str:
    """File names may hold bytes that are not UTF-8."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
