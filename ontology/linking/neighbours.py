"""The words beside a finding may make it another one: "mesangial sclerosis" is not just any sclerosis."""

import re
from functools import lru_cache

from ontology.linking.candidates import is_abbreviation, is_generic
from ontology.linking.confidence import HEAD_WORD
from ontology.linking.readings import Reading, with_reasons
from ontology.word_lists import english_words, words
from schemas.concepts import FINDINGS

_LONGEST_WORD = 40
_NEXT_WORD = re.compile(r" ([a-z]+)")
_PARTICIPLES = ("ed", "ing")


def in_place(text: str, start: int, end: int, previous_end: int, before_finding: bool, reading: Reading) -> Reading:
    if reading.family not in FINDINGS:
        return reading
    quote = text[start:end]
    if reading.confidence == 1:
        # A table may list "Disease", which in "Fabry disease" names nothing.
        is_head = is_generic(quote) and text[start - 2 : start].strip(".:|\n ") != ""
        return with_reasons(reading, (*reading.reasons, HEAD_WORD)) if is_head else reading
    if is_abbreviation(quote):
        return reading
    reasons = []
    joint = text[start - 1 : start]
    word = text[max(previous_end, start - _LONGEST_WORD, 0) : max(start - 1, 0)].rpartition(" ")[2]
    if joint == " " and (kind := _kind_of_word(word)):
        reasons.append(f"after_{kind}" if " " in quote else f"lone_word_after_{kind}")
    elif joint == "-" and word.isalpha() and word.lower() not in words("neutral_prefixes.txt"):
        reasons.append("joined_to_a_word")
    following = _NEXT_WORD.match(text, end)
    if following and following[1] in words("cause_heads.txt"):
        reasons.append("before_its_cause")
    elif following and following[1] == "of" and " " not in quote:
        reasons.append("lone_word_before_of")
    if before_finding:
        reasons.append("before_another_finding")
    return with_reasons(reading, (*reading.reasons, *reasons)) if reasons else reading


@lru_cache(1 << 14)
def _kind_of_word(word: str) -> str | None:
    """Participles, as in "cisplatin-induced", say how a condition came about and leave it what it is."""
    last = word.rpartition("-")[2].lower()
    if last in words("subtype_words.txt"):
        return "a_subtype_word"
    is_technical = last.isalpha() and last not in english_words() and not last.endswith(_PARTICIPLES)
    return "a_technical_word" if is_technical else None
