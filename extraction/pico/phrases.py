"""Noun phrases, found without a parser: the runs of words between verbs, prepositions and punctuation."""

from collections.abc import Iterator
from functools import cache

from extraction.pico.people import is_number
from extraction.pico.words import Span, Words, word_class

_ARTICLES = ("the", "a", "an")
_LONGEST_ABBREVIATION = 12  # characters


def noun_phrases(words: Words) -> Iterator[Span]:
    """With the article before and the abbreviation after. Those in brackets are left out."""
    lower, index, count = words.lower, 0, len(words.printed)
    while index < count:
        if not _is_content(words, index):
            index += 1
            continue
        start = index - (lower[index - 1] in _ARTICLES)
        while index < count and _is_content(words, index):
            index += 1
            if lower[index] == "," and index - start < 3 and "-" in lower[index - 1] and "-" in lower[index + 1]:
                index += 1  # "a 10-week, group-based course"
            elif lower[index] == "(" and lower[index + 2] == ")" and is_abbreviation(words.printed[index + 1]):
                index += 3
        yield start, index


def is_abbreviation(printed: str) -> bool:
    return len(printed) <= _LONGEST_ABBREVIATION and sum(map(str.isupper, printed)) > 1


def content_words(words: Words, span: Span) -> list[str]:
    """Those that could name something: no article, number, unit, time or word of study design."""
    content = [word for word in words.lower[span[0] : span[1]] if word not in _empty() and _names_something(word)]
    return [*content, "time"] if words.lower[span[1] - 1 : span[1] + 1] == ["time", "to"] else content


def _names_something(word: str) -> bool:
    return (
        len(word) > 1
        and word[0].isalnum()
        and not (is_number(word) and (not word.strip("0123456789.,-–/") or word.isalpha()))
    )


def _is_content(words: Words, index: int) -> bool:
    word = words.lower[index]
    if words.depths[index] or not (word[0].isalnum() or word in ("%", "'", "’", '"')):
        return False
    before, after = words.lower[index - 1], words.lower[index + 1]
    if word in _closed():
        return word == "a" and words.printed[index] == "A" and index > 0 and before.isalpha()  # vitamin A
    if word in word_class("verb"):
        return before in _ARTICLES and word.endswith("ed")  # "the reported pain"
    is_participle_or_adverb = word.endswith(("ed", "ly")) and word not in word_class("noun") and "-" not in word
    if is_participle_or_adverb:  # "delayed therapy" names something, and "delayed by" does not
        return after[:1].isalpha() and after not in _closed() and before not in _before_verbs()
    return True


@cache
def _closed() -> frozenset[str]:
    return word_class("auxiliary", "preposition", "determiner", "pronoun", "conjunction")


@cache
def _empty() -> frozenset[str]:
    return _closed() | word_class("empty", "time", "unit")


@cache
def _before_verbs() -> frozenset[str]:
    return word_class("auxiliary", "pronoun", "people") | {"also", "then", "not"}
