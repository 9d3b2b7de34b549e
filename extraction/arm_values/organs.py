"""Organ systems, as CTCAE and as older labels name them."""

import re
from functools import cache, lru_cache
from pathlib import Path

from extraction.arm_values.terms import organ_classes
from ontology.word_lists import entries

_WORD = re.compile(r"[a-z]+")
# How the name of a class ends, where a term with the same words would not: "Eye disorders", not "Eye disorder".
_CLASS_ENDING = re.compile(
    r"\b(?:disorders|conditions|system|infestations|whole|investigations|senses|appendages|complications)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 13)
def is_organ_system(title: str) -> bool:
    """Of a row without numbers."""
    words = _WORD.findall(title.lower())
    return bool(words) and _organ_words().issuperset(words)


def is_organ_total(label: str) -> bool:
    """Of a row with numbers."""
    return is_organ_system(label) and _CLASS_ENDING.search(label) is not None


@lru_cache(maxsize=1 << 13)
def split_organ_system(label: str) -> tuple[str | None, str]:
    """`Gastrointestinal disorders Nausea` as its two parts."""
    for ending in reversed(list(_CLASS_ENDING.finditer(label))):
        organ_system, rest = label[: ending.end()], label[ending.end() :].lstrip(" :;")
        if rest[:1].isupper() and is_organ_system(organ_system) and not is_organ_system(label):
            return organ_system, rest
    return None, label


@cache
def _organ_words() -> frozenset[str]:
    lines = [*organ_classes(), *entries("organ_words.txt", Path(__file__).parent)]
    return frozenset(_WORD.findall(" ".join(lines).lower()))
