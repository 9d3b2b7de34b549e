"""From the paths that a user names to records, through folders and archives."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from jobs.ingest.archives import Unpacker, is_hidden, printable
from jobs.ingest.inputs import Found, InputFile, Rejected, Skipped
from jobs.ingest.metering import UnpackLimitError
from schemas.limits import BAD_RECORDS_IN_A_ROW
from schemas.settings import Limits


def read_paths(paths: Iterable[Path], limits: Limits, home: Path) -> Iterator[Found]:
    for named in paths:
        for path in _walk(named.resolve(), {home}):
            origin = printable(str(path))
            try:
                if path != named.resolve() and is_hidden(path.name):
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
            yield from [child] if is_hidden(child.name) else _walk(child, visited)


def _read_path(path: Path, origin: str, limits: Limits, named: bool) -> Iterator[Found]:
    with path.open("rb") as stream:
        status = path.stat()
        file = InputFile(origin, printable(path.name), stream, status.st_size, status.st_mtime, named)
        yield from read_file(file, limits)


def read_file(file: InputFile, limits: Limits) -> Iterator[Found]:
    unpacker = Unpacker(limits, file.size)
    bad_in_a_row = 0
    try:
        for found in unpacker.read(file, depth=0):
            unpacker.count(found)
            yield found
            bad_in_a_row = bad_in_a_row + 1 if isinstance(found, Rejected) else 0
            if bad_in_a_row >= BAD_RECORDS_IN_A_ROW:
                reason = f"unknown format: {bad_in_a_row:,} records in a row were rejected, so the rest was not read"
                yield unpacker.reject(file, reason)
                return
    except UnpackLimitError:
        yield unpacker.reject(
            file,
            f"too large: unpacks to over {limits.unpacked_mb} MB and over {limits.unpack_ratio} times its size; "
            "unpack it yourself, or raise limits.unpacked_mb",
        )
