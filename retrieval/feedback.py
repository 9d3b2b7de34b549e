"""Pseudo-relevance feedback: what the best passages so far have in common, as words and as a vector."""

from collections import Counter
from collections.abc import Mapping
from math import hypot, log

import numpy as np

from retrieval.lexical import Sum, Term
from retrieval.snapshot import Snapshot
from retrieval.vectors import Numbers, Scores
from retrieval.words import index_words

_PASSAGES = 5
_TERMS = 10
_SHARPNESS = 7  # a passage that scores a tenth less than the best counts half as much


def exemplars(numbers: Numbers, scores: Scores, snapshot: Snapshot) -> dict[int, float]:
    """From a ranking, the best passage of each of the first works, with its say."""
    _, firsts = np.unique(snapshot.arrays.traits["work"][numbers], return_index=True)
    chosen = np.sort(firsts)[:_PASSAGES]
    says = np.exp(_SHARPNESS * (scores[chosen] / scores[0] - 1))
    return dict(zip(numbers[chosen].tolist(), says.tolist(), strict=True))


def shared_terms(chosen: Mapping[int, float], snapshot: Snapshot) -> Sum:
    index, total = snapshot.chunk_index, Counter[str]()
    for chunk in snapshot.scan("chunks", number=list(chosen)):
        words = Counter(index_words(snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])))
        weights = {
            word: count / (count + 1.2) * log((index.size + 1) / (found + 0.5))
            for word, count in words.items()
            if not word.isdigit() and (found := index.frequency("text", word))
        }
        if (length := hypot(*weights.values())) > 0:
            total.update({word: chosen[chunk["number"]] * weight / length for word, weight in weights.items()})
    best = sorted(total.items(), key=lambda item: (-item[1], item[0]))[:_TERMS]
    return Sum(tuple(Term("text", word, weight) for word, weight in best if weight > 0))


def closeness(chosen: Mapping[int, float], numbers: Numbers, snapshot: Snapshot) -> tuple[Numbers, Scores]:
    """Of each embedded chunk among the ascending `numbers` to the centre of the chosen."""
    numbers = numbers[snapshot.arrays.embedded[numbers]]
    vectors = snapshot.arrays.vectors(numbers)
    rows = {row: say for number, say in chosen.items() for row in np.flatnonzero(numbers == number)}
    centre = sum((say * vectors[row] for row, say in rows.items()), np.zeros(vectors.shape[1], np.float32))
    return numbers, np.vecdot(vectors, centre / (np.linalg.norm(centre) or 1))
