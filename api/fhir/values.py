"""How FHIR writes the values of a search: lists, tokens, strings and dates."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from schemas.errors import UsageError

TICK = timedelta(milliseconds=1)  # the precision of the stored times
_DATE = re.compile(
    r"(?P<year>\d{4})(?:-(?P<month>\d\d)(?:-(?P<day>\d\d)(?:T(?P<clock>\d\d:\d\d)"
    r"(?P<second>:\d\d(?P<fraction>\.\d{1,9})?)?(?P<zone>Z|[-+ ]\d\d:\d\d)?)?)?)?",
    re.ASCII,
)


class Token(NamedTuple):
    system: str | None  # None for any, and empty for none
    code: str


def parts(value: str, separator: str) -> list[str]:
    """Cut wherever the separator has no backslash before it. The parts keep their escapes."""
    found = [""]
    for piece in re.findall(r"\\.?|.", value, re.DOTALL):
        if piece == separator:
            found.append("")
        else:
            found[-1] += piece
    return found


def unescaped(value: str) -> str:
    return re.sub(r"\\([\\,|$])", r"\1", value)


def token(value: str) -> Token:
    *system, code = map(unescaped, parts(value, "|"))
    return Token("|".join(system) if system else None, code)


def folded(text: str) -> str:
    """Without case, accents or runs of spaces."""
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
    return " ".join(text.casefold().split())


def period(value: str) -> tuple[datetime, datetime]:
    """The first and last instants of a date, which lasts as long as its precision. With no zone it is in UTC."""
    try:
        if found := _DATE.fullmatch(value):
            first, following = _bounds(found)
            return first.astimezone(UTC), max(first, following - TICK).astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"{value!r} is no date; write one as 2026-01-31 or 2026-01-31T12:00:00Z")


def _bounds(date: re.Match[str]) -> tuple[datetime, datetime]:
    zone = (date["zone"] or "Z").replace(" ", "+")  # a plus sign that was not escaped arrives as a space
    day = f"{date['year']}-{date['month'] or '01'}-{date['day'] or '01'}"
    first = datetime.fromisoformat(f"{day}T{date['clock'] or '00:00'}{date['second'] or ''}{zone}")
    if not date["month"]:
        return first, first.replace(month=12, day=31) + timedelta(days=first.year < 9999)
    if not date["day"]:
        return first, (first + timedelta(days=31)).replace(day=1)
    if not date["clock"]:
        return first, first + timedelta(days=1)
    seconds = 10 ** -len(date["fraction"][1:]) if date["fraction"] else 1 if date["second"] else 60
    return first, first + timedelta(seconds=seconds)
