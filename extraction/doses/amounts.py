"""Amounts of a drug: their numbers and unit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extraction.doses.lookalikes import is_no_dose
from extraction.doses.schedule import FREQUENCY
from extraction.patterns import ending_at
from extraction.quantities import DIGITS, NUMBER, NUMBER_START, read_number, unit_at


class Amount(NamedTuple):
    start: int
    end: int
    value: float
    value_max: float | None
    unit: str | None
    component: tuple[int, int] | None = None  # which of how many, in 49/51 mg


_UNIT = (
    r"(?:[mun]?gs?|mcg|gm|(?:milli|micro|nano)?gram(?:me)?s?|microg|m?iu|i\.u|(?:international |million "
    r"|usp )?units?|m?u"
    r"|million iu|meq|mmol|[mu]ci|[mgk]bq|ml(?= ?(?:/|per) ?kg))(?![a-z])"
)
MAY_HOLD_AMOUNT = re.compile(rf"\d[ -]?{_UNIT}")
_DASH = r" ?(?:-{1,2}|to|~) ?"
# 10 mg; 10 to 20 mg; 10, 20 or 40 mg; 49/51 mg
_NUMBERS = re.compile(
    rf"(?=[\d.])(?:{NUMBER_START}|(?<=[a-z]{{5}})|(?<=\dx))(?P<first>{DIGITS})"
    rf"(?:(?P<range>-?{_DASH}{DIGITS})|(?P<parts>(?:(?: ?(?:mg|mcg))? ?/ ?{DIGITS}(?![.\d]| ?[mdu]?l)){{1,3}})"
    rf"|(?P<list>(?:, {DIGITS}){{0,6}}-?,? (?:or|and|vs\.?|versus) {DIGITS}))?(?=[ -]?{_UNIT})"
)
_DIGITS = re.compile(DIGITS)
# 2 tablets; 1 to 2 puffs; 10 mL
_COUNTED = re.compile(
    rf"{NUMBER_START}(?<!/)(?P<first>{NUMBER})(?:(?:{_DASH}| or )(?P<last>{NUMBER}))? "
    r"(?P<unit>tablet|capsule|caplet|softgel|puff|inhalation|drop|spray|pellet|lozenge|teaspoonful|teaspoon|ml)s?\b"
)
_RANGE_END = re.compile(rf"(?: \([\d. ]{{1,8}}ml\))?(?:{_DASH}|(?P<and> and ))(?P<number>{DIGITS})")
# Day 1 - 10 mg is no range, and Day 1 500 mg is not 1,500.
_ORDINAL = re.compile(
    r"(?<!per )(?<!a )(?<!/)(?<!\d )\b(?:days?|weeks?|cycle|month|group|cohort|arm|level|step|visit|part) "
    r"(?:\d{1,2}(?:,| and| to| through) ){0,3}$"
)
_PLAIN = re.compile(r"[\d.,]+")
_BETWEEN = re.compile(r"between $")
# Increase from 5 mg to 10 mg: two doses, not a range.
_FROM = r"from (?:[\d.]{1,7}(?: ?m?c?g)?(?: to [\d.]{1,7} ?m?c?g)?, (?:or )?){0,3}$"  # from 4 to 2 mg, 2 to 1 mg
_CHANGE = re.compile(rf"(?:increas|decreas|reduc|titrat|escalat|switch|chang|lower|rais)[^,;]{{0,50}} {_FROM}")
_CUT = re.compile(_FROM)
_DOSE_UNIT = re.compile(
    r"(?:[mun]?g|[kM]?\[IU\]|m?U|(?:10\*6\.)?\[\w+'U\]|meq|mmol|[mu]Ci|[kMG]Bq|mL(?=/kg))"
    r"(?:/(?:kg|m2|\[lb_av\]|d|h|min|wk|mo)){0,3}"
)
# Also of an amount that restates a volume: 6 mL (12 mg) per hour
_PER_TIME = re.compile(
    r"(?: of)?(?: body ?weight| body surface(?: area)?)?(?: ?\([^()]{1,40}\))?(?: ?/ ?|\)? per | a | in (?:any |a )?"
    r"(?=24))"
    r"(?P<per>24[ -]hours?|day|hour|week|minute)\b"
)
# 10 mg of chloroquine base per kilogram; 0.2 g fish oil/kg; 40 mg levodopa/hour
_SUBSTANCE = r"(?: of)?(?: (?!(?:and|or|then|once|twice|times|with|plus)\b)[a-z]{2,20}){0,2}"
_PER_SIZE = re.compile(rf"{_SUBSTANCE}(?: per |/)(?P<per>kg|kilogram|m2|m²|square meter)\b(?: bw\b)?")
_RATE_OF = re.compile(rf"{_SUBSTANCE}/(?P<per>hour|minute|d\b)")
_PER = {"2": "d", "d": "d", "h": "h", "w": "wk", "m": "min"}  # by the first character
_PER_UNKNOWN = re.compile(r"/(?!placebo|tab|cap|vial|inj|time|kit|puff|actuation|spray)[a-z]{1,10}\b(?![ -]?\d)")
_PER_VOLUME = re.compile(r"(?:/|per )[\d. ]{0,6}[mdu]?l\b")
_LIST_STEP = 100  # no list of doses falls by this factor
_REACH = 70


def amounts(text: str, low: str) -> Iterator[Amount]:
    position = 0 if MAY_HOLD_AMOUNT.search(low) else len(low)
    while found := _NUMBERS.search(low, position):
        if not (found["parts"] or _PLAIN.fullmatch(found[0])) and ending_at(_ORDINAL, low, found.start(), _REACH // 2):
            position = found.start() + len(found["first"].split()[0])
            continue
        if found["parts"] and len(found["first"]) == 1 and low.endswith(("level ", "step "), 0, found.start()):
            position = found.start() + len("2/")  # Level 2/100 mg is no combination of 2 mg and 100 mg
            continue
        unit, position = _unit(text, low, found.end())
        numbers = [read_number(number) for number in _DIGITS.findall(found[0])]
        if found["list"] and numbers[0] > _LIST_STEP * numbers[-1]:  # 50,100 or 200 mg lacks a space
            numbers = [read_number(number) for number in re.findall(r"\d+(?:\.\d+)?", found[0])]
        is_range = bool(found["range"] or (len(numbers) == 2 and ending_at(_BETWEEN, low, found.start(), _REACH)))
        if len(numbers) == 1 and (last := _range_end(text, low, found.start(), position, unit)):
            numbers, unit, position, is_range = [*numbers, last[0]], last[1], last[2], True
        if _PER_VOLUME.search(low, found.end(), position):
            continue
        if (unit and not _DOSE_UNIT.fullmatch(unit)) or not any(numbers) or is_no_dose(low, found.start(), position):
            continue
        is_cut = numbers[0] > numbers[-1] and ending_at(_CUT, low, found.start(), _REACH)
        if is_range and not is_cut and not ending_at(_CHANGE, low, found.start(), _REACH):
            yield Amount(found.start(), position, numbers[0], numbers[1], unit)
        else:
            for index, number in enumerate(numbers):
                component = (index, len(numbers)) if found["parts"] else None
                yield Amount(found.start(), position, number, None, unit, component)


def counted_amounts(low: str) -> Iterator[Amount]:
    """Tablets, puffs or millilitres, which are a dose only where they are said to be taken at intervals."""
    for found in _COUNTED.finditer(low):
        if FREQUENCY.search(low, found.end(), found.end() + _REACH // 2) and not is_no_dose(low, *found.span()):
            unit = "mL" if found["unit"] == "ml" else f"{{{found['unit']}}}"
            yield Amount(
                *found.span(), read_number(found["first"]), read_number(found["last"]) if found["last"] else None, unit
            )


def is_dose_unit(code: str) -> bool:
    return _DOSE_UNIT.fullmatch(code) is not None


def _unit(text: str, low: str, position: int) -> tuple[str | None, int]:
    unit = unit_at(text, low, position)
    if not unit:
        return None, position + 1
    code, end = unit.code and unit.code.replace("/{dose}", ""), unit.end
    if unknown := _PER_UNKNOWN.match(low, end):
        return None, unknown.end()
    if code and (per := _PER_SIZE.match(low, end)):
        code, end = f"{code}/{'kg' if per['per'].startswith('k') else 'm2'}", per.end()
    if code and (per := _PER_TIME.match(low, end) or _RATE_OF.match(low, end)):
        code, end = f"{code}/{_PER[per['per'][0]]}", per.end()
    return code, end


def _range_end(text: str, low: str, start: int, end: int, unit: str | None) -> tuple[float, str | None, int] | None:
    """The second half of "5 mg to 10 mg", or of "5 mg to 10 mg/day"."""
    found = _RANGE_END.match(low, end)
    if not found or not unit or (found["and"] and not ending_at(_BETWEEN, low, start, _REACH)):
        return None
    last_unit, last_end = _unit(text, low, found.end())
    if last_unit and (last_unit == unit or last_unit.startswith(f"{unit}/")):
        return read_number(found["number"]), last_unit, last_end
    return None
