"""One estimate as printed: a value, and the interval and p-value that belong to it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from extraction.effects import notation as n
from extraction.effects.measures import Name
from extraction.numerals import COMMA_DIGITS, GROUPED, POINT_DIGITS, plain_number


class Printed(NamedTuple):
    value: float
    start: int
    end: int


class Level(NamedTuple):
    """What an interval's label says."""

    level: float | None
    sides: int | None
    credible: bool


class Interval(NamedTuple):
    low: Printed | None
    high: Printed | None
    end: int
    label: Level | None
    doubtful: bool = False


class PValue(NamedTuple):
    operator: str
    number: Printed
    purpose: str = ""  # as in "P for non-inferiority"


@dataclass(slots=True)
class Estimate:
    value: Printed
    unit: str
    end: int
    decimal_comma: bool
    interval: Interval | None = None
    label: Level | None = None  # its own, or one that it inherits
    p: PValue | None = None
    name: Name | None = None
    start: int = 0  # of its name where that stands right before it, else of its value
    doubtful: bool = False

    def lies_within(self, interval: Interval) -> bool:
        low, high = interval.low, interval.high
        return (not low or low.value <= self.value.value) and (not high or self.value.value <= high.value)

    def take(self, interval: Interval) -> None:
        self.interval, self.label = interval, interval.label or self.label
        self.end, self.doubtful = max(self.end, interval.end), self.doubtful or interval.doubtful


_NO_BOUND = r"(?:[-+]?(?:∞|[Ii]nf(?:inity)?\b)|N[EARC]\b|not (?:estimable|evaluable|reached))"
_DIGITS = {False: POINT_DIGITS, True: COMMA_DIGITS}
_VALUE = {
    comma: re.compile(rf"(?P<value>{n.SIGN}{digits}){n.NUMBER_END}(?P<unit>{n.UNIT})?{n.NOTE_MARK}")
    for comma, digits in _DIGITS.items()
}
# 0.61-0.89; -35.0 to 26.9; 1.10;1.44; 40.1%-60.1%; 0.5, NE
_BOUNDS = {
    comma: re.compile(
        rf"(?:(?P<low>{n.SIGN}{digits}){n.UNIT}?|{_NO_BOUND})"
        rf"(?P<between>(?:,? {{0,2}}(?:to|and)| {{0,2}}[-,;~:]) {{0,2}}| )"
        rf"(?:(?P<high>{n.SIGN}{digits}){n.NUMBER_END}(?!,[0-9]){n.UNIT}?|(?(low){_NO_BOUND}|(?!)))"
    )
    for comma, digits in _DIGITS.items()
}
_AFTER_LABEL = re.compile(
    rf"[)\]]?{n.NOTE_MARK}(?: (?:of|for) (?:the )?(?:mean )?(?:difference|[A-Z]{{2,3}}))?"
    r"(?: (?:of|was|were|is|from|between|rang(?:ed|ing)(?: from)?))?[ ,:;=]{0,4}[(\[]? ?"
)
_OPENING = re.compile(r"(?:,? {0,2}(?P<bracket>[(\[]) ?|[,;] )(?:9[05] ?%[:,]? (?=-?[0-9.]{3,9} ?(?:to|-|,)))?")
_CLOSING = re.compile(r" ?(?:[)\];,]|\.?$|[Pp] ?[<=>])")
# upper limit of the one-sided 97.5% CI, 1.2
_ONE_BOUND = re.compile(r"(?i)\b(?P<side>upper|lower)(?: (?:bound(?:ary)?|limit)(?: of)?(?: the)?)? $")
_CURRENCY = re.compile("[£$€]")
_THOUSANDS = re.compile(rf"[-+ £$€]{{0,3}}{GROUPED}")
_COMMA_NUMBER = re.compile(r"[-+ £$€]{0,3}[0-9]{1,9},[0-9]{1,9}+(?!\.[0-9])")
_SURELY_DECIMAL_COMMA = re.compile(r"(?<![0-9.,])(?:0,[0-9]|[0-9]{1,3},[0-9]{1,2}(?![0-9.,]))")
# What may stand between a value and its interval: (SE 0.3), ± 0.4, per 1.73 m², P=0.01
_SPREAD = re.compile(r"(?:±|\+/-|\b(?:S\.?[DE]\.?M?|standard (?:error|deviation)|per)\b[ ,:=\])]{0,4}) ?[0-9.]{1,9}%?")
_SPREAD_IN_BRACKETS = re.compile(r" ?(?:\([0-9.]{1,9}\)|± ?[0-9.]{1,9})(?= ?[(\[])")
_ANOTHER_STATEMENT = re.compile(r"[0-9]\.[0-9]|[0-9] ?%|[)\]] ?\w|\b(?:and|but|was|were|ratio|[A-Za-z]?[HOR]R|NNT)\b|=")
_COMMA_BOUND = re.compile(r" ?(?:-|to) ?-?[0-9]{1,9},[0-9]")  # the rest of "-1,6 to 0,6"
_LOST_POINT = re.compile(r"(?<![0-9.,])0[0-9]")  # -079
# MD 1.3 days lower: the word stands for a sign
_SIGN_IN_WORDS = re.compile(r"(?: [a-z]+)? (?:lower|fewer|less|shorter),? [(\[]?9[059]")
_FARTHEST_LABEL = 110  # characters from a value to its interval's label
_NEAR = 40


def level_of(label: re.Match[str]) -> Level:
    printed, words = label["level"] or label["late_level"], label["label"].lower()
    sides = 1 if re.search(r"(?:one|1)[- ][st]", words) else 2 if "sided" in words or "tailed" in words else None
    level = float(f"{printed.replace(',', '.')}e-2") if printed else None
    return Level(level, sides, bool(re.search("cred|cri|hpd|hdi", words)))


def p_value_of(found: re.Match[str]) -> PValue:
    purpose = found.groupdict().get("purpose") or ""
    return PValue(n.p_operator(found), Printed(n.p_number(found), *found.span("p")), purpose)


def read_value(text: str, at: int, is_ratio: bool) -> Estimate | None:
    """`1,250` is a thousand unless it is a ratio or the numbers near it have decimal commas."""
    comma = doubtful = False
    if _COMMA_NUMBER.match(text, at):
        sure = not _THOUSANDS.match(text, at) or bool(_SURELY_DECIMAL_COMMA.search(text, at, at + _NEAR))
        comma, doubtful = sure or is_ratio, is_ratio and not sure
    if not (found := _VALUE[comma].match(text, at)):
        return None
    value = _printed(found, "value", comma)
    unit = (found["unit"] or "").strip() or "".join(_CURRENCY.findall(found["value"]))
    return Estimate(value, unit, found.end(), comma, start=at, doubtful=doubtful)


def read_bounds(text: str, at: int, decimal_comma: bool, label: Level | None) -> Interval | None:
    for comma in (decimal_comma, not decimal_comma):
        found = _BOUNDS[comma].match(text, at)
        if not found or (not label and found["between"].strip() in ("", "and", ":")):
            continue
        if not comma and found["between"] == "," and (decimal_comma or _COMMA_BOUND.match(text, found.end())):
            continue  # 0,96 is one number
        low, high = (_printed(found, bound, comma) if found[bound] else None for bound in ("low", "high"))
        # In "-0.5 -0.1" the second dash may be a sign or the separator.
        doubtful = bool(low and low.value < 0 and found["between"] == " -") or bool(_LOST_POINT.search(found[0]))
        return Interval(low, high, found.end(), label, doubtful)
    return None


def read_labelled(text: str, label: re.Match[str], decimal_comma: bool) -> Interval | None:
    after = _AFTER_LABEL.match(text, label.end())
    at = after.end() if after else label.end()
    if interval := read_bounds(text, at, decimal_comma, level_of(label)):
        return interval
    side = _ONE_BOUND.search(text, max(0, label.start() - _NEAR), label.start())
    if side and (bound := read_value(text, at, False)):
        low, high = (None, bound.value) if side["side"].lower() == "upper" else (bound.value, None)
        return Interval(low, high, bound.end, level_of(label))
    return None


def read_estimate(text: str, at: int, is_ratio: bool, announced: bool = False) -> Estimate | None:
    """`announced` says that a header or an earlier estimate has promised an interval, so it needs no label."""
    estimate = read_value(text, at, is_ratio)
    if estimate and not _add_unlabelled(text, estimate, announced):
        is_worded = not is_ratio and estimate.value.value > 0 and _SIGN_IN_WORDS.match(text, estimate.end)
        estimate.doubtful |= bool(is_worded)
        _add_labelled(text, estimate)
    return estimate


def _printed(found: re.Match[str], group: str, decimal_comma: bool) -> Printed:
    return Printed(float(plain_number(found[group], decimal_comma)) + 0.0, *found.span(group))  # never -0.0


def _add_unlabelled(text: str, estimate: Estimate, announced: bool) -> bool:
    spread = _SPREAD_IN_BRACKETS.match(text, estimate.end)
    opening = _OPENING.match(text, spread.end() if spread else estimate.end)
    interval = opening and read_bounds(text, opening.end(), estimate.decimal_comma, None)
    if not opening or not interval or not _CLOSING.match(text, interval.end):
        return False
    whole_numbers = re.fullmatch(r"[1-9][0-9]*[-, ]+[0-9]+", text[opening.end() : interval.end])
    is_count = text[estimate.value.start : estimate.value.end].isdigit()
    if whole_numbers and not announced and (not is_count or opening["bracket"] == "["):
        return False  # a citation: 1.5 [1, 2]
    if (
        not opening["bracket"]
        and re.match(r" ?[,;]", text[interval.low.end if interval.low else interval.end :][:2])
        and not announced
    ):
        return False  # a list of values: 1.5, 1.2, 1.9
    if not estimate.lies_within(interval) and (whole_numbers or not opening["bracket"]):
        return False
    estimate.take(interval)
    return True


def _add_labelled(text: str, estimate: Estimate) -> None:
    label = n.LABEL.search(text, estimate.end, estimate.end + _FARTHEST_LABEL + _NEAR)
    if not label or label.start() > estimate.end + _FARTHEST_LABEL:
        return
    gap = _SPREAD.sub("", n.P_VALUE.sub("", text[estimate.end : label.start()]))
    if _ANOTHER_STATEMENT.search(re.sub(r"^ ?\([0-9.]{1,9}\)|[(\[] ?[)\]]| and (?=$|its $|a $)", " ", gap)):
        return
    interval, adjacent = read_labelled(text, label, estimate.decimal_comma), not re.search(r"\w", gap)
    if interval and (adjacent or estimate.lies_within(interval) or not re.search("[0-9]", gap)):
        estimate.take(interval)
    elif adjacent or (not interval and re.fullmatch(r"[ a-z]{1,25}[,;]? [(\[]?", gap)):
        estimate.doubtful = True
