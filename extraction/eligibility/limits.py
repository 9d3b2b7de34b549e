"""Joins bounds into the limits that a criterion states: one-sided, a range, or a run of classes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extraction.eligibility.bounds import Bound, bounds
from extraction.eligibility.wording import WORDS
from extraction.patterns import ending_at
from extraction.quantities import Unit, is_ambiguous_number
from ontology.units import convert
from schemas.eligibility import EligibilityFlag
from schemas.facts import Flag


class Limit(NamedTuple):
    start: int
    end: int
    low: float | None
    high: float | None
    low_inclusive: bool | None
    high_inclusive: bool | None
    unit: Unit | None
    flags: tuple[str, ...] = ()
    pressure: str | None = None  # systolic or diastolic, for one half of 140/90
    inner: tuple[int, int] | None = None  # the subject in 18 ≤ age ≤ 65

    @property
    def is_one_sided(self) -> bool:
        return self.low is None or self.high is None


_AGE_WORDS = r"(?:th|(?<=sec|min|yrs)\.)?(?: of age| old)?(?: ?\([^()]{1,25}\))?"  # 18 years old (inclusive)
_CLASS = r"(?:(?:class|grade|stage|age|nyha) )?"
_TO = re.compile(rf"{_AGE_WORDS} ?(?:-{{1,2}}|~|to|through|thru|until|till) ?{_CLASS}\+?")
_AND = re.compile(rf"{_AGE_WORDS},? ?(?:and|but|&|,|-|to|)(?: (?:is|be|age|aged))? ?")
_OR = re.compile(rf" ?(?:,|/|,? ?(?:or|and|&|and/or)) ?{_CLASS}")
_BETWEEN = re.compile(
    r"\b(?:between|range of|ranging from|from|(?P<ages>ages)(?: of)?):? (?:the )?(?:ages? (?:of )?)?-?$"
)
_INNER = re.compile(r" ?(?P<sign><=?|≤) ?(?P<subject>[a-z][\w /-]{0,40}?) ?")
_EXCLUSIVE = re.compile(r"[ ,(]{1,3}(?:both )?(?:exclusive|not inclusive)\b")
# NYHA functional class; ECOG performance status (PS) of
_SCALE = re.compile(
    rf"{WORDS['scale']}(?:[ :(),-]|\b(?:class\w{{0,9}}|functional|grades?|score|stage|status|of|is|be|must|in|flow"
    r"|heart failure|category|level|profile|types?)\b){0,10}$"
)
_NAMED = re.compile(
    r"(?:[a-z]-|\b(?:types?|visits?|days?|weeks?|phases?|cycles?|parts?|items?|criteri\w{1,2}|v|n|p) ?)$"
)
_OF_SCALE = re.compile(r"(?:\d ?[a-z]{0,6} ?\(|\bon (?:an?|the) (?:scale (?:of |from )?)?)$")
_OUTSIDE = re.compile(r"\b(?:outside|out of)(?: (?:of|the|normal|range)){0,5} \(?$|\bnot (?:be )?$")
_TOP_OF_RATING = 10
_HIGHEST_CLASS = 15  # the Glasgow Coma Scale's
_PRESSURES = range(70, 300), range(30, 160)  # systolic and diastolic, in mm Hg


def limits(text: str, low: str) -> Iterator[Limit]:
    found = list(bounds(text, low))
    index = 0
    while index < len(found):
        first = found[index]
        run = _run_of_classes(low, found, index)
        if len(run) > 1:
            yield Limit(first.start, run[-1].end, first.value, run[-1].value, True, True, None)
            index += len(run)
        elif index + 1 < len(found) and (joined := _range(low, first, found[index + 1])):
            if first.operator or not (ending_at(_NAMED, low, first.start, 12) or _is_scale_range(low, first)):
                for half in _halves(joined, first, found[index + 1]):
                    yield from _sides(low, half)
            index += 2
        else:
            if first.operator and not first.unit and index + 1 < len(found):
                first = _with_shared_unit(low, first, found[index + 1])
            # "LVEF = 40%" is a ≤ or ≥ that an export lost, and "visit = 2" is a name.
            if first.operator and not (
                first.operator == "=" and (first.unit or ending_at(_NAMED, low, first.start, 12))
            ):
                yield from _halves(_single(first, bool(run)), first, first)
            elif run:
                yield _single(first, True)
            index += 1


def _sides(low: str, limit: Limit) -> list[Limit]:
    """Outside 50 to 100 is below 50 or above 100."""
    if not (outside := ending_at(_OUTSIDE, low, limit.start, 40)):
        return [limit]
    below = limit._replace(low=None, low_inclusive=None, high=limit.low, high_inclusive=not limit.low_inclusive)
    above = limit._replace(low=limit.high, low_inclusive=not limit.high_inclusive, high=None, high_inclusive=None)
    return [side._replace(start=outside.start()) for side in (below, above)]


def _is_scale_range(low: str, first: Bound) -> bool:
    """The (0-10) of "pain ≥ 4 (0-10)", or "on a 0-10 scale": what a scale spans, not what is asked."""
    return first.value in (0, 1) and ending_at(_OF_SCALE, low, first.start, 24) is not None


def _with_shared_unit(low: str, first: Bound, last: Bound) -> Bound:
    """< 3.5 or > 5.5 mmol/L."""
    return first._replace(unit=last.unit) if last.operator and _OR.fullmatch(low, first.end, last.start) else first


def _single(bound: Bound, is_class: bool) -> Limit:
    operator = bound.operator or "="
    inclusive = "=" in operator
    low, high = (None if "<" in operator else bound.value), (None if ">" in operator else bound.value)
    flags = _flags(bound.unit, bound) + ((EligibilityFlag.SIGN_DOUBTFUL,) if operator == "=" and not is_class else ())
    ends = (None if low is None else inclusive), (None if high is None else inclusive)
    return Limit(bound.start, bound.end, low, high, *ends, bound.unit, flags)


def _run_of_classes(low: str, found: list[Bound], index: int) -> list[Bound]:
    """NYHA class II, III or IV; empty where no scale is named."""
    first = found[index]
    if first.operator not in (None, "=") or first.unit or not _is_class(first):
        return []
    if not ending_at(_SCALE, low, first.start, 70):
        return []
    run = [first]
    for bound in found[index + 1 : index + _HIGHEST_CLASS]:
        if bound.operator or bound.value != run[-1].value + 1 or not _OR.fullmatch(low, run[-1].end, bound.start):
            break
        run.append(bound)
    return run


def _is_class(bound: Bound) -> bool:
    return bound.value.is_integer() and 0 <= bound.value <= _HIGHEST_CLASS and bound.second is None


def _range(low: str, first: Bound, last: Bound) -> Limit | None:
    gap = low, first.end, last.start
    if first.unit and last.unit and first.unit.code != last.unit.code:
        return _mixed_range(low, first, last)
    if first.operator == "=" and last.operator in (None, "=") and _TO.fullmatch(*gap):  # ECOG = 0-2
        first, last = first._replace(operator=None), last._replace(operator=None)
    start, inner = first.start, None
    lower, upper = first.operator or ">=", last.operator or "<="
    if (lower[0], upper[0]) == ("<", ">") and first.value > last.value and _AND.fullmatch(*gap):  # < 65 and ≥ 18
        turned = _range_of(last, first, upper, lower)
        return turned._replace(start=first.start, end=last.end)
    if (lower[0], upper[0]) != (">", "<"):
        return None
    between = ending_at(_BETWEEN, low, start, 32)
    if first.operator and last.operator:
        # "> 65 and < 18" names two groups.
        if first.value > last.value or not _AND.fullmatch(*gap):
            return None
    elif not first.operator and last.operator and (middle := _INNER.fullmatch(*gap)):
        lower, inner = (">" if middle["sign"] == "<" else ">="), middle.span("subject")
    elif not (_TO.fullmatch(*gap) or (between and _AND.fullmatch(*gap)) or low.startswith(" up to", first.end)):
        return None
    if last.value < first.value < 0:  # T-scores are given away from zero: -1 to -2.5
        return _range_of(last, first, ">=", "<=")._replace(start=start, end=last.end)
    if _EXCLUSIVE.match(low, last.end):
        lower, upper = ">", "<"
    start = between.start() if between and not between["ages"] else start
    return _range_of(first, last, lower, upper)._replace(start=start, inner=inner)


def _mixed_range(low: str, first: Bound, last: Bound) -> Limit | None:
    """6 months to 5 years, in the unit of its lower end."""
    source, target = last.unit and last.unit.code, first.unit and first.unit.code
    if first.operator or not source or not target or ">" in (last.operator or ""):
        return None
    gap = low, first.end, last.start
    is_range = _TO.fullmatch(*gap) or (_AND.fullmatch(*gap) and ending_at(_BETWEEN, low, first.start, 32))
    value = convert(last.value, source, target) if is_range else None
    if value is None:
        return None
    return _range_of(first, last._replace(value=value, unit=first.unit), ">=", last.operator or "<=")


def _range_of(first: Bound, last: Bound, lower: str, upper: str) -> Limit:
    unit = last.unit or first.unit
    flags = _flags(unit, first, last) + ((Flag.REVERSED_RANGE,) if first.value > last.value else ())
    return Limit(first.start, last.end, first.value, last.value, "=" in lower, "=" in upper, unit, flags)


def _flags(unit: Unit | None, *ends: Bound) -> tuple[str, ...]:
    unknown = (Flag.UNKNOWN_UNIT,) if unit and not unit.code else ()
    return unknown + ((Flag.UNREAD_NUMBER,) if any(is_ambiguous_number(end.printed) for end in ends) else ())


def _halves(limit: Limit, first: Bound, last: Bound) -> Iterator[Limit]:
    """A blood pressure is two limits. Other fractions, such as an acuity of 20/200, are none."""
    if (first.second is None and last.second is None) or (
        first is last and first.second == _TOP_OF_RATING > first.value
    ):
        yield limit
    elif all(end.value in _PRESSURES[0] and end.second in _PRESSURES[1] for end in (first, last)):
        yield limit._replace(pressure="systolic")
        seconds = {end.value: end.second for end in (first, last)}
        low, high = (None if bound is None else seconds[bound] for bound in (limit.low, limit.high))
        yield limit._replace(low=low, high=high, pressure="diastolic")
