"""The groups that each estimate in a sentence compares."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from extraction.effects.arm_spans import AGAINST, arm_spans, doses
from extraction.effects.estimates import Estimate, Span
from extraction.effects.passage import Passage, Place
from extraction.effects.vocabulary import CONTROL


class Comparison(NamedTuple):
    arms: Sequence[Span] = ()
    intervention: Span | None = None
    comparator: Span | None = None


_AGAINST_PLACEBO = re.compile(
    r"(?:versus|vs\.?|compared (?:with|to)|than(?: with)?|difference from) (?P<arm>placebo)\b(?![-/]| plus| \+| and)"
)
# The sentence compares people and not treatments.
_OTHER_CONTRAST = re.compile(
    r"(?i)(?:than|compared (?:with|to)|versus|vs\.?) (?:in )?(?:wo|fe)?(?:men|males)\b *[,.(]|younger than"
)
# group than in the
_FACING = re.compile(
    r"(?: group| arm)?,? +(?:as )?(?:than|versus|vs\.?|compared (?:with|to)) +"
    r"(?:(?:with|for|in|the|those|patients|receiving) +){0,4}"
)
_PERCENT = re.compile(r"(?<![-0-9.])([0-9]{1,2}(?:\.[0-9]+)?) ?%")


def distinct_arms(
    passage: Passage, span: Span, known: frozenset[str], outcomes: Sequence[Span | None] = ()
) -> list[Span]:
    found: dict[str, Span] = {}
    for arm in arm_spans(passage, span, known) if span[0] < span[1] else ():
        if not any(outcome and arm[0] < outcome[1] and outcome[0] < arm[1] for outcome in outcomes):
            found.setdefault(passage.words(arm).lower(), arm)
    return list(found.values())


def comparisons(passage: Passage, outcomes: Sequence[Span | None], known: frozenset[str]) -> list[Comparison]:
    def arms_in(span: Span) -> list[Span]:
        return distinct_arms(passage, span, known, outcomes)

    whole = arms_in((0, len(passage.text)))
    controls = [arm for arm in whole if CONTROL.search(passage.words(arm))]
    found: list[Comparison] = []
    for index, (place, estimate) in enumerate(zip(passage.places, passage.estimates, strict=True)):
        beside = [*arms_in(place.label), *arms_in(place.tail)]
        if not beside and re.match(r" *(?:for|with|in) ", passage.words(place.after)):
            beside = arms_in(place.after)
        lead = arms_in(place.lead)
        if len(beside) == 2:
            shared = index + 1 < len(passage.estimates) and passage.estimates[index + 1].name == estimate.name
            unclear = (
                shared
                and beside[0][0] < estimate.value.start
                and passage.respectively
                and _has_unnamed_arms(passage, beside, outcomes)
            )
            pair = beside if not unclear and are_contrasted(passage, *beside, beside=True) else []
        elif beside and not all(_among(passage, arm, whole) for arm in beside):
            pair = _with_lone_arm(passage, beside, lead)
        elif len(whole) == 2:
            pair = (
                whole
                if are_contrasted(passage, *whole)
                and not _has_unnamed_arms(passage, whole, outcomes)
                and not _are_strata(passage, whole)
                else []
            )
        elif passage.respectively:
            pair = []
        elif len(own := beside or lead) == 2 and len(passage.estimates) > 1:
            pair = own if are_contrasted(passage, *own) else []
        elif (
            len(own) == 1
            and len(controls) == 1
            and not _among(passage, own[0], controls)
            and len(passage.estimates) > 1
            and not _are_strata(passage, controls)
            and not _is_comparator(passage, own[0])
            and not re.search("similar|regardless|irrespective", passage.words(place.lead))
        ):
            pair = [own[0], controls[0]]
        else:
            pair = _facing(passage, whole) if len(passage.estimates) == 1 else []
        found.append(_with_roles(passage, estimate, pair, bool(beside)) if pair else _lone_comparator(passage, place))
    return found


def are_contrasted(passage: Passage, first: Span, second: Span, *, beside: bool = False) -> bool:
    """Two treatments in a sentence may as well be parts of one regimen, or the settings of another comparison."""
    text, between = passage.outside, passage.words((first[1], second[0]))
    if _OTHER_CONTRAST.search(text) or re.fullmatch(
        r" (?:in combination with|with|added to|as|or|on) (?:the )?", between
    ):
        return False
    return bool(
        AGAINST.search(passage.text if beside else text, max(0, first[0] - 30), second[0])
        or (beside and re.search(r"between (?:the )?$", passage.text[: first[0]]))
        or any(CONTROL.search(passage.words(arm)) for arm in (first, second))
        or (len(passage.estimates) <= 1 and (re.search(r"[0-9]", between) or re.search("between|respectively", text)))
    )


def _has_unnamed_arms(passage: Passage, arms: Sequence[Span], outcomes: Sequence[Span | None]) -> bool:
    """Several estimates of one outcome, and doses that belong to neither arm: `100 and 300 mg, respectively`."""
    if len(outcomes) == 1 or (all(outcomes) and len(set(outcomes)) == len(outcomes)):
        return False
    return passage.respectively or any(
        not any(start <= at < end for start, end in arms) for at in doses(passage.outside)
    )


def _are_strata(passage: Passage, arms: Sequence[Span]) -> bool:
    """Each arm has an estimate of its own: `in arm A (HR 0.7) and in arm B (HR 1.1)`."""
    ends = [place.lead[1] for place in passage.places if place.in_brackets and not place.shares_bracket]
    return all(
        any(re.fullmatch(r"(?: group| arm)? *", passage.outside[arm[1] : end]) for end in ends if end >= arm[1])
        for arm in arms
    )


def _is_comparator(passage: Passage, arm: Span) -> bool:
    """Whether it stands in a list after "versus"."""
    return bool(
        re.search(
            r"(?:versus|vs\.?|than|compared (?:with|to))(?: +[\w/-]+ *,)* +(?:and +)?$", passage.outside[: arm[0]]
        )
    )


def _facing(passage: Passage, arms: Sequence[Span]) -> list[Span]:
    """Of many treatments in a sentence, the only two that stand right on either side of "than" or "versus"."""
    pairs = [[one, other] for one, other in pairwise(arms) if _FACING.fullmatch(passage.outside, one[1], other[0])]
    if len(pairs) != 1 or re.search(r"(?:and|or|plus|to|\w,) +(?:the )?$", passage.outside[: pairs[0][0][0]]):
        return []
    return (
        []
        if re.match(r"(?: group| arm)? *(?:, +\S+ *,|,? +(?:and|or|plus)\b)", passage.outside[pairs[0][1][1] :])
        else pairs[0]
    )


def _lone_comparator(passage: Passage, place: Place) -> Comparison:
    found = _AGAINST_PLACEBO.search(passage.text, place.lead[0], place.tail[1])
    return Comparison((found.span("arm"),), None, found.span("arm")) if found else Comparison()


def _among(passage: Passage, arm: Span, others: Sequence[Span]) -> bool:
    return passage.words(arm).lower() in {passage.words(other).lower() for other in others}


def _with_lone_arm(passage: Passage, beside: list[Span], lead: list[Span]) -> list[Span]:
    """in the 10 mg group (difference versus placebo 4.2)"""
    others = [arm for arm in lead if not _among(passage, arm, beside)]
    against = len(beside) == 1 and AGAINST.search(passage.text, max(0, beside[0][0] - 20), beside[0][0])
    return [*others, *beside] if against and len(others) == 1 else []


def _with_roles(passage: Passage, estimate: Estimate, pair: list[Span], beside: bool) -> Comparison:
    """The comparator is the control, else the arm after "than" or "versus". The numbers may veto either."""
    first, second = sorted(pair)
    is_control = [bool(CONTROL.search(passage.words(arm))) for arm in (first, second)]
    between = AGAINST.search(passage.text, first[1], second[0])
    fronted = AGAINST.search(passage.outside, max(0, first[0] - 30), first[0])
    if is_control == [True, False] and beside and between and second[0] - first[1] < len(" compared with the "):
        return Comparison((first, second))  # "placebo vs drug" may be meant as it is written
    if is_control[0] != is_control[1]:
        tested, control = (second, first) if is_control[0] else (first, second)
    elif bool(between) != bool(fronted):
        tested, control = (first, second) if between else (second, first)
    else:
        return Comparison((first, second))
    if _runs_backwards(passage, estimate, tested == first):
        return Comparison((first, second))
    return Comparison((tested, control), tested, control)


def _runs_backwards(passage: Passage, estimate: Estimate, tested_first: bool) -> bool:
    """Whether the two percentages before a risk or odds ratio point the other way from it."""
    percents = [float(found) for found in _PERCENT.findall(passage.text, 0, estimate.start)]
    if not estimate.name or estimate.name.kind not in ("RR", "OR") or len(percents) != 2:
        return False
    tested, control = percents if tested_first else percents[::-1]
    return (tested - control) * (estimate.value.value - 1) < 0
