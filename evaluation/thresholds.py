"""Thresholds against Chia or the Leaf corpus: the number as the right bound, and its subject."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from evaluation.brat import Annotated, annotated
from evaluation.comparisons import HIGH_WORDS, LOW_WORDS, Bounds, Comparison, gold_comparisons
from evaluation.figures import Figure, share
from extraction.building.builder import DocumentBuilder
from extraction.building.reading import reading_of
from extraction.eligibility import eligibility
from extraction.reading import Reading
from ontology.catalog import Catalog
from schemas.documents import Document
from schemas.eligibility import Threshold
from schemas.errors import BadInputError

_AGE = re.compile(r"\b(?:age[ds]?|old|older|years?|yrs?)\b", re.IGNORECASE)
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
    gold = gold_comparisons(document)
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


def _overlaps(row: Threshold, comparison: Comparison) -> bool:
    return row.limit_text_start < comparison.end and comparison.start < row.limit_text_end


def _states(row: Threshold, bounds: Bounds) -> bool:
    """A pair such as ≥ 18 and ≤ 65 is one row, and may be marked as its two halves."""
    is_two_sided = row.low is not None and row.high is not None and row.low != row.high
    is_half = is_two_sided and bool(
        LOW_WORDS.search(row.limit_text.lower()) or HIGH_WORDS.search(row.limit_text.lower())
    )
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
