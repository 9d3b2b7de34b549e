"""Fits the weights of search, and writes retrieval/data/weights.json.

    python -m scripts.fit_search HOME NFCORPUS

HOME holds the embedded records that evaluation/gold/intents was made from. Only training splits are read.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from evaluation import beir, intent_queries
from evaluation.rankings import ndcg
from retrieval.access import owner_access
from retrieval.filters import work_key
from retrieval.opening import open_snapshot
from retrieval.search.planning import Plan, plan_query
from retrieval.search.retrievers import Retrievers
from retrieval.search.selection import Selection
from retrieval.search.weights import WEIGHTS_FILE, Weights, fitted_weights
from retrieval.snapshot import Snapshot
from schemas.home import Home
from schemas.settings import Settings

_TRAINING = Path(__file__).parents[1] / "evaluation" / "gold" / "intents" / "train.jsonl"
_SAMPLE = 400  # of NFCorpus's queries
# `bm25` and `text` set the scales. No sparse model could be tried, so `sparse` stays equal to `bm25`.
_UNFITTED = ("bm25", "text", "sparse", "passage")
_STEP = 1.6
_LEAST_GAIN = 0.001  # of nDCG@10; a smaller one is noise
_SHRINKAGE = 0.003


class Case(NamedTuple):
    snapshot: Snapshot
    plan: Plan
    gains: Mapping[str, int]  # by the work's key

    def selection(self, weights: Weights) -> Selection:
        return Selection(
            self.snapshot, Retrievers(self.snapshot, Settings(), self.plan, weights), self.plan, (), weights
        )

    def ndcg(self, weights: Weights) -> float:
        leads = islice(self.selection(weights).leads(), 10)
        return ndcg(
            list(map(str, self.snapshot.ranked.traits_of(np.array([lead.number for lead in leads], np.int64))["work"])),
            self.gains,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("nfcorpus", type=Path)
    options = parser.parse_args()
    home = Home(options.home.resolve())
    records, abstracts = open_snapshot(home), beir.indexed(options.nfcorpus, home)
    queries = intent_queries.read_queries(_TRAINING)
    sets = [
        [_case(records, query.query, {record.source_id: 1 for record in query.relevant}) for query in queries],
        [
            _case(abstracts, *query)
            for query in random.Random(0).sample(beir.read_queries(options.nfcorpus, "train"), _SAMPLE)
        ],
    ]
    weights = _ascend(
        fitted_weights(), cache(lambda tried: mean(mean(case.ndcg(tried) for case in cases) for cases in sets))
    )
    weights = replace(weights, passage=fit_passages(records, queries, weights))
    WEIGHTS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(weights)) + b"\n")


def _case(snapshot: Snapshot, query: str, gains: Mapping[str, int]) -> Case:
    documents = snapshot.scan("documents", source_id=list(gains))
    works = {str(work_key(document["work_id"])): gains[document["source_id"]] for document in documents}
    return Case(snapshot, plan_query(query, snapshot, owner_access(())), works)


def _ascend(weights: Weights, quality: Callable[[Weights], float]) -> Weights:
    """One weight at a time, up or down for as long as that gains."""
    for name in (name for name in Weights.__struct_fields__ if name not in _UNFITTED):
        for step in (_STEP, 1 / _STEP):
            while (
                quality(tried := replace(weights, **{name: round(getattr(weights, name) * step, 2)}))
                > quality(weights) + _LEAST_GAIN
            ):
                weights = tried
        print(f"{name} {getattr(weights, name)}: nDCG@10 {quality(weights):.4f}", flush=True)
    return weights


def fit_passages(
    snapshot: Snapshot, queries: Sequence[intent_queries.IntentQuery], weights: Weights
) -> tuple[tuple[str, float], ...]:
    """A softmax over each right document's chunks, which should put its mass on those that hold the answer."""
    examples = list(_examples(snapshot, queries, weights))
    names = list(examples[0][0])
    features = np.concatenate([np.column_stack(list(held.values())) for held, _ in examples])
    answers = np.concatenate([right for _, right in examples])
    example_of = np.repeat(np.arange(len(examples)), [len(right) for _, right in examples])
    fitted = np.zeros(len(names))
    for _ in range(3000):
        mass = np.exp(features @ fitted)
        given, wanted = (part / np.bincount(example_of, part)[example_of] for part in (mass, mass * answers))
        fitted += 0.3 * ((wanted - given) @ features / len(examples) - _SHRINKAGE * fitted)
    return tuple(zip(names, fitted.round(2).tolist(), strict=True))


def _examples(
    snapshot: Snapshot, queries: Sequence[intent_queries.IntentQuery], weights: Weights
) -> Iterator[tuple[Mapping[str, np.ndarray], list[bool]]]:
    for query in queries:
        selection = _case(snapshot, query.query, {}).selection(weights)
        for record in query.relevant:
            doc_id = snapshot.rows("documents", source_id=record.source_id)[0]["doc_id"]
            chunks, text = snapshot.rows("chunks", doc_id=doc_id), snapshot.text(doc_id)
            right = [any(words in text[at["start_char"] : at["end_char"]] for words in record.words) for at in chunks]
            if any(right):
                yield selection.passages([chunks[0]["number"]]).features, right


if __name__ == "__main__":
    main()
