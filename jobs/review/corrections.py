"""A fact as a reviewer accepted or corrected it. No span, no fact: what is typed must be found in the source."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from extraction.gates import effect_flags
from extraction.soundness import violation
from jobs.review.columns import base_type, correctable, read_value, stated_fields
from jobs.review.documents import Source
from jobs.review.links import relink
from jobs.review.numbers import check_number, follow_numbers
from jobs.review.passages import Span
from jobs.review.printed import nearest_words
from ontology.catalog import Catalog
from ontology.units import is_ucum, read_unit
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.errors import UsageError
from schemas.facts import AdverseEvent, ArmResult, Effect, Fact, Flag
from schemas.identity import digest
from schemas.links import MentionRow

# These say what a row is, however rightly it was read, so accepting it does not remove them.
DESCRIPTIVE_FLAGS = frozenset({Flag.TOTAL_GROUP, Flag.CITED_RESULT})
# Codes and words of our own, which the source need not print.
_CODED = frozenset({"concept_id", "flags", "route", "statistic", "strength", "certainty", "scheme", "time_duration"})


def settled(extracted: Fact, judged: Fact, changes: Mapping[str, str], source: Source, catalog: Catalog) -> Fact:
    """The row says what the reviewer saw, with the changes, even if a later extractor reads it otherwise."""
    fact, columns = copy(extracted), correctable(type(extracted))
    fact.flags = [flag for flag in judged.flags if flag in DESCRIPTIVE_FLAGS]
    for name in stated_fields(type(fact)):
        if (value := getattr(judged, name)) != getattr(fact, name):
            setattr(fact, name, value)
            _place(fact, name, source)
    if unknown := changes.keys() - columns.keys():
        raise UsageError(f"{', '.join(sorted(unknown))} cannot be corrected; these can: {', '.join(columns)}")
    changed = {columns[column].name for column in changes}
    for column, typed in changes.items():
        field = columns[column]
        setattr(fact, field.name, _checked(fact, field.name, read_value(field, typed), base_type(field), source))
        _place(fact, field.name, source)
    for column in changes:
        field = columns[column]
        if base_type(field) in (int, float) and getattr(fact, field.name) is not None:
            check_number(fact, field.name, source.passage(fact))
    follow_numbers(fact, changed)
    _follow_words(fact, judged, changed, source)
    relink(fact, changed, source.extracted(MentionRow) if changed & {"drug", "subject"} else (), catalog)
    _check_sound(fact, source)
    return fact


def _checked(fact: Fact, name: str, value: Any, type_: Any, source: Source) -> Any:
    if not value:
        return value
    if name == "flags" and not DESCRIPTIVE_FLAGS.issuperset(value):
        raise UsageError(f"flags can be set to {' or '.join(sorted(DESCRIPTIVE_FLAGS))}, or emptied")
    if name == "ci_level":
        return round(value / 100, 6) if value > 1 else value
    if name == "unit" and isinstance(fact, Dose | Threshold):
        if not (code := value if is_ucum(value) else read_unit(value)):
            raise UsageError(f"unit: {value!r} is no unit that medkg knows; give its UCUM code, such as mg/dL")
        return code
    if name not in _CODED and type_ in (str, Sequence[str]):
        return (
            _copied(fact, name, value, source)
            if type_ is str
            else [_copied(fact, name, each, source) for each in value]
        )
    return value


def _copied(fact: Fact, name: str, words: str, source: Source) -> str:
    if not (span := nearest_words(words, source.document.text, Span(fact.start_char, fact.end_char))):
        raise UsageError(f"{name}: {source.version.doc_id} does not have the words “{words}”; copy them from it")
    return " ".join(source.document.text[slice(*span)].split())


def _place(fact: Fact, name: str, source: Source) -> None:
    if not hasattr(fact, f"{name}_start"):
        return
    words, quote = getattr(fact, name), Span(fact.start_char, fact.end_char)
    span = nearest_words(words, source.document.text, quote) if words else None
    start, end = span or (quote if name in ("amount_text", "limit_text") else (None, None))
    setattr(fact, f"{name}_start", start)
    setattr(fact, f"{name}_end", end)


def _follow_words(fact: Fact, judged: Fact, changed: set[str], source: Source) -> None:
    """Readers prefer the source's wording to a code, and group rows by their ids."""
    if isinstance(fact, Effect) and isinstance(judged, Effect):
        for name in {"measure", "hypothesis"} & changed:
            if f"{name}_text" not in changed and getattr(fact, name) != getattr(judged, name):
                setattr(fact, f"{name}_text", fact.measure if name == "measure" else None)
        sides = [side for side in (fact.intervention, fact.comparator) if side]
        if changed & {"intervention", "comparator"}:
            if fact.intervention and fact.intervention == fact.comparator:
                raise UsageError("intervention and comparator are the same; correct both")
            if len(sides) == 1 and fact.comparator:
                raise UsageError("a comparator needs an intervention; correct both")
            fact.arms = fact.arms if set(sides) <= set(fact.arms) else sides
    if isinstance(fact, Effect | ArmResult) and "outcome" in changed:
        others = (row for row in source.extracted(type(fact)) if getattr(row, "outcome", None) == fact.outcome)
        own = fact.outcome and digest(source.version.doc_id, fact.outcome)
        fact.outcome_id = next((getattr(row, "outcome_id", None) for row in others), own)
    if isinstance(fact, AdverseEvent | ArmResult) and "arm" in changed:
        rows: list[Any] = source.extracted(type(fact))
        namesakes = (row for row in rows if row.arm == fact.arm)
        beside = min(namesakes, key=lambda row: abs(row.start_char - fact.start_char), default=None)
        fact.group_id = beside.group_id if beside and beside.start_char == fact.start_char else fact.group_id


def _check_sound(fact: Fact, source: Source) -> None:
    plain = copy(fact)
    plain.flags = ()
    doubts = effect_flags(plain) if isinstance(plain, Effect) else []
    if reason := violation(plain, source.document.text) or ", ".join(doubts).replace("_", " "):
        raise UsageError(
            f"it cannot stand as plain fact: {reason.removeprefix('it has no flag, yet ')}. "
            "Correct or empty the column at fault; or, if the source itself is wrong, keep the fact flagged"
        )
