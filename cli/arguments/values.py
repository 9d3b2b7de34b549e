"""What an argument's text may be read as."""

import re
from argparse import ArgumentTypeError
from datetime import UTC, date, datetime


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if not found or int(found[1]) >= int(found[2]):
        raise ArgumentTypeError(f"{text!r} is not I/N with I from 0 to N-1, such as 0/2 or 1/2")
    return int(found[1]), int(found[2])


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-01-31") from None


def moment(text: str) -> datetime:
    try:
        found = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time such as 2026-01-31T02:00") from None
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def run_or_moment(text: str) -> int | datetime:
    return int(text) if text.isdecimal() else moment(text)
