"""Two conditions that share their last word: "breast and ovarian cancer" also names breast cancer."""

import re
from collections.abc import Iterator

import numpy as np

from ontology.key_filter import Keys
from ontology.linking.readings import Lexicon, Reading, with_reasons
from ontology.words import KEY_MASK, spelled
from schemas.concepts import FINDINGS

_CONJUNCTIONS = (" and ", " or ", " and/or ")
_FIRST_CONJUNCT = re.compile(r"(?<![\w-])([A-Za-z]{3,30}) (?:and/or|and|or) $")
_LONGEST_CONJUNCT = 40
_TWO_WORDS = re.compile(r"[A-Za-z]+( [a-z]+)")
# In words, from the first conjunct to the shared one: past "and" or "and/or", and the second conjunct.
_DISTANCES = (3, 4)


def first_conjuncts(
    text: str, spans: list[tuple[int, int]], readings: dict[str, Reading], lexicon: Lexicon
) -> Iterator[tuple[int, str, Reading, int]]:
    """The start, word and reading of each, and the position among the spans of the name that it shares a word with."""
    for at, (start, end) in enumerate(spans):
        if not text.endswith(_CONJUNCTIONS, 0, start) or readings[text[start:end]].family not in FINDINGS:
            continue
        first = _FIRST_CONJUNCT.search(text, max(start - _LONGEST_CONJUNCT, 0), start)
        second = _TWO_WORDS.fullmatch(text, start, end)
        if not first or not second or not spelled(first[1]) or (at and spans[at - 1][1] > first.start()):
            continue
        for reading in lexicon[first[1] + second[1]][:1]:
            if reading.family in FINDINGS and reading.is_linked:
                reasons = reading.reasons if reading.confidence == 1 else (*reading.reasons, "shares_its_last_word")
                yield first.start(), first[1], with_reasons(reading, reasons), at


def conjunct_keys(word_keys: Keys) -> Keys:
    """The keys of all names that `first_conjuncts` could look up in a text with these words."""
    return np.concatenate([(word_keys[:-far] + word_keys[far:]) & KEY_MASK for far in _DISTANCES])
