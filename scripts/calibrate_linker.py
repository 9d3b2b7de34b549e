"""Fits the weights of the linker's reasons on gold training files, and writes `ontology/data/link_weights.json`.

Give several compiled catalogs, so that the weights hold with and without the large vocabularies loaded.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np

from evaluation.link_verdicts import annotated_kinds, can_judge, is_right, judge, link_gold_spans
from evaluation.pubtator import read_pubtator
from ontology.catalog import Catalog
from ontology.linking.confidence import INTERCEPT, KIND_OF, WEIGHTS
from ontology.linking.linker import link
from ontology.linking.readings import CUSTOMARY, DEVELOPMENT_CODE

# A unit Gaussian prior on each weight keeps a rare reason from taking an extreme one.
_PRIOR_PRECISION = 1.0
_NEWTON_STEPS = 25
_UNWEIGHTED = {CUSTOMARY[0], DEVELOPMENT_CODE[0]}

Examples = Counter[tuple[tuple[str, ...], bool]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gold", type=Path, nargs="+", required=True, help="PubTator training files")
    parser.add_argument("--catalog", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    prose: Examples = Counter()
    field: Examples = Counter()
    for catalog in map(Catalog.open, options.catalog):
        for documents in map(read_pubtator, options.gold):
            kinds = annotated_kinds(documents)
            for document in documents:
                judged = judge(document, link(document.text, catalog, floor=0), kinds, catalog)
                prose.update((mention.reasons, right) for mention, right in judged if KIND_OF not in mention.reasons)
                for gold, best in zip(document.mentions, link_gold_spans(document, catalog), strict=True):
                    is_whole = best and len(best.quote) == gold.end_char - gold.start_char
                    if best and is_whole and KIND_OF not in best.reasons and can_judge(best, [gold], catalog):
                        field[best.reasons, is_right(best, gold, catalog)] += 1
    WEIGHTS.write_text(json.dumps({"prose": fit(prose), "field": fit(field)}, indent=2) + "\n")


def fit(examples: Examples) -> dict[str, float]:
    names = [INTERCEPT, *sorted({reason for reasons, _ in examples for reason in reasons} - _UNWEIGHTED)]
    features = np.array([[name == INTERCEPT or name in reasons for name in names] for reasons, _ in examples], float)
    right = np.array([is_it for _, is_it in examples], float)
    counts = np.array(list(examples.values()), float)
    weights = np.zeros(len(names))
    for _ in range(_NEWTON_STEPS):
        expected = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (counts * (right - expected)) - _PRIOR_PRECISION * weights
        curvature = (features.T * (counts * expected * (1 - expected))) @ features
        weights += np.linalg.solve(curvature + _PRIOR_PRECISION * np.eye(len(names)), gradient)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


if __name__ == "__main__":
    main()
