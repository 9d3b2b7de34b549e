"""Search on the home's own records, by intent. A hit counts if it is from a listed work and holds the answer."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from evaluation.figures import Figure, ratio
from evaluation.gold_files import gold_records
from evaluation.rankings import Method, hits_by, methods, ndcg
from retrieval.opening import open_snapshot
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError
from schemas.home import Home
from schemas.settings import Settings

_DEPTH = 20


class Relevant(Struct):
    source_id: str
    words: list[str]  # any of them


class IntentQuery(Struct):
    intent: str
    query: str
    relevant: list[Relevant]


def score(path: Path, home: Home) -> list[Figure]:
    queries, snapshot = read_queries(path), open_snapshot(home)
    figures = []
    for method in methods(snapshot, home.settings):
        groups = defaultdict(list)
        for query in queries:
            result = judged(method, query, snapshot, home.settings)
            for group in ("all", query.intent):
                groups[group].append(result)
        figures += [
            Figure(f"{group}: {measure}, {method.name}", ratio(sum(values), len(results)), len(results))
            for group, results in groups.items()
            for measure, values in zip(
                (f"Recall@{_DEPTH}", "nDCG@10", f"Recall@{_DEPTH} of records"), zip(*results, strict=True), strict=True
            )
            if group == "all" or method.name in ("fused", "BM25 of the words")
        ]
    return sorted(figures, key=lambda figure: figure.name.partition(",")[0])


def read_queries(path: Path) -> list[IntentQuery]:
    return gold_records(path, IntentQuery, "queries")


def judged(method: Method, query: IntentQuery, snapshot: Snapshot, settings: Settings) -> tuple[float, ...]:
    """Its recall and its nDCG; then its recall if any passage of a right work would do."""
    answers: defaultdict[str, list[str]] = defaultdict(list)
    for record in query.relevant:
        if not (documents := snapshot.rows("documents", source_id=record.source_id)):
            raise UsageError(f"the home lacks {record.source_id}; run the records that the queries were made from")
        answers[documents[0]["work_id"]] += record.words
    hits = hits_by(method, query.query, _DEPTH, snapshot, settings)
    ranked = [hit.work_id if any(words in hit.quote for words in answers.get(hit.work_id, ())) else "" for hit in hits]
    passages, works = (len(answers.keys() & found) / len(answers) for found in (ranked, [hit.work_id for hit in hits]))
    return passages, ndcg(ranked, dict.fromkeys(answers, 1)), works
