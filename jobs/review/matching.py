"""Which fact each decision is about now, and whether it still holds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from rapidfuzz.fuzz import ratio

from jobs.review.columns import stated_fields
from jobs.review.documents import Source
from lakehouse.tables import FACT_VIEWS
from schemas.facts import Fact
from schemas.links import MentionRow
from schemas.pico import Pico
from schemas.review import Decision

# A later form of a fact shares at least this much of its quote's characters, and of its columns.
_LIKE_QUOTE, _LIKE_COLUMNS = 0.6, 0.5


class Ruling(NamedTuple):
    decision: Decision
    judged: Fact  # as the reviewer saw it
    fact: Fact  # as it is extracted now
    holds: bool

    @property
    def changes(self) -> dict[str, str]:
        return msgspec.json.decode(self.decision.changes, type=dict[str, str])


def rulings(source: Source, decisions: Iterable[Decision]) -> dict[str, Ruling]:
    """By the facts' present ids. A decision whose fact is gone rules nothing."""
    latest = {decision.fact_id: decision for decision in sorted(decisions, key=lambda each: each.decision_id)}
    by_id = {
        fact.fact_id: fact
        for view in {decision.fact_view for decision in latest.values()}
        for fact in source.extracted(FACT_VIEWS[view])
    }
    found = {}
    for decision in sorted(latest.values(), key=lambda each: each.decision_id):
        judged = msgspec.json.decode(decision.fact, type=FACT_VIEWS[decision.fact_view])
        if fact := by_id.get(decision.fact_id) or _successor(decision, judged, source):
            found[fact.fact_id] = Ruling(decision, judged, fact, _holds(decision, judged, fact, source))
    return found


def lookalikes(fact: Fact, source: Source) -> list[str]:
    others = _alike(fact, source.passage(fact).hash, source.extracted(type(fact)), source)
    return [other.fact_id for other, _ in others if other.fact_id != fact.fact_id]


def _holds(decision: Decision, judged: Fact, fact: Fact, source: Source) -> bool:
    is_same_source = source.version.version_id == decision.version_id
    if fact.fact_id == decision.fact_id:
        return is_same_source or source.passage(fact).hash == decision.passage_hash
    # An id also changes when something is inserted before its fact.
    is_same_fact = fact.quote == judged.quote and _shared_columns(fact, judged) == 1
    return is_same_fact and (is_same_source or source.passage(fact).hash == decision.passage_hash)


def _successor(decision: Decision, judged: Fact, source: Source) -> Fact | None:
    known = set(decision.lookalikes)
    others = [fact for fact in source.extracted(type(judged)) if fact.fact_id not in known]
    alike = list(_alike(judged, decision.passage_hash, others, source))
    best = max((likeness for _, likeness in alike), default=0.0)

    def misplacement(fact: Fact) -> tuple[bool, int]:
        passage = source.passage(fact)
        return passage.hash != decision.passage_hash, abs(passage.offset - decision.passage_offset)

    return min((fact for fact, likeness in alike if likeness == best), key=misplacement, default=None)


def _alike(fact: Fact, passage: str, others: Sequence[Fact], source: Source) -> Iterator[tuple[Fact, float]]:
    for other in others:
        if isinstance(fact, MentionRow | Pico):  # their quotes are a few words, which stand in many places
            if other.quote == fact.quote and (other.locator == fact.locator or source.passage(other).hash == passage):
                yield other, _shared_columns(fact, other)
        elif (columns := _shared_columns(fact, other)) >= _LIKE_COLUMNS and (
            words := ratio(fact.quote, other.quote) / 100
        ) >= _LIKE_QUOTE:
            yield other, columns + words


def _shared_columns(fact: Fact, other: Fact) -> float:
    pairs = [(getattr(fact, name), getattr(other, name)) for name in stated_fields(type(fact))]
    filled = [ours == theirs for ours, theirs in pairs if ours not in (None, []) or theirs not in (None, [])]
    return sum(filled) / len(filled) if filled else 1.0
