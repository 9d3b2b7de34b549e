"""What a group's name says: whether it is a total, a control, or a treatment."""

import re
from collections.abc import Sequence
from functools import lru_cache

from extraction.registry.record import Group
from schemas.word_lists import word_list

COMPARATOR_TYPES = frozenset({"ACTIVE_COMPARATOR", "PLACEBO_COMPARATOR", "SHAM_COMPARATOR", "NO_INTERVENTION"})

_PEOPLE = r"(?:patients?|participants?|subjects?|groups?|arms?|population|cohorts?)"
# "All Patients", "Total", "Overall Study", "All Randomized Participants"; not "All Ertugliflozin"
_TOTAL = re.compile(
    rf"(?:all|total|overall|entire)(?: (?:study|randomi[sz]ed|enrolled|treated|treatment|reporting))*(?: {_PEOPLE})?",
    re.IGNORECASE,
)
_PLACEBO = re.compile(r"\b(?:placebos?|pbo|sham|dummy|vehicle|sugar pill)\b", re.IGNORECASE)
_CONTROL = re.compile(
    r"\b(?:(?<!rate )(?<!rhythm )(?<!pressure )(?<!glycemic )(?<!glucose )(?<!tight )(?<!intensive )controls?"
    r"|comparator|(?:usual|standard|routine|conventional)(?: of| medical| clinical)? (?:care|therapy|treatment)"
    r"|treatment as usual|no (?:treatment|intervention)|wait(?:ing)?[- ]?list|soc)\b",
    re.IGNORECASE,
)
_COMBINED = re.compile(
    r"\+|/(?![ ]?(?:kg|day|d|ml|m2|min|h)\b)|;|&|\b(?:plus|and|with|then|followed by)\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\W_]*[^\W\d_][^\W_]*")
_DOSE = re.compile(r"\b[0-9][0-9.,]*\s*(?:mg|mcg|µg|μg|ug|g|ml|iu|units?)\b", re.IGNORECASE)
_ARM_LETTER = re.compile(r"\b(?:[Aa]rm|[Gg]roup) [A-Z]\b")
_FILLER = word_list("extraction.registry", "arm_filler_words.txt")


def total_groups(groups: Sequence[Group]) -> set[str]:
    """Ids of groups that add up the others. Where there are no others to add, "All Patients" is the arm."""
    totals = {group.id for group in groups if _TOTAL.fullmatch(group.title)}
    return totals if len(groups) - len(totals) >= 2 else set()


def mentions_placebo(name: str) -> bool:
    return _PLACEBO.search(name) is not None


def is_placebo(name: str) -> bool:
    """`Placebo`, `Dapagliflozin matching placebo`; not `Metformin + Placebo`."""
    return mentions_placebo(name) and not treatment_words(name)


def is_control(name: str) -> bool:
    """A placebo or usual care, and nothing beside it."""
    return all(_PLACEBO.search(part) or _CONTROL.search(part) for part in _parts(name)) and bool(_parts(name))


def active_parts(name: str) -> str:
    """`Metformin + Dapagliflozin placebo` without its placebo."""
    return " + ".join(part for part in _parts(name) if not _PLACEBO.search(part)) if mentions_placebo(name) else name


@lru_cache(maxsize=1 << 12)
def treatment_words(name: str) -> frozenset[str]:
    """The words that say what is given. A placebo's name contributes none, though it may name the drug it mimics."""
    given = active_parts(name)
    return frozenset(_WORD.findall(_ARM_LETTER.sub(" ", _DOSE.sub(" ", given)).lower())) - _FILLER


@lru_cache(maxsize=1 << 12)
def _parts(name: str) -> list[str]:
    # What stands in brackets qualifies the name, as in "Placebo (Insulin +/- Metformin Sub-study)".
    outside = re.sub(r"\([^()]*\)", " ", name)
    whole = outside if _PLACEBO.search(outside) or _CONTROL.search(outside) else name
    return [part for part in _COMBINED.split(whole) if _WORD.search(_DOSE.sub(" ", part))]
