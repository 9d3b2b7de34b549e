"""What a query asks for, and which passages can give it."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple, cast

from ontology.word_lists import rows
from retrieval.words import DATA
from schemas.intents import Intent


class _Rule(NamedTuple):
    bit: int
    facet: str
    sections: re.Pattern[str]
    cues: re.Pattern[str] | None


def intents_of(query: str) -> list[Intent]:
    """All that the query has a cue for. With none, it asks who was given what: `pico`."""
    return [intent for intent, rule in _rules().items() if rule.cues and rule.cues.search(query)] or ["pico"]


def intent_bits(intents: Collection[Intent]) -> int:
    return sum(_rules()[intent].bit for intent in set(intents))


def section_bits(intents: Collection[Intent]) -> int:
    """Set for a chunk that lies in one of their sections, and does not merely hold such a fact."""
    faceted = [intent for intent, rule in _rules().items() if rule.facet]
    own = {intent: 1 << place for place, intent in enumerate(faceted, len(_rules()))}
    return sum(own.get(intent, _rules()[intent].bit) for intent in set(intents))


@cache
def facet_bits() -> int:
    """Of the intents that a kind of fact serves."""
    return sum(rule.bit for rule in _rules().values() if rule.facet)


def facet_names(served: int) -> list[str]:
    return [rule.facet for rule in _rules().values() if rule.facet and served & rule.bit]


@lru_cache(4096)
def served_intents(path: str, facets: tuple[str, ...]) -> int:
    """A bit for each intent that the chunk serves, and its section bits."""
    by_section = [intent for intent, rule in _rules().items() if rule.sections.search(path)]
    by_facet = [intent for intent, rule in _rules().items() if rule.facet in facets]
    return intent_bits([*by_section, *by_facet]) | section_bits(by_section)


@cache
def _rules() -> dict[Intent, _Rule]:
    return {
        cast(Intent, intent): _Rule(
            1 << place, facet, re.compile(sections, re.IGNORECASE), re.compile(cues, re.IGNORECASE) if cues else None
        )
        for place, (intent, facet, sections, cues) in enumerate(rows("intents.tsv", DATA))
    }
