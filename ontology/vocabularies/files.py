"""Opens a vocabulary's files as they are downloaded: plain, compressed, or inside a release folder or zip."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from ontology.vocabularies.metering import Metered
from schemas.errors import BadInputError

_BUFFER = 1 << 16


class ZipMember(NamedTuple):
    archive: Path
    name: str

    def __str__(self) -> str:
        return f"{self.archive}/{self.name}"


File = Path | ZipMember


def wrong_kind(file: File, expected: str, evidence: str) -> BadInputError:
    return BadInputError(f"{file}: wrong kind of file: {evidence}. Give {expected}.")


def cut_short(file: File, evidence: str) -> BadInputError:
    return BadInputError(f"{file}: cut short or damaged: {evidence}. Download it again.")


@contextmanager
def open_bytes(file: File, has_lines: bool = False) -> Iterator[io.BufferedReader]:
    """Opens a plain, .gz, .xz or single-member .zip file. Damage met while reading raises `BadInputError`."""
    if isinstance(file, Path) and _is_zip(file):
        members = _contents(file)
        if len(members) != 1:
            raise wrong_kind(file, "the vocabulary's own file, unpacked", f"it is a zip of {len(members)} files")
        file = members[0]
    with _explained(file), ExitStack() as stack:
        if isinstance(file, ZipMember):
            archive = stack.enter_context(zipfile.ZipFile(file.archive))
            try:
                stream = stack.enter_context(archive.open(file.name))
            except RuntimeError as error:
                raise BadInputError(
                    f"{file}: the zip has a password or an unusual compression. Unpack it and give the folder."
                ) from error
        else:
            stream = stack.enter_context(file.open("rb"))
        if file.name.lower().endswith(".gz"):
            stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
        elif file.name.lower().endswith(".xz"):
            stream = stack.enter_context(lzma.open(stream))
        packed_size = (file.archive if isinstance(file, ZipMember) else file).stat().st_size
        yield io.BufferedReader(Metered(stream, str(file), packed_size, has_lines), _BUFFER)


@contextmanager
def open_text(file: File, encoding: str = "utf-8-sig", has_lines: bool = True) -> Iterator[IO[str]]:
    """As `open_bytes`, decoded, with every line ending read as `\\n`."""
    with open_bytes(file, has_lines) as stream:
        if stream.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise BadInputError(f"{file}: not UTF-8 text, but UTF-16. Save it as UTF-8; in Excel, as CSV UTF-8.")
        try:
            yield io.TextIOWrapper(stream, encoding=encoding)
        except UnicodeDecodeError as error:
            name = encoding.removesuffix("-sig").upper()
            raise BadInputError(
                f"{file}: not {name} text (byte 0x{error.object[error.start]:02X}). "
                f"Check that it is the right kind of file, or save it as {name}."
            ) from error


def find_members(release: Path, pattern: str) -> list[File]:
    """The files of a release folder or zip whose path within it ends in a match of `pattern`, in any case.

    The match starts at a file's or folder's name and may be followed by .gz or .xz. The shallowest come first.
    Given one file of an unpacked release, it looks among the files beside it.
    """
    wanted = re.compile(rf"(?:^|/)(?:{pattern})(?:\.gz|\.xz)?$", re.IGNORECASE)
    found = [file for file in _contents(release) if wanted.search(_posix(file))]
    return sorted(found, key=lambda file: (_posix(file).count("/"), _posix(file)))


def find_member(release: Path, pattern: str, expected: str) -> File:
    """The first of `find_members`; or `release` itself, whatever its name, where it is a single file."""
    if not is_release(release):
        return release
    found = find_members(release, pattern)
    if found:
        return found[0]
    if _is_zip(release) and len(members := _contents(release)) == 1:
        return members[0]
    raise wrong_kind(release, expected, "it holds no file of that name")


def require_member(release: Path, pattern: str, expected: str) -> File:
    """The first of `find_members`, for a vocabulary that is spread over several files."""
    found = find_members(release, pattern)
    if not found:
        name = pattern.replace(".*", "*").replace("\\", "")
        raise wrong_kind(release, expected, f"no {name} is {'in' if is_release(release) else 'beside'} it")
    return found[0]


def require_release(path: Path, pattern: str, expected: str) -> None:
    """One file may stand for the release around it only if `pattern` shows it to be part of that release."""
    if not is_release(path) and path not in find_members(path, pattern):
        raise wrong_kind(path, expected, "the release has no file of this name")


def plain_suffix(file: File) -> str:
    """The extension of what `open_bytes` yields: `.xml` for `devices.XML.gz`."""
    return Path(file.name.lower().removesuffix(".gz").removesuffix(".xz")).suffix


def is_release(path: Path) -> bool:
    return path.is_dir() or _is_zip(path)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _posix(file: File) -> str:
    return file.name if isinstance(file, ZipMember) else file.as_posix()


def _contents(release: Path) -> list[File]:
    with _explained(release):
        release.stat()
        if not _is_zip(release):
            paths = release.rglob("*") if release.is_dir() else release.parent.iterdir()
            return [path for path in paths if path.is_file()]
        with zipfile.ZipFile(release) as archive:
            names = archive.namelist()
    # macOS adds a shadow of each file to the zips that it makes.
    return [ZipMember(release, name) for name in names if not name.endswith("/") and not name.startswith("__MACOSX/")]


@contextmanager
def _explained(file: File) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
        raise cut_short(file, f"the archive cannot be unpacked ({error})") from error
    except OSError as error:
        raise BadInputError(f"{file}: cannot be read: {error.strerror or error}. Check the path.") from error
