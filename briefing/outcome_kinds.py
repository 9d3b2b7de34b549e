"""Sorts outcomes into kinds, so that trials which word one differently stand side by side."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.linking.linker import link
from ontology.word_lists import rows
from schemas.concepts import MEASURABLE

DATA = Path(__file__).parent / "data"
OTHER = "Other outcomes"
ANY_DEATH = "Death from any cause"
DEATHS = (ANY_DEATH, "Death from a named cause")
HARMS = "Adverse events"

# "Major adverse cardiac events" are what a treatment is meant to prevent, not its side effects.
_MAJOR_EVENTS = re.compile(r"major adverse (?:\w+ ){0,4}events?", re.IGNORECASE)


def outcome_kind(outcome: str | None, catalog: Catalog, vocabularies: Collection[str]) -> str:
    """One of the listed kinds; else the first test or finding that the title names."""
    title = _MAJOR_EVENTS.sub("MACE", outcome or "")
    if listed := next((kind for kind, cue in listed_kinds().items() if cue.search(title)), None):
        return listed
    named = (catalog.get(found.concept_id or "") for found in link(title, catalog) if found.family in MEASURABLE)
    label = next((redacted(concept, vocabularies).label for concept in named if concept), OTHER)
    return label[:1].upper() + label[1:]


@cache
def listed_kinds() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in rows("outcome_kinds.tsv", DATA)}
