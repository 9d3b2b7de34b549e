"""The phrases that negate a mention, or put it in the past or in doubt."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import msgspec

from ontology.word_lists import rows
from schemas.concepts import Assertion


class Cue(NamedTuple):
    words: list[str]
    assertion: Assertion
    precedes: bool


@cache
def cues_by_first_word() -> dict[str, list[Cue]]:
    """Longest first."""
    cues = defaultdict(list)
    for name, side, phrases in rows("assertion_cues.tsv"):
        assertion: Assertion = msgspec.convert(name, Assertion)
        for phrase in phrases.split("|"):
            cues[phrase.split()[0]].append(Cue(phrase.split(), assertion, side == "before"))
    return {word: sorted(found, key=lambda cue: -len(cue.words)) for word, found in cues.items()}
