"""The numbers that ranking turns on. `scripts/fit_search.py` fits them and writes `data/weights.json`."""

from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from retrieval.words import DATA

WEIGHTS_FILE = DATA / "weights.json"


class Weights(Struct, frozen=True):
    # Of each retriever's scaled score. One with no weight is not run.
    bm25: float
    dense: float
    sparse: float
    term_feedback: float
    vector_feedback: float
    # A query with this many parts gets half that feedback: the more it says itself, the less the corpus can add.
    feedback_parts: float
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
    # The share that counts of a word's matches in further fields, and of a concept's under further names
    other_fields: float
    other_names: float
    other_words: float  # of a synonym or a long form, against the query's own words
    passage: tuple[tuple[str, float], ...]  # of each feature in choosing among one document's chunks

    def for_query(self, parts: int) -> "Weights":
        share = 1 / (1 + (parts / self.feedback_parts) ** 2)
        return replace(self, term_feedback=share * self.term_feedback, vector_feedback=share * self.vector_feedback)


@cache
def fitted_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)
