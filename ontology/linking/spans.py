"""Chooses among the matches that overlap."""

from bisect import bisect_left
from collections.abc import Container, Iterator

from ontology.catalog import Catalog
from ontology.linking.readings import Reading, Senses
from ontology.word_lists import words
from ontology.words import spelled
from schemas.concepts import FINDINGS

Span = tuple[int, int]

_NEGATING_PREFIXES = ("non-", "non ", "non‐")


def longest(text: str, spans: list[Span], likely: Container[str], extra: Container[str] = ()) -> list[Span]:
    """Of overlapping spans the longest is kept, but a doubtful one never hides a likely one, nor an extra any other."""
    kept, contested = _by_overlap(spans)
    written = ((text[start:end], start, end) for start, end in contested)
    ranked = sorted([(name not in likely, name in extra, start - end, start) for name, start, end in written])
    taken = bytearray(len(text))
    for _, _, shortness, start in ranked:
        end = start - shortness
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * -shortness
            kept.append((start, end))
    kept.sort()
    return kept


def _by_overlap(spans: list[Span]) -> tuple[list[Span], list[Span]]:
    """Those that touch no other, and the rest."""
    alone: list[Span] = []
    contested: list[Span] = []
    reach = 0
    for span in sorted(spans):
        if span[0] >= reach:
            alone.append(span)
        else:
            if alone and alone[-1][1] > span[0]:
                contested.append(alone.pop())
            contested.append(span)
        if span[1] > reach:
            reach = span[1]
    return alone, contested


def without_finer(text: str, spans: list[Span], senses_of: dict[str, Senses], catalog: Catalog) -> list[Span]:
    """MeSH has no "acute myocardial infarction", so once it leads, the words that it does have are the mention."""
    led = {written for written, senses in senses_of.items() if _is_led_finding(senses[0])}
    if not led:
        return spans
    coded = sorted(span for span in spans if text[slice(*span)] in led)

    def is_finer(span: Span) -> bool:
        written = text[slice(*span)]
        reading = senses_of[written][0]
        if reading.is_led or reading.is_users or reading.family not in FINDINGS or reading.confidence == 1:
            return False
        parts = [text[slice(*part)] for part in _within(span, coded)]
        if " and " in written and set(written.split(" and ")) <= set(parts):
            return True  # "nausea and vomiting"
        inner = {senses_of[part][0].concept_id for part in parts if _keeps_the_sense(written, part)}
        return bool(inner) and not inner.isdisjoint(catalog.ancestors(reading.concept_id))

    return [span for span in spans if not is_finer(span)]


def hidden_names(text: str, kept: list[Span], spans: list[Span], senses_of: dict[str, Senses]) -> list[Span]:
    """The names of a user's table, and the longer ones of extra concepts, that overlapping names have pushed out."""
    own = {written for written, senses in senses_of.items() if senses[0].is_users}
    extra = {written for written, senses in senses_of.items() if senses[0].is_extra and senses[0].is_linked}
    if not own and not extra:
        return []
    hidden = [
        (start, end)
        for start, end in longest(text, [span for span in spans if text[slice(*span)] in own], own)
        if not text[max(start - len(_NEGATING_PREFIXES[0]), 0) : start].lower().endswith(_NEGATING_PREFIXES)
    ]
    if extra:
        likely = {written for written, senses in senses_of.items() if senses[0].is_linked}
        hidden += (span for span in longest(text, spans, likely) if text[slice(*span)] in extra)
    return sorted(set(hidden).difference(kept))


def _keeps_the_sense(whole: str, part: str) -> bool:
    """Acute myocarditis is much like any myocarditis; penile pain is not like any pain."""
    rest = set(spelled(whole)) - set(spelled(part))
    return " " in part or "induced" in rest or rest <= words("generic_names.txt") | words("subtype_words.txt")


def _is_led_finding(reading: Reading) -> bool:
    return reading.is_led and reading.family in FINDINGS and reading.is_linked


def _within(outer: Span, spans: list[Span]) -> Iterator[Span]:
    start, end = outer
    starting_inside = spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]
    return (span for span in starting_inside if span[1] <= end)
