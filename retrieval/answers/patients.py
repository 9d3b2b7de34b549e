"""The age, weight or clearance that a question gives, and whether a sentence's limits take it in."""

import re
from collections.abc import Iterator
from math import inf
from typing import Literal, NamedTuple

_GIVEN = re.compile(
    r"(?:crcl|clcr|gfr|clearance)\D{0,12}(?P<clearance>[0-9]{1,3})"
    r"|(?P<number>[0-9]{1,3})[- ]?(?P<unit>(?:year|month)(?=s?[- ]old)|y(?=/?o\b)|kg|ml/min)"
)
# A unit's quantity, and its worth in years, kg or mL/min.
_UNITS = {
    "y": ("age", 1.0),
    "year": ("age", 1.0),
    "month": ("age", 1 / 12),
    "kg": ("weight", 1.0),
    "ml/min": ("clearance", 1.0),
}
_UNIT = r" ?(year|month|kg|ml/min)(?:s|ute)?"
_NUMBER = r"([0-9]{1,9}|one)"
_LESS = r"(?:less than|below|under|younger than|<|≤)(?: or equal to)?(?: the age of)? ?"
_RANGE = re.compile(rf"{_NUMBER}(?:{_UNIT})? ?(?:to|-|–|and|through) ?(?:{_LESS})?{_NUMBER}{_UNIT}")
_BELOW = re.compile(rf"{_LESS}{_NUMBER}{_UNIT}")
_ABOVE = re.compile(
    rf"(?:greater than|more than|over|above|at least|>|≥)(?: or equal to)? ?{_NUMBER}{_UNIT}"
    rf"|{_NUMBER}{_UNIT} (?:of age )?(?:and|or) (?:older|more|above|greater)"
)


class Patient(NamedTuple):
    quantity: str
    value: float
    span: tuple[int, int]


def patient_in(lower: str) -> Patient | None:
    """Of several, the last: "a 6-year-old of 20 kg" is dosed by weight."""
    for found in reversed(list(_GIVEN.finditer(lower))):
        quantity, worth = _UNITS[found["unit"] or "ml/min"]
        return Patient(quantity, worth * int(found["number"] or found["clearance"]), found.span())
    return None


def covers(lower: str, patient: Patient) -> Literal["inside", "outside"] | None:
    """None if the words set no limit on that quantity."""
    limits = [(low, high) for quantity, low, high in _limits(lower) if quantity == patient.quantity]
    if not limits:
        return None
    return "inside" if any(low <= patient.value <= high for low, high in limits) else "outside"


def _limits(lower: str) -> Iterator[tuple[str, float, float]]:
    for low, low_unit, high, unit in _RANGE.findall(lower):
        yield _UNITS[unit][0], _value(low, low_unit or unit), _value(high, unit)
    rest = _RANGE.sub("", lower)
    for high, unit in _BELOW.findall(rest):
        yield _UNITS[unit][0], 0, _value(high, unit) - 1e-9
    for groups in _ABOVE.findall(rest):
        low, unit = filter(None, groups)
        yield _UNITS[unit][0], _value(low, unit), inf


def _value(number: str, unit: str) -> float:
    return (1 if number == "one" else int(number)) * _UNITS[unit][1]
