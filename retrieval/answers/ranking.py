"""Orders a label's sentences, and decides whether the best of them answers. `scripts/fit_answers.py` fits both."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from retrieval.answers.drugs import Label
from retrieval.answers.features import Candidate, Features, Matches, in_detail, match
from retrieval.answers.question import Question
from retrieval.answers.reading import Passage, Reading
from retrieval.answers.vocabulary import DATA

Reranking = Callable[[str, list[str]], list[float]]
Weights = dict[str, Features]

DETAILED = 60  # sentences
RERANKED = 12
_LONGEST_FRAME = 100  # characters shown to the reranker


class Ranked(NamedTuple):
    score: float
    candidate: Candidate


class Ranking(NamedTuple):
    label: Label
    reading: Reading
    question: Question
    matches: Matches
    ranked: list[Ranked]
    is_reranked: bool = False


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads((DATA / "weights.json").read_text("utf-8"))
    return weights


def rank(label: Label, reading: Reading, question: Question, weights: Weights) -> Ranking:
    matches = match(question, reading.passages)
    first = _ordered(matches.candidates, weights["words"])[:DETAILED]
    for _, candidate in first:
        candidate.features.update(in_detail(question, candidate.passage))
    return Ranking(label, reading, question, matches, _ordered([found for _, found in first], weights["words"]))


def rerank(ranking: Ranking, scores: Reranking, weights: Weights, limit: int = RERANKED) -> Ranking:
    best = [candidate for _, candidate in ranking.ranked[:limit]]
    # The question may use the brand and the sentence the generic name, so the model sees neither.
    names = sorted((name for name in ranking.label.names["names"] if ":" not in name), key=len, reverse=True)
    own = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
    # Each text opens with the stand-in, or "Store at 25°C" would lose to any sentence that names the drug.
    texts = [f"drug {own.sub('drug', readable(candidate.passage))}" for candidate in best]
    for candidate, logit in zip(best, scores(ranking.question.text, texts), strict=True):
        candidate.features["reranker"] = logit / 5
    return ranking._replace(ranked=_ordered(best, weights["reranked"]), is_reranked=True)


def readable(passage: Passage) -> str:
    return f"{passage.frame_lower[-_LONGEST_FRAME:]}: {passage.lower}".removeprefix(": ")


def evidence(ranking: Ranking) -> Features:
    """What speaks for and against the label answering at all."""
    terms, absent = ranking.question.terms, ranking.matches.absent
    best = [candidate.features for _, candidate in ranking.ranked[:3]]
    is_worded = len(terms) > len(absent)

    is_loose = all(topic.kind == "hint" for topic in ranking.question.topics)

    def most(name: str) -> float:
        return max(features.get(name, 0.0) for features in best)

    return {
        "constant": 1.0,
        "share of terms absent": len(absent) / (len(terms) or 1),
        "object absent": float(any(term.is_object for term in absent)),
        "rare word absent": float(any(term.is_specific for term in absent)),
        "subject absent": float(is_loose and any(term.is_object or term.is_specific for term in absent)),
        "name absent": float(any(term.is_named for term in absent)),
        "only hints found": float(bool(terms) and not is_worded and is_loose),
        "terms lacking": (1 - most("terms nearby")) * is_worded,
        "named terms lacking": min(features["named terms lacking"] for features in best),
        "off topic": 1 - most("on topic"),
        "in full": max(most("topic in full"), most("group in full"), most("hint in full")),
        "in section": max(
            most("topic section"), most("group section"), most("hint section"), not ranking.question.topics
        ),
        "reranker": most("reranker"),
    }


def confidence(ranking: Ranking, weights: Weights) -> float:
    """Log odds that the label answers."""
    return weighed(evidence(ranking), weights["answers reranked" if ranking.is_reranked else "answers"])


def weighed(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def _ordered(candidates: Sequence[Candidate], weights: Features) -> list[Ranked]:
    return sorted(
        (Ranked(weighed(found.features, weights), found) for found in candidates), key=lambda found: -found.score
    )
