"""Later estimates of a list, which inherit the measure and the level."""

import re

from extraction.effects import notation as n
from extraction.effects.brackets import Brackets
from extraction.effects.cues import ENDS_PHRASE, NEW_CLAUSE, OTHER_STATISTIC, PER_ARM, UNIT_AFTER
from extraction.effects.estimates import Estimate, Level, level_of, read_bounds

_LIST_GAP = re.compile(r"[)\]]?(?:,|;|,? and|;? and) ")
# Between two values of a list: ", overall survival " or "), B (".
_SAME_LABEL = re.compile(r"(?:(?:,|;|,? and) |\. )(?:[A-Za-z][\w -]{0,40}[ :,] ?)?|\),? (?:and )?[\w/-]{2,30} \(")
_UNKNOWN_RATIO = re.compile(r"\b[A-Za-z]{1,3}R\+?[ =,]{1,3}$")  # SIR, LR+


def continues(text: str, run: list[Estimate], estimate: Estimate, brackets: Brackets) -> bool:
    first, last, start = run[0], run[-1], estimate.value.start
    gap = n.P_VALUE.sub("", text[last.end : start])
    depth, first_depth = brackets.depth(start), brackets.depth(first.value.start)
    near = re.split(r"[(\[]", gap)[-1] if depth else gap
    if OTHER_STATISTIC.search(near if depth else Brackets(text[last.value.start : start]).blanked()):
        return False
    if _UNKNOWN_RATIO.search(gap[-10:]) or (depth and OTHER_STATISTIC.search(gap[-20:])):
        return False
    if estimate.interval and first.interval:
        if depth < first_depth or not (estimate.lies_within(estimate.interval) or _LIST_GAP.fullmatch(gap)):
            return False
        if first.name and first.name.is_ratio:
            if (
                depth and PER_ARM.search(near) and brackets.around(start) != brackets.around(last.value.start)
            ) or UNIT_AFTER.match(text, estimate.end):
                return False
            return estimate.value.value > 0 and not re.search(
                r"(?i)\b(?:median|mean|rates?|ratio|index)\b.{0,50}\b(?:was|were|of) $|(?:median|mean)[ ,:]+$", near
            )
        if ("%" in estimate.unit) != ("%" in first.unit) and not depth:
            return False
        return not PER_ARM.search(near) and not re.search(r"(?:\bvs\.?|versus) $", near) and (depth == first_depth)
    if estimate.interval:
        return bool(_LIST_GAP.fullmatch(gap)) and estimate.unit in (first.unit, "" if first.unit else estimate.unit)
    if (
        first.interval
        or depth != first_depth
        or first.unit not in ("", estimate.unit)
        or not ENDS_PHRASE.match(text, estimate.end)
    ):
        return False
    if not estimate.unit and text[start : estimate.value.end].lstrip("-+ ").isdigit():
        return False
    outside = gap if depth else Brackets(n.P_VALUE.sub("", text[last.end : start])).blanked()
    return bool(
        _SAME_LABEL.fullmatch(gap)
        or re.fullmatch(r"(?: {1,40}| (?:for|in|with|at) [\w /-]{1,50}?)(?:,|,? and) ", outside)
    ) and not (PER_ARM.search(gap) or NEW_CLAUSE.search(gap.replace(";", "")))


def deal_intervals(text: str, run: list[Estimate]) -> None:
    """`0.7 and 0.8 (95% CI 0.5-0.9 and 0.6-1.0, respectively)`: the interval after the last value is the first's."""
    last = run[-1]
    if len(run) < 2 or not last.interval or run[-2].interval:
        return
    intervals = [last.interval]
    while len(intervals) < len(run) and (gap := _LIST_GAP.match(text, intervals[-1].end)):
        label = n.LABEL.match(text, gap.end())
        at = re.compile(r"[ ,:=(\[]{0,3}").match(text, label.end() if label else gap.end())
        if not at or not (interval := read_bounds(text, at.end(), last.decimal_comma, last.label)):
            break
        intervals.append(interval)
    if len(intervals) > 1:
        for estimate, interval in zip(run[-len(intervals) :], intervals, strict=True):
            estimate.take(interval)


def inherit_levels(text: str, found: list[Estimate]) -> None:
    level: Level | None = None
    read_to = 0
    for estimate in found:
        for label in n.LABEL.finditer(text, read_to, estimate.value.start):
            level = level_of(label)
        if estimate.label and estimate.label.level is None and level:
            estimate.label = estimate.label._replace(level=level.level)
        level = estimate.label = estimate.label or level
        read_to = estimate.end
