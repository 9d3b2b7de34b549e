"""Joins the retrievers' lists into one ranking of chunks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import Numbers, Scores
from retrieval.lexical import Condition
from retrieval.search.feedback import closeness, exemplars, shared_terms
from retrieval.search.retrievers import DEPTH, Found, Retrievers
from retrieval.search.weights import Weights
from retrieval.snapshot import Snapshot

_BY_VECTOR = ("dense", "vector_feedback")
_NEEDS_EMBEDDING = (*_BY_VECTOR, "sparse")
_LEAST = 0.001  # the scaled score of a list's last entry, so that a later round can rank below it


class Ranking(NamedTuple):
    numbers: Numbers
    scores: Scores  # from 0 to 1, descending
    traits: NDArray[np.void]
    lists: Mapping[str, Found]
    listed_scores: Scores  # a row for each chunk and a column for each list, with 0 where it is not in that list

    def components(self, place: int) -> dict[str, float]:
        return {
            name: round(score, 6) for name, score in zip(self.lists, self.listed_scores[place].tolist(), strict=True)
        }


def rank(
    snapshot: Snapshot,
    retrievers: Retrievers,
    conditions: Sequence[Condition],
    intents: int,
    weights: Weights,
    feedback: bool = True,
) -> Ranking:
    lists = dict(retrievers.retrieve(conditions))
    first = fuse(snapshot, lists, intents, weights)
    if not (feedback and len(first.numbers) and (weights.term_feedback or weights.vector_feedback)):
        return first
    chosen = exemplars(first.numbers, first.scores, first.traits["work"])
    pool = np.sort(first.numbers)
    if weights.term_feedback and (
        found := retrievers.failures.attempt(
            "term_feedback", lambda: retrievers.lexical(shared_terms(chosen, snapshot), conditions)
        )
    ):
        # With words alone, a hit must have one of the query's.
        known = slice(None) if "dense" in lists else np.isin(found[0], pool)
        lists["term_feedback"] = found[0][known], found[1][known]
        pool = _union([pool, found[0][known]])
    if weights.vector_feedback and "dense" in lists:
        lists["vector_feedback"] = closeness(chosen, pool, snapshot)
    return fuse(snapshot, lists, intents, weights)


def fuse(snapshot: Snapshot, lists: Mapping[str, Found], intents: int, weights: Weights) -> Ranking:
    """The weighted mean of the scaled scores. A chunk that is not embedded goes by its words alone."""
    numbers = _union([found for found, _ in lists.values()])
    traits = snapshot.ranked.traits_of(numbers)
    total, say = np.zeros(len(numbers)), np.zeros(len(numbers))
    listed_scores = np.zeros((len(numbers), len(lists)), np.float32)
    for column, (name, (found, scores)) in enumerate(lists.items()):
        if len(found):
            listed_scores[places := numbers.searchsorted(found), column] = scores
            total[places] += getattr(weights, name) * _scaled(scores, name in _BY_VECTOR)
            say += getattr(weights, name) * (traits["embedded"] if name in _NEEDS_EMBEDDING else 1)
    fused = (
        total / say * (1 + weights.intent * (traits["intents"] & intents > 0)) / (1 + weights.intent * bool(intents))
    )
    order = np.lexsort((traits["order"], -fused))
    return Ranking(numbers[order], fused[order], traits.take(order), lists, listed_scores.take(order, axis=0))


def _union(lists: Sequence[Numbers]) -> Numbers:
    """Ascending. For so few, `np.unique` takes several times as long."""
    numbers = np.sort(np.concatenate([[-1], *lists]))
    return np.asarray(numbers[1:][numbers[1:] != numbers[:-1]])


def _scaled(scores: Scores, by_vector: bool) -> Scores:
    """From the cut-off, at 0, to the best, at 1. A list of matching words that was not cut starts from no match."""
    best = np.sort(scores)[-DEPTH:]
    low = best[0] if by_vector or len(scores) >= DEPTH else np.float32(0)
    spread = best[-1] - low
    return np.maximum((scores - low) / spread, _LEAST) if spread > 0 else np.ones_like(scores)
