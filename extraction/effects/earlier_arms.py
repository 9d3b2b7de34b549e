"""The arms of an estimate whose sentence does not name both, from what the document has said before it."""

import re
from collections.abc import Iterable, Sequence

from extraction.effects.arm_spans import AGAINST, doses
from extraction.effects.arms import are_contrasted, distinct_arms
from extraction.effects.passage import Passage
from extraction.effects.vocabulary import CONTROL, PEOPLE
from extraction.patterns import Span

Arms = dict[Span, str]  # their spans count from the start of the estimate's sentence

# between the groups; The hazard ratio was
_REFERS_BACK = re.compile(
    r"(?i)between[- ](?:the )?(?:two |2 )?(?:treatment |study )?(?:groups?|arms?|treatments?)|(?:both|the two) "
    r"(?:treatment )?(?:groups|arms|treatments)|\bETD\b"
    r"|(?:treatment|group) (?:difference|effect)|^(?:the|this) (?:\w+ ){0,2}(?:difference|ratio|HR|relative risk)\b"
)
# 12% vs 16%; 7.1% and 8.4%, respectively
_TWO_VALUES = re.compile(r"[0-9%)\]](?: [a-z]+)? (?:vs?\.?|versus) [-+]?[0-9]|[0-9%)] and [0-9][^;]{1,40}respectively")
_OTHER_SUBJECT = re.compile(
    r"(?i)associat|predict|interaction|\b(?:wo)?men\b|males?\b|\bage\b|three|\ball (?:groups|arms)|\bper (?:[0-9]|unit)"
    r"|\b(?:for|with) (?:each|every)\b"
)
_KIND_OF_PEOPLE = re.compile(rf"{PEOPLE.pattern} +(?:with|without|who|aged)\b|(?i:subgroup)")
# The arm opens the sentence or follows a preposition; not "after the drug was stopped".
_AS_AN_ARM = re.compile(
    r"(?:^(?:\w+[,:] )?|\b(?:with|in|for|of|to|than|versus|vs\.?|from|receiving|favou?r(?:ing|ed)) )(?:[Tt]he )?$|\($"
)
_INSIDE = re.compile(r"(?:In|Within|Among) [^,]{1,50}(?:group|arm) *,")  # In the placebo group, age mattered
# Two values with these may be any two kinds of people's: "smokers had higher mortality (21% vs 12%)".
_OF_SOMEONE = re.compile(
    r"\b(?:between|had(?! (?:died|occurred))|higher|lower|more|less|greater|(?:in|de)creas\w+|reduc\w+|\w+er in)\b"
)
_REACH = 50  # characters from "than" to the end of the arm that it introduces
_ANY_ARM = re.compile(r"(?i)intervention|treatment|experimental|active|controls?")


def nearby_arms(passage: Passage, earlier: Iterable[Passage], known: frozenset[str]) -> Arms:
    """`earlier` runs backwards. All of it must speak of the same two arms."""
    if len(distinct_arms(passage, (0, len(passage.text)), known)) > 1:
        return {}  # its own two were not found to face each other
    named: list[str] = []
    for before in earlier:
        arms = distinct_arms(before, (0, len(before.text)), known)
        if len(arms) == 2 and are_contrasted(before, *arms) and len(doses(before.outside)) < 2:
            shift = before.offset - passage.offset
            pair = {(start + shift, end + shift): before.words((start, end)) for start, end in arms}
            return pair if all(_is_one_of(name, pair) for name in named) else {}
        named += [before.words(arm) for arm in arms]
    return {}


def compares(
    passage: Passage, pair: Arms, outcomes: Sequence[Span | None], known: frozenset[str], in_label: bool
) -> bool:
    """Whether the sentence plainly compares these arms and no others. A label's hazard ratios compare nothing else."""
    spans = distinct_arms(passage, (0, len(passage.text)), known, outcomes)
    own = [passage.words(arm) for arm in spans]
    if not pair or not all(_is_one_of(name, pair) for name in own) or _OTHER_SUBJECT.search(passage.outside):
        return False
    if len(outcomes) > 1 and (doses(passage.outside) or (len(set(outcomes)) < len(outcomes) and passage.respectively)):
        return False
    for against in AGAINST.finditer(passage.text):
        other = passage.text[against.end() : against.end() + _REACH]
        if not re.match(r"\.? +[-+]?[0-9]", other) and not any(name in other for name in own):
            return False
    if in_label and all(estimate.name and estimate.name.kind == "HR" for estimate in passage.estimates):
        return True
    if _REFERS_BACK.search(passage.text):
        return True
    if _KIND_OF_PEOPLE.search(passage.outside):
        return False
    if own:
        return any(_AS_AN_ARM.search(passage.text, 0, start) for start, _ in spans) and not _INSIDE.match(
            passage.outside
        )
    return bool(_TWO_VALUES.search(passage.text)) and not _OF_SOMEONE.search(passage.outside)


def _is_one_of(name: str, pair: Arms) -> bool:
    if _ANY_ARM.fullmatch(name):
        return any(CONTROL.search(arm) for arm in pair.values())
    short = re.sub(r" (?:treatment|therapy|regimen)$", "", name.lower())
    return any(short in arm.lower() for arm in pair.values())
