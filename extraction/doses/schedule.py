"""How often a dose is given, and for how long."""

import re
from typing import NamedTuple

from extraction.doses.wording import WORDS
from extraction.quantities import NUMBER, TIME_UNIT, read_number


class Reach(NamedTuple):
    """A number or a range, with the span of the words for it."""

    least: float
    most: float | None
    start: int
    end: int


# UCUM's month and year, by the first two letters of a unit or of its adverb.
_DAYS = {"mi": 1 / 1440, "h": 1 / 24, "ho": 1 / 24, "hr": 1 / 24, "d": 1, "da": 1, "ni": 1, "w": 7, "we": 7, "wk": 7}
_DAYS |= {"mo": 30.4375, "ye": 365.25, "yr": 365.25, "an": 365.25}
_TIMES = {"once": 1.0, "twice": 2.0, "thrice": 3.0}
_ABBREVIATIONS = {name: words for name, words in WORDS.items() if name.startswith("times ")}
_COUNT = rf"(?:once|twice|thrice|{NUMBER})"
_TO = r"(?: ?- ?| to | or )"
_ADVERB = r"daily|nightly|weekly|monthly|yearly|annually"
FREQUENCY = re.compile(
    r"(?<![\w.])(?:"
    # once every 2 weeks; every 4 to 6 hours; q8h; every other day
    rf"(?:once )?(?:every|each|q\.?) ?(?:(?P<other>other |second )|(?P<every>{NUMBER})(?: ?\(\d+\))?"
    rf"(?:{_TO}(?P<every_max>{NUMBER}))?[ -]?)"
    rf"(?P<interval>{TIME_UNIT}|w\b)"
    # twice daily; 3 or 4 times a day; 2x/week
    rf"|(?:(?P<times>{_COUNT})(?: times)?{_TO})?(?:(?P<word>once|twice|thrice)|(?P<count>{NUMBER})(?:[ -]times?| ?x))"
    rf"(?:[ -](?:(?:a|per|each|every|in a)[ -])?| ?/ ?)(?P<period>{_ADVERB}|day|d|night|week|wk|month|year)\b"
    rf"|(?P<hours>\d{{1,2}})[ -]hourly|(?P<alternate>on alternate days|qod\b)"
    rf"|(?:(?:every|each) (?=day|week|month|hour)|(?=(?:{_ADVERB}|hourly)\b)(?<!bi-)(?<!times )|q(?=w\b))"
    rf"(?P<each>[a-z]{{1,8}})\b"
    + "".join(f"|(?P<{name.replace(' ', '_')}>{words})" for name, words in _ABBREVIATIONS.items())
    + ")"
)
# On days 1 and 8 every 21 days, or of each 21-day cycle: the interval is the cycle's, not the dose's.
# Nor is "three times a day and at bedtime" three.
_NOT_ALL = re.compile(r" (?:\w+ )?cycles?\b| and at bedtime")
_ON_DAYS = re.compile(r"\b(?:days?|d) ?\d{1,2} ?(?:[,&-]|and|to|through) ?\d")
_OR = re.compile(r"\.? (?:or|to) ")
# for 7 days; for the first 2 to 4 weeks; x 5 days
_DURATION = re.compile(
    rf"(?:\bfor|\bduring|(?<![a-z])x) ?(?:(?:a|the|total|period|duration|of|first|next|further|an|additional"
    rf"|another) ){{0,4}}"
    rf"(?P<least>{NUMBER})(?:{_TO}(?P<most>{NUMBER}))?[ -](?:consecutive |more )?(?P<unit>(?!min){TIME_UNIT})"
    rf"(?!/|[ -](?:old|of age|cycle|per |a week|each ))"
)


def frequency(low: str, start: int, end: int) -> Reach | None:
    """In doses a day. "Daily, twice a day" is twice a day: a bare adverb gives way to a count."""
    found = FREQUENCY.search(low, start, end)
    if found and found["each"] and (closer := FREQUENCY.search(low, found.end(), end)):
        is_same_phrase = closer.start() - found.end() <= len(" (given ") and not closer["each"]
        found = closer if is_same_phrase else found
    if not found or _NOT_ALL.match(low, found.end()):
        return None
    if found["interval"] and _ON_DAYS.search(low, start, found.start()):
        return None
    if found["interval"]:
        steps = [2.0] if found["other"] else [read_number(n) for n in (found["every"], found["every_max"]) if n]
        rates = [1 / (step * _DAYS[found["interval"][:2].rstrip("s")]) for step in steps if step]
    elif found["period"]:
        counts = [_TIMES.get(n) or read_number(n) for n in (found["times"], found["word"], found["count"]) if n]
        rates = [count / _DAYS[found["period"][:2]] for count in counts]
    elif found["hours"]:
        rates = [24 / int(found["hours"])] if int(found["hours"]) else []
    elif found["each"]:
        rates = [1 / _DAYS[found["each"][:2]]]
    else:
        other = FREQUENCY.match(low, joint.end()) if (joint := _OR.match(low, found.end())) else None
        names = [str(match.lastgroup) for match in (found, other) if match]
        rates = [0.5] if found["alternate"] else [float(name[-1]) for name in names if name.startswith("times_")]
    return _reach(rates, found)


def duration(low: str, start: int, end: int) -> Reach | None:
    """In days."""
    found = _DURATION.search(low, start, end)
    if not found:
        return None
    days = _DAYS[found["unit"][:2].rstrip("s")]
    return _reach([read_number(number) * days for number in (found["least"], found["most"]) if number], found)


def _reach(values: list[float], found: re.Match[str]) -> Reach | None:
    values = sorted({round(value, 6) for value in values})
    return Reach(values[0], values[-1] if len(values) > 1 else None, *found.span()) if values else None
