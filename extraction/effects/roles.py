"""Which of two arms is the intervention, and which the comparator."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extraction.effects.arm_spans import AGAINST
from extraction.effects.estimates import Estimate
from extraction.effects.passage import Passage
from extraction.effects.vocabulary import CONTROL
from extraction.patterns import Span

_INTERVAL = re.compile(r"9[0-9.]{1,9} ?% ?(?:CI|conf)[^;)\]]{0,60}|follow-up (?:of|was) [0-9.]+")
_DURATION = re.compile(r"(?<![-0-9.])([0-9]{1,3}(?:\.[0-9]+)?)(?= (?:months|weeks|days|years|vs?\b|versus))")
_CLEARLY = 1.05  # adjustment and censoring can carry a ratio nearer to 1 than this across it
_SURVIVORS = re.compile(r"[Ss]urviv|alive|free|[OF]S\b")
_MORE, _LESS = "higher|more|greater|increase[sd]?", "lower(?:ed)?|less|fewer|reduc\\w+|decrease[sd]?"
_BETTER, _WORSE = f"{_MORE}|longer|better|superior|improve\\w*", f"{_LESS}|shorter|worse|inferior"
_PERCENT = re.compile(r"(?<![-0-9.])([0-9]{1,2}(?:\.[0-9]+)?) ?%")


class Comparison(NamedTuple):
    arms: Sequence[Span] = ()
    intervention: Span | None = None
    comparator: Span | None = None


def with_roles(passage: Passage, estimate: Estimate, pair: list[Span], beside: bool) -> Comparison:
    """The comparator is the control, else the arm after "than" or "versus". The numbers may veto either."""
    first, second = sorted(pair)
    is_control = [bool(CONTROL.search(passage.words(arm))) for arm in (first, second)]
    between = AGAINST.search(passage.text, first[1], second[0])
    fronted = AGAINST.search(passage.outside, max(0, first[0] - 30), first[0])
    if is_control == [True, False] and beside and between and second[0] - first[1] < len(" compared with the "):
        return Comparison((first, second))  # "placebo vs drug" may be meant as it is written
    if is_control[0] != is_control[1]:
        tested, control = (second, first) if is_control[0] else (first, second)
    elif bool(between) != bool(fronted) and not _is_compared_with(passage, first if between else second):
        tested, control = (first, second) if between else (second, first)
    else:
        return Comparison((first, second))
    subject = first if between else second if fronted else None
    if _runs_backwards(passage, estimate, tested == first) or (
        subject and _is_said_otherwise(passage, estimate, subject == tested)
    ):
        return Comparison((first, second))
    return Comparison((tested, control), tested, control)


def _is_compared_with(passage: Passage, arm: Span) -> bool:
    """A fell more than B, whereas B rose more than A"""
    name = re.escape(passage.words(arm))
    return bool(re.search(rf"{AGAINST.pattern}\.? +(?:\w+ +){{0,2}}{name}(?![\w/+-]| plus)", passage.text))


def _runs_backwards(passage: Passage, estimate: Estimate, tested_first: bool) -> bool:
    """Whether the arms' two percentages, or for a hazard ratio their two medians, point the other way from a ratio."""
    if not estimate.name or not estimate.name.is_ratio:
        return False
    before = _INTERVAL.sub("", passage.text[: estimate.start])
    is_hazard = estimate.name.kind == "HR"
    medians = is_hazard and "median" in before.lower()
    values = [float(found) for found in (_DURATION if medians else _PERCENT).findall(before)]
    if len(values) != 2:
        return False
    tested, control = values if tested_first else values[::-1]
    fewer_events = medians or (is_hazard and bool(_SURVIVORS.search(before)) and not re.search("event|death", before))
    return contradicts(estimate, *((control, tested) if fewer_events else (tested, control)))


def _is_said_otherwise(passage: Passage, estimate: Estimate, of_tested: bool) -> bool:
    """`more bleeding with A than B (HR 0.7)` gives the ratio of B to A."""
    if not estimate.name or not estimate.name.is_ratio:
        return False
    lead = passage.level(passage.places[passage.estimates.index(estimate)].lead)
    if estimate.name.kind == "HR":  # more survival is less hazard
        up, down = (_WORSE, _BETTER) if _SURVIVORS.search(lead) else (f"{_MORE}|inferior", f"{_LESS}|superior")
    else:
        up, down = _MORE, _LESS
    rises, falls = (
        bool(re.search(rf"(?<![\w-])(?:{words})\b(?! than [0-9]| effective)", lead)) for words in (up, down)
    )
    return rises != falls and contradicts(estimate, rises == of_tested, rises != of_tested)


def contradicts(ratio: Estimate, tested: float, control: float) -> bool:
    """Whether the ratio is clearly on one side of 1, and the arms' own risks clearly on the other."""
    value = ratio.value.value
    return (value > _CLEARLY and control > tested * _CLEARLY) or (value * _CLEARLY < 1 and tested > control * _CLEARLY)


def by_control(passage: Passage, estimate: Estimate, pair: dict[Span, str]) -> Comparison:
    """Of arms that were named elsewhere, with no "than" to order them."""
    tested, control = sorted(pair, key=lambda arm: bool(CONTROL.search(pair[arm])))
    is_clear = CONTROL.search(pair[control]) and not CONTROL.search(pair[tested])
    of_tested = not CONTROL.search(passage.outside) or bool(AGAINST.search(passage.outside))
    if not is_clear or _runs_backwards(passage, estimate, True) or _is_said_otherwise(passage, estimate, of_tested):
        return Comparison(list(pair))
    return Comparison((tested, control), tested, control)
