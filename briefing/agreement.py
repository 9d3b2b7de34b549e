"""Finds a registry's result again in another account of the same trial, and says whether the numbers agree."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from retrieval.rows import Row
from retrieval.words import index_words
from schemas.facts import RATIOS

Verdict = Literal["agrees", "reversed", "differs"]  # reversed: the same size, with the arms the other way round

_NUMBERS = ("value", "ci_low", "ci_high")
_UNIT = re.compile(r"\([^()]{0,40}(?:/|%|\b(?:kg|cm|mmHg|per)\b)[^()]{0,40}\)")
_ABBREVIATION = re.compile(r"\(([a-z0-9-]{0,6}[A-Z][A-Za-z0-9-]{0,14})\)")
_TIME = re.compile(
    r"\b(day|week|month|year)s? (\d+(?:\.\d+)?)|\b(\d+(?:\.\d+)?)[ -](day|week|month|year)", re.IGNORECASE
)
_DAYS = {"day": 1, "week": 7, "month": 30.4, "year": 365}
_WORDING = frozenset(
    index_words(
        "change from baseline time first occurrence event number percentage proportion participants patients subjects "
        "included endpoint end point outcome primary secondary mean adjudicated day week month year risk rate level"
    )
)
_SAME_OUTCOME = 0.75  # the share of both titles' words that they have in common
_RELATED_OUTCOME = 0.4  # enough where the numbers are the same


class Pairing(NamedTuple):
    registry: Row
    other: Row
    verdict: Verdict


def compare(registry: Sequence[Row], other: Sequence[Row]) -> list[Pairing]:
    """Both are rows of `effects` for one trial. A registry row is paired once, where the other is unmistakable."""
    ours, theirs = (
        [row for row in rows if row["value"] is not None and not row["flags"]] for rows in (registry, other)
    )
    pairs: dict[str, Pairing] = {}
    explained = set()
    for one in ours:
        for another in theirs:
            if (verdict := _same_numbers(one, another)) and _may_be_the_same(one, another):
                pairs.setdefault(one["fact_id"], Pairing(one, another, verdict))
                explained.add(another["fact_id"])
    for another in theirs:
        if another["fact_id"] not in explained:
            named = [one for one in ours if _is_described_alike(one, another)]
            if len(named) == 1:
                pairs.setdefault(named[0]["fact_id"], Pairing(named[0], another, "differs"))
    return sorted(pairs.values(), key=lambda pair: (pair.verdict != "differs", pair.registry["start_char"]))


def _same_numbers(one: Row, other: Row) -> Verdict | None:
    """To the coarser of the two roundings. Limits count only at one level of confidence."""
    if one["measure"] != other["measure"]:
        return None
    names = _NUMBERS if other["ci_level"] in (None, one["ci_level"]) else _NUMBERS[:1]
    mirrored = dict(zip(_NUMBERS, ("value", "ci_high", "ci_low"), strict=True))
    if all(_is_rounding(one, name, other, name) for name in names):
        return "agrees"
    if all(_is_rounding(one, name, other, mirrored[name], reverse=True) for name in names):
        return "reversed"
    return None


def _is_rounding(one: Row, name: str, other: Row, other_name: str, reverse: bool = False) -> bool:
    first, second = one[name], other[other_name]
    if first is None or second is None:
        return True
    if reverse:
        second = 1 / second if one["measure"] in RATIOS and second else -second
    places = min(
        len((text or "").replace("·", ".").partition(".")[2])
        for text in (one[f"{name}_text"], other[f"{other_name}_text"])
    )
    return bool(abs(first - second) <= 0.5 * 10**-places + 1e-9)


def _may_be_the_same(one: Row, other: Row) -> bool:
    """Three equal numbers are no accident. One alone may be, so the outcomes must then be alike."""
    if all(row[name] is not None for row in (one, other) for name in _NUMBERS) and one["ci_level"] == other["ci_level"]:
        return not other["outcome"] or likeness(one, other) > 0 or one["outcome_type"] == other["outcome_type"]
    return likeness(one, other) >= _RELATED_OUTCOME


def _is_described_alike(one: Row, other: Row) -> bool:
    if one["measure"] != other["measure"] or one["measure"] == "OTHER" or one["subgroup"] or other["subgroup"]:
        return False
    if other["population"] and not re.search(
        r"\b(?:all|overall|total|full|intent)", other["population"], re.IGNORECASE
    ):
        return False
    times = [set(_days(f"{row['outcome']} {row['time_frame']}")) for row in (one, other)]
    if all(times) and not any(abs(first - second) <= first / 10 for first in times[0] for second in times[1]):
        return False
    doses = [set(re.findall(r"\d+(?:\.\d+)?", row["intervention"] or "")) for row in (one, other)]
    return likeness(one, other) >= _SAME_OUTCOME and not (all(doses) and doses[0].isdisjoint(doses[1]))


def likeness(one: Row, other: Row) -> float:
    return max(
        len(first & second) / len(first | second) if first and second else 0
        for first in _wordings(one["outcome"] or "")
        for second in _wordings(other["outcome"] or "")
    )


def _wordings(outcome: str) -> Iterator[set[str]]:
    """In full, and with an abbreviation that it defines in the place of its words."""
    plain = _UNIT.sub(" ", outcome)
    shortened = plain
    for short in _ABBREVIATION.findall(plain):
        shortened = re.sub(rf"(?:\b\w++[- ]){{1,{len(short)}}}\({short}\)", short, shortened)
    for title in (_ABBREVIATION.sub(" ", plain), shortened):
        yield {word for word in index_words(title) if not word.isdigit()} - _WORDING


def _days(text: str) -> Iterator[float]:
    for unit, number, leading, trailing in _TIME.findall(text):
        yield float(number or leading) * _DAYS[(unit or trailing).lower()]
