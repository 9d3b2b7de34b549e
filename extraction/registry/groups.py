"""What a group's name says: whether it is a total, a control, or a treatment."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from extraction.registry.record import Group
from ontology.word_lists import entries

COMPARATOR_TYPES = frozenset({"ACTIVE_COMPARATOR", "PLACEBO_COMPARATOR", "SHAM_COMPARATOR", "NO_INTERVENTION"})

_PEOPLE = r"(?:patients?|participants?|subjects?|groups?|arms?|population|cohorts?)"
# "All Patients", "Total", "Overall Study", "All Randomized Participants"; not "All Ertugliflozin"
_TOTAL = re.compile(
    rf"(?:all|total|overall|entire)(?: (?:study|randomi[sz]ed|enrolled|treated|treatment|reporting))*(?: {_PEOPLE})?",
    re.IGNORECASE,
)
_MOCK = r"(?:placebos?|pbo|sham|dummy|vehicle|sugar pill)"
_PLACEBO = re.compile(rf"\b{_MOCK}\b", re.IGNORECASE)
_CONTROL = re.compile(
    r"\b(?:(?:attention |active |historical |negative )?(?:controls?|comparator)"
    r"|(?:usual|standard|routine|conventional)(?: of| medical| clinical)? (?:care|therapy|treatment)"
    r"|treatment as usual|no (?:treatment|intervention)|wait(?:ing)?[- ]?list|soc)\b",
    re.IGNORECASE,
)
# "Placebo matching with X", "Placebo to match X/Y and Z": all of it is the placebo.
_MIMICKED = re.compile(
    rf"\b{_MOCK}(?: \w+)? (?:match\w*|to|for|of|identical)\b(?:(?!\b(?:plus|then|followed)\b)[^+;])*", re.IGNORECASE
)
_COMBINED = re.compile(
    r"[+;&()]|\b(?:plus|and|or|with|then|followed by|added to|on top of|in addition to)\b"
    rf"|/(?= ?{_MOCK}\b)|(?<=placebo) ?/|,(?=[^,]*\b{_MOCK}\b)",  # Drug/Placebo; Drug, Warfarin Placebo
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\(([^()]*)\)")
_WORD = re.compile(r"(?<![^\W_])\d*+[^\W\d_][^\W_]*+")
_DOSE = re.compile(r"\b[0-9][0-9.,]{0,20}+\s*+(?:mg|mcg|µg|μg|ug|g|ml|iu|units?)\b", re.IGNORECASE)
_ARM_LETTER = re.compile(r"\b(?:[Aa]rm|[Gg]roup) [A-Z]\b")
_FILLER = entries("arm_filler_words.txt", Path(__file__).parent)


def total_groups(groups: Sequence[Group]) -> set[str]:
    """Ids of groups that add up the others. Where there are no others to add, "All Patients" is the arm."""
    totals = {group.id for group in groups if _TOTAL.fullmatch(group.title)}
    return totals if len(groups) - len(totals) >= 2 else set()


@lru_cache(maxsize=1 << 12)
def mentions_placebo(name: str) -> bool:
    return _PLACEBO.search(name) is not None


def is_placebo(name: str) -> bool:
    """`Placebo`, `Dapagliflozin matching placebo`; not `Metformin + Placebo`."""
    return mentions_placebo(name) and not treatment_words(name)


@lru_cache(maxsize=1 << 12)
def is_control(name: str) -> bool:
    """A placebo or usual care, and nothing beside it: not `Strict BP Control`, nor `Drug added to usual care`."""
    parts = [part for part in _parts(name) if _words(part)]
    return bool(parts) and all(mentions_placebo(part) or _opens_with_control(part) for part in parts)


def _opens_with_control(part: str) -> bool:
    found = _CONTROL.search(part)
    return found is not None and not _words(part[: found.start()])


def active_parts(name: str) -> str:
    """`Metformin + Dapagliflozin placebo` without its placebo."""
    return " + ".join(part for part in _parts(name) if not _PLACEBO.search(part)) if mentions_placebo(name) else name


@lru_cache(maxsize=1 << 12)
def treatment_words(name: str) -> frozenset[str]:
    """The words that say what is given. A placebo's name contributes none, though it may name the drug it mimics."""
    return _words(active_parts(name))


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(_ARM_LETTER.sub(" ", _DOSE.sub(" ", text)).lower())) - _FILLER


def _parts(name: str) -> list[str]:
    """The treatments that a name lists."""
    outside = _BRACKETS.sub(" ", name)
    if _PLACEBO.search(outside) or _CONTROL.search(outside):
        name = outside  # the brackets only qualify it, as in "Placebo (Insulin +/- Metformin Sub-study)"
    elif any(_PLACEBO.fullmatch(inside) or _CONTROL.fullmatch(inside) for inside in _BRACKETS.findall(name)):
        name = _BRACKETS.findall(name)[-1] if not _COMBINED.search(outside) else name  # "Saline (Placebo)"
    return [part.strip() for part in _COMBINED.split(_MIMICKED.sub("placebo", name)) if part.strip()]
