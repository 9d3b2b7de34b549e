"""Choosing among the catalog's candidates, for the linker's doubtful mentions and the names that it missed."""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from extraction.assisted.passages import ModelReading, Passage, Pointer, Refusal, Shape, UnsupportedError
from extraction.assisted.questions import question
from extraction.patterns import Span
from inference.language_model.client import Question
from inference.language_model.inquiries import Inquiry
from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.linking.assertions import assertions
from ontology.linking.confidence import REVIEW_FLOOR
from ontology.linking.tokens import tokenize
from schemas.assisted import Suggestion
from schemas.concepts import Concept
from schemas.eligibility import Criterion
from schemas.facts import Flag
from schemas.links import MentionRow

MOST_ROUNDS = 3
_CANDIDATES = 5
_SYNONYMS = 5
_CONTEXT = 250  # characters on either side of a mention
_Search = Annotated[str, Meta(max_length=100)]


class Lookup(NamedTuple):
    catalog: Catalog
    licences: Collection[str]  # the restricted vocabularies whose names the model may be shown

    def shown(self, concept: Concept) -> dict[str, object]:
        concept = redacted(concept, self.licences)
        others = list(dict.fromkeys(name.text for name in concept.synonyms if name.text != concept.label))
        return {
            "code": concept.concept_id,
            "label": concept.label,
            "family": concept.family,
            "also": others[:_SYNONYMS],
        }


class _Verdict(Shape):
    action: Literal["choose", "refine", "not_medical", "none"]
    code: str | None
    search: _Search | None


class _Entity(Shape):
    name: Pointer
    family: Literal["condition", "drug", "lab", "device", "procedure"]
    search: _Search


class _Entities(Shape):
    entities: list[_Entity]


def link_inquiries(reading: ModelReading, mentions: Sequence[MentionRow], lookup: Lookup) -> Iterator[Inquiry]:
    """One for each wording, which seldom has two meanings in one document."""
    alike = defaultdict(list)
    for row in sorted(mentions, key=lambda row: (row.start_char, row.end_char)):
        if row.concept_id is None and row.candidates:
            alike[row.quote, *row.candidates].append(row)
    return (_adjudicate(reading, rows, lookup) for rows in alike.values())


def grounding_inquiries(passage: Passage, criteria: Sequence[Criterion], lookup: Lookup) -> Iterator[Inquiry]:
    if own := [row for row in passage.held(criteria) if passage.owns(row.start_char)]:
        yield _ground(passage, own, lookup)


def _evaluation(
    reading: ModelReading, span: Span, candidates: Sequence[Concept], lookup: Lookup, **further: object
) -> Question:
    text = reading.document.text
    around = text[max(0, span[0] - _CONTEXT) : span[1] + _CONTEXT]
    data = {"title": reading.document.title, "passage": around, "words": text[span[0] : span[1]]}
    codes = [concept.concept_id for concept in candidates]
    return question(
        "candidates", _Verdict, {**data, "candidates": list(map(lookup.shown, candidates)), **further}, codes
    )


def _suggestion(mention: MentionRow, concept_id: str | None) -> Suggestion:
    changes = msgspec.json.encode({"concept_id": concept_id}).decode()
    return Suggestion(fact_id=mention.fact_id, fact_view="mentions", changes=changes)


def _adjudicate(reading: ModelReading, mentions: Sequence[MentionRow], lookup: Lookup) -> Inquiry:
    first = mentions[0]
    if not (candidates := list(filter(None, map(lookup.catalog.get, first.candidates)))):
        return []
    verdict: _Verdict = yield _evaluation(
        reading, (first.start_char, first.end_char), candidates, lookup, may_refine=False
    )
    if verdict.action == "choose" and verdict.code not in [concept.concept_id for concept in candidates]:
        return [Refusal("codes")]
    if verdict.action in ("none", "refine"):
        return []
    return [_suggestion(mention, verdict.code if verdict.action == "choose" else None) for mention in mentions]


def _ground(passage: Passage, criteria: Sequence[Criterion], lookup: Lookup) -> Inquiry:
    known = [each for row in criteria for each in passage.reading.mentions_in(row.start_char, row.end_char)]
    taken = [(mention.start_char, mention.end_char) for mention in known]
    quotes = [row.quote for row in criteria]
    data = passage.shown(criteria=quotes, known=sorted({mention.quote for mention in known}))
    reply: _Entities = yield question("entities", _Entities, data, most=sum(quote.count(" ") + 1 for quote in quotes))
    rows: list[Struct] = []
    for entity in reply.entities:
        try:
            start, end = passage.named(entity.name)
        except UnsupportedError as error:
            rows.append(error.refusal)
            continue
        criterion = next((row for row in criteria if row.start_char <= start and end <= row.end_char), None)
        if criterion and not any(first < end and start < last for first, last in taken):
            taken.append((start, end))
            rows += yield from _search(passage.reading, criterion, (start, end), entity, lookup)
    return rows


def _search(
    reading: ModelReading, criterion: Criterion, span: Span, entity: _Entity, lookup: Lookup
) -> Generator[Question, Any, list[Struct]]:
    """Search, evaluate, refine. Whether or not a concept is chosen, the mention is left unlinked, for a reviewer."""
    searched, seen = [entity.search], dict[str, Concept]()
    while True:
        found = {each.concept_id: each for each in lookup.catalog.search(searched[-1], _CANDIDATES)}
        seen = found | seen
        may_refine = len(searched) < MOST_ROUNDS
        verdict: _Verdict = yield _evaluation(
            reading, span, list(found.values()), lookup, searched=list(searched), may_refine=may_refine
        )
        if not (verdict.action == "refine" and may_refine and verdict.search and verdict.search not in searched):
            break
        searched.append(verdict.search)
    if verdict.action == "not_medical":
        return []
    chosen = found.get(verdict.code or "") if verdict.action == "choose" else None
    offset, words = criterion.start_char, reading.document.text[span[0] : span[1]]
    (assertion,) = assertions(tokenize(criterion.quote), [(span[0] - offset, span[1] - offset)])
    candidates = list(dict.fromkeys([*([chosen.concept_id] if chosen else []), *seen]))[:_CANDIDATES]
    mention = MentionRow(
        **reading.cite(reading.block_at(span[0]), *span, "mention", words, criterion.fact_id),
        flags=(Flag.UNLINKED, Flag.MODEL_ASSERTED),
        family=chosen.family if chosen else entity.family,
        concept_id=None,
        codes=(),
        confidence=REVIEW_FLOOR,
        assertion=assertion,
        matched_name=None,
        reasons=("chosen_by_model" if chosen else "left_open_by_model",),
        candidates=candidates,
    )
    if chosen:
        return [mention, _suggestion(mention, chosen.concept_id)]
    return [mention, *[Refusal("codes")] * (verdict.action == "choose")]
