"""Holding a vocabulary's file to the limits while it is read."""

import io
import re
import zipfile
from typing import IO, Any

from schemas.errors import BadInputError
from schemas.limits import (
    VOCABULARY_LINE_CHARACTERS,
    VOCABULARY_UNPACK_RATIO,
    VOCABULARY_UNPACKED_MB,
    WORKBOOK_POSITIONS,
)
from schemas.settings import MEGABYTE

_CELL = re.compile(rb"""<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br=["']([A-Z]{1,7})([0-9]{1,10})["'][^<>]{0,200}+(?<!/)>""")
_LONGEST_TAG = 500  # bytes


def _allowance(packed_size: int) -> int:
    return max(VOCABULARY_UNPACKED_MB * MEGABYTE, VOCABULARY_UNPACK_RATIO * packed_size)


def _unpacks_too_far(name: str) -> BadInputError:
    return BadInputError(
        f"{name}: too large: it unpacks to over {VOCABULARY_UNPACKED_MB} MB and over {VOCABULARY_UNPACK_RATIO} times "
        "its size. Check that it is the right file; if so, unpack it yourself."
    )


class Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], name: str, packed_size: int, has_lines: bool) -> None:
        self._stream, self._name, self._has_lines = stream, name, has_lines
        self._left, self._in_line = _allowance(packed_size), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self._left -= len(block)
        if self._left < 0:
            raise _unpacks_too_far(self._name)
        if self._has_lines:
            self._in_line = 0 if b"\n" in block or b"\r" in block else self._in_line + len(block)
            if self._in_line > VOCABULARY_LINE_CHARACTERS:
                raise BadInputError(
                    f"{self._name}: too large: a line has over {VOCABULARY_LINE_CHARACTERS:,} characters. "
                    "Check that it is the right kind of file."
                )
        buffer[: len(block)] = block
        return len(block)


def check_workbook(content: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner would take all the memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _allowance(len(content)):
            raise _unpacks_too_far(name)
        for entry in archive.infolist():
            if "worksheets/" in entry.filename:
                with archive.open(entry) as sheet:
                    _check_sheet(sheet, name)


def _check_sheet(sheet: IO[bytes], name: str) -> None:
    rows, columns, block = 0, 0, b""
    while more := sheet.read(MEGABYTE):
        block = block[-_LONGEST_TAG:] + more
        for letters, row in _CELL.findall(block):
            column = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            rows, columns = max(rows, int(row)), max(columns, column)
            if rows * columns > WORKBOOK_POSITIONS:
                raise BadInputError(
                    f"{name}: too large: with cell {(letters + row).decode()} a sheet spans over "
                    f"{WORKBOOK_POSITIONS:,} cells. Delete stray cells, or save the sheet as CSV."
                )
