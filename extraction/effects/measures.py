"""The names of effect measures."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

from ahocorasick_rs import AhoCorasick

from ontology.word_lists import rows
from schemas.facts import RATIOS, Measure

Kind = Measure | Literal["DIFFERENCE"]

_ROWS = rows("measure_names.tsv", Path(__file__).parent)
_QUALIFIER = (
    r"(?i:(?:un|non-?)?adjusted|crude|pooled|stratified|estimated|weighted|absolute|treatment|between[- ]groups?|group"
    r"|multivaria(?:te|ble)|least[- ]squares?|ls|placebo-(?:subtracted|adjusted|corrected))"
)
_NAME = re.compile(
    rf"(?<![\w/])(?=[A-Za-z])(?:{_QUALIFIER}[- ]){{0,4}}(?:"
    + "|".join(f"((?i:{name}))|({short[0] if short else '(?!)'})" for _, name, *short in _ROWS)
    + r")(?![A-Za-z])"
)
# The cheap test that comes before `_NAME`: every name holds one of these.
_HINTS = AhoCorasick(
    [
        *("HR", "OR", "RR", "RaR", "RD", "GMR", "ETR", "aPR", "MD", "ETD", "Cohen", "Hedge"),
        *("Ratio", "RATIO", " ratio", "-ratio", "(ratio", "DIFF", "Diff", "ifference", "diff ", "diff."),
        *("RELATIVE", "elative r", "elative R", "elative h", "elative o", "isk red", "isk Red", "isk inc"),
        *("ent effect", "ent Effect", "ion effect", "bo-adj", "bo-corr", "bo-subt", "accine effic", "accine Effic"),
        *("uperior to", "nferior to"),
    ]
)
_REACH = 70  # characters: the longest that a name runs on either side of its hint
_OTHER_MEANINGS: dict[str, re.Pattern[str]] = {
    "HR": re.compile(r"(?i)heart rate|\bbpm\b|beats|hormone[- ]receptor|high[- ]risk \(HR"),
    "RR": re.compile(
        r"(?i)(?:respirat\w+|response|relapse|recurrence|remission) rates? [(\[]RR|respiratory rate|breaths|RR interval"
    ),
    "MD": re.compile(r"(?i)mean (?:deviation|defect|diffusivity)|\bdB\b|(?:diet|depression|dystrophy|disease) \(MD"),
    "RD": re.compile(r"(?i)(?:detachment|diffusivity|disease|dose) \(RD"),
    "OR": re.compile(r"(?i)(?:operating room|response) \(OR"),
}
_SPELLED_OUT = re.compile(
    r"(?i)(?P<RATE_RATIO>rate[- ]ratios?) ?[(\[,] ?a?RR|RRs?\b[,:=]? ?(?:incidence )?rate[- ]ratio"
)


class Name(NamedTuple):
    start: int
    end: int
    kind: Kind
    abbreviated: bool

    @property
    def is_ratio(self) -> bool:
        return self.kind in RATIOS


def hints(text: str) -> list[int]:
    """The places where a measure's name may stand."""
    return sorted([start for _, start, _ in _HINTS.find_matches_as_indexes(text, overlapping=True)])


def names_a_measure(text: str) -> bool:
    return any(_spellings(text))


@lru_cache(maxsize=1 << 10)  # a table's headers and labels are asked about for each of its estimates
def names(text: str) -> tuple[Name, ...]:
    """In "rate ratio (RR)" the abbreviation is part of the name, and keeps that meaning through the text."""
    found: list[Name] = []
    defined: dict[str, Kind] = {}
    for match in _spellings(text):
        row, abbreviated = divmod((match.lastindex or 1) - 1, 2)
        kind, short = cast(Kind, _ROWS[row][0]), match[match.lastindex or 0].removesuffix("s")
        gap = text[found[-1].end : match.start()] if found else None
        if abbreviated and gap in (" (", " [", "(", "[", ", ", " ", ": ", "; "):
            last = found.pop()
            closed = text[match.end() : match.end() + 1] in (")", "]")
            # In "relative risk reduction (HR 0.77" the number is the abbreviation's. RR has several meanings.
            labels_the_number = not closed and kind != "RR" and kind in RATIOS
            defined[short] = kind if last.kind == "DIFFERENCE" or labels_the_number else last.kind
            found.append(Name(last.start, match.end() + closed, defined[short], False))
        elif match[0].lower().endswith("effect") and gap is not None and not re.search("[0-9]", gap):
            continue  # the hazard ratio for this treatment effect
        else:
            found.append(Name(match.start(), match.end(), defined.get(short, kind), bool(abbreviated)))
    return tuple(found)


def _spellings(text: str) -> Iterator[re.Match[str]]:
    read_to = 0
    for hint in hints(text):
        while hint >= read_to and (match := _NAME.search(text, max(read_to, hint - _REACH), hint + _REACH)):
            if match.start() > hint + 1:
                break
            read_to = match.end()
            yield match


def has_other_meaning(name: Name, text: str) -> bool:
    """HR beside "heart rate". The full name, or an interval with no verb before it, still makes it an effect."""
    pattern = _OTHER_MEANINGS.get(name.kind) if name.abbreviated else None
    return bool(pattern and pattern.search(text, max(0, name.start - 4 * _REACH), name.end + 4 * _REACH))


def defines_rr_as_rate_ratio(text: str) -> bool:
    return (
        "ate ratio" in text
        and bool(_SPELLED_OUT.search(text))
        and not re.search(r"(?:risk|Risk)(?: ratio)?s? [(\[]RR", text)
    )
