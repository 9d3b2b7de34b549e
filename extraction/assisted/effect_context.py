"""Outcomes and arms for the effects that a grammar found without them."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from extraction.assisted.passages import Passage, Pointer, Shape, UnsupportedError, checked
from extraction.assisted.questions import question
from extraction.patterns import Span
from inference.language_model.inquiries import Inquiry
from schemas.assisted import Suggestion
from schemas.facts import Effect, Flag

_AT_ONCE = 6  # estimates in one question
_COLUMNS = ("outcome", "intervention", "comparator")


class Described(Shape):
    outcome: Pointer | None
    intervention: Pointer | None
    comparator: Pointer | None


class _Answer(Shape):
    id: int
    of: Described


class _Reply(Shape):
    estimates: list[_Answer]


def inquiries(passage: Passage, effects: Sequence[Effect]) -> Iterator[Inquiry]:
    lacking = [
        effect
        for effect in passage.held(effects)
        if passage.owns(effect.start_char) and _wanted(effect) and Flag.CITED_RESULT not in effect.flags
    ]
    return (_inquire(passage, lacking[at : at + _AT_ONCE]) for at in range(0, len(lacking), _AT_ONCE))


def printed(effect: Effect) -> str:
    bounds = f" ({effect.ci_low_text} to {effect.ci_high_text})" if effect.ci_low_text and effect.ci_high_text else ""
    return f"{effect.measure_text or ''} {effect.value_text}{bounds}".strip()


def additions(passage: Passage, effect: Effect, said: Described) -> tuple[dict[str, object], list[Struct]]:
    """Values for the effect's empty columns, and the refusals. The outcome and the arms each stand or fall alone."""
    changes: dict[str, object] = {}

    def add(part: str) -> list[Struct]:
        changes.update((_outcome if part == "outcome" else _arms)(passage, effect, said))
        return []

    return changes, checked(add, ("outcome", "arms"))


def _wanted(effect: Effect) -> list[str]:
    return [column for column in _COLUMNS if getattr(effect, column) is None]


def _inquire(passage: Passage, effects: Sequence[Effect]) -> Inquiry:
    listed = [
        {"id": number, "estimate": printed(effect), "in": effect.quote, "wanted": _wanted(effect)}
        | {name: known for name in (*_COLUMNS, "arms", "analysis_label") if (known := getattr(effect, name))}
        for number, effect in enumerate(effects, 1)
    ]
    reply: _Reply = yield question("effect_context", _Reply, passage.shown(estimates=listed), most=len(effects))
    rows: list[Struct] = []
    for number, effect in enumerate(effects, 1):
        answers = [answer.of for answer in reply.estimates if answer.id == number]
        if answers and all(answer == answers[0] for answer in answers):
            changes, refusals = additions(passage, effect, answers[0])
            rows += refusals
            if changes:
                encoded = msgspec.json.encode(changes).decode()
                rows.append(Suggestion(fact_id=effect.fact_id, fact_view="effects", changes=encoded))
    return rows


def _outcome(passage: Passage, effect: Effect, said: Described) -> dict[str, object]:
    return _column(passage, "outcome", passage.named(said.outcome)) if said.outcome and not effect.outcome else {}


def _arms(passage: Passage, effect: Effect, said: Described) -> dict[str, object]:
    """Only a whole comparison, and one that keeps every arm and role that the grammar found."""
    changes: dict[str, object] = {}
    names = []
    for role, pointer in (("intervention", said.intervention), ("comparator", said.comparator)):
        if not (name := getattr(effect, role)):
            if not pointer:
                return {}
            changes |= _column(passage, role, span := passage.named(pointer))
            name = passage.words(span)
        names.append(name)
    distinct = {name.casefold() for name in names}
    if len(distinct) < 2 or {arm.casefold() for arm in effect.arms} - distinct:
        raise UnsupportedError("names")
    return changes | ({"arms": names} if len(effect.arms) < 2 else {})


def _column(passage: Passage, name: str, span: Span) -> dict[str, object]:
    return {name: passage.words(span), f"{name}_start": span[0], f"{name}_end": span[1]}
