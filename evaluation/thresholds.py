"""Thresholds against Chia or the Leaf corpus: the number as the right bound, and its subject.

Chia marks a comparison's words but not their meaning, so a small reader here, which shares nothing with the
extractor, gives the bounds. Leaf's annotators gave the operator themselves.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluation.brat import Annotated, Entity, annotated
from evaluation.figures import Figure, share
from extraction.building.builder import DocumentBuilder
from extraction.building.reading import reading_of
from extraction.eligibility import eligibility
from extraction.reading import Reading
from ontology.catalog import Catalog
from schemas.documents import Document
from schemas.eligibility import Threshold
from schemas.errors import BadInputError

Bounds = tuple[float | None, float | None]


class Comparison(NamedTuple):
    start: int
    end: int
    bounds: Bounds | None  # None where the words do not say: "= 18", from which Chia's export lost the sign
    is_value: bool  # else a span of time, a count or a qualifier, which may be found but need not be
    subjects: list[Entity]


_NUMBER = re.compile(r"(?<![\w.^/])(?<!/ )(?:(?<=[<>=≤≥ ])-(?=\d))?\d*\.?\d+(?:,\d+)*|\b(?:IV|I{1,3})\b")
_POWER_OR_AREA = re.compile(r"[x×*] ?10\S*|\b10\^?\d ?/\S+|1[.,]73\s?m\S*|\bm ?2|\([^()]*\)|per \d+", re.IGNORECASE)
_LOW = re.compile(r"[>≥＞≧]|\+$|\b(?:greater|more|higher|older|above|over|least|exceed\w*|minimum|longer|larger)\b")
_HIGH = re.compile(r"[<≤＜≦]|\b(?:less|lower|younger|below|under|up to|most|maximum|fewer|shorter|smaller)\b")
_RANGE = re.compile(r"[-–~]|\bto\b|between|through")
_LOST_CHARACTER = re.compile(r"<U\+\w{4}>")
_ROMAN = {"I": 1.0, "II": 2.0, "III": 3.0, "IV": 4.0}
_AGE = re.compile(r"\b(?:age[ds]?|old|older|years?|yrs?)\b", re.IGNORECASE)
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
_HELD_OUT_ONE_IN = 4
_SPARE_WORDS = 3  # that a subject may have beyond the gold one, as "fasting serum" before "glucose"


def score(path: Path, catalog: Catalog) -> list[Figure]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in annotated(path):
        if "with_scope" not in document.name:  # the same trials again
            for outcome, case in judged(document, catalog):
                is_flagged = isinstance(case, Threshold) and bool(case.flags)
                counts[part_of(document)].update([outcome, f"flagged {outcome}"] if is_flagged else [outcome])
    if not any(count["found"] + count["missed"] for count in counts.values()):
        raise BadInputError(f"{path} marks no numeric comparison; give Chia or the Leaf corpus")
    figures = []
    for part, count in sorted(counts.items()):
        rows = count["right"] + count["right, not a value"] + count["wrong"]
        plain = rows - sum(count[f"flagged {outcome}"] for outcome in ("right", "right, not a value", "wrong"))
        figures += [
            share(f"{part} comparisons found", count["found"], count["found"] + count["missed"]),
            share(f"{part} precision", rows - count["wrong"], rows),
            share(f"{part} precision, unflagged", plain - count["wrong"] + count["flagged wrong"], plain),
            share(f"{part} precision, values only", count["right"], rows),
            share(f"{part} subject right", count["subject"], count["subject"] + count["other subject"]),
            share(f"{part} rows judged", rows, rows + count["unjudged"]),
        ]
    return figures


def part_of(document: Annotated) -> str:
    trial = Path(document.name).name.partition("_")[0]
    return "tuning" if hashlib.sha256(trial.encode()).digest()[0] % _HELD_OUT_ONE_IN else "held-out"


def judged(document: Annotated, catalog: Catalog) -> Iterator[tuple[str, Comparison | Threshold]]:
    gold = list(_leaf_comparisons(document) if document.events else _chia_comparisons(document))
    rows = _extracted(document, catalog)
    for comparison in gold:
        if comparison.is_value and comparison.bounds:
            row = next((row for row in rows if _overlaps(row, comparison) and _states(row, comparison.bounds)), None)
            yield "found" if row else "missed", comparison
            if row and comparison.subjects:
                yield "subject" if _has_subject(row, comparison, document.text) else "other subject", row
    for row in rows:
        here = [comparison for comparison in gold if _overlaps(row, comparison)]
        agreeing = [comparison for comparison in here if comparison.bounds and _states(row, comparison.bounds)]
        if agreeing:
            yield "right" if any(comparison.is_value for comparison in agreeing) else "right, not a value", row
        else:
            is_unreadable = any(not c.bounds for c in here) and not any(c.bounds and c.is_value for c in here)
            yield "unjudged" if is_unreadable else "wrong", row


def _extracted(document: Annotated, catalog: Catalog) -> list[Threshold]:
    """Each line is a criterion, as in the registry. The rows' spans are moved back to the annotated text."""
    built = DocumentBuilder(Document(source="text", source_id="criteria"))
    shifts = []
    with built.section("Exclusion Criteria" if document.name.endswith("_exc") else "Inclusion Criteria", ""):
        for line in re.finditer(r"[^\s-][^\r\n]*", document.text):
            if block := built.add("list_item", line[0].rstrip(), "", 1):
                shifts.append((block.start_char, line.start() - block.start_char))
    reading: Reading = reading_of(built, catalog)
    rows = eligibility(reading)[1]
    for row in rows:
        shift = next(shift for start, shift in reversed(shifts) if start <= row.limit_text_start)
        row.limit_text_start, row.limit_text_end = row.limit_text_start + shift, row.limit_text_end + shift
        if row.subject_start is not None and row.subject_end is not None:
            row.subject_start, row.subject_end = row.subject_start + shift, row.subject_end + shift
    return rows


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
    above, below = bool(_LOW.search(low)), bool(_HIGH.search(low))
    if re.search(r"\d ?[/:] ?\d", words):  # a blood pressure, an acuity or a titre
        return None
    if above and below and _HIGH.match(low):  # < 18 and > 62 is two comparisons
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


def _overlaps(row: Threshold, comparison: Comparison) -> bool:
    return row.limit_text_start < comparison.end and comparison.start < row.limit_text_end


def _states(row: Threshold, bounds: Bounds) -> bool:
    """A pair such as ≥ 18 and ≤ 65 is one row, and may be marked as its two halves."""
    is_two_sided = row.low is not None and row.high is not None and row.low != row.high
    is_half = is_two_sided and bool(_LOW.search(row.limit_text.lower()) or _HIGH.search(row.limit_text.lower()))
    return (row.low, row.high) == bounds or (is_half and bounds in ((row.low, None), (None, row.high)))


def _has_subject(row: Threshold, comparison: Comparison, text: str) -> bool:
    if row.subject_start is None or row.subject_end is None:
        is_age = any(s.label in ("Person", "Age") or _AGE.search(text[s.start : s.end]) for s in comparison.subjects)
        return row.subject == "age" and is_age
    words = [
        (row.subject_start + w.start(), row.subject_start + w.end()) for w in re.finditer(r"\w+", row.subject or "")
    ]
    shared = sum(any(s.start < end and start < s.end for s in comparison.subjects) for start, end in words)
    return shared > 0 and len(words) - shared <= _SPARE_WORDS
