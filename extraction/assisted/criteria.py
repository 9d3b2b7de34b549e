"""Criteria that the grammar missed. The model marks each and says its kind; the grammar reads the rest."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from extraction.assisted.passages import Passage, Quote, Shape, UnsupportedError, checked
from extraction.assisted.questions import question
from extraction.eligibility import read_criterion
from extraction.eligibility.lines import Line
from extraction.eligibility.outline import Item
from extraction.gates import gated
from inference.language_model.inquiries import Inquiry
from schemas.eligibility import Category, Criterion, Kind
from schemas.facts import Flag

_SPEAKS_OF_ELIGIBILITY = re.compile(r"(?i)eligib|\b(?:in|ex)clusion|\b(?:were|was|we) (?:exclud|enrol|recruit)")
_JOINT = re.compile(r"[,;|]| (?:and|or|but|with|who) ")


class _Claim(Shape):
    quote: Quote
    kind: Kind
    category: Category


class _Reply(Shape):
    criteria: list[_Claim]


def inquiries(passage: Passage, criteria: Sequence[Criterion]) -> Iterator[Inquiry]:
    known = passage.held(criteria)
    in_section = _SPEAKS_OF_ELIGIBILITY.search(passage.section)
    if unread := [
        passage.words((start, end))
        for block, (start, end) in passage.statements()
        if block.block_type not in ("title", "heading")
        and (in_section or _SPEAKS_OF_ELIGIBILITY.search(block.text))
        and not any(row.start_char < end and start < row.end_char for row in known)
    ]:
        yield _inquire(passage, known, sum(len(_JOINT.split(statement)) for statement in unread))


def _inquire(passage: Passage, known: Sequence[Criterion], most: int) -> Inquiry:
    reply: _Reply = yield question("criteria", _Reply, passage.shown(known=[row.quote for row in known]), most=most)
    return checked(partial(_criterion, passage, list(known)), reply.criteria)


def _criterion(passage: Passage, taken: list[Criterion], claim: _Claim) -> list[Struct]:
    start, end = passage.quoted(claim.quote)
    block = passage.reading.block_at(start)
    if end > block.end_char or block.block_type in ("title", "heading"):
        raise UnsupportedError("quotes")
    if not passage.owns(start) or any(row.start_char < end and start < row.end_char for row in taken):
        return []
    line = Line(block, start, passage.words((start, end)), "")
    criterion, thresholds = read_criterion(passage.reading, Item(line, claim.kind, None), None)
    if criterion.category == "other":
        criterion.category = claim.category
    taken.append(criterion)
    for row in (criterion, *map(gated, thresholds)):
        row.flags = [*row.flags, Flag.MODEL_ASSERTED]
    return [criterion, *thresholds]
