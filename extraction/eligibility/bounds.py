"""One number with the comparator before or after it, and its unit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extraction.eligibility.wording import WORDS
from extraction.patterns import ending_at
from extraction.quantities import DIGITS, NUMBER_START, NUMBER_WORD, Unit, read_number, unit_at


class Bound(NamedTuple):
    start: int
    end: int
    operator: str | None  # <, <=, >, >= or =
    value: float
    printed: str
    unit: Unit | None
    second: float | None  # the 90 of 140/90


_ROMAN = {"i": 1.0, "ii": 2.0, "iii": 3.0, "iv": 4.0, "v": 5.0, "vi": 6.0}
_NUMBER = re.compile(
    rf"(?=[\d.])(?:{NUMBER_START}|(?<=\bx)|(?<=\bage)|(?<=than)|(?<=status|[ -]score|[ -]class)|(?<=\bto)|(?<=\band))"
    rf"(?P<digits>{DIGITS})"
    rf"(?!(?:st|nd|rd)\b(?! percentile))"
    rf"|\b(?:{NUMBER_WORD}|twice\b|(?P<roman>iv|vi?|i{{1,3}})(?:(?<=ii|iv)[ab])?\b(?!\.[ev]))"
)
_OR = r" ?(?:or|/|and/or|and)? ?"
_DIRECTION = rf"(?:{WORDS['above']}|{WORDS['below']}|[<>])(?: th[ae]n| to)?"
_EQUAL = r"(?:=|\bequals?(?: to| than)?|\bat\b)"
_COMPARATOR = re.compile(
    # not exceed; no more than; cannot be over
    r"(?P<negated>(?:\bno|not|n't) (?:be |to )?)?"
    rf"(?P<words>{_DIRECTION}{_OR}(?:=|equals?)(?: to| than)?|{_EQUAL}{_OR}{_DIRECTION}|{_DIRECTION}"
    rf"|[≤≥](?: ?to)?|{WORDS['at_least']}|{WORDS['at_most']}|=|\bequal to)"
    # (≥) after the words for it; then "the age of", "grade"
    rf"(?: ?\([<>≤≥=]{{1,2}}\))?[ :)\]\"]{{0,3}}(?:(?:{WORDS['filler']}|{WORDS['scale']}) ){{0,3}}"
    r"(?P<times>x ?)?(?P<minus>- ?|\+)?$"
)
_REACH = 60
_UP = re.compile(rf"[>≥]|{WORDS['above']}|{WORDS['at_least']}")
_DOWN = re.compile(rf"[<≤]|{WORDS['below']}|{WORDS['at_most']}")
_INCLUSIVE = re.compile(rf"[=≤≥]|equal|^at |{WORDS['at_least']}|{WORDS['at_most']}")
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": None}
# years of age or older; and above; 18+
_AFTER = re.compile(
    rf"(?: ?\+(?! ?[\d/-])|(?:(?: of)?[ -][a-z]{{2,12}})??,? ?\(?(?:or|and|&) "
    rf"(?:{WORDS['or_above']}|(?P<worse>worse)|(?P<down>{WORDS['or_below']}))"
    r"(?! than| to\b| [<>≤≥]?\d| the age| limb| extrem))"
)
_QUALIFIER = (
    r"(?:(?:the|of|above|over|than|higher|greater|institution\S{0,3}|local|laboratory\S{0,2}|lab|normal) ){0,4}"
)
# 2.5 x ULN; three times the institutional upper limit of normal; 1.5 times normal
_TIMES_NORMAL = re.compile(
    rf"[ -]?(?P<unit>(?:(?:[x*]|times?|folds?) ?(?:\(x\) )?)?{_QUALIFIER}\(?"
    r"(?:i?uln|unl|ulrr|(?P<lower>lln|lower limits? of (?:the )?normal)"
    r"|upper[ -](?:(?:normal|reference) )?(?:limits?|range|level|value|normal)"
    r"(?: (?:of|for) (?:the )?(?:normal|reference|norm)(?: range| values?)?)?)\b(?: ?\(i?uln\))?"
    r"|(?:x|times) ?(?:the |of )?(?P<vague>normal|control|baseline)\b)"
)
_RATE = re.compile(
    rf" (?P<unit>(?:[a-z]{{4,12}} )?(?P<thing>{WORDS['counted']})(?: ?/ ?| per |(?: in)? an? )"
    r"(?P<per>day|week|month|year|hour))"
)
_PER = {"day": "d", "week": "wk", "month": "mo", "year": "a", "hour": "h"}
_PERCENTILE = re.compile(r"(?:th|st|nd|rd)? (?P<unit>(?:per)?centile)")
_DEGREES = re.compile(r" ?(?P<unit>°|degrees?\b)(?! ?(?:[cf]\b|cel|fahr|cent))")
_FEVER = re.compile("temp|fever|febrile")
_WEEKS = re.compile(r"(?P<unit>w)\b")  # 6w
_PACK_YEARS = re.compile(r"[ -]?(?P<unit>packs?[ /-]years?)")
_UNKNOWN_UNIT = re.compile(r" ?(?P<unit>[a-z]{1,9}(?:[.*·•][a-z]{1,3})? ?/ ?[a-z][a-z0-9²³]{0,5}\b)(?<!/or)")
_UNKNOWN_REST = re.compile(r"/(?!or\b)[a-z0-9][a-z0-9.²³^]{0,8}(?<!\.)|%")
_SECOND = re.compile(rf" ?[/:] ?(?P<number>{DIGITS})")
_PER_TIME = re.compile(r" ?/ ?24 ?h")  # 500/24 h is no fraction
_IN_FIGURES = re.compile(r" ?\(\d{1,3}\)")  # six (6) months
# A minimum score of 15
_EXTREME = re.compile(r"\b(?:(?P<least>minimum)|maximum) (?:[a-z-]{2,20} ){1,4}(?:(?:of|is|was) |= ?)$")
_GRADED = re.compile(r"(?:grade|class|stage) $")  # where worse is higher
# Born before 32 weeks of gestation; not yet 18 years of age
_BEFORE = re.compile(r"\b(?:before|prior to|not yet) (?P<age>(?:the )?age (?:of )?)?$")
_OF_AGE = re.compile(r"'? (?:of )?(?:age|old|gestation)")
_TEMPERATURE = re.compile(r" ?(?P<unit>[fc])\b")
_MINUS = re.compile(r"(?:of|to|and|between|[(:]) ?-$")
_SCALED = re.compile(r" ?(?:k|thousand|million)\b")


def bounds(text: str, low: str) -> Iterator[Bound]:
    position = 0
    while found := _NUMBER.search(low, position):
        start, end = found.span()
        if found["roman"] and not text[slice(*found.span("roman"))].isupper():
            position = end
            continue
        value = 2.0 if found[0] == "twice" else _ROMAN.get(found["roman"]) or read_number(found[0])
        before = _COMPARATOR.search(low, max(position, start - _REACH), start)
        if before["minus"] and "-" in before["minus"] if before else ending_at(_MINUS, low, start, 10):
            value, start = -value, start - 1
        if not found["digits"] and (figure := _IN_FIGURES.match(low, end)):
            end = figure.end()
        second = _SECOND.match(low, end) if found["digits"] and not _PER_TIME.match(low, end) else None
        end = second.end() if second else end
        unit = None if found["roman"] else _unit(text, low, end)
        end = unit.end if unit else end
        operator = _operator(before) if before else None
        after = _AFTER.match(low, end) if operator in (None, "=") else None
        if after and (not after["worse"] or ending_at(_GRADED, low, start, 10)):
            operator, end = "<=" if after["down"] else ">=", after.end()
            if not unit and (unit := _unit(text, low, end)):  # 18 or more years
                end = unit.end
        if operator in (None, "=") and (extreme := ending_at(_EXTREME, low, start, min(start - position, _REACH))):
            operator = ">=" if extreme["least"] else "<="
        if not operator and (early := ending_at(_BEFORE, low, start, 24)) and (early["age"] or _OF_AGE.match(low, end)):
            operator = "<"
        start = before.start() if before else start
        yield Bound(start, end, operator, value, found[0], unit, read_number(second["number"]) if second else None)
        position = end


def _operator(found: re.Match[str]) -> str | None:
    words = found["words"]
    sign = ">" if _UP.search(words) else "<" if _DOWN.search(words) else ""
    operator = sign + ("=" if _INCLUSIVE.search(words) else "")
    return _OPPOSITE[operator] if found["negated"] else operator


def _unit(text: str, low: str, position: int) -> Unit | None:
    if found := _TIMES_NORMAL.match(low, position):
        code = f"{{{found['vague']}}}" if found["vague"] else "{LLN}" if found["lower"] else "{ULN}"
        return Unit(code, *found.span("unit"))
    if found := _PERCENTILE.match(low, position):
        return Unit("{percentile}", *found.span("unit"))
    if found := _DEGREES.match(low, position):
        return Unit("deg", *found.span("unit"))
    if found := _TEMPERATURE.match(low, position):
        is_temperature = _FEVER.search(low, max(0, position - _REACH), position)
        return Unit("Cel" if found["unit"] == "c" else "[degF]", *found.span("unit")) if is_temperature else None
    if found := _WEEKS.match(low, position):
        return Unit("wk", *found.span("unit"))
    if found := _PACK_YEARS.match(low, position):
        return Unit("{pack_years}", *found.span("unit"))
    if found := _RATE.match(low, position):
        return Unit(f"{{{found['thing']}}}/{_PER[found['per']]}", *found.span("unit"))
    if found := _SCALED.match(low, position):
        return Unit(None, found.start(), found.end())
    if unit := unit_at(text, low, position):
        rest = _UNKNOWN_REST.match(low, unit.end)
        return Unit(None, unit.start, rest.end()) if rest else unit
    found = _UNKNOWN_UNIT.match(low, position)
    return Unit(None, *found.span("unit")) if found else None
