"""Settles what each spelling means in one document, from its abbreviations and from what else it names."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from ontology.catalog import Catalog
from ontology.linking.abbreviations import Definition
from ontology.linking.confidence import KIND_OF
from ontology.linking.readings import CUSTOMARY, Reading, Senses, lexicon_of, with_reasons
from ontology.linking.spans import Span
from ontology.words import spelled
from schemas.concepts import FINDINGS

# A long form with these before the condition is a trial's name: "Prevention and Early Treatment of Lung Injury".
_PHRASE = re.compile(r"\b(?:of|and|in|for|with|on|to|after)\b", re.IGNORECASE)
INDUCED = "-induced "
DRUG_INDUCED = "drug-induced "


def settled(senses_of: dict[str, Senses]) -> dict[str, Reading]:
    """An ambiguous name or an abbreviation takes the sense that the document also names plainly."""
    plain = {
        written: senses[0]
        for written, senses in senses_of.items()
        if len(senses) == 1 and "abbreviation" not in senses[0].reasons and senses[0].is_linked
    }
    named = {reading.concept_id for reading in plain.values()}
    for written, senses in senses_of.items():
        if written not in plain:
            supported = [sense for sense in senses if sense.concept_id in named]
            if len(supported) == 1 and supported[0].confidence < 1:
                reasons = CUSTOMARY if CUSTOMARY[0] in supported[0].reasons else supported[0].reasons
                plain[written] = with_reasons(supported[0], (*reasons, "named_elsewhere"))
            else:
                plain[written] = senses[0]
    return plain


def drug_induced(text: str, spans: list[Span], readings: dict[str, Reading], catalog: Catalog) -> dict[str, Reading]:
    """After "levodopa-induced dyskinesia", the document's "dyskinesia" is the catalog's "drug-induced dyskinesia"."""
    narrowed = {}
    for (start, end), (next_start, next_end) in pairwise(spans if INDUCED in text else ()):
        if next_start - end == len(INDUCED) and text.startswith(INDUCED, end):
            written = text[next_start:next_end]
            senses = lexicon_of(catalog)[DRUG_INDUCED + written]
            is_known = senses and senses[0].is_linked and senses[0].is_led >= readings[written].is_led
            if is_known and readings[text[start:end]].family in ("drug", "drug_class"):
                narrowed[written] = _inherited(senses[0], "induced_by_a_drug")
    return narrowed


def defined_readings(
    text: str, definitions: Iterable[Definition], spans: list[Span], readings: dict[str, Reading], catalog: Catalog
) -> dict[str, Reading | None]:
    """What each abbreviation stands for; None where that is no concept, whatever the catalog lists for the letters."""
    defined: dict[str, Reading | None] = {}
    ends = [end for _, end in spans]
    for short, start, end in definitions:
        within = spans[bisect_left(ends, start + 1) : bisect_left(ends, end + 1)]
        long_form = text[start:end]
        reading = None
        if within and within[-1][0] <= start and within[-1][1] == end:
            # In "deficiency of aspartoacylase (ASPA)" the letters stand for less than the mention.
            own = readings.get(long_form) or next(iter(lexicon_of(catalog)[long_form]), None)
            reading = _inherited(own, "defined_in_document") if own else None
        elif listed := _listed_alike(short, long_form, catalog):
            otherwise = CUSTOMARY if CUSTOMARY[0] in listed.reasons else ("listed_abbreviation",)
            reasons = listed.reasons if listed.is_linked else otherwise
            reading = with_reasons(listed, (*reasons, "defined_in_document"))
        elif (head := _head(text, within, end)) and not _PHRASE.search(text, start, head[0]):
            broader = readings[text[slice(*head)]]
            reading = with_reasons(broader, (*broader.reasons, KIND_OF)) if broader.family in FINDINGS else None
        defined[short] = defined[f"{short}s"] = reading
    return defined


def _inherited(reading: Reading, reason: str) -> Reading:
    return reading if reading.confidence == 1 else with_reasons(reading, (*reading.reasons, reason))


def _head(text: str, within: list[Span], end: int) -> Span | None:
    """What a long form is a kind of: "acute decompensated heart failure", "heart failure with improved function"."""
    for span in within:
        if text.startswith(" with ", span[1]) and span[1] < end:
            return span
    return within[-1] if within and within[-1][1] == end else None


def _listed_alike(short: str, long_form: str, catalog: Catalog) -> Reading | None:
    """The catalog's sense of the abbreviation, if one of its names shares most words with the long form."""
    ours = set(spelled(long_form))
    for sense in lexicon_of(catalog)[short]:
        concept = catalog.get(sense.concept_id)
        for name in concept.synonyms if concept else ():
            theirs = set(spelled(name.text))
            if 2 * len(ours & theirs) > len(ours | theirs):
                return sense
    return None
