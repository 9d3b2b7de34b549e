"""How names are compared: by their words, at two levels of strictness, and by a key that ignores word order."""

import re
import unicodedata
from functools import cache, lru_cache
from hashlib import blake2b

from ontology.word_lists import rows

# Letters and digits are words apart, so that BI10773, BI-10773 and BI 10773 are one name.
# Superscripts are citation marks, and belong to no word.
SUPERSCRIPTS = "¹²³⁰-ⁿ"
WORD_PATTERN = rf"[^\W\d_{SUPERSCRIPTS}₀-₉]+(?:['’][sS]\b)?|[\d₀-₉]+"
WORD = re.compile(WORD_PATTERN)
# "cancer of the lung" is "lung cancer"
FILLERS = frozenset({"of", "the", "with", "in"})
MAX_WORDS = 12
KEY_MASK = 2**63 - 1  # SQLite's integers are signed

_CACHED_WORDS = 1 << 17
_BRITISH = re.compile(r"[ao]e(?=[a-z]{2}|a$)|(?<=[a-z]{3})our|sulph|leuc(?=[oe])|(?<=[a-z]{3})is(?=ation|ed$|ing$)")
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "sulph": "sulf", "leuc": "leuk", "is": "iz"}
_PREFIX = re.compile(r"(non|anti)([a-z]{5,})")  # hyphenated or not, at the writer's whim


def spelled(text: str) -> tuple[str, ...]:
    """The words without case, accents, plurals, possessives, fillers or British spellings."""
    return tuple(part for word in WORD.findall(text) for part in spelled_word(word))


def name_key(text: str) -> int:
    """Equal for names whose words are equivalent, in any order."""
    # A sum, so that the key of every run of words in a text comes from one cumulative sum.
    return sum(map(word_key, WORD.findall(text))) & KEY_MASK


@lru_cache(_CACHED_WORDS)
def word_key(word: str) -> int:
    parts = (same for part in spelled_word(word) for same in _equivalent(part))
    return sum(int.from_bytes(blake2b(part.encode(), digest_size=8).digest()) for part in parts) & KEY_MASK


@lru_cache(_CACHED_WORDS)
def spelled_word(word: str) -> tuple[str, ...]:
    is_abbreviation = len(word) <= 5 and word.isupper()
    word = word.casefold().removesuffix("'s").removesuffix("’s")
    if word in FILLERS:
        return ()
    if word in _spellings():
        return _spellings()[word]
    if not word.isascii():
        letters = (letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
        # A Greek letter may touch a word: TNFα.
        parts = "".join(letter if letter.isascii() else f" {letter} " for letter in letters).split()
        return tuple(same for part in parts for same in (spelled_word(part) if part.isascii() else _greek(part)))
    word = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word if is_abbreviation else _singular(word))
    return prefixed.groups() if (prefixed := _PREFIX.fullmatch(word)) else (word,)


def has_equivalent(word: str) -> bool:
    """Whether a spelled word is read as another, as "renal" is as "kidney"."""
    return _equivalent(word) != (word,)


def _greek(letter: str) -> tuple[str, ...]:
    return _spellings().get(letter, (letter,))


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "sis", "tis")):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]


def _equivalent(word: str) -> tuple[str, ...]:
    if word in _equivalents():
        return _equivalents()[word]
    if word.endswith("ate"):
        return f"{word[:-3]}ic", "acid"  # valproate is valproic acid
    if word.endswith("ic"):
        for adjective, noun in _endings():
            if word.endswith(adjective):
                return (word.removesuffix(adjective) + noun,)
    return (word,)


@cache
def _spellings() -> dict[str, tuple[str, ...]]:
    return {written: tuple(read_as.split()) for written, read_as in rows("spellings.tsv")}


@cache
def _equivalents() -> dict[str, tuple[str, ...]]:
    return {spelled(word)[0]: spelled(read_as) for read_as, group in rows("equivalents.tsv") for word in group.split()}


@cache
def _endings() -> list[list[str]]:
    return rows("endings.tsv")
