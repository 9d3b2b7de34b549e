"""Abbreviations that a text defines, as in "heart failure (HF)", by the letter alignment of Schwartz and Hearst."""

import re
from typing import NamedTuple

_BRACKETED = re.compile(r"[(\[]([^\W_][\w/+-]{1,11})(?:[)\]]|[;,] )")
# Under a table: "HF, heart failure; MI = myocardial infarction."
_LEGEND = re.compile(r"[;:.] ([A-Za-z]?[A-Z][A-Za-z\d-]{1,8})(?:, | ?= ?|: )([A-Za-z][\w '’-]{4,80})(?=[;.\n]|$)")
_CLAUSE_START = re.compile(r".*(?:[\n|;()\[\]]|[.:] )", re.DOTALL)
_LONGEST_FORM = 120


class Definition(NamedTuple):
    short: str
    start: int  # of the long form
    end: int


def definitions(text: str) -> list[Definition]:
    """The first definition of each abbreviation."""
    found: dict[str, Definition] = {}
    for bracket in _BRACKETED.finditer(text):
        short = _singular(bracket[1])
        if short in found or not _could_abbreviate(short):
            continue
        floor = max(bracket.start() - _LONGEST_FORM, 0)
        before = text[floor : bracket.start()].rstrip(" ")
        clause_start = clause.end() if (clause := _CLAUSE_START.match(before)) else 0
        if (start := _long_form_start(short, before[clause_start:])) is not None:
            found[short] = Definition(short, floor + clause_start + start, floor + len(before))
    for legend in _LEGEND.finditer(text):
        short = _singular(legend[1])
        if short not in found and _could_abbreviate(short) and _long_form_start(short, legend[2]) == 0:
            found[short] = Definition(short, *legend.span(2))
    return list(found.values())


def expansions(text: str) -> dict[str, str]:
    return {short: text[start:end] for short, start, end in definitions(text)}


def _singular(short: str) -> str:
    return short[:-1] if short.endswith("s") and len(short) > 2 and short[-2].isupper() else short


def _could_abbreviate(short: str) -> bool:
    return not short.islower() and (sum(map(str.isupper, short)) > 1 or (len(short) <= 4 and not short.isdigit()))


def _long_form_start(short: str, before: str) -> int | None:
    letters = [letter for letter in short.lower() if letter.isalnum()]
    spans = [word.span() for word in re.finditer(r"[^\W_]+", before)][-min(len(letters) + 5, len(letters) * 2) :]
    if not spans:
        return None
    initials = [before[start].lower() for start, _ in spans[-len(letters) :]]
    # Initials, in any order: "myotonic dystrophy (DM)", "diabetes mellitus type 2 (T2DM)".
    if sorted(initials) == sorted(letters):
        return spans[-len(letters)][0]
    for start, _ in reversed(spans):
        long_form = before[start:].lower()
        remaining = iter(long_form[1:])
        if long_form[0] == letters[0] and all(letter in remaining for letter in letters[1:]):
            return start if len(long_form) > len(short) and short not in before[start:].split() else None
    return None
