"""The threshold rows of one criterion."""

import re
from collections.abc import Iterator, Sequence

from extraction.eligibility.limits import Limit, limits
from extraction.eligibility.lines import Line
from extraction.eligibility.subjects import Subject, named_measure, subject_of
from extraction.eligibility.wording import WORDS
from extraction.patterns import Span, ending_at, folded
from extraction.reading import Reading
from extraction.registry.numbers import age_in_years
from schemas.documents import Block
from schemas.eligibility import EligibilityFlag, Kind, Threshold
from schemas.facts import Flag

_GROUP = r"(?:(?! (?:or|and|but)\b)[^,;:.()<>≤≥=]){0,60}(?![a-z])"
# in women; for subjects in sinus rhythm; if liver metastases are present; (men)
_APPLIES_TO = re.compile(
    rf"(?: ?\([^()]{{1,25}}\))?? \(?(?P<words>(?:(?:for|in) (?:\w+ )?{WORDS['person']}|if\b"
    rf"|(?<=\(){WORDS['person']}){_GROUP})"
)
_REGISTERED_AGE = re.compile(r"(?P<end>Minimum|Maximum) age: (?P<age>[^.]{1,20}(?:\.\d[^.]{1,12})?)")
_ACRONYM = re.compile(r"\b(?P<name>(?!AND|NOT)[A-Z]{3,8}) (?:of )?$")  # SCORTEN 1 to 5: a measure that no list has
_ACRONYM_REACH = 16
# A pressure in the heart or the lungs is not the blood pressure, though its name ends as that one's does.
_INNER_PRESSURE = re.compile(r"\b(?:pulmonary|ventric\w+|atrial|end|PA|[LR]V)\b[^,;]{0,30}pressure", re.IGNORECASE)
_CHANGE = r"(?:increase|decrease|rise|drop|fall|reduction|decline|change|narrowing|variation)s?\b"
_NAMES_CHANGE = re.compile(rf"\b{_CHANGE}", re.IGNORECASE)
# HR increase >15; a drop in pressure of over 10; has risen by at least 0.3. "A rise in urea above 70" is a level.
_CHANGE_BEFORE = re.compile(
    rf"\b(?:{_CHANGE}(?: (?:in|of|from) [^,;:()<>≤≥]{{1,50}} of| of)?"
    rf"|(?:{_CHANGE}|(?:in|de)creased|risen|fallen|dropped|reduced|changed)[^,;:()<>≤≥]{{0,50}} by) ?$"
)
_CHANGE_AFTER = re.compile(rf" (?:systolic |diastolic |relative )?{_CHANGE}")
# 4 seconds above the control; 5 bpm lower than the pacing rate; 35% from screening
_DISTANCE_AFTER = re.compile(
    r" (?:(?:above|below|(?:higher|lower) than|(?:relative|compared) (?:to|with)) (?!and\b|or\b|at\b|in\b|on\b)[a-z]"
    r"|(?:over|from) (?:the )?(?:baseline|screening|nadir))"
)
# "12 months from baseline" is a length of time, and "twice above the upper limit" a level.
_NO_DISTANCES = ("h", "d", "wk", "mo", "a", "{ULN}", "{LLN}", "{normal}", "{control}")
_CHANGE_REACH = 80
_MEASURED_FAMILIES = ("lab", "drug")
_LONGEST_QUOTE = 1000  # characters; a threshold in a longer criterion quotes only its surroundings


def thresholds(
    reading: Reading, line: Line, low: str, criterion_id: str, kind: Kind, parent: Line | None
) -> Iterator[Threshold]:
    after = 0
    previous: Subject | None = None
    for limit in limits(line.text, low):
        near = max(0, limit.start - _LONGEST_QUOTE // 4), min(len(low), limit.end + _LONGEST_QUOTE // 4)
        measured = list(_measured(reading, line, near))
        if acronym := ending_at(_ACRONYM, line.text, limit.start, _ACRONYM_REACH):
            measured.append(acronym.span("name"))
        subject = subject_of(low, limit, measured, min(after, limit.start), previous)
        if subject is None:
            continue
        span = subject.span and (line.start + subject.span[0], line.start + subject.span[1])
        if subject == Subject() and parent:
            above = named_measure(folded(parent.text), _measured(reading, parent, (0, _LONGEST_QUOTE)))
            span = above and (parent.start + above[0], parent.start + above[1])
        quoted = (0, len(low)) if len(low) <= _LONGEST_QUOTE else near
        yield _row(reading, line, low, limit, quoted, span, subject.implied, criterion_id, kind)
        after, previous = limit.end, subject


def _measured(reading: Reading, line: Line, near: Span) -> Sequence[Span]:
    mentions = reading.mentions_in(line.start + near[0], line.start + min(near[1], len(line.text)))
    return [(m.start_char - line.start, m.end_char - line.start) for m in mentions if m.family in _MEASURED_FAMILIES]


def _row(
    reading: Reading,
    line: Line,
    low: str,
    limit: Limit,
    quoted: Span,
    span: Span | None,
    implied: str | None,
    criterion_id: str,
    kind: Kind,
) -> Threshold:
    subject = reading.document.text[slice(*span)] if span else implied
    concepts = _concepts(reading, span) if span else []
    flags = limit.flags
    if _is_change(low, limit) and not _NAMES_CHANGE.search(subject or ""):
        # Without its concept, no query for the level finds it.
        concepts, flags = [], (*flags, EligibilityFlag.CHANGE_NOT_LEVEL)
    unit = limit.unit and limit.unit.code
    group = _APPLIES_TO.match(low, limit.end)
    says = "threshold", criterion_id, subject, limit.low, limit.high, unit
    return Threshold(
        **reading.cite(line.block, line.start + quoted[0], line.start + quoted[1], *says),
        flags=flags,
        criterion_id=criterion_id,
        kind=kind,
        subject=subject,
        subject_start=span[0] if span else None,
        subject_end=span[1] if span else None,
        concept_id=concepts[0] if len(concepts) == 1 else None,
        concept_ids=concepts,
        low=limit.low,
        high=limit.high,
        low_inclusive=limit.low_inclusive,
        high_inclusive=limit.high_inclusive,
        unit=unit,
        unit_text=line.text[limit.unit.start : limit.unit.end].strip() if limit.unit else None,
        applies_to=line.text[slice(*group.span("words"))].strip() if group else None,
        limit_text=line.text[limit.start : limit.end],
        limit_text_start=line.start + limit.start,
        limit_text_end=line.start + limit.end,
    )


def _is_change(low: str, limit: Limit) -> bool:
    if (limit.unit and limit.unit.code) not in _NO_DISTANCES and _DISTANCE_AFTER.match(low, limit.end):
        return True
    return bool(_CHANGE_AFTER.match(low, limit.end) or ending_at(_CHANGE_BEFORE, low, limit.start, _CHANGE_REACH))


def _concepts(reading: Reading, span: Span) -> list[str]:
    """A test, or else what the subject ends with: "heart failure duration" is not heart failure."""
    linked = [mention for mention in reading.mentions_in(*span) if mention.concept_id]
    if _INNER_PRESSURE.search(reading.document.text, *span):
        linked = [mention for mention in linked if "blood_pressure" not in str(mention.concept_id)]
    chosen = [m for m in linked if m.family == "lab"] or [m for m in linked if m.end_char >= span[1]]
    if reading.document.text[slice(*span)].lower().endswith("ratio"):  # nor is a ratio either of its parts
        chosen = [mention for mention in chosen if mention.end_char >= span[1]]
    return list(dict.fromkeys(mention.concept_id for mention in chosen if mention.concept_id))


def registered_age(reading: Reading, block: Block, criterion_id: str) -> Threshold | None:
    """From the registry's own fields, in years."""
    stated = [found for found in _REGISTERED_AGE.finditer(block.text) if age_in_years(found["age"]) is not None]
    if not stated:
        return None
    ages = {found["end"]: age_in_years(found["age"]) for found in stated}
    low, high = ages.get("Minimum"), ages.get("Maximum")
    start, end = block.start_char + stated[0].start(), block.start_char + stated[-1].end()
    return Threshold(
        **reading.cite(block, block.start_char, block.end_char, "threshold", "age", low, high),
        flags=[Flag.REVERSED_RANGE] if low is not None and high is not None and low > high else [],
        criterion_id=criterion_id,
        kind="inclusion",
        subject="age",
        low=low,
        high=high,
        low_inclusive=None if low is None else True,
        high_inclusive=None if high is None else True,
        unit="a",
        limit_text=reading.document.text[start:end],
        limit_text_start=start,
        limit_text_end=end,
    )
