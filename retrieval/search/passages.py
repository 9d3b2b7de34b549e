"""Which of a document's chunks answers.

The words that found the document name its drug and condition, and recur all through it. What tells its passages apart
is the rest of the query, so within a document each part counts by how rare it is there.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import Numbers, Scores
from retrieval.intents import intent_bits, section_bits
from retrieval.lexical import Condition, Keys
from retrieval.search.matches import OWN_FIELDS, match_of
from retrieval.search.planning import Part, Plan
from retrieval.search.retrievers import Retrievers
from retrieval.search.runs import Runs
from retrieval.search.weights import Weights
from retrieval.snapshot import Snapshot
from schemas.intents import Intent

_KINDS: tuple[Intent, ...] = ("pico", "endpoint", "adverse_event", "dose", "eligibility", "contraindication")
_SECTIONS = {kind: section_bits([kind]) for kind in _KINDS}
_SUMMARY = intent_bits(["pico"])

Features = dict[str, NDArray[Any]]


class Passages(NamedTuple):
    """The chunks of several documents, in the order of their numbers."""

    numbers: Numbers
    leads: Numbers  # the chunk by which the document of each was found
    features: Features

    @property
    def specific(self) -> NDArray[np.bool_]:
        """Whether each has something of the query that the document's opening lacks."""
        return (self.features["words_beyond_title"] > 0) | (self.features["asked_for"] > 0)

    def likelihoods(self, weights: Weights) -> NDArray[np.float64]:
        """Of holding the answer, as a share of the likeliest's in the same document."""
        documents, overview = Runs(self.leads), self.features["early_in_pico"]
        names, factors = zip(*weights.passage, strict=True)
        # Not a matrix product, which may round equal chunks differently.
        logits = (np.array([self.features[name] for name in names]) * np.array(factors)[:, None]).sum(axis=0)
        # Where the title has all that is asked, the reader wants to know what the document is.
        earliest = documents.highest(overview)
        wants_overview = self.features["title_has_all"] & ~documents.highest(self.specific) & (earliest > 0)
        return np.asarray(np.where(wants_overview, overview == earliest, np.exp(logits - documents.highest(logits))))


def passages_of(
    leads: Sequence[int],
    plan: Plan,
    snapshot: Snapshot,
    retrievers: Retrievers,
    conditions: Sequence[Condition],
    weights: Weights,
) -> Passages:
    """The chunks of the leads' documents that meet the conditions."""
    ranked, index, ordered = snapshot.ranked, snapshot.chunk_index, np.sort(leads)
    own = ranked.traits_of(ordered)
    spans = zip((ordered - own["place"]).tolist(), own["siblings"].tolist(), strict=True)
    numbers = np.concatenate([np.arange(first, first + size) for first, size in spans])
    lead_of, traits = ordered.repeat(own["siblings"]), ranked.traits_of(numbers)
    within = Keys(
        ("doc_id",), frozenset(chunk["doc_id"] for chunk in snapshot.select("chunks", ["number"], number=leads))
    )

    def matching(part: Part) -> tuple[list[int], list[float]]:
        return index.best(match_of(part, OWN_FIELDS, weights), [*conditions, within], len(numbers))

    matched = np.zeros((len(plan.parts), len(numbers)))
    for row, (found, scores) in enumerate(
        retrievers.failures.attempt("bm25", lambda: snapshot.each(matching, plan.parts)) or ()
    ):
        matched[row, numbers.searchsorted(found)] = scores
    documents = Runs(lead_of)
    features = {
        **_by_words(matched, traits["intents"], plan, documents),
        "meaning": _by_meaning(snapshot, retrievers.vector, numbers, traits["embedded"], documents),
        **_by_kind(traits, plan, documents),
    }
    if not conditions:
        return Passages(numbers, lead_of, features)
    kept = np.isin(numbers, index.passing([*conditions, within]))
    return Passages(numbers[kept], lead_of[kept], {name: values[kept] for name, values in features.items()})


def _by_words(matched: NDArray[np.float64], served: NDArray[np.uint16], plan: Plan, documents: Runs) -> Features:
    """`matched` has a row for each part of the query."""
    has, strength = matched > 0, np.sqrt(matched)
    rare = strength * np.log((documents.sizes + 1) / (documents.total(has) + 0.5)) / np.log(2 * documents.sizes + 2)
    in_title = documents.first(has)
    beyond_title = rare * ~in_title
    beyond_summary = beyond_title * ~documents.highest(has & (served & _SUMMARY > 0))
    findings = np.array([part.is_finding for part in plan.parts], bool)
    lists_events = served & _SECTIONS["adverse_event"] > 0

    def evidence(by_part: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.asarray(np.log1p(by_part.sum(axis=0)))

    return {
        "words": evidence(strength),
        "rare_words": evidence(rare),
        "words_beyond_title": evidence(beyond_title),
        "words_beyond_summary": evidence(beyond_summary),
        "title_has_all": np.asarray(in_title.all(axis=0)),
        "any_word": np.asarray(has.any(axis=0)),
        "event_named": evidence(beyond_title[findings]) * lists_events,
        "event_words": evidence(beyond_summary) * lists_events,
    }


def _by_meaning(
    snapshot: Snapshot, vector: Scores | None, numbers: Numbers, embedded: NDArray[np.bool_], documents: Runs
) -> NDArray[np.floating]:
    """Cosines in units of their spread, which suits any encoder. A document that is partly embedded has none."""
    cosines, is_whole = np.zeros(len(numbers)), ~documents.highest(~embedded)
    if vector is not None and is_whole.any():
        cosines[is_whole] = snapshot.ranked.cosines(vector, numbers[is_whole])
    deviations = cosines - documents.total(cosines) / documents.sizes
    return np.asarray(deviations / (np.sqrt(documents.total(deviations**2) / documents.sizes) + 1e-6))


def _by_kind(traits: NDArray[np.void], plan: Plan, documents: Runs) -> Features:
    bits = np.array([intent_bits(plan.cued), section_bits(plan.cued), *_SECTIONS.values()], np.uint16)
    holds = traits["intents"] & bits[:, None] > 0
    # Primary outcomes, the usual dose and the highlights come first in their sections.
    earliness = holds[2:] / np.sqrt(np.maximum(documents.count_so_far(holds[2:]), 1))
    features = {"asked_for": holds[0], "in_asked_section": holds[1], "overview": holds[2] & (traits["place"] == 0)}
    for kind, within, early in zip(_SECTIONS, holds[2:], earliness, strict=True):
        features |= {
            f"in_{kind}": within,
            f"early_in_{kind}": early,
            f"asked_for_{kind}": early * (kind in plan.intents),
        }
    return features
