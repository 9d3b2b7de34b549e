"""Which p-value of a sentence tests which estimate."""

import re

from extraction.effects import notation as n
from extraction.effects.brackets import Brackets
from extraction.effects.estimates import Estimate, p_value_of

OTHER_TEST = re.compile(
    r"(?i)interact|trend|heterogen|homogen|\bhet\b|\bint\b|linearity|egger|begg|\bI ?[2²]|\bQ ?=|\bph\b"
)
_OTHER_TEST_AFTER = re.compile(r"(?i),? \(?(?:for|of) (?:the |a )?(?:linear )?(?:interact|trend|heterogen)")
_SHARED_BEFORE = re.compile(r"(?i)\b(?:both|all|each) $")
_SHARED_AFTER = re.compile(r"(?i),? (?:(?:for|in) )?(?:both|all|each)\b(?!-)|,? respectively")
_NEXT_IN_LIST = re.compile(r"(?:,|;|,? and) (?:[Pp] ?)?(?=[<>=≤≥]? ?0?[.,][0-9])")
_PURPOSE_AFTER = re.compile(r"(?i),? for (?:non-?inferiority|superiority|equivalence)")
# What may stand between an estimate and its p-value: the test's name, a unit, a standard error.
_ANOTHER_RESULT = re.compile(r"(?i)\b(?:and|but|while|whereas|vs|versus|was|were)\b|[0-9] ?%|\br ?=|β")
_NEAR = 60  # characters


def add_p_values(text: str, found: list[Estimate], brackets: Brackets) -> None:
    taken = 0  # the end of the last p-value that was given out
    for index, estimate in enumerate(found):
        limit = found[index + 1].start if index + 1 < len(found) else len(text)
        match = _following(text, estimate, limit, brackets)
        shared = _shared(text, estimate, limit)
        previous_end = max(taken, found[index - 1].end if index else 0)
        before = _preceding(text, estimate, previous_end, brackets)
        if before and match and limit < len(text) and brackets.around(limit) == brackets.around(before.start()):
            match = None  # each p-value in this bracket comes before its estimate
        waiting = _without_p(found, index)
        if match and len(listed := _listed(text, match, limit)) > 1:
            if len(listed) <= len(waiting):
                for each, p in zip(waiting[-len(listed) :], listed, strict=True):
                    each.p = p_value_of(p)
            taken = listed[-1].end()
        elif shared and (not match or match.start() == shared.start()):
            for each in waiting:
                each.p = p_value_of(shared)
            taken = shared.end()
        elif match := match or before:
            purpose = _PURPOSE_AFTER.match(text, match.end())
            estimate.p = p_value_of(match)._replace(purpose=purpose[0]) if purpose else p_value_of(match)
            taken = match.end()


def _without_p(found: list[Estimate], index: int) -> list[Estimate]:
    first = index
    while first and index - first < _NEAR and not found[first - 1].p:
        first -= 1
    return found[first : index + 1]


def _tests_the_effect(text: str, match: re.Match[str], since: int) -> bool:
    lead = re.split(r"[;(\[]", text[max(since, match.start() - _NEAR) : match.start()].rstrip("(;, "))[-1]
    return not (OTHER_TEST.search(lead + match[0]) or _OTHER_TEST_AFTER.match(text, match.end()))


def _following(text: str, estimate: Estimate, limit: int, brackets: Brackets) -> re.Match[str] | None:
    match = n.P_VALUE.search(text, estimate.value.end, min(limit, estimate.end + 2 * _NEAR))
    if not match or not _tests_the_effect(text, match, estimate.end):
        return None
    gap = text[estimate.end : match.start()]
    if re.fullmatch(
        r"\)? (?:and )?(?:which )?was (?:not )?(?:statistically |highly )?significant \(|[)\]]? and the ", gap
    ):
        return match
    if (
        len(gap) > _NEAR
        or ". " in gap.replace("vs. ", "")
        or _ANOTHER_RESULT.search(re.sub(r"(?i)^,? and (?:an? )?$|\b(?:vs|versus)\b\.? [a-z]", "", gap))
    ):
        return None
    held = brackets.around(estimate.value.start)
    return None if held and match.start() >= held[1] and re.search(r"\w", text[held[1] : match.start()]) else match


def _preceding(text: str, estimate: Estimate, since: int, brackets: Brackets) -> re.Match[str] | None:
    """(P = 0.005; HR 0.4)"""
    held = brackets.around(estimate.start)
    start = max(since, estimate.start - _NEAR, held[0] if held else 0)
    for match in n.P_VALUE.finditer(text, start, estimate.start):
        if re.fullmatch(r"[,;]? ", text[match.end() : estimate.start]) and _tests_the_effect(text, match, start):
            return match
    return None


def _shared(text: str, estimate: Estimate, limit: int) -> re.Match[str] | None:
    """both P > 0.05; P < .001 for each comparison"""
    match = n.P_VALUE.search(text, estimate.end, min(limit, estimate.end + 2 * _NEAR))
    if not match or not _tests_the_effect(text, match, estimate.end):
        return None
    said = _SHARED_BEFORE.search(text, max(0, match.start() - 5), match.start()) or _SHARED_AFTER.match(
        text, match.end()
    )
    return (
        match
        if said and not re.search(r"\b(?:but|while|whereas|was|were)\b", text[estimate.end : match.start()])
        else None
    )


def _listed(text: str, match: re.Match[str], limit: int) -> list[re.Match[str]]:
    """P = 0.01 and 0.03, respectively"""
    listed = [match]
    while (gap := _NEXT_IN_LIST.match(text, listed[-1].end(), limit)) and (
        p := n.BARE_P_VALUE.match(text, gap.end(), limit)
    ):
        listed.append(p)
    ends_list = re.match(r",? respectively|[)\]]|\.?$", text[listed[-1].end() : listed[-1].end() + 15])
    return listed if ends_list else [match]
