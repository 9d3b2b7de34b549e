"""Pseudo-relevance feedback: what the best passages so far have in common, as words and as a vector."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from math import hypot, log

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import Numbers, Scores
from retrieval.lexical import Sum, Term
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from retrieval.words import index_words

_PASSAGES = 5
_TERMS = 10
_SHARPNESS = 7  # a passage that scores a tenth less than the best counts half as much


def exemplars(numbers: Numbers, scores: Scores, works: NDArray[np.uint64]) -> dict[int, float]:
    """From a ranking, the best passage of each of the first works, with its say."""
    firsts: dict[int, int] = {}
    for place, work in enumerate(works.tolist()):
        firsts.setdefault(work, place)
        if len(firsts) == _PASSAGES:
            break
    chosen = list(firsts.values())
    says = np.exp(_SHARPNESS * (scores[chosen] / scores[0] - 1))
    return dict(zip(numbers[chosen].tolist(), says.tolist(), strict=True))


def shared_terms(chosen: Mapping[int, float], snapshot: Snapshot) -> Sum:
    chunks = list(snapshot.select("chunks", ("number", "start_char", "end_char"), number=list(chosen)))
    total = defaultdict[str, float](float)
    for chunk, weights in zip(chunks, snapshot.each(partial(_telling_words, snapshot), chunks), strict=True):
        say, length = chosen[chunk["number"]], hypot(*weights.values())
        for word, weight in weights.items() if length else ():
            total[word] += say * weight / length
    least = min(sorted(total.values())[-_TERMS:], default=0)
    best = sorted((-weight, word) for word, weight in total.items() if weight >= least)[:_TERMS]
    return Sum(tuple(Term("text", word, total[word]) for _, word in best if total[word] > 0))


def _telling_words(snapshot: Snapshot, chunk: Row) -> dict[str, float]:
    index = snapshot.chunk_index
    frequency, chunks = index.frequency("text"), index.size + 1
    words = Counter(index_words(snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])))
    return {
        word: count / (count + 1.2) * log(chunks / (found + 0.5))
        for word, count in words.items()
        if not word.isdigit() and (found := frequency(word))
    }


def closeness(chosen: Mapping[int, float], numbers: Numbers, snapshot: Snapshot) -> tuple[Numbers, Scores]:
    """Of each embedded chunk among the ascending `numbers` to the centre of the chosen."""
    numbers = numbers[snapshot.ranked.traits_of(numbers)["embedded"]]
    embedded = np.array(sorted(chosen))
    embedded = embedded[snapshot.ranked.traits_of(embedded)["embedded"]]
    if not len(embedded):
        return numbers, np.zeros(len(numbers), np.float32)
    centre = np.array([chosen[number] for number in embedded.tolist()], np.float32) @ snapshot.ranked.vectors(embedded)
    return numbers, snapshot.ranked.cosines(centre / (np.linalg.norm(centre) or 1), numbers)
