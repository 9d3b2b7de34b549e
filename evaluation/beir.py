"""Search on a set in BEIR's form, whose corpus is run into a home of its own under `evaluation/` in the home."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec

from evaluation.figures import Figure, ratio
from evaluation.rankings import Method, hits_by, methods, ndcg
from jobs.pipeline import run
from ontology.vocabularies.files import open_text
from retrieval.opening import open_snapshot
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError, UsageError
from schemas.graph import GraphSettings
from schemas.home import Home
from schemas.settings import Settings
from schemas.snapshot import SnapshotSettings


class JudgedQuery(NamedTuple):
    text: str
    gains: dict[str, int]


def score(path: Path, home: Home) -> list[Figure]:
    split = "dev" if any(path.glob("qrels-dev.tsv*")) else "train"
    queries, snapshot = read_queries(path, split), indexed(path, home)
    return [
        Figure(f"{split} nDCG@10, {method.name}", mean_ndcg(method, queries, snapshot, home.settings), len(queries))
        for method in methods(snapshot, home.settings)
    ]


def mean_ndcg(method: Method, queries: list[JudgedQuery], snapshot: Snapshot, settings: Settings) -> float:
    found = ([hit.source_id for hit in hits_by(method, query.text, 10, snapshot, settings)] for query in queries)
    return ratio(sum(ndcg(ranked, query.gains) for ranked, query in zip(found, queries, strict=True)), len(queries))


def indexed(path: Path, home: Home) -> Snapshot:
    # With the caller's servers, the corpus would take the place of the live snapshot and graph.
    settings = msgspec.structs.replace(home.settings, snapshot=SnapshotSettings(), graph=GraphSettings())
    own = Home(home.folder / "evaluation" / path.resolve().name, settings)
    if errors := run(own, [_file(path, "corpus.jsonl")]).errors:
        raise MedkgError(errors[0])
    return open_snapshot(own)


def read_queries(path: Path, split: str) -> list[JudgedQuery]:
    gains: defaultdict[str, dict[str, int]] = defaultdict(dict)
    try:
        for row in csv.DictReader(_lines(_file(path, f"qrels-{split}.tsv")), delimiter="\t"):
            if gain := int(row["score"]):
                gains[row["query-id"]][row["corpus-id"]] = gain
        queries = map(msgspec.json.decode, _lines(_file(path, f"queries-{split}.jsonl")))
        found = [JudgedQuery(query["text"], gains[key]) for query in queries if (key := str(query["_id"])) in gains]
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"the queries or judgements in {path} are not in BEIR's form ({error!r})") from error
    if not found:
        raise UsageError(f"no query in {path} has a judgement; `_id` and `query-id` must be the same ids")
    return found


def _file(path: Path, name: str) -> Path:
    if not (found := sorted(path.glob(f"{name}*"))):
        raise UsageError(f"{path} has no {name} or {name}.gz")
    return found[0]


def _lines(file: Path) -> list[str]:
    with open_text(file) as stream:
        return [line for line in stream if line.strip()]
