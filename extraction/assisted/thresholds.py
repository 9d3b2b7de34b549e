"""Limits in the criteria that hold a number in which the grammar saw none."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from extraction.assisted.passages import Number, Passage, Quote, Shape, UnsupportedError, Words, checked
from extraction.assisted.questions import question
from extraction.effects.estimates import Printed
from extraction.gates import gated
from extraction.patterns import folded
from extraction.quantities import DIGITS, NUMBER_START, is_ambiguous_number, read_number, unit_at
from inference.language_model.inquiries import Inquiry
from schemas.eligibility import Criterion, Threshold
from schemas.facts import Flag

# A dash is a sign where no number or word ends before it.
_NUMBER = re.compile(rf"(?P<minus>(?<![\w%)])(?<![0-9] )-)?{NUMBER_START}(?P<digits>(?>{DIGITS}))(?![⁰¹²³⁴-⁹^])")
_NAMES_A_KIND = re.compile(r"(?:type|phase|visit|day|week|covid)[ -]$")


class _Claim(Shape):
    quote: Quote
    subject: Words
    low: Number | None
    low_inclusive: bool
    high: Number | None
    high_inclusive: bool


class _Reply(Shape):
    limits: list[_Claim]


def inquiries(passage: Passage, criteria: Sequence[Criterion], thresholds: Sequence[Threshold]) -> Iterator[Inquiry]:
    limited = {row.criterion_id for row in passage.held(thresholds)}
    unread = [
        row
        for row in passage.held(criteria)
        if passage.owns(row.start_char) and row.fact_id not in limited and _has_spare_number(row)
    ]
    if unread:
        yield _inquire(passage, unread)


def _has_spare_number(criterion: Criterion) -> bool:
    low = folded(criterion.quote)
    for window in criterion.time_windows:
        low = low.replace(folded(window), "")
    return any(not _NAMES_A_KIND.search(low[max(0, at.start() - 8) : at.start()]) for at in _NUMBER.finditer(low))


def _inquire(passage: Passage, criteria: Sequence[Criterion]) -> Inquiry:
    quotes = [row.quote for row in criteria]
    most = sum(len(_NUMBER.findall(folded(quote))) for quote in quotes)
    reply: _Reply = yield question("thresholds", _Reply, passage.shown(criteria=quotes), most=most)
    return checked(partial(_threshold, passage, criteria), reply.limits)


def _threshold(passage: Passage, criteria: Sequence[Criterion], claim: _Claim) -> list[Struct]:
    start, end = quote = passage.quoted(claim.quote)
    criterion = next((row for row in criteria if row.start_char <= start and end <= row.end_char), None)
    if not criterion:
        raise UnsupportedError("quotes")
    subject, offset, text = passage.find(claim.subject, quote), criterion.start_char, folded(criterion.quote)
    numbers = {
        found[0]: Printed(read_number(found["digits"]) * (-1 if found["minus"] else 1), *found.span())
        for found in _NUMBER.finditer(text)
        if start <= offset + found.start() and offset + found.end() <= end
    }
    claimed = [None if bound is None else folded(bound).strip() for bound in (claim.low, claim.high)]
    if claimed == [None, None] or any(bound is not None and bound not in numbers for bound in claimed):
        raise UnsupportedError("numbers")
    low, high = (None if bound is None else numbers[bound] for bound in claimed)
    unit = unit_at(criterion.quote, text, max(bound.end for bound in (low, high) if bound))
    said = {
        "subject": passage.words(subject),
        "low": low.value if low else None,
        "high": high.value if high else None,
        "low_inclusive": claim.low_inclusive if low else None,
        "high_inclusive": claim.high_inclusive if high else None,
    }
    block = passage.reading.block_at(start)
    row = Threshold(
        **passage.reading.cite(block, offset, criterion.end_char, "threshold", criterion.fact_id, *said.values()),
        **said,  # type: ignore[arg-type]
        flags=[
            *criterion.flags,
            *[Flag.UNREAD_NUMBER] * any(is_ambiguous_number(bound or "") for bound in claimed),
            *[Flag.UNKNOWN_UNIT] * bool(unit and not unit.code),
            Flag.MODEL_ASSERTED,
        ],
        criterion_id=criterion.fact_id,
        kind=criterion.kind,
        subject_start=subject[0],
        subject_end=subject[1],
        unit=unit.code if unit else None,
        unit_text=criterion.quote[unit.start : unit.end].strip() if unit else None,
        limit_text=passage.words(quote),
        limit_text_start=start,
        limit_text_end=end,
    )
    return [gated(row)]
