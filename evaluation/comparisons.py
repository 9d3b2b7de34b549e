"""The numeric comparisons that Chia and the Leaf corpus mark.

Chia marks a comparison's words but not their meaning, so a small reader here, which shares nothing with the
extractor, gives the bounds. Leaf's annotators gave the operator themselves.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.brat import Annotated, Entity

Bounds = tuple[float | None, float | None]


class Comparison(NamedTuple):
    start: int
    end: int
    bounds: Bounds | None  # None where the words do not say: "= 18", from which Chia's export lost the sign
    is_value: bool  # else a span of time, a count or a qualifier, which may be found but need not be
    subjects: list[Entity]


_NUMBER = re.compile(r"(?<![\w.^/])(?<!/ )(?:(?<=[<>=≤≥ ])-(?=\d))?\d*\.?\d+(?:,\d+)*|\b(?:IV|I{1,3})\b")
_POWER_OR_AREA = re.compile(r"[x×*] ?10\S*|\b10\^?\d ?/\S+|1[.,]73\s?m\S*|\bm ?2|\([^()]*\)|per \d+", re.IGNORECASE)
LOW_WORDS = re.compile(
    r"[>≥＞≧]|\+$|\b(?:greater|more|higher|older|above|over|least|exceed\w*|minimum|longer|larger)\b"
)
HIGH_WORDS = re.compile(r"[<≤＜≦]|\b(?:less|lower|younger|below|under|up to|most|maximum|fewer|shorter|smaller)\b")
_RANGE = re.compile(r"[-–~]|\bto\b|between|through")
_LOST_CHARACTER = re.compile(r"<U\+\w{4}>")
_ROMAN = {"I": 1.0, "II": 2.0, "III": 3.0, "IV": 4.0}
_ALSO_COMPARING = frozenset({"Temporal", "Multiplier", "Qualifier"})
# Chia labels such a passage as a whole, and nothing within it.
_UNLABELLED = frozenset(
    {
        "Non-query-able",
        "Non-representable",
        "Post-eligibility",
        "Pregnancy_considerations",
        "Competing_trial",
        "Informed_consent",
    }
)


def gold_comparisons(document: Annotated) -> list[Comparison]:
    return list(_leaf_comparisons(document) if document.events else _chia_comparisons(document))


def _chia_comparisons(document: Annotated) -> Iterator[Comparison]:
    for key, entity in document.entities.items():
        if entity.label == "Value" or entity.label in _ALSO_COMPARING:
            keys = {first for label, first, second in document.relations if label == "Has_value" and second == key}
            # A name and its abbreviation are one subject.
            keys |= {k for label, *pair in document.relations if label == "Subsumes" and keys & {*pair} for k in pair}
            subjects = [document.entities[key] for key in keys if key in document.entities]
            words = document.text[entity.start : entity.end]
            if entity.label == "Value" or stated_bounds(words):
                yield Comparison(entity.start, entity.end, stated_bounds(words), entity.label == "Value", subjects)
        elif entity.label in _UNLABELLED:
            yield Comparison(entity.start, entity.end, None, False, [])


def _leaf_comparisons(document: Annotated) -> Iterator[Comparison]:
    filtered: dict[str, list[Entity]] = defaultdict(list)
    for event, ((_, trigger), *arguments) in document.events.items():
        for role, key in arguments:
            if role.startswith("Numeric-Filter"):
                # A name and its abbreviation are one subject.
                pairs = [pair for label, *pair in document.relations if label == "Abbrev-Of" and event in pair]
                names = [document.events[name][0][1] for pair in pairs for name in pair if name in document.events]
                filtered[key] += [document.entities[name] for name in (trigger, *names)]
    for key, ((label, trigger), *arguments) in document.events.items():
        values = [document.entities[value] for role, value in arguments if role.startswith("Value")]
        if label != "Eq-Comparison" or not values:
            continue
        numbers = sorted(number for value in values for number in _numbers(document.text[value.start : value.end]))
        operators = [document.attributes.get(value, "")[:2] for role, value in arguments if role.startswith("Operator")]
        bounds: Bounds | None = None
        if len(numbers) == len(values) == 1 and operators in (["GT"], ["LT"]):
            bounds = (numbers[0], None) if operators == ["GT"] else (None, numbers[0])
        elif len(numbers) == len(values) == 2 and sorted(operators) in (["BE"], ["GT", "LT"]):
            bounds = numbers[0], numbers[1]
        span = document.entities[trigger]
        yield Comparison(span.start, span.end, bounds, key in filtered, filtered.get(key, []))


def stated_bounds(words: str) -> Bounds | None:
    words = _POWER_OR_AREA.sub(" ", _LOST_CHARACTER.sub(" ", words))
    numbers, low = _numbers(words), words.lower().replace("upper limit", "").replace("lower limit", "").strip()
    above, below = bool(LOW_WORDS.search(low)), bool(HIGH_WORDS.search(low))
    if re.search(r"\d ?[/:] ?\d", words):  # a blood pressure, an acuity or a titre
        return None
    if above and below and HIGH_WORDS.match(low):  # < 18 and > 62 is two comparisons
        return None
    if len(numbers) == 1 and above != below:
        return (numbers[0], None) if above != bool(re.search(r"\bnot? ", low)) else (None, numbers[0])
    is_range = len(numbers) == 2 and numbers[0] < numbers[1] and " or " not in low.replace("or equal", "")
    return (numbers[0], numbers[1]) if is_range and (_RANGE.search(low) or (above and below)) else None


def _numbers(words: str) -> list[float]:
    printed = _NUMBER.findall(re.sub(r"(?<=\d) (?=000)|(?<=\d )-|\b[xX](?=\d)", "", words))
    return [
        _ROMAN.get(n) or float(re.sub(r",(?=\d{3})", "", n).replace(",", ".", 1).partition(",")[0]) for n in printed
    ]
