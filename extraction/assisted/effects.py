"""Effects that the grammars missed. The model says which number is one; the grammars' own readers read it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from msgspec import Struct

from extraction.assisted.effect_context import Described, additions, printed
from extraction.assisted.passages import Number, Passage, Quote, Shape, UnsupportedError, Words, checked
from extraction.assisted.questions import question
from extraction.attribution import is_cited
from extraction.effects import notation as n
from extraction.effects.differences import difference_measure
from extraction.effects.estimates import (
    Estimate,
    Interval,
    Printed,
    level_of,
    p_value_of,
    read_bounds,
    read_estimate,
    read_labelled,
    read_value,
)
from extraction.effects.measures import names
from extraction.effects.prose import NUMBER_START
from extraction.effects.rows import Context, effect_row
from extraction.patterns import Span
from extraction.sentences import Sentence
from inference.language_model.inquiries import Inquiry
from schemas.documents import Block
from schemas.facts import RATIOS, Effect, Flag, Measure
from schemas.identity import digest

_AT_ONCE = 4  # statements in one question, so that a table's reply stays short
_DECIMAL = re.compile(r"[0-9][.,][0-9]")
_SPREAD = re.compile(r"± ?[0-9.,]+")
_OPENING, _CLOSING = re.compile(r"[(\[] ?"), re.compile(r" ?[)\]]")
_AROUND_DIGITS = re.compile(r"^[Pp](?= ?[<>=≤≥])|[ £$€%+<>=≤≥]")


class _Claim(Shape):
    quote: Quote
    value: Number
    ci_low: Number | None
    ci_high: Number | None
    p_value: Number | None
    measure: Words | None
    of: Described


class _Reply(Shape):
    effects: list[_Claim]


def inquiries(passage: Passage, effects: Sequence[Effect]) -> Iterator[Inquiry]:
    whole = n.plain(passage.text)
    if n.LABEL.search(whole) or names(whole):
        known = passage.held(effects)
        unread = [(span, room) for block, span in passage.statements() if (room := _room(passage, block, span, known))]
        yield from (
            _inquire(passage, known, dict(unread[at : at + _AT_ONCE])) for at in range(0, len(unread), _AT_ONCE)
        )


def _room(passage: Passage, block: Block, span: Span, known: Sequence[Effect]) -> int:
    """How many more effects a statement may hold: by its intervals, or by its numbers where it gave none."""
    text, found = n.plain(passage.words(span)), len(_within(known, span))
    spare = max(0, sum(1 for _ in _bounds_in(text)) - found)
    if found or not (block.block_type == "table" or names(text)):
        return spare
    return max(spare, (len(_DECIMAL.findall(text)) + 1) // 2)


def _within(effects: Sequence[Effect], span: Span) -> list[Effect]:
    return [effect for effect in effects if effect.start_char < span[1] and span[0] < effect.end_char]


def _inquire(passage: Passage, known: Sequence[Effect], rooms: Mapping[Span, int]) -> Inquiry:
    data = passage.shown(read=list(map(passage.words, rooms)), known=list(map(printed, known)))
    reply: _Reply = yield question("effects", _Reply, data, most=sum(rooms.values()))
    return checked(partial(_effect, passage, known), reply.effects)


def _effect(passage: Passage, known: Sequence[Effect], claim: _Claim) -> list[Struct]:
    reading, quote = passage.reading, passage.quoted(claim.quote)
    block = reading.block_at(quote[0])
    touched = [span for span in reading.statements(block) if span[0] < quote[1] and quote[0] < span[1]]
    if not touched or quote[1] > block.end_char or (block.block_type == "table" and len(touched) > 1):
        raise UnsupportedError("quotes")
    start, end = touched[0][0], touched[-1][1]
    text = n.plain(passage.words((start, end)))
    # A table names its measure in a heading; a sentence's neighbours name their own.
    within = None if block.block_type == "table" else (start, end)
    name = passage.find(claim.measure, within) if claim.measure else None
    named = names(n.plain(passage.words(name))) if name else []
    kind = named[0].kind if len(named) == 1 else "OTHER"
    estimate = _estimate(text, (quote[0] - start, quote[1] - start), claim, kind in RATIOS)
    taken = {number for row in _within(known, (start, end)) for number in (row.value, row.ci_low, row.ci_high)}
    if estimate.value.value in taken or not passage.owns(start + estimate.value.start):
        return []
    measure: Measure = difference_measure(estimate.unit, text) if kind == "DIFFERENCE" else kind
    context = Context(measure, (0, 0))
    sentence = Sentence(start, end, passage.words((start, end)), block)
    context.cited = block.block_type != "table" and is_cited(reading.document, sentence, estimate.start, False)
    effect = effect_row(reading, block, (start, end), start, estimate, context)
    effect.measure_text = passage.words(name) if name else None
    changes, refusals = additions(passage, effect, claim.of)
    for column, value in changes.items():
        setattr(effect, column, value)
    # Accepting this row must not accept another model's, which gives the same numbers to another outcome.
    effect.fact_id = digest(effect.fact_id, effect.outcome, effect.arms, effect.p_text)
    effect.flags = [*effect.flags, Flag.MODEL_ASSERTED]
    return [effect, *refusals]


def _estimate(text: str, quote: Span, claim: _Claim, is_ratio: bool) -> Estimate:
    """Every number of the claim must stand whole in its quote, with its sign, and in the part claimed for it."""
    read = (read_value(text, start.start(), is_ratio) for start in NUMBER_START.finditer(text))
    numbers = [each.value for each in read if each and quote[0] <= each.value.start and each.value.end <= quote[1]]
    spoken_for = _other_parts(text)
    for place, number in enumerate(numbers):
        if not _is(text, number, claim.value) or any(start < number.end <= end for start, end in spoken_for):
            continue
        estimate = read_estimate(text, number.start, is_ratio, announced=True)
        if estimate and is_ratio and estimate.unit not in ("", "fold"):
            continue
        if estimate and _add_interval(text, estimate, numbers[place + 1 :], claim):
            _add_p(text, estimate, quote, numbers, claim.p_value)
            return estimate
    raise UnsupportedError("numbers")


def _other_parts(text: str) -> list[Span]:
    """Where levels, p-values, spreads and bounds stand."""
    marked = [found.span() for pattern in (n.LABEL, n.P_VALUE, _SPREAD) for found in pattern.finditer(text)]
    bracketed = (read_bounds(text, bracket.end(), False, None) for bracket in _OPENING.finditer(text))
    intervals = [*_bounds_in(text), *(each for each in bracketed if each and _CLOSING.match(text, each.end))]
    return marked + [(bound.start, bound.end) for each in intervals for bound in (each.low, each.high) if bound]


def _bounds_in(text: str) -> Iterator[Interval]:
    return filter(None, (read_labelled(text, label, False) for label in n.LABEL.finditer(text)))


def _is(text: str, number: Printed | None, claimed: str | None) -> bool:
    if not number or claimed is None:
        return False
    return _AROUND_DIGITS.sub("", text[number.start : number.end]) == _AROUND_DIGITS.sub("", n.plain(claimed))


def _add_interval(text: str, estimate: Estimate, following: Sequence[Printed], claim: _Claim) -> bool:
    if interval := estimate.interval:
        bounds = (interval.low, claim.ci_low), (interval.high, claim.ci_high)
        return all(claimed is None or _is(text, number, claimed) for number, claimed in bounds)
    if claim.ci_low is None and claim.ci_high is None:
        return True
    for low, high in pairwise(following):
        surround = low.value <= estimate.value.value <= high.value
        if surround and _is(text, low, claim.ci_low) and _is(text, high, claim.ci_high):
            labels = list(n.LABEL.finditer(text, estimate.end, low.start))
            estimate.take(Interval(low, high, high.end, level_of(labels[-1]) if labels else None))
            return True
    return False


def _add_p(text: str, estimate: Estimate, quote: Span, numbers: Sequence[Printed], claimed: str | None) -> None:
    """A number with no "P" before it, as in a table's cell, is not taken."""
    stated = [p_value_of(found) for found in n.P_VALUE.finditer(text) if quote[0] < found.end() <= quote[1]]
    same = [p for p in stated if _is(text, p.number, claimed)]
    if len({p.operator for p in same}) == 1:
        estimate.p = same[0]
    elif claimed is not None and not any(_is(text, number, claimed) for number in numbers):
        raise UnsupportedError("numbers")
