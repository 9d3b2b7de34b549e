"""Which numbers of a sentence are estimates of which measure."""

import re
from dataclasses import replace

from extraction.effects import notation as n
from extraction.effects.brackets import Brackets
from extraction.effects.cues import UNIT_AFTER, is_within_a_group
from extraction.effects.estimates import Estimate, read_estimate, read_labelled
from extraction.effects.inheritance import continues, deal_intervals, inherit_levels
from extraction.effects.introduction import is_introduced
from extraction.effects.measures import Name, has_other_meaning, names
from extraction.effects.p_values import add_p_values

# Not inside a word or another number.
NUMBER_START = re.compile(
    r"(?:(?:(?<![\w%)\]])|(?<=was)|(?<=MD))[-+] ?|(?<![\w.^/]))[£$€]?(?<![0-9][,:])\.?[0-9]|(?<=[HOR]R)[0-9]\."
)
# Design assumptions and thresholds.
_NOT_A_RESULT = re.compile(
    r"(?i)\b(?:to detect|be detected)\b|\bdetect(?:ing|ion of|able)?\b(?= an? | the )|\bassum(?:e|ed|es|ing"
    r"|ptions?)\b|% power"
    r"|power (?:of|to|was)|\bpowered\b|sample[- ]size"
    r"|\bhypothesi[sz](?:ed|is)\b|\banticipat|\bexpect(?:ed|ing)?\b|\bwould\b|\bif\b|minim(?:al|um)(?:ly)? "
    r"(?:clinical|important|detect|relevant)"
    r"|(?:was|were|is|be|are) (?:considered|defined|regarded|deemed|interpreted)|\b(?:rule out|exclude) an?\b"
    r"|for example, an?\b|\bdeemed\b|\bhad to\b|\bmargin (?:was|of) an?\b|\bbased on (?:an?|clinical)\b"
    r"|\bcriteri\w+ (?:for|was)\b|\b(?:we (?:considered|interpreted|regarded)|to be stopped)\b"
)
_THRESHOLD_AFTER = re.compile(
    r" ?(?:or (?:more|less|greater|higher|lower|above|below)|(?:indicat|represent|mean|favou?r)e?s\b)"
)
# 1.2 to 3.4; 1:1; 12/40; 5-year; 0.5 vs 0.7; 95% CI
_NOT_ALONE = re.compile(r" ?(?:-|to) ?-?\.?[0-9]|[:/][0-9]|-?[A-Za-z]| ?(?:vs\b|versus|v )[. ]{0,2}[-+]?[0-9]")
_BETWEEN_GROUPS = re.compile(r"(?i)between|versus|\bvs\b|placebo|compared|treatment|group|adjusted|estimated")
# to detect a hazard ratio of; the minimal important difference; the arteriovenous oxygen difference
_DESIGNED = re.compile(
    r"(?i)\b(?:to detect|assum(?:e|ed|ing)|hypothesi[sz]ed|anticipated)(?: an?| the)?(?: true)? $"
    r"|\b(?:minim\w+ (?:\w+ )?(?:important|detectable)|oxygen|potential) $"
)
# An abbreviation that introduces no effect: "groups RM and RD", "19% RRR", "resting HR".
_NAMESAKE = re.compile(
    r"\b[Gg]roups?(?: [A-Z]{1,3},?){1,3} and $|\b(?:in|of|for) group $|(?:\(|\ban? )[0-9.]+% $"
    r"|\b(?i:mean|median|resting|baseline|peak) $"
)
_REFERENCE = re.compile(r"(?i) ?[(\[]ref")
# 95% CI for the difference
_INTERVAL_OF = re.compile(
    r"(?:CIs?|intervals?|limits?|bounds?|effect size|margins?|\b[Pp](?:[- ]values?)?)\)? (?:for|of|on|around) "
    r"(?:the |this )?$"
)
_NO_DIFFERENCE = re.compile(r"(?i)\bno (?:(?:statistically )?significant )?$")
_FARTHEST_NAME = 260  # characters from a name, or from the estimate before, to a value
_NARROW = 1.2  # an upper bound as a multiple of its value
_LARGEST_BARE_RATIO = 30  # without an interval, a larger "HR" or "RR" is a heart or response rate


def estimates(text: str) -> list[Estimate]:
    """Of a `plain` sentence, in order."""
    named = [
        name
        for name in names(text)
        if not (name.abbreviated and re.match(r"[-+/][A-Za-z)/ ]", text[name.end : name.end + 2]))
    ]
    if not named:
        return []
    brackets, found = Brackets(text), list[Estimate]()
    for name, limit in zip(named, [*(name.start for name in named[1:]), len(text)], strict=True):
        run = _run_of(text, name, max(name.end, found[-1].end if found else 0), limit, brackets)
        if run and _is_an_unnamed_ratio(text, name, run[0]):
            ratio = found[-1].name if found else None
            run = [replace(estimate, name=ratio) for estimate in run] if ratio and ratio.is_ratio else []
        found += run
    _add_leading_intervals(text, found)
    inherit_levels(text, found)
    add_p_values(text, found, brackets)
    return found


def _is_an_unnamed_ratio(text: str, name: Name, estimate: Estimate) -> bool:
    """In "no difference in stroke (0.77; 0.55 to 1.09)" the interval holds 1 and not 0, so it is no difference's."""
    low, high = (estimate.interval.low, estimate.interval.high) if estimate.interval else (None, None)
    return (
        not (name.is_ratio or estimate.unit)
        and bool(low and high and 0 < low.value <= 1 <= high.value)
        and _NO_DIFFERENCE.search(text, max(0, name.start - 40), name.start) is not None
    )


def _run_of(text: str, name: Name, at: int, limit: int, brackets: Brackets) -> list[Estimate]:
    """The estimate that a name introduces, and those after it that inherit the name."""
    run: list[Estimate] = []
    if _DESIGNED.search(text, max(0, name.start - 40), name.start) or _INTERVAL_OF.search(
        text, max(0, name.start - 40), name.start
    ):
        return run
    if name.abbreviated and _NAMESAKE.search(text, max(0, name.start - 40), name.start):
        return run
    announced = bool(n.LABEL.search(text, name.end, name.end + 40))
    while (start := NUMBER_START.search(text, at, limit)) and start.start() - (
        run[-1].end if run else name.end
    ) < _FARTHEST_NAME:
        place = start.start()
        if name.is_ratio and text[place] == "-" and (text[place + 1] == " " or place == name.end):
            place = start.end() - 1  # a dash that only separates: HR - 0.74
        estimate = read_estimate(text, place, name.is_ratio, announced)
        at = estimate.value.end if estimate else start.end()
        if not estimate or not _is_value(text, name, estimate):
            continue
        if continues(text, run, estimate, brackets) if run else is_introduced(text, name, estimate, brackets):
            estimate.name = name
            run.append(estimate)
            deal_intervals(text, run)
            at = run[-1].end
        elif estimate.interval and not run and not name.is_ratio and brackets.depth(place) > brackets.depth(name.start):
            break  # the values of each arm follow
        elif estimate.interval and run and not brackets.depth(place) and not brackets.depth(run[0].value.start):
            break  # the sentence has moved on to another statistic
        elif estimate.interval:
            at = estimate.end
    if not run or (text.startswith((" was", " were"), name.end) and has_other_meaning(name, text)):
        return []
    if not name.is_ratio and is_within_a_group(text[max(0, name.start - _FARTHEST_NAME) : run[0].value.start]):
        return []
    return run if any(estimate.interval for estimate in run) or _stands_alone(text, name, run) else []


def _is_value(text: str, name: Name, estimate: Estimate) -> bool:
    start, end = estimate.value.start, estimate.value.end
    if (label := n.LABEL.match(text, start)) and label["level"]:
        return False
    if (name.is_ratio and estimate.unit not in ("", "fold")) or _REFERENCE.match(text, end):
        return False
    if name.is_ratio and name.abbreviated and _is_a_measurement(text, estimate):
        return False
    if re.search(r"[<>≤≥±] ?$", text[max(0, start - 2) : start]):
        return False
    if any(p.start("p") == start for p in n.P_VALUE.finditer(text, max(0, start - 40), end)):
        return False
    for label in () if estimate.interval else n.LABEL.finditer(text, max(0, start - 60), start):
        if (bounds := read_labelled(text, label, False)) and bounds.end > start:
            return False  # one of an interval's bounds
    return not (_NOT_ALONE.match(text, end) and not estimate.unit) and (
        bool(estimate.interval) or not _NOT_ALONE.match(text, estimate.end)
    )


def _is_a_measurement(text: str, estimate: Estimate) -> bool:
    """It has a unit, or is large with an interval narrower than so large a ratio has: HR 68 (65-71)."""
    unit, high = UNIT_AFTER.match(text, estimate.end), estimate.interval.high if estimate.interval else None
    value = estimate.value.value
    return bool(unit and "fold" not in unit[0]) or bool(
        high and _LARGEST_BARE_RATIO < value <= high.value < value * _NARROW
    )


def _stands_alone(text: str, name: Name, run: list[Estimate]) -> bool:
    """With no interval to vouch for it, a number may be an assumption, a threshold or a namesake's."""
    if has_other_meaning(name, text) or _THRESHOLD_AFTER.match(text, run[0].end):
        return False
    around = text[max(0, name.start - _FARTHEST_NAME) : run[-1].end + _FARTHEST_NAME]
    if _NOT_A_RESULT.search(around):
        return False
    value = run[0].value
    if not run[0].unit and text[value.start : value.end].lstrip("-+ ").isdigit():
        tested = n.P_VALUE.search(text, value.end, value.end + 30)
        if name.abbreviated or not (tested or text[name.end : value.start].endswith((" of ", "was ", "= ", "="))):
            return False
    if name.abbreviated and text[name.end : value.start].endswith((" was ", " were ")):
        return name.is_ratio and value.value < _LARGEST_BARE_RATIO / 3 and "±" not in text[value.end : value.end + 2]
    if name.is_ratio:
        return value.value < _LARGEST_BARE_RATIO or not name.abbreviated
    return name.kind != "DIFFERENCE" or bool(_BETWEEN_GROUPS.search(around) or n.P_VALUE.search(around))


def _add_leading_intervals(text: str, found: list[Estimate]) -> None:
    """(95% CI 1.1-2.1, OR = 1.5)"""
    for estimate in found:
        label = None if estimate.interval else n.LABEL.search(text, max(0, estimate.start - 60), estimate.start)
        if label and re.search(r"[(\[]$|[Pp] ?[<=>] ?[0-9.]+[,;] $", text[max(0, label.start() - 15) : label.start()]):
            interval = read_labelled(text, label, estimate.decimal_comma)
            if interval and text[interval.end : estimate.start] in (", ", "; ") and estimate.lies_within(interval):
                estimate.take(interval)
