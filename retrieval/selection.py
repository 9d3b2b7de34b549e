"""Walks down the ranking, and chooses the passages that become hits."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.filters import tagged
from retrieval.fusion import Ranking, rank
from retrieval.intents import faceted_bits, intent_bits
from retrieval.lexical import Condition, Keys
from retrieval.planning import Plan
from retrieval.retrievers import DEPTH, Retrievers
from retrieval.snapshot import Snapshot
from retrieval.vectors import Mask
from retrieval.weights import Weights

NAMED_SCORE = 2.0  # above any fused score


class Choice(NamedTuple):
    number: int
    score: float
    ranking: Ranking
    is_named: bool = False


def choose(
    snapshot: Snapshot, retrievers: Retrievers, plan: Plan, conditions: tuple[Condition, ...], weights: Weights
) -> Iterator[Choice]:
    """Best first. A work comes again only for a kind of fact that is asked for, and that its earlier hits lack."""
    traits = snapshot.arrays.traits
    # Any passage may say who was given what, so that intent prefers none.
    intents = intent_bits([intent for intent in plan.intents if intent != "pico"])
    facets, shown = faceted_bits(plan.intents), dict[int, int]()

    def ranking(further: Sequence[Condition], feedback: bool) -> Ranking:
        allowed = cache(lambda: _allowed(snapshot, conditions, further))
        return rank(snapshot, retrievers, [*conditions, *further], allowed, intents, weights, feedback)

    for choice in _named(snapshot, plan, conditions, ranking):
        if (work := int(traits["work"][choice.number])) not in shown:
            shown[work] = int(traits["intents"][choice.number]) & facets
            yield choice
    # A long label can fill a retriever's list alone, so each further round asks again without the works seen.
    ceiling, found = 1.0, ranking((), True)
    while len(found.numbers):
        for place, (work, _, served, _) in enumerate(traits[found.numbers].tolist()):
            if work not in shown or served & facets & ~shown[work]:
                shown[work] = shown.get(work, 0) | served & facets
                yield Choice(int(found.numbers[place]), ceiling * float(found.scores[place]), found)
        if all(len(numbers) < DEPTH for numbers, _ in found.lists.values()):
            return
        ceiling *= float(found.scores[-1])
        found = ranking([tagged("work", shown, absent=True)], False)


def _named(
    snapshot: Snapshot,
    plan: Plan,
    conditions: tuple[Condition, ...],
    ranking: Callable[[Sequence[Condition], bool], Ranking],
) -> Iterator[Choice]:
    """For each document that an identifier names, its passage that best fits the query's other words, or its first."""
    for named in plan.identifiers:
        for doc_id in named.doc_ids:
            within = Keys(("doc_id",), frozenset([doc_id]))
            found = ranking([within], False)
            passing = snapshot.chunk_index.passing([*conditions, within])
            if passing:
                best = int(found.numbers[0]) if plan.asks_more and len(found.numbers) else min(passing)
                yield Choice(best, NAMED_SCORE, found, is_named=True)


def _allowed(snapshot: Snapshot, conditions: Sequence[Condition], further: Sequence[Condition]) -> Mask:
    """The embedded chunks that the word index lets pass. A filter is likely to come again, and is remembered."""
    allowed: Mask = snapshot.arrays.embedded
    for condition in conditions:
        bits = snapshot.remembered(condition, partial(_passing, snapshot, condition))
        allowed = allowed & np.unpackbits(bits, count=len(allowed)).view(bool)
    for condition in further:
        allowed = allowed & np.unpackbits(_passing(snapshot, condition), count=len(allowed)).view(bool)
    return allowed


def _passing(snapshot: Snapshot, condition: Condition) -> NDArray[np.uint8]:
    # What is ruled out is the shorter list.
    present = condition._replace(absent=False) if isinstance(condition, Keys) else condition
    mask = np.zeros(len(snapshot.arrays.live), bool)
    mask[snapshot.chunk_index.passing([present])] = True
    return np.packbits(mask if present == condition else ~mask)
