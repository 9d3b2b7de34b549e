"""From the paths that a user names to records, through folders and archives."""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from jobs.ingest.formats import split_file
from jobs.ingest.inputs import Found, InputFile, NotARecordError, Rejected, Skipped
from schemas.errors import BadInputError
from schemas.settings import MEGABYTE, Limits

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_TAR_HEADER = 512


class _UnpackLimitError(Exception):
    """Ends the whole archive, at whatever depth it is raised."""


def read_paths(paths: Iterable[Path], limits: Limits, home: Path) -> Iterator[Found]:
    for named in paths:
        for path in _walk(named.resolve(), {home}):
            origin = _printable(str(path))
            try:
                if path != named.resolve() and _is_hidden(path.name):
                    yield Skipped(origin, "hidden file")
                elif not path.is_file():
                    yield Rejected(origin, "unreadable: neither a regular file nor a folder that can be listed")
                else:
                    yield from _read_path(path, origin, limits, named=not named.is_dir())
            except OSError as error:
                yield Rejected(origin, f"unreadable: {error.strerror or error}")


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir() or not os.access(path, os.R_OK):
        yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            yield from [child] if _is_hidden(child.name) else _walk(child, visited)


def _read_path(path: Path, origin: str, limits: Limits, named: bool) -> Iterator[Found]:
    with path.open("rb") as stream:
        status = path.stat()
        file = InputFile(origin, _printable(path.name), stream, status.st_size, status.st_mtime, named)
        yield from read_file(file, limits)


def read_file(file: InputFile, limits: Limits) -> Iterator[Found]:
    unpacker = _Unpacker(limits, file.size)
    try:
        yield from unpacker.read(file, depth=0)
    except _UnpackLimitError:
        yield unpacker.reject(
            file,
            f"too large: unpacks to over {limits.unpacked_mb} MB and over {limits.unpack_ratio} times its size; "
            "unpack it yourself, or raise limits.unpacked_mb",
        )


class _Unpacker:
    """Reads one file on disk, and all that is packed in it, under one allowance."""

    def __init__(self, limits: Limits, packed_size: int) -> None:
        self._limits = limits
        self._allowance = max(limits.unpacked_mb * MEGABYTE, limits.unpack_ratio * packed_size)

    def read(self, file: InputFile, depth: int) -> Iterator[Found]:
        try:
            members = self._members(file)
            if members is None:
                yield from split_file(file, self._limits)
                return
            if depth >= self._limits.archive_depth:
                raise BadInputError(f"too deep: over {depth} archives within each other; unpack it yourself")
            empty = True
            for member in members:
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
        with zipfile.ZipFile(file.stream) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise BadInputError("unknown format: an office document; save it as plain text")
            if sum(entry.file_size for entry in archive.infolist()) > self._allowance:
                raise _UnpackLimitError
            for entry in archive.infolist():
                if entry.is_dir():
                    continue
                try:
                    with archive.open(entry) as stream:
                        yield from self._member(file, entry.filename, stream)
                except (*_DAMAGE, RuntimeError) as error:  # RuntimeError: encrypted, or an unknown compression
                    yield Rejected(f"{file.origin}!/{entry.filename}", f"damaged archive: {error}")

    def _tar_members(self, file: InputFile, stream: IO[bytes]) -> Iterator[InputFile | Found]:
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would remember millions of entries
                if entry.isfile() and (content := archive.extractfile(entry)):
                    yield from self._member(file, entry.name, content)
            # tarfile takes a cut between members, or inside a header, for the end of the archive.
            if stream.read(_TAR_HEADER) != bytes(_TAR_HEADER):
                raise EOFError("its end marker is missing")

    def _member(self, archive: InputFile, name: str, stream: IO[bytes]) -> Iterator[InputFile | Found]:
        path = PurePosixPath(_printable(name))
        origin = f"{archive.origin}!/{path}"
        with self._unpacked(stream) as (copy, size):
            if any(map(_is_hidden, path.parts)):
                yield Skipped(origin, "hidden file")
            else:
                yield InputFile(origin, path.name, copy, size, archive.saved_at, named=False)

    @contextmanager
    def _unpacked(self, stream: IO[bytes]) -> Iterator[tuple[IO[bytes], int]]:
        with SpooledTemporaryFile(32 * MEGABYTE) as copy:
            while block := stream.read(MEGABYTE):
                self._allowance -= len(block)
                if self._allowance < 0:
                    raise _UnpackLimitError
                copy.write(block)
            size = copy.tell()
            copy.seek(0)
            yield copy, size


def _peek(stream: IO[bytes]) -> bytes:
    head = stream.read(_TAR_HEADER)
    stream.seek(0)
    return head


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\x00", b"ustar ")


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _printable(name: str) -> str:
    """File names may hold bytes that are not UTF-8."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
