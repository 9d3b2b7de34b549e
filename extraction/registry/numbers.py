"""The registry gives numbers as strings, typed by people."""

import re
from decimal import Decimal
from functools import lru_cache

from extraction.numerals import plain_number, plain_operator

# 7.1, -.5, 1,553, 2.5E-4; but not 1,5, whose comma may be a decimal point.
_NUMBER = re.compile(
    r"[-−+]?(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-−+]?[0-9]{1,2})?"
)
_P_VALUE = re.compile(r"(?:[pP] ?)?(?P<operator><=|>=|=<|=>|[<>=≤≥])? ?(?P<number>.*)")
_AGE = re.compile(r"(?P<amount>[0-9]+(?:\.[0-9]+)?) (?P<unit>year|month|week|day|hour|minute)s?", re.IGNORECASE)
_DAYS = 365.25  # in UCUM's year
_IN_A_YEAR = {"year": 1, "month": 12, "week": _DAYS / 7, "day": _DAYS, "hour": _DAYS * 24, "minute": _DAYS * 1440}
_NOT_AVAILABLE = frozenset({"NA", "NE", "N/A", "NR"})


@lru_cache(maxsize=1 << 14)
def number(text: str | None) -> float | None:
    return float(plain_number(text)) if text and _NUMBER.fullmatch(text) else None


def count(text: str | None) -> int | None:
    value = number(text)
    return int(value) if value is not None and value.is_integer() and abs(value) < 1e12 else None


def is_unread(text: str | None) -> bool:
    """Neither a number nor the registry's way of saying that there is none."""
    return text is not None and number(text) is None and text != "" and text.upper() not in _NOT_AVAILABLE


def level(percent: str | None) -> float | None:
    """`95.03` as 0.9503, without the error of a binary division."""
    value = number(percent and percent.rstrip("% "))
    return None if value is None else float(Decimal(repr(value)) / 100)


def p_value(text: str | None) -> tuple[str | None, float | None]:
    found = _P_VALUE.fullmatch(text or "")
    if not found or (value := number(found["number"])) is None:
        return None, None
    return plain_operator(found["operator"] or "="), value


def age_in_years(text: str | None) -> float | None:
    found = _AGE.fullmatch(text or "")
    return float(found["amount"]) / _IN_A_YEAR[found["unit"].lower()] if found else None
