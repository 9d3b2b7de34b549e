"""The arms of an estimate whose sentence says only "between groups", from the sentences just before it."""

import re
from collections.abc import Iterable, Sequence

from extraction.effects.arm_spans import doses
from extraction.effects.arms import Comparison, are_contrasted, distinct_arms
from extraction.effects.estimates import Span
from extraction.effects.passage import Passage
from extraction.effects.vocabulary import CONTROL

# between the groups; The hazard ratio was
_REFERS_BACK = re.compile(
    r"(?i)between[- ](?:the )?(?:two )?(?:treatment |study )?(?:groups?|arms?|treatments?)|(?:both|the two) "
    r"(?:treatment )?(?:groups|arms|treatments)"
    r"|(?:treatment|group) difference|^(?:the|this) (?:\w+ ){0,2}(?:difference|ratio|HR|relative risk)\b"
)
_OTHER_SUBJECT = re.compile(
    r"(?i)subgroup|associat|predict|\b(?:wo)?men\b|males?\b|\bage\b|three|\ball (?:groups|arms)"
)


def earlier_comparison(
    passage: Passage, outcomes: Sequence[Span | None], earlier: Iterable[Passage], known: frozenset[str]
) -> Comparison | None:
    """`earlier` runs backwards. All of it must speak of the same two arms, and so must the sentence itself."""
    own = [passage.words(arm) for arm in distinct_arms(passage, (0, len(passage.text)), known, outcomes)]
    if len(own) > 1 or not (own or _REFERS_BACK.search(passage.text)) or _OTHER_SUBJECT.search(passage.outside):
        return None
    if len(outcomes) > 1 and (len(set(outcomes)) < len(outcomes) or doses(passage.outside)):
        return None
    pair: list[Span] = []
    names: list[str] = []
    for before in earlier:
        arms = distinct_arms(before, (0, len(before.text)), known)
        if not pair and len(arms) == 2 and are_contrasted(before, *arms) and len(doses(before.outside)) < 2:
            shift = before.offset - passage.offset
            pair, names = [(start + shift, end + shift) for start, end in arms], [before.words(arm) for arm in arms]
        elif not pair:
            own += [before.words(arm) for arm in arms]
    if not pair or not all(any(name.lower() in other.lower() for other in names) for name in own):
        return None
    is_control = [bool(CONTROL.search(name)) for name in names]
    if is_control[0] == is_control[1]:
        return Comparison(pair)
    ordered = pair[::-1] if is_control[0] else pair
    return Comparison(ordered, *ordered)
