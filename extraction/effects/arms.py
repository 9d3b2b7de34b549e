"""The groups that each estimate in a sentence compares."""

import re
from collections.abc import Sequence
from itertools import pairwise

from extraction.effects.arm_spans import AGAINST, arm_spans, doses
from extraction.effects.passage import Passage, Place
from extraction.effects.roles import Comparison, with_roles
from extraction.effects.vocabulary import CONTROL
from extraction.patterns import Span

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


def distinct_arms(
    passage: Passage, span: Span, known: frozenset[str], outcomes: Sequence[Span | None] = ()
) -> list[Span]:
    found: dict[str, Span] = {}
    for arm in arm_spans(passage, span, known) if span[0] < span[1] else ():
        if not any(outcome and arm[0] < outcome[1] and outcome[0] < arm[1] for outcome in outcomes):
            found.setdefault(_key(passage, arm), arm)
    return list(found.values())


def comparisons(passage: Passage, outcomes: Sequence[Span | None], known: frozenset[str]) -> list[Comparison]:
    def arms_in(span: Span) -> list[Span]:
        return distinct_arms(passage, span, known, outcomes)

    whole = arms_in((0, len(passage.text)))
    controls = [arm for arm in whole if CONTROL.search(passage.words(arm))]
    found: list[Comparison] = []
    for index, (place, estimate) in enumerate(zip(passage.places, passage.estimates, strict=True)):
        previous = passage.estimates[index - 1]
        restates = (
            index and previous.name != estimate.name and passage.text[previous.end : estimate.start] in (", ", "; ")
        )
        if restates and len(found[-1].arms) == 2 and not arms_in(place.tail) and not arms_in(place.after):
            found.append(found[-1])  # the same result by another measure
            continue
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
        elif not beside and (doses(label := passage.words(place.label)) or re.search(r"\w vs?\.? [A-Za-z]", label)):
            pair = []  # it has a comparison of its own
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
        if not pair and not beside and not passage.respectively:
            pair = _in_bracket_before(passage, place, known)
        found.append(with_roles(passage, estimate, pair, bool(beside)) if pair else _lone_comparator(passage, place))
    return found


def _in_bracket_before(passage: Passage, place: Place, known: frozenset[str]) -> list[Span]:
    """(21 events in the drug group vs 39 in the placebo group), HR 0.5"""
    close = passage.text.rfind(")", *place.lead)
    held = passage.brackets.around(close) if close > 0 and place.lead[1] - close < len("), with a ") else None
    arms = distinct_arms(passage, (held[0] + 1, close), known) if held else []
    return arms if len(arms) == 2 and AGAINST.search(passage.text, arms[0][1], arms[1][0]) else []


def are_contrasted(passage: Passage, first: Span, second: Span, *, beside: bool = False) -> bool:
    """Two treatments in a sentence may as well be parts of one regimen, or the settings of another comparison."""
    text, between = passage.outside, passage.words((first[1], second[0]))
    if _OTHER_CONTRAST.search(text) or re.fullmatch(r" (?:with|as|or|on) (?:the )?", between):
        return False
    if re.search(r"(?:combined|combination) with +$", text[: first[0]]) or (
        between == " and " and AGAINST.search(text, max(0, first[0] - len("compared with the ")), first[0])
    ):
        return False
    before_all = len(passage.estimates) <= 1 or (second[1] <= passage.places[0].lead[1] and not passage.respectively)
    return bool(
        AGAINST.search(passage.text if beside else text, max(0, first[0] - 30), second[0])
        or (beside and re.search(r"between (?:the )?$", passage.text[: first[0]]))
        or any(CONTROL.search(passage.words(arm)) for arm in (first, second))
        or (before_all and (re.search(r"[0-9]", between) or re.search("between|respectively", text)))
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
        if re.match(
            r"(?: group| arm)?(?: *+, ++\S+ *+,|(?: *+,)? ++(?:and|or|plus)\b)", passage.outside[pairs[0][1][1] :]
        )
        else pairs[0]
    )


def _lone_comparator(passage: Passage, place: Place) -> Comparison:
    found = _AGAINST_PLACEBO.search(passage.text, place.lead[0], place.tail[1])
    return Comparison((found.span("arm"),), None, found.span("arm")) if found else Comparison()


def _among(passage: Passage, arm: Span, others: Sequence[Span]) -> bool:
    return _key(passage, arm) in {_key(passage, other) for other in others}


def _key(passage: Passage, arm: Span) -> str:
    return passage.words(arm).lower().removesuffix("s")


def _with_lone_arm(passage: Passage, beside: list[Span], lead: list[Span]) -> list[Span]:
    """in the 10 mg group (difference versus placebo 4.2)"""
    others = [arm for arm in lead if not _among(passage, arm, beside)]
    against = len(beside) == 1 and AGAINST.search(passage.text, max(0, beside[0][0] - 20), beside[0][0])
    return [*others, *beside] if against and len(others) == 1 else []
