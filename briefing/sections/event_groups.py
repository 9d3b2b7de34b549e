"""Which of a trial's adverse-event groups may be set against each other.

A record lists its randomised arms among run-in periods, extensions, sub-studies and cohorts, with nothing but their
titles to tell them apart.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from briefing.sources.trial import Trial
from extraction.registry.groups import is_control, treatment_words

_SHOWN = 6
_OUTSIDE_THE_COMPARISON = re.compile(
    r"run[- ]?in|lead[- ]in|wash[- ]?out|screening|(?:pre|before|not|non)[- ]?randomi|never (?:received|treated)|"
    r"open[- ]label (?:phase|period|ext)|\bOLE\b|extension|follow[- ]up|switched|cross[- ]?over group",
    re.IGNORECASE,
)
_NUMBERED_PART = re.compile(r"\b(?:part|cohort|phase|period|stage|study)s? (?:\d+[a-z]?|[A-Z]|[IV]+)\b", re.IGNORECASE)
_ARM_NUMBER = re.compile(r"\b(?:arm|group) [IV]+\b", re.IGNORECASE)
_PLACEBO = re.compile(r"placebos?|\bpbo\b|sham|dummy|vehicle|match\w*", re.IGNORECASE)
_REGIMEN = re.compile(
    r"control|comparator|usual|standard|care|micrograms?|min|up|from|qid|q\d*[wdh]|weekly|low(?:er)?|high(?:er)?|medium"
)


class Group(NamedTuple):
    id: str  # two groups can have one title
    title: str
    at_risk: int


class Arms(NamedTuple):
    shown: list[Group]  # in the record's order, but for the control, which is last
    treated: list[Group]  # those that differ from the control by the topic's treatment
    control: Group | None


def choose_arms(trial: Trial, groups: list[Group], analysed: Collection[tuple[str, str]]) -> Arms:
    """`analysed` has the titles of each intervention and comparator that the record itself compares."""
    main = [group for group in groups if not _OUTSIDE_THE_COMPARISON.search(group.title)]
    candidates = main if len(main) > 1 else groups
    ranked = sorted(candidates, key=lambda group: (not trial.concerns([group.title]), -group.at_risk))
    comparators = {comparator for _, comparator in analysed}
    controls = [group for group in ranked if group.title in comparators or is_control(group.title)]

    def is_beside(group: Group, control: Group) -> bool:
        is_same_part = _setting(trial, group) == _setting(trial, control)
        return len(groups) == 2 or is_same_part or (group.title, control.title) in analysed

    for control in controls if trial.is_randomised else ():
        # With a single control, a group that is titled otherwise may still be a randomised arm, so it is shown.
        listed = [group for group in ranked if group != control and (is_beside(group, control) or len(controls) == 1)]
        others = [group for group in groups if group in listed[: _SHOWN - 1]]
        if treated := [group for group in others if is_beside(group, control) and _treats(trial, group, control)]:
            return Arms([*others, control], treated, control)
    # However many doses there are, a control stays in sight.
    kept = list(dict.fromkeys([*controls[:1], *ranked]))[:_SHOWN]
    return Arms([group for group in groups if group in kept], [], None)


def _treats(trial: Trial, group: Group, control: Group) -> bool:
    return not is_control(group.title) and trial.contrasts([group.title, control.title])


def _setting(trial: Trial, group: Group) -> frozenset[str]:
    """What its title says beyond the treatment and its dose: `overall`, `outpatient`, `cohort 2`."""
    title = _ARM_NUMBER.sub(" ", group.title)
    # A placebo's title would otherwise count for no words at all.
    spelt_out = _PLACEBO.sub(" ", title)
    words = {word for word in treatment_words(spelt_out) - trial.intervention_words if not _REGIMEN.fullmatch(word)}
    return frozenset(words | {part.lower() for part in _NUMBERED_PART.findall(title)})
