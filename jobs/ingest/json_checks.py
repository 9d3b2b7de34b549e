"""Measuring JSON before it is decoded, and saying where it breaks."""

import re

from schemas.errors import BadInputError
from schemas.limits import JSON_DEPTH, JSON_VALUES

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}",'))
_AS_LISTS = bytes.maketrans(b"{}", b"[]")
_ESCAPED = re.compile(rb'\\[\\"]')
_STRING = re.compile(rb'"[^"]*+"')
_PLACE = re.compile(r"(?:JSON is malformed: )?(?P<cause>.*?) \(byte (?P<byte>\d+)\)")
TOO_DEEP = f"too deep: the JSON is nested over {JSON_DEPTH} levels; no record of a known format is"


def check_json(content: bytes) -> None:
    """Of well-formed JSON. A decoder recurses, and makes some 60 bytes of a value that is written in two."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        raise BadInputError(explain_json(error, content)) from error
    if len(content) <= 2 * JSON_DEPTH:
        return
    content = _ESCAPED.sub(b"", content)
    structure = _STRING.sub(b"", content.translate(_AS_LISTS, _NOT_STRUCTURE).replace(b'""', b""))
    if structure.count(b",") + structure.count(b"[") > JSON_VALUES:
        raise BadInputError(f"too large: the record has over {JSON_VALUES:,} values; split it")
    brackets = structure.replace(b",", b"")
    for _ in range(JSON_DEPTH):
        if not (brackets := brackets.replace(b"[]", b"")):
            return
    raise BadInputError(TOO_DEEP)


def explain_json(error: Exception, content: bytes) -> str:
    """msgspec counts bytes, and people count lines."""
    if isinstance(error, UnicodeDecodeError):
        return f"not UTF-8: the JSON has the byte {error.object[error.start]:#x}; save it as UTF-8"
    if not (place := _PLACE.fullmatch(str(error))):
        return f"not valid JSON: {error}; the file may be cut short"
    at = int(place["byte"])
    line = content.count(b"\n", 0, at) + 1
    words = content[max(0, at - 12) : at + 20].decode(errors="replace")
    where = f"on line {line:,}, " if b"\n" in content else ""
    return f"not valid JSON: {place['cause']} {where}near {words!r}; mend it there, or download the file again"
