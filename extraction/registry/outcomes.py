"""What all the rows of one outcome measure share."""

import re
from typing import TypedDict

from extraction.registry.record import Measure, one_line
from schemas.facts import OutcomeType

_TYPES: dict[str | None, OutcomeType] = {"PRIMARY": "primary", "SECONDARY": "secondary"}
_PART = r"(?:sub-?populations?|sub-?groups?|subsets?|sub-?study)"
_PEOPLE = r"(?:participants|patients|subjects|those)"
_SUBGROUP = re.compile(
    rf"\((?P<bracketed>[^()]*\b{_PART})\)"  # (Sulfonylurea Add-on Sub-study)
    # for LVEF <60% Subpopulation; in the Subgroup With Diabetes
    rf"|\b(?:for|in|among|within) (?:the |a )?"
    rf"(?P<named>(?:(?!\b(?:for|in|among|within)\b)[^():;]){{0,80}}\b{_PART}\b[^():;]*)"
    # in Patients With Atrial Fibrillation at Baseline
    rf"|\b(?:for|in|among) (?P<described>{_PEOPLE} (?:with|without|who|aged)\b[^():;]*)",
    re.IGNORECASE,
)


class OutcomeColumns(TypedDict):
    outcome_id: str
    outcome: str
    outcome_type: OutcomeType
    time_frame: str | None
    population: str | None
    subgroup: str | None


def outcome_columns(study_id: str, number: int, outcome: Measure) -> OutcomeColumns:
    subgroup = _subgroup(outcome)
    return {
        "outcome_id": f"{study_id}:O{number + 1}",
        "outcome": outcome.title,
        "outcome_type": _TYPES.get(outcome.type, "other"),
        "time_frame": outcome.time_frame,
        "population": "; ".join(filter(None, [subgroup, one_line(outcome.population_description)])) or None,
        "subgroup": subgroup,
    }


def outcome_pointer(number: int) -> str:
    return f"/outcomeMeasuresModule/outcomeMeasures/{number}"


def _subgroup(outcome: Measure) -> str | None:
    """The words of the title that narrow the population; its description often says only "Full analysis set"."""
    found = _SUBGROUP.search(outcome.title)
    return (found["bracketed"] or found["named"] or found["described"]).strip(" .,") if found else None
