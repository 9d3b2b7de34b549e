"""The phrases that negate a mention, or put it in the past or in doubt."""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

import msgspec

from ontology.word_lists import rows
from schemas.concepts import Assertion


class Cue(NamedTuple):
    phrase: str
    assertion: Assertion
    precedes: bool


@cache
def cue_openings() -> dict[str, Cue | None]:
    """Each cue by its phrase, and None for words that only begin one. Every word is followed by a space."""
    openings: dict[str, Cue | None] = {}
    for name, side, phrases in rows("assertion_cues.tsv"):
        assertion: Assertion = msgspec.convert(name, Assertion)
        for phrase in phrases.split("|"):
            *parts, whole = accumulate(f"{word} " for word in phrase.split())
            openings = dict.fromkeys(parts) | openings
            openings[whole] = openings.get(whole) or Cue(phrase, assertion, side == "before")
    return openings
