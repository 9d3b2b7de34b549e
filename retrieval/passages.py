"""Which of a document's chunks answers.

The words that found the document name its drug and condition, and recur all through it. What tells its passages apart
is the rest of the query, so within a document each part counts by how rare it is there.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.intents import intent_bits, section_bits
from retrieval.lexical import Condition, Keys
from retrieval.matches import OWN_FIELDS, match_of
from retrieval.planning import Part, Plan
from retrieval.retrievers import Retrievers
from retrieval.snapshot import Snapshot
from retrieval.vectors import Numbers, Scores
from retrieval.weights import Weights
from schemas.intents import Intent

_KINDS: tuple[Intent, ...] = ("pico", "endpoint", "adverse_event", "dose", "eligibility", "contraindication")
_SECTIONS = {kind: section_bits([kind]) for kind in _KINDS}


class Passages(NamedTuple):
    numbers: Numbers
    features: dict[str, NDArray[np.floating]]

    @property
    def specific(self) -> NDArray[np.bool_]:
        """Whether each has something of the query that the document's opening lacks."""
        return (self.features["words_beyond_title"] > 0) | (self.features["asked_for"] > 0)

    def likelihoods(self, weights: Weights) -> NDArray[np.float64]:
        """Of holding the answer, as a share of the likeliest's."""
        logits = sum((weight * self.features[name] for name, weight in weights.passage), np.zeros(len(self.numbers)))
        # Where the title has all that is asked, the reader wants to know what the document is.
        if (
            self.features["title_has_all"].any()
            and not self.specific.any()
            and (overview := self.features["early_in_pico"]).any()
        ):
            return np.asarray(np.eye(1, len(logits), int(overview.argmax()))[0])
        return np.asarray(np.exp(logits - logits.max()))


def passages_of(
    leads: Sequence[int],
    plan: Plan,
    snapshot: Snapshot,
    retrievers: Retrievers,
    conditions: Sequence[Condition],
    weights: Weights,
) -> Iterator[Passages]:
    """For each lead, the chunks of its document that meet the conditions."""
    ranked, index = snapshot.ranked, snapshot.chunk_index
    spans = [
        np.arange(traits["siblings"]) + lead - int(traits["place"])
        for lead, traits in zip(leads, ranked.traits_of(np.array(leads)), strict=True)
    ]
    numbers = np.sort(np.concatenate(spans))
    traits = ranked.traits_of(numbers)
    within = Keys(("doc_id",), frozenset(chunk["doc_id"] for chunk in snapshot.scan("chunks", number=leads)))

    def matching(part: Part) -> tuple[list[int], list[float]]:
        return index.best(match_of(part, OWN_FIELDS, weights), [*conditions, within], len(numbers))

    matched = np.zeros((len(plan.parts), len(numbers)))
    for row, (found, scores) in enumerate(
        retrievers.attempt("bm25", lambda: snapshot.each(matching, plan.parts)) or ()
    ):
        matched[row, numbers.searchsorted(found)] = scores
    passing = index.passing([*conditions, within]) if conditions else numbers
    is_finding = np.array([part.is_finding for part in plan.parts], bool)
    meanings = snapshot.each(partial(_by_meaning, snapshot, retrievers.vector), spans)
    for span, meaning in zip(spans, meanings, strict=True):
        places = numbers.searchsorted(span)
        served = traits["intents"][places]
        features = {**_by_words(matched[:, places], served, is_finding), "meaning": meaning, **_by_kind(served, plan)}
        kept = np.isin(span, passing) if conditions else slice(None)
        yield Passages(span[kept], {name: values[kept] for name, values in features.items()})


def _by_words(
    matched: NDArray[np.float64], served: NDArray[np.uint16], is_finding: NDArray[np.bool_]
) -> dict[str, NDArray[np.floating]]:
    has = matched > 0
    chunks = has.shape[1]
    rarity = np.log((chunks + 1) / (has.sum(axis=1) + 0.5)) / np.log(2 * chunks + 2)
    beyond_title = ~has[:, 0]
    beyond_summary = beyond_title & ~has[:, served & intent_bits(["pico"]) > 0].any(axis=1)
    strength, lists_events = np.sqrt(matched), served & _SECTIONS["adverse_event"] > 0

    def evidence(counts: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.asarray(np.log1p(counts @ strength))

    return {
        "words": evidence(np.ones(len(has))),
        "rare_words": evidence(rarity),
        "words_beyond_title": evidence(rarity * beyond_title),
        "words_beyond_summary": evidence(rarity * beyond_summary),
        "title_has_all": np.full(chunks, float(not beyond_title.any())),
        "any_word": np.sign(has.sum(axis=0) * 1.0),
        "event_named": evidence(rarity * beyond_title * is_finding) * lists_events,
        "event_words": evidence(rarity * beyond_summary) * lists_events,
    }


def _by_meaning(snapshot: Snapshot, vector: Scores | None, span: Numbers) -> NDArray[np.floating]:
    """Cosines in units of their spread, which suits any encoder."""
    if vector is None or not snapshot.ranked.traits_of(span)["embedded"].all():
        return np.zeros(len(span))
    cosines = snapshot.ranked.cosines(vector, span)
    return np.asarray((cosines - cosines.mean()) / (cosines.std() + 1e-6))


def _by_kind(served: NDArray[np.uint16], plan: Plan) -> dict[str, NDArray[np.floating]]:
    cued = plan.cued
    holds = served & np.array([intent_bits(cued), section_bits(cued), *_SECTIONS.values()], np.uint16)[:, None] > 0
    # Primary outcomes, the usual dose and the highlights come first in their sections.
    earliness = holds / holds.cumsum(axis=1).clip(1) ** 0.5
    features = {
        "asked_for": holds[0] * 1.0,
        "in_asked_section": holds[1] * 1.0,
    }
    features["overview"] = np.eye(1, len(served))[0] * holds[2]
    for kind, within, early in zip(_SECTIONS, holds[2:] * 1.0, earliness[2:], strict=True):
        features |= {
            f"in_{kind}": within,
            f"early_in_{kind}": early,
            f"asked_for_{kind}": early * (kind in plan.intents),
        }
    return features
