"""What reading a file can give: records, rejections and things that are no input."""

from typing import IO, NamedTuple

from schemas.errors import BadInputError
from schemas.ledger import Format
from schemas.settings import MEGABYTE


class InputFile(NamedTuple):
    origin: str
    name: str  # without folders, and without the suffix of a compression that was undone
    stream: IO[bytes]  # seekable
    size: int
    saved_at: float
    named: bool  # by the user, rather than found in a folder or an archive


class Record(NamedTuple):
    format: Format
    origin: str
    content: bytes
    saved_at: str | None = None
    # Where the same bytes elsewhere are another record: a text file's path, a deletion's file, a PDF's key.
    place: str | None = None


class Rejected(NamedTuple):
    origin: str
    reason: str  # a short cause to count by, then a colon and the detail
    content: bytes = b""


class Skipped(NamedTuple):
    origin: str
    reason: str


Found = Record | Rejected | Skipped


class NotARecordError(BadInputError):
    """A file that normally lies beside records. It is an error only when the user names it."""


def check_size(size: int, limit_mb: int, setting: str) -> None:
    if size > limit_mb * MEGABYTE:
        raise BadInputError(f"too large: over the limit of {limit_mb} MB; split it, or raise limits.{setting}")


def text_revision(file: InputFile, line: int = 0) -> str:
    """Text has no version of its own, so the file saved later wins, and within a file the later line."""
    return revision_at(file.saved_at, line)


def revision_at(moment: float, line: int = 0) -> str:
    return f"{max(moment, 0):018.6f}:{line:010}"
