"""Fits `retrieval/answers/data/weights.json`: python -m scripts.fit_answers HOME QUESTIONS...

HOME holds the labels that the questions ask about.
"""

import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from evaluation.answers import GoldQuestion, read_questions
from inference.reranker import open_reranker
from retrieval.access import owner_access
from retrieval.answers.drugs import drugs_in, labels_for
from retrieval.answers.features import Features
from retrieval.answers.labels import is_possible, rankings
from retrieval.answers.ranking import Ranking, Reranking, Weights, evidence
from retrieval.answers.vocabulary import DATA
from retrieval.opening import open_snapshot
from retrieval.snapshot import Snapshot
from schemas.home import find_home

Choice = list[tuple[Features, bool]]  # the options, and which of them are right

# A few hundred questions cannot settle fifty weights, so each is drawn towards what a reader would guess.
RANKING_PRIOR = {
    **dict.fromkeys(
        ("terms nearby", "on topic", "topic said", "topic in full", "group said", "opens asked section"), 2.0
    ),
    **dict.fromkeys(
        (
            "terms",
            "all terms",
            "group in full",
            "hint said",
            "hint in full",
            "covers number",
            "states a dose",
            "opens group's section",
            "reranker",
        ),
        1.0,
    ),
    **{f"{kind} {where}": 0.7 for kind in ("topic", "group", "hint") for where in ("section", "first section")},
    **dict.fromkeys(
        (
            "named terms lacking",
            "in patient",
            "other group",
            "animals",
            "other number",
            "maximum unasked",
            "pointer",
            "footnote",
            "short",
        ),
        -1.0,
    ),
    **dict.fromkeys(("in package", "row without values", "adjustment unasked", "of adults", "group lacking"), -1.5),
}
ANSWERING_PRIOR = {
    "constant": 2.5,
    **dict.fromkeys(("name absent", "only hints found", "subject absent", "off topic"), -3.0),
    **dict.fromkeys(
        ("share of terms absent", "rare word absent", "object absent", "terms lacking", "named terms lacking"), -1.5
    ),
    **dict.fromkeys(("in full", "in section", "reranker"), 0.7),
}
_PULL = 1.5
_STEPS = 400


def fit_choices(choices: Sequence[Choice], prior: Features) -> Features:
    """A conditional logit that makes some right option likely, with a Gaussian prior."""
    choices = [choice for choice in choices if any(is_right for _, is_right in choice)]
    names = sorted({name for choice in choices for features, _ in choice for name in features} | set(prior))
    values = np.array([[features.get(name, 0.0) for name in names] for choice in choices for features, _ in choice])
    right = np.array([is_right for choice in choices for _, is_right in choice])
    owner = np.repeat(range(len(choices)), [len(choice) for choice in choices])
    start = np.array([prior.get(name, 0.0) for name in names])
    weights, momentum = start.copy(), np.zeros(len(names))
    for _ in range(_STEPS):
        odds = np.exp(values @ weights)
        wanted, expected = (part / np.bincount(owner, part)[owner] for part in (odds * right, odds))
        momentum = 0.9 * momentum + values.T @ (wanted - expected) - _PULL * (weights - start)
        weights += 0.5 / len(choices) * momentum
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def fit(snapshot: Snapshot, questions: Sequence[GoldQuestion], scores: Reranking) -> Weights:
    access = owner_access(())
    weights = {"words": RANKING_PRIOR, "reranked": RANKING_PRIOR}

    def ranked(reranking: Reranking | None) -> list[tuple[GoldQuestion, Ranking]]:
        found = []
        for gold in questions:
            labels, _ = labels_for(gold.question, drugs_in(gold.question, snapshot, access), snapshot)
            own = [label for label in labels if gold.set_id in (None, label.document["source_id"])]
            found += [(gold, each) for each in rankings(gold.question, [], own, snapshot, access, reranking, weights)]
        return [(gold, ranking) for gold, ranking in found if is_possible(ranking)]

    for sentences, labels, reranking in (("words", "answers", None), ("reranked", "answers reranked", scores)):
        weights[sentences] = fit_choices([_sentences(*pair) for pair in ranked(reranking)], RANKING_PRIOR)
        verdicts = [[(evidence(found), bool(gold.set_id)), ({}, not gold.set_id)] for gold, found in ranked(reranking)]
        weights[labels] = fit_choices(verdicts, ANSWERING_PRIOR)
    return weights


def _sentences(gold: GoldQuestion, ranking: Ranking) -> Choice:
    source_id = ranking.label.document["source_id"]
    return [(found.features, gold.is_answered_by(source_id, found.passage.unit.text)) for _, found in ranking.ranked]


def main(folder: str, *files: str) -> None:
    home = find_home(folder)
    reranker = open_reranker(home.settings.reranker)
    score = cache(lambda query, text: reranker.scores(query, [text])[0])
    questions = [question for file in files for question in read_questions(Path(file))]
    weights = fit(open_snapshot(home), questions, lambda query, texts: [score(query, each) for each in texts])
    (DATA / "weights.json").write_text(f"{json.dumps(weights, indent=1)}\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
