"""The word classes by which outcomes and arms are told from the words around them."""

import re
from functools import cache
from pathlib import Path

from extraction.patterns import any_of
from ontology import word_lists

_CLASSES = word_lists.classes("words.tsv", Path(__file__).parent)


@cache
def a_word_of(*classes: str) -> str:
    """A pattern for one whole word of these classes, in any case."""
    words = any_of(words_of(*classes), ending=r"\w*")
    return rf"(?<!\w)(?i:{words})(?!\w)"


def words_of(*classes: str) -> frozenset[str]:
    return frozenset(word for name in classes for word in _CLASSES[name])


EVENT = re.compile(a_word_of("event"))
OUTCOME = re.compile(a_word_of("event", "measure"))
PEOPLE = re.compile(a_word_of("people"))
TREATMENT = re.compile(a_word_of("treatment"))
CONTROL = re.compile(
    rf"(?i)(?<!glyc[ea]mic )(?<!glycaemic )(?<!disease ){a_word_of('control')}|supportive care|\bno treatment|\balone$"
    r"|\b(?:non-?|un)(?:exposed|vaccinated)"
)
_PERIOD = r"(?:hours?|h|days?|d|weeks?|wks?|months?|mo|years?|yrs?)"
_COUNT = r"(?:[0-9]{1,4}(?:\.[0-9])?|one|two|three|four|five|six|twelve)"
# 24 weeks; week 52; 28-day
TIME = rf"(?i:(?:{_COUNT}[- ]?{_PERIOD}\b(?![- ](?:old|of age|of life|or older))|\b(?:day|week|month|year) {_COUNT}\b))"


@cache
def _known(classes: tuple[str, ...]) -> frozenset[str]:
    return words_of("function", "verb", "people", *classes)


def names_nothing(text: str, *classes: str) -> bool:
    """Whether it has only words of these classes, as "Mean change from baseline at week 12" has of `generic`."""
    return _known(classes).issuperset(re.findall(r"[^\W\d]\w+", text.lower()))
