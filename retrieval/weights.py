"""The numbers that ranking turns on. `scripts/fit_search.py` fits them and writes `data/weights.json`."""

from functools import cache

import msgspec
from msgspec import Struct

from retrieval.words import DATA

WEIGHTS_FILE = DATA / "weights.json"


class Weights(Struct, frozen=True):
    # Of each retriever's scaled score. One with no weight is not run.
    bm25: float
    dense: float
    sparse: float
    term_feedback: float
    vector_feedback: float
    # What a passage gains, as a share of its score, by holding the kind of thing that is asked for
    intent: float
    # Of each field in BM25
    text: float
    rows: float
    title: float
    path: float
    facets: float
    names: float
    concepts: float
    classes: float
    subjects: float


@cache
def fitted_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)
