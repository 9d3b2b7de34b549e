"""Links a document's text to the catalog."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import MappingProxyType

from ontology.catalog import Catalog
from ontology.linking.abbreviations import definitions
from ontology.linking.assertions import assertions
from ontology.linking.candidates import is_generic
from ontology.linking.codes import SUBSTANCES
from ontology.linking.confidence import REVIEW_FLOOR, THRESHOLD
from ontology.linking.context import defined_readings, drug_induced, settled
from ontology.linking.coordination import first_conjuncts
from ontology.linking.neighbours import in_place
from ontology.linking.proper_names import without_proper_names
from ontology.linking.readings import Lexicon, Reading, Senses, lexicon_of, stated_reading
from ontology.linking.set_phrases import within_set_phrases
from ontology.linking.spans import Span, hidden_names, longest, without_finer
from ontology.linking.tokens import tokenize, wanted
from ontology.word_lists import words
from ontology.words import spelled
from schemas.concepts import FINDINGS, Assertion, Mention

NO_NAMES: Mapping[str, str] = MappingProxyType({})
_NEXT_WORD = re.compile(r"[ -]([A-Za-z]+?)s?\b")
_LIST_GOES_ON = re.compile(r"[a-z] [a-z]")
_AGAINST = ("anti-", "Anti-", "anti‐")  # an anti-inflammatory drug is no inflammation


def link(
    text: str, catalog: Catalog, stated_names: Mapping[str, str] = NO_NAMES, floor: float = REVIEW_FLOOR
) -> list[Mention]:
    """The mentions in order. None overlap, unless a user's table or a further vocabulary names other words.

    `stated_names` maps names that the record gives to concept ids.
    """
    tokens = tokenize(text)
    keys = tokens.run_keys()
    lexicon = lexicon_of(catalog)
    found, senses_of = _known(text, tokens.spans(keys, catalog.key_filter), lexicon)

    stated = stated_readings(stated_names, catalog)
    for start, end in wanted(stated_names).spans(tokens, keys) if stated else ():
        if reading := stated.get(spelled(text[start:end])):
            senses_of[text[start:end]] = (reading,)
            found.append((start, end))

    if parts := within_set_phrases(text, tokens, keys, found):
        found = [span for span in found if span not in parts or senses_of[text[slice(*span)]][0].is_users]
    found = without_finer(text, found, senses_of, catalog)
    likely = {written for written, senses in senses_of.items() if senses[0].is_linked}
    spans = longest(text, found, likely, {written for written in likely if senses_of[written][0].is_extra})
    readings = settled({written: senses_of[written] for written in {text[start:end] for start, end in spans}})
    readings |= drug_induced(text, spans, readings, catalog)

    hidden = hidden_names(text, spans, found, senses_of)

    if defined := defined_readings(text, definitions(text), spans, readings, catalog):
        uses = [(start, end) for start, end in wanted(defined).spans(tokens, keys) if text[start:end] in defined]
        readings.update((short, reading) for short, reading in defined.items() if reading)
        spans = longest(text, spans + uses, readings.keys() | defined.keys())
        spans = [(start, end) for start, end in spans if defined.get(text[start:end], True)]

    spans = [
        (start, end)
        for start, end in spans
        if (reading := readings[text[start:end]]).confidence >= floor and _stands_alone(text, start, end, reading)
    ]
    spans = _without_salts(text, without_proper_names(text, spans, readings), readings)
    mentions = []
    previous_end = 0
    finding_starts = {start for start, end in spans if readings[text[start:end]].family in FINDINGS}
    asserted = assertions(tokens, spans)
    for (start, end), assertion in zip(spans, asserted, strict=True):
        quote = text[start:end]
        before_finding = end + 1 in finding_starts and text[end] == " " and text[end + 1].islower()
        reading = in_place(text, start, end, previous_end, before_finding, readings[quote])
        if assertion == "hypothetical" and reading.family in SUBSTANCES:
            assertion = "present"  # in "heparin prophylaxis" and "if potassium is high", neither is in doubt
        if reading.confidence >= floor:
            mentions.append(mention(start, quote, reading, assertion))
        previous_end = end
    added = list(_hidden_mentions(text, mentions, hidden, senses_of)) if hidden else []
    for start, word, reading, at in first_conjuncts(text, spans, readings, lexicon):
        if reading.confidence >= floor:
            added.append(mention(start, word, reading, asserted[at]))
    return sorted(mentions + added, key=lambda each: (each.start_char, -each.end_char)) if added else mentions


def _hidden_mentions(
    text: str, shown: list[Mention], hidden: list[Span], senses_of: dict[str, Senses]
) -> Iterator[Mention]:
    """Those that add a code. Each is asserted as the name that it overlaps is."""
    starts = [other.start_char for other in shown]
    for start, end in hidden:
        at = bisect_left(starts, end) - 1
        quote = text[start:end]
        reading = senses_of[quote][0]
        if (
            at >= 0
            and shown[at].end_char > start
            and not is_generic(quote)
            and set(reading.codes) - set(shown[at].codes)
        ):
            yield mention(start, quote, reading, shown[at].assertion)


def mention(start: int, quote: str, reading: Reading, assertion: Assertion = "present") -> Mention:
    linked = reading.confidence >= THRESHOLD
    return Mention(
        start,
        start + len(quote),
        quote,
        reading.family,
        reading.concept_id if linked else None,
        reading.codes if linked else (),
        reading.confidence,
        assertion,
        reading.matched_name,
        reading.reasons,
        reading.candidates,
    )


def stated_readings(stated_names: Mapping[str, str], catalog: Catalog) -> dict[tuple[str, ...], Reading]:
    concepts = ((name, catalog.get(concept_id)) for name, concept_id in stated_names.items())
    return {spelled(name): stated_reading(name, concept) for name, concept in concepts if concept}


def _known(text: str, spans: list[Span], lexicon: Lexicon) -> tuple[list[Span], dict[str, Senses]]:
    """The spans that name something, and the senses of their spellings."""
    found, senses_of = [], {}
    for span in spans:
        written = text[span[0] : span[1]]
        # An index has "pancreatitis, chronic", which is not meant in "pancreatitis, chronic cough and fever".
        if (senses := lexicon[written]) and not ("," in written and _LIST_GOES_ON.match(text, span[1] - 1)):
            found.append(span)
            senses_of[written] = senses
    return found, senses_of


def _without_salts(text: str, spans: list[Span], readings: dict[str, Reading]) -> list[Span]:
    """In "carvedilol sulfate" the second word is no drug of its own."""
    salts = {written for written in readings if written.lower() in words("salts.txt")}
    if not salts:
        return spans
    return spans[:1] + [
        (start, end)
        for (before, before_end), (start, end) in pairwise(spans)
        if start != before_end + 1 or text[start:end] not in salts or readings[text[before:before_end]].family != "drug"
    ]


def _stands_alone(text: str, start: int, end: int, reading: Reading) -> bool:
    if text.endswith(_AGAINST, 0, start):
        return False
    if reading.family == "drug":
        heads = "protein_heads.txt"
    elif "abbreviation" in reading.reasons:
        heads = "gene_heads.txt"
    else:
        return True
    following = _NEXT_WORD.match(text, end)
    return not following or following[1].lower() not in words(heads)
