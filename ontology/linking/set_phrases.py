"""Phrases whose words name no concept of their own, as "poisoning" does not in an organ class's name."""

from functools import cache

from ontology.key_filter import Keys
from ontology.linking.tokens import Tokens, Wanted, wanted
from ontology.word_lists import rows
from ontology.words import spelled


def within_set_phrases(text: str, tokens: Tokens, keys: Keys, spans: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """The spans that are a mere part of such a phrase."""
    phrases, sought = _phrases()
    phrase_at = {
        offset: (start, end)
        for start, end in sought.spans(tokens, keys)
        if spelled(text[start:end]) in phrases
        for offset in range(start, end)
    }
    if not phrase_at:
        return set()
    return {span for span in spans if (whole := phrase_at.get(span[0])) and span[1] <= whole[1] and span != whole}


@cache
def _phrases() -> tuple[frozenset[tuple[str, ...]], Wanted]:
    phrases = [phrase for (phrase,) in rows("set_phrases.txt")]
    return frozenset(map(spelled, phrases)), wanted(phrases)
