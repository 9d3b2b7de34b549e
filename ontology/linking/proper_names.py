"""Words in capitals that a document shows to be the name of a trial or a device, whatever the catalog lists."""

import re
from collections.abc import Mapping

from ontology.linking.confidence import IS_CUSTOMARY
from ontology.linking.readings import Reading
from ontology.linking.spans import Span
from ontology.word_lists import words

# Only with its number: "a HUMIRA study" is a study of that drug.
_TRIAL_AFTER = re.compile(r"[-‐‑]\d{1,2}[a-zA-Z]? (?i:trial|study)\b")
_TRIAL_BEFORE = re.compile(r"(?i:trial|study) [A-Z]+[-‐‑]\d{1,2}\b")
_MODEL = re.compile(r"(?:[®™]|[ -]\d{2,4}[A-Z]?)((?: [A-Z][a-z]+){0,4} [A-Za-z]+)")
_BORNE_OUT = frozenset((IS_CUSTOMARY, "named_elsewhere", "defined_in_document"))


def without_proper_names(text: str, spans: list[Span], readings: Mapping[str, Reading]) -> list[Span]:
    """One telling use, as in "the ORION-4 trial" or "ACME 200 Valve System", settles all the others."""
    doubted = {
        written
        for written, reading in readings.items()
        if written.isupper() and reading.confidence < 1 and _BORNE_OUT.isdisjoint(reading.reasons)
    }
    names = {
        written
        for start, end in (spans if doubted else ())
        if (written := text[start:end]) in doubted and _is_name(text, start, end, readings[written])
    }
    return [(start, end) for start, end in spans if text[start:end] not in names] if names else spans


def _is_name(text: str, start: int, end: int, reading: Reading) -> bool:
    if "long_abbreviation" in reading.reasons or "abbreviation" in reading.reasons:
        model = _MODEL.match(text, end) if reading.family != "device" else None
        return model is not None and not words("device_heads.txt").isdisjoint(model[1].lower().split())
    is_brand = reading.family == "drug" and "synonym" in reading.reasons
    return is_brand and bool(_TRIAL_AFTER.match(text, end) or _TRIAL_BEFORE.match(text, max(start - len("trial "), 0)))
