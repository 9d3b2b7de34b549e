"""What a criterion is about, how it is asserted, when it applies and within what time."""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast

from extraction.eligibility.wording import LISTS, WORDS
from extraction.patterns import ending_at, named_choice
from extraction.quantities import NUMBER, TIME_UNIT
from schemas.concepts import NamedSpan
from schemas.eligibility import Category, CriterionAssertion, Threshold, TimeRelation


class Window(NamedTuple):
    text: str
    duration: str
    relation: TimeRelation
    reference: str | None


# 6 months; three (3) weeks; 2 to 4 weeks; 5 half-lives
_DURATION = re.compile(
    rf"(?<![\w.])(?:{NUMBER}(?: ?\(\d{{1,3}}\))?(?P<range> ?(?:-|to|and) ?{NUMBER})?[ -]?"
    rf"(?:consecutive |calendar )?(?:{TIME_UNIT}|half[- ]lives)|(?:(?<=last )|(?<=past )|(?<=previous )"
    rf"|(?<=within a )){TIME_UNIT})"
)
_ANY_TIME = re.compile("day|week|month|year|hour|min|half|hr|wk|yr|[0-9] ?[hd]\\b")
_RECENT = r"(?:the )?(?:last|past|previous|preceding|prior|next|first|following|coming)"
_RELATIONS: dict[TimeRelation, str] = {
    "within": rf"with ?in(?: {_RECENT}| the| a| less than)?|(?:in|during|over|for) {_RECENT}|(?:in|during) the",
    "at_least": (
        r"(?:for )?(?:at least|(?:a )?minimum(?: of)?|no less than|≥|>=|>/=|(?:greater|more) than or equal to)"
        r"(?: the (?:last|past))?"
    ),
    "at_most": (
        r"(?:for )?(?:at most|up to|(?:a )?maximum(?: of)?|not? (?:more|longer) than|≤|<=|</=|less than or equal to)"
    ),
    "more_than": r"(?:for )?(?:(?:more|longer|greater) than|over|>|beyond|exceeding)",
    "less_than": r"(?:for )?(?:(?:less|shorter|fewer) than|under|<)",
    "between": r"between",
    "for": r"for",
}
_RELATION = re.compile(
    "(?<![a-z])(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _RELATIONS.items())
    + ") ?$|(?<=[a-z])[<>≤≥] ?$"
)
_SIGNS: dict[str, TimeRelation] = {"<": "less_than", ">": "more_than", "≤": "at_most", "≥": "at_least"}
_PHRASE = (
    r"(?:(?! (?:or|and|with|that|which|who|is|are|will|must|unless|if|for|as|in|within|at"
    r"|except)\b)[^,;:.()\[\]]){1,70}(?![a-z])"
)
_REFERENCE = re.compile(
    rf" (?:prior to|before|after|from|since|following|preceding|(?P<of>of)) (?:the )?(?P<point>{_PHRASE})"
)
_CLAUSE = r"(?:[^,;:.()]|[.,](?=\d)){2,140}(?![a-z])"
_GROUP = rf"(?:(?:\w+ )?{WORDS['person']})"
_CONDITION = re.compile(
    rf"(?<!even )(?<!excluded )(?<!eligible ){WORDS['condition']}(?<!provided)(?: {_CLAUSE}|(?<=applicable))"
    rf"|(?:^|(?<=[.;(] )|(?<=\())(?:for|in) {_GROUP}(?: {_CLAUSE})?(?=[,:])|\bfor {_GROUP} (?:who|with) {_CLAUSE}"
    # Women of childbearing potential must ...
    r"|^(?:wom[ae]n|females?)(?: \w+)? (?:of|with) child[ -]?bearing (?:potential|age)(?=.{0,40} (?:must|should|need))"
)
_MAY_BE_CONDITIONAL = re.compile("if |case of|event of|applicable|provided|unless|as long|for |^in |bearing")
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_OPENING = (
    rf"(?:(?:the )?{WORDS['person']} )?(?:(?:who|must|should|with|has|have|having|is|are|be|does|do|currently) ){{0,3}}"
)
_ABSENT = re.compile(
    rf"^{_OPENING}{WORDS['negation']}(?<!non)(?! (?:more|less|older|younger|greater|able|willing)\b)"
    rf"|{WORDS['denial']}(?! exceed)"
)
_HYPOTHETICAL = re.compile(WORDS["hypothetical"])
_HISTORICAL = re.compile(rf"{WORDS['historical']}(?! to\b)")
_CATEGORIES: tuple[Category, ...] = ("other", "demographics", "medications", "procedures", "medical_history")
_CATEGORY = re.compile(named_choice({name: LISTS[name] for name in _CATEGORIES}))
_FAMILIES: dict[str, Category] = {
    "condition": "medical_history",
    "phenotype": "medical_history",
    "adverse_event": "medical_history",
    "drug": "medications",
    "drug_class": "medications",
    "procedure": "procedures",
    "device": "procedures",
    "lab": "lab_values",
}
_DOSE_UNITS = frozenset({"mg", "ug", "g", "mg/d", "ug/d", "mg/kg", "mg/kg/d", "mg/m2", "ug/kg/min"})


def windows(text: str, low: str, taken: Sequence[tuple[int, int]]) -> list[Window]:
    """`taken` are the spans of thresholds: an age is no window."""
    found_windows = []
    for found in _DURATION.finditer(low) if _ANY_TIME.search(low) else ():
        before = ending_at(_RELATION, low, found.start(), 40)
        if not before or any(start <= found.start() < end for start, end in taken):
            continue
        relation = next((name for name in _RELATIONS if before[name]), None) or _SIGNS[before[0][0]]
        after = _REFERENCE.match(low, found.end())
        if after and after["of"] and relation != "within":  # at least 3 months of therapy
            after = None
        reference = text[slice(*after.span("point"))].strip() if after else None
        printed = text[before.start() : (after or found).end()].strip()
        found_windows.append(Window(printed, text[slice(*found.span())], relation, reference))
    return found_windows


def conditions(text: str, low: str) -> list[str]:
    if not _MAY_BE_CONDITIONAL.search(low):
        return []
    return list(dict.fromkeys(text[slice(*found.span())].strip() for found in _CONDITION.finditer(low)))


def assertion(low: str, stated_conditions: Sequence[str], stated_windows: Sequence[Window]) -> CriterionAssertion:
    """Of the criterion's own words: "History of stroke" is historical under either heading."""
    if stated_conditions:
        return "CONDITIONAL"
    main = _ASIDE.sub("", low)
    if _ABSENT.search(main):
        return "ABSENT"
    hypothetical, historical = _HYPOTHETICAL.search(main), _HISTORICAL.search(main)
    if hypothetical and not (historical and historical.start() < hypothetical.start()):
        return "HYPOTHETICAL"
    looks_back = any(
        window.relation == "within" and not re.search("next|after|following", window.text) for window in stated_windows
    )
    return "HISTORICAL" if historical or looks_back else "PRESENT"


def category(low: str, start: int, mentions: Sequence[NamedSpan], thresholds: Sequence[Threshold]) -> Category | None:
    """By its first threshold outside brackets, else by the first thing that it names. `start` is its offset."""
    cues: list[tuple[int, Category]] = []
    for found in _CATEGORY.finditer(low):
        cues.append((found.start(), cast(Category, found.lastgroup)))
        if found.lastgroup != "demographics":
            break
    cues += [(m.start_char - start, _FAMILIES[m.family]) for m in mentions if m.family in _FAMILIES]
    # "Women with diabetes" is about diabetes.
    named = min((cue for cue in cues if cue[1] != "demographics"), key=lambda cue: cue[0], default=None)
    if thresholds:
        first = thresholds[0]
        if first.subject == "age":
            return named[1] if named and named[0] < first.limit_text_start - start else "demographics"
        if first.unit in _DOSE_UNITS:
            return "medications"
        if "expectancy" not in (first.subject or "") and "(" not in low[: (first.subject_start or start) - start]:
            return "lab_values"
    if named and named[1] == "medications" and re.search("allerg|hypersensitiv", low):
        return "medical_history"
    return named[1] if named else "demographics" if cues else None
