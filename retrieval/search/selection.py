"""Walks down the ranking, and chooses the passages that become hits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import Numbers
from retrieval.filters import tagged
from retrieval.intents import facet_bits, intent_bits
from retrieval.lexical import Condition, Keys
from retrieval.search.fusion import Ranking, rank
from retrieval.search.passages import Passages, passages_of
from retrieval.search.planning import Plan
from retrieval.search.retrievers import DEPTH, Retrievers
from retrieval.search.weights import Weights
from retrieval.snapshot import Snapshot

NAMED_SCORE = 2.0  # above any fused score
_FIRST_BATCH, _BATCH = 10, 30  # works whose passages are compared in one pass over the index
# As shares of the likelihood of a document's best passage
_LIKELY = 0.02
_NEIGHBOUR = 0.3
# A work's further passage scores this share of its first, times this power of its likelihood.
_FURTHER = 0.8
_DAMPING = 0.25


class Choice(NamedTuple):
    number: int
    score: float
    components: dict[str, float]
    intents: int  # that the chunk can serve
    beside: tuple[int, ...] = ()  # the chunks next to it that are nearly as likely to answer


class Selection:
    """Iterates over one query's choices, best first."""

    def __init__(
        self, snapshot: Snapshot, retrievers: Retrievers, plan: Plan, conditions: Sequence[Condition], weights: Weights
    ) -> None:
        self._snapshot, self._retrievers, self._plan = snapshot, retrievers, plan
        self._conditions, self._weights = conditions, weights.for_query(len(plan.parts))

    def __iter__(self) -> Iterator[Choice]:
        leads, waiting, size = self.leads(), list[Choice](), _FIRST_BATCH
        while batch := list(islice(leads, size)):
            size = _BATCH
            numbers = np.array([lead.number for lead in batch])
            long = numbers[self._traits(numbers, "siblings") > 1].tolist()
            likely = self._likely(long) if long else {}
            for lead in batch:
                while waiting and waiting[-1].score > lead.score:
                    yield waiting.pop()
                best, *further = self._within(lead, likely[lead.number]) if lead.number in likely else [lead]
                waiting = sorted([*further, *waiting], key=attrgetter("score"))
                yield best
        yield from reversed(waiting)

    def leads(self) -> Iterator[Choice]:
        """Each work's best chunk by the fused score, after the documents that identifiers name."""
        seen: set[int] = set()
        for lead in self._named():
            if (work := int(self._traits([lead.number], "work")[0])) not in seen:
                seen.add(work)
                yield lead
        # A long label can fill a retriever's list alone, so each further round asks again without the works seen.
        ceiling, found = 1.0, self._ranking((), feedback=True)
        while len(found.numbers):
            served = found.traits["intents"]
            for place, work in enumerate(found.traits["work"].tolist()):
                if work not in seen:
                    seen.add(work)
                    number, score = int(found.numbers[place]), ceiling * float(found.scores[place])
                    yield Choice(number, score, found.components(place), int(served[place]))
            if all(len(numbers) < DEPTH for numbers, _ in found.lists.values()):
                return
            ceiling *= float(found.scores[-1])
            found = self._ranking([tagged("work", seen, absent=True)])

    def passages(self, leads: Sequence[int]) -> Passages:
        return passages_of(leads, self._plan, self._snapshot, self._retrievers, self._conditions, self._weights)

    def _traits(self, numbers: Numbers | Sequence[int], name: str) -> NDArray[np.integer]:
        return self._snapshot.ranked.traits_of(np.asarray(numbers, np.int64))[name]

    def _named(self) -> Iterator[Choice]:
        for doc_id in (doc_id for named in self._plan.identifiers for doc_id in named.doc_ids):
            within = Keys(("doc_id",), frozenset([doc_id]))
            if passing := self._snapshot.chunk_index.passing([*self._conditions, within]):
                (intents,) = self._traits([min(passing)], "intents").tolist()
                yield Choice(min(passing), NAMED_SCORE, {"identifier": 1.0}, intents)

    def _likely(self, leads: Sequence[int]) -> dict[int, dict[int, float]]:
        """For each lead, the likelihoods of its document's chunks that may answer, the highest first."""
        passages, likely = self.passages(leads), defaultdict[int, dict[int, float]](dict)
        likelihoods = passages.likelihoods(self._weights)
        enough = np.flatnonzero(likelihoods >= np.where(passages.specific, _LIKELY, _NEIGHBOUR))
        order = enough[np.argsort(-likelihoods[enough], kind="stable")]
        columns = (column[order].tolist() for column in (passages.leads, passages.numbers, likelihoods))
        for lead, number, likelihood in zip(*columns, strict=True):
            likely[lead][number] = likelihood
        return likely

    def _within(self, lead: Choice, likely: Mapping[int, float]) -> Iterator[Choice]:
        """The likeliest passage; then any that may answer too, and whose facets differ from those of each before."""
        if "identifier" in lead.components and not self._plan.asks_more:
            yield lead
            return
        served, shown = self._traits(list(likely), "intents").tolist(), set[int]()
        for place, (number, likelihood) in enumerate(likely.items()):
            facets = served[place] & facet_bits()
            if not place or (facets and facets not in shown):
                shown.add(facets)
                beside = tuple(
                    near for near in (number - 1, number + 1) if likely.get(near, 0) >= _NEIGHBOUR * likelihood
                )
                score = min(lead.score, 1) * _FURTHER * likelihood**_DAMPING if place else lead.score
                yield Choice(number, score, lead.components | {"passage": round(likelihood, 6)}, served[place], beside)

    def _ranking(self, further: Sequence[Condition], feedback: bool = False) -> Ranking:
        intents = intent_bits(self._plan.cued)
        return rank(self._snapshot, self._retrievers, [*self._conditions, *further], intents, self._weights, feedback)
