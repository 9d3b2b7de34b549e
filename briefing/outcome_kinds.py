"""Sorts outcomes into kinds, so that trials which word one differently stand side by side.

A title that leaves doubt gets no kind.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.linking.linker import link
from ontology.word_lists import rows
from schemas.concepts import MEASURABLE

DATA = Path(__file__).parent / "data"
OTHER = "Other outcomes"
COMPOSITE = "Composite of clinical events"
ANY_DEATH = "Death from any cause"
DEATHS = (ANY_DEATH, "Death from a named cause")
HARMS = "Adverse events"

# "Major adverse cardiac events" are what a treatment is meant to prevent, not its side effects.
_MAJOR_EVENTS = re.compile(r"major (?:adverse (?:[\w-]+,? ){0,4}|cardi\w+ |vascular |coronary )events?", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# "… in patients with kidney disease"
_PEOPLE = re.compile(
    r"(?<=\w\w) (?:in|among|for) (?:(?!in |of |among |for )[\w-]+ ){0,3}"
    r"(?:patients|participants|subjects|subgroups?) (?:with|who|of)\b.*",
    re.IGNORECASE,
)
_COMBINED = re.compile(
    r"\bcomposite\b(?! (?:\w+ )?(?:score|index|scale))|\b(?:combined|hierarchical) (?:\w+ )?(?:end ?point|outcome)",
    re.IGNORECASE,
)
_COMPONENTS = re.compile(r"\bcomponents\b|\beach\b|\bindividual\b", re.IGNORECASE)
_CLINICAL = re.compile(r"cardi|vascular|\bCV\b|renal|kidney|heart failure|\bHF\b|\bevents?\b", re.IGNORECASE)
_EITHER = re.compile(r"\b(?:or|plus)\b|\+", re.IGNORECASE)
_LIST = re.compile(r"\b(?:and|or|plus)\b|[+,;/&]", re.IGNORECASE)
# What "or" and "and" join in "fatal or non-fatal stroke" is no other event.
_OF_ONE_EVENT = re.compile(
    r"\b(?:first|fatal|non-?fatal|major|minor|new|isch\w+|number|rate|incidence|duration|cardiovascular)"
    r"(?: and| or| and/or|,|/) ?(?=recurr|subseq|repeat|total|fatal|non|major|minor|clinically|wors|ha?emorrhagic|dur)",
    re.IGNORECASE,
)
_TIME = re.compile(r"\b(?:at|within|through|up to|during|over|after)\b.*", re.IGNORECASE)
_PLAIN_OPENING = re.compile(
    r"(?:.*:)?(?:\W|\d|\b(?:absolute|percent(?:age)?|mean|median|changes?|differences?|from|baseline|to|in|of|the|with|"
    r"number|proportion|participants|patients|subjects|incidence|occurrence|rates?|time|first|new|onset|weeks?|months?|"
    r"days?|serum|plasma|blood|total|levels?|concentrations?)\b)*+",
    re.IGNORECASE,
)
_PLAIN_ENDING = re.compile(
    r"(?: (?:level|concentration|value|count|rate|event)s?)? ?(?:$|[.(\[]|(?:at|from|after|over|during|up to)\b)",
    re.IGNORECASE,
)
_CAUSES = re.compile(r"(?:from|due to|attribut\w+) (?!.*\bcauses?,? or\b)", re.IGNORECASE)  # "death from A or B"
_MEASURED_BY = re.compile(r"\b(?:by|using|on|with)\b", re.IGNORECASE)
_PANEL = re.compile(r"(?:, [^\W\d][^,]*){3}")  # "Calcium, chloride, glucose, potassium"


class _Kind(NamedTuple):
    rank: str
    cue: re.Pattern[str]


def outcome_kind(outcome: str | None, catalog: Catalog, vocabularies: Collection[str]) -> str:
    """One of the listed kinds; else the test or finding that is all that the title names."""
    title = _PEOPLE.sub("", _MAJOR_EVENTS.sub("MACE", outcome or ""))
    # Brackets mostly hold a unit or a short form, and sometimes all that tells.
    if listed := _listed(" ".join(_BRACKETS.sub(" ", title).split())) or ("(" in title and _listed(title)):
        return listed
    for found in link(title, catalog):
        is_all = _PLAIN_OPENING.fullmatch(title, 0, found.start_char) and _PLAIN_ENDING.match(title, found.end_char)
        if is_all and found.family in MEASURABLE and (concept := catalog.get(found.concept_id or "")):
            label = redacted(concept, vocabularies).label
            return label[:1].upper() + label[1:]
    return OTHER


def _listed(title: str) -> str | None:
    kinds = listed_kinds()
    cues = {name: found for name, kind in kinds.items() if (found := kind.cue.search(title))}
    # "Cardiac death" holds "death", and "stroke volume" "stroke".
    named = [name for name, cue in cues.items() if not any(_is_inside(cue, other) for other in cues.values())]
    if whole := next((name for name in named if kinds[name].rank == "whole"), None):
        return OTHER if whole == COMPOSITE and _COMPONENTS.search(title) else whole
    events = [name for name in named if kinds[name].rank == "event"]
    if _COMBINED.search(title):
        is_clinical = events or _CLINICAL.search(title)
        return COMPOSITE if is_clinical and not _COMPONENTS.search(title) else OTHER
    if events:
        return _of_events(title, named, events, cues)
    if len(named) > 1:
        first, second, *_ = sorted(named, key=lambda name: cues[name].start())
        is_measured_by = _MEASURED_BY.search(title, cues[first].end(), cues[second].start())
        return first if is_measured_by and not _LIST.search(title) else OTHER
    return next((OTHER if _PANEL.search(title) else name for name in named), None)


def _of_events(title: str, named: list[str], events: list[str], cues: dict[str, re.Match[str]]) -> str:
    """One event, the first of several, or several that may each be counted apart."""
    end = max(cues[name].end() for name in named)
    listing = _OF_ONE_EVENT.sub("", title[:end] + _TIME.sub("", title[end:]))
    if _EITHER.search(listing):
        return COMPOSITE if named[1:] or (events[0] in DEATHS and not _CAUSES.search(listing)) else OTHER
    return OTHER if named[1:] or re.search(r"\band\b|[/&]", listing, re.IGNORECASE) else events[0]


def _is_inside(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.span() != other.span() and other.start() <= one.start() and one.end() <= other.end()


@cache
def listed_kinds() -> dict[str, _Kind]:
    listed = rows("outcome_kinds.tsv", DATA)
    return {name: _Kind(rank, re.compile(pattern, re.IGNORECASE)) for name, rank, pattern in listed}
