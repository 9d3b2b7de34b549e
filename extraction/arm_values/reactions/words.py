"""The words of a sentence, each with the parts that it can play in the name of a reaction."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from extraction.arm_values.terms import ctcae_codes
from ontology.word_lists import classes, english_words
from ontology.words import name_key

_WORD = re.compile(r"([^\W\d_¹²³⁰-⁹][^\W_¹²³⁰-⁹]{0,40}+(?:[-‐‑'’][^\W_]{1,30}+){0,4}+)")
_MEDICAL_HEAD = re.compile(
    r"..(?:itis|a?emia|osis|oses|opathy|opathies|algia|penia|uria|rrho?ea|esthesia|plasia|oma|toxicity|toxicities"
    r"|kinesia|pno?ea|cardia|plegia|paresis|opia|megaly|rrhagia|olysis|phagia|phoria|geusia|osmia|somnia|tonia"
    r"|thermia|dynia|ptysis|iasis|phobia|spasm)$|^hyp(?:er|o)(?!the).{4,}(?:ia|ism|ion)$"
)
_ADJECTIVE = re.compile(r"...(?:al|ic|ous|ary|ar|ory|oid|ive|ile|form|like|-mediated|-related|-onset|-site|-cell)$")
_EVERYDAY_ADJECTIVE = re.compile(r"....(?:al|ic)$")
MEASURED = frozenset({"measure", "medical", "abbreviation", "substance"})
_RUN_TOGETHER = re.compile(r"[a-z]{3}[A-Z][a-z]{2}")  # a footnote that was set inside its word
_HYPHEN = re.compile("[-‐‑]")
_LONGEST_ABBREVIATION = 4

Run = tuple[int, int]  # the first word and the last


class Word(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    parts: frozenset[str]
    gap: str  # what stands between it and the word before
    follows: bool  # with only a space between


def words_of(text: str) -> list[Word]:
    pieces = _WORD.split(text)  # a gap, a word, a gap and so on
    ends = list(accumulate(map(len, pieces)))
    words, gaps = pieces[1::2], [".", *pieces[2::2]]
    return list(map(Word, ends[::2], ends[1::2], words, map(_parts, words), gaps, [gap == " " for gap in gaps]))


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> frozenset[str]:
    lower = word.lower()
    singular = f"{lower[:-3]}y" if lower.endswith("ies") else lower.removesuffix("s")
    parts = set(_listed().get(lower) or _listed().get(singular) or _listed().get(lower.removesuffix("es")) or ())
    if _RUN_TOGETHER.search(word):
        return frozenset()
    if parts & {"degree", "general", "function"}:
        return frozenset(parts)
    pieces = _HYPHEN.split(lower)
    is_short = len(word) <= _LONGEST_ABBREVIATION
    if (
        _MEDICAL_HEAD.search(lower)
        or _MEDICAL_HEAD.search(singular)
        or (not is_short and name_key(lower) in ctcae_codes())
    ):
        parts.add("head")
    elif word.isupper() and lower not in english_words():
        parts.add("abbreviation" if is_short else "brand")
    elif not all(piece in english_words() or piece.isdigit() for piece in pieces) and not is_short:
        parts.add("medical")
    if "head" not in parts and (
        ("medical" in parts and _ADJECTIVE.search(lower))
        or (not parts and _EVERYDAY_ADJECTIVE.search(lower))
        or (len(pieces) > 1 and any("modifier" in _listed().get(piece, ()) for piece in (pieces[0], pieces[-1])))
    ):
        parts.add("modifier")
    return frozenset(parts)


@cache
def _listed() -> dict[str, set[str]]:
    parts = defaultdict(set)
    for part, words in classes("words.tsv", Path(__file__).parent).items():
        for word in words:
            parts[word].add(part)
    return dict(parts)
