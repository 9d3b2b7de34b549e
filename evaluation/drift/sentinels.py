"""The same searches at every report. The registry says which trials they should find, so no gold set is needed."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from statistics import fmean, median

from evaluation.drift.measurements import query_file
from evaluation.rankings import Method, hits_by, ndcg
from lakehouse.sql import Views
from retrieval.opening import open_snapshot
from retrieval.search.weights import fitted_weights
from schemas.home import Home
from schemas.identity import digest
from schemas.quality import Measurement

DEPTH = 20
OVERLAP, NDCG, _SCORE = f"overlap of the first {DEPTH}", "nDCG@10 of its trials", "median score"


def sentinel_searches(
    home: Home, views: Views, last: Sequence[Measurement], label: Callable[[str], str], now: datetime
) -> list[Measurement]:
    measurement = partial(Measurement, section="search", reported_at=now)
    before = {each.subject: set(each.ids) for each in last if each.section == "search" and each.ids}
    snapshot, method, found = open_snapshot(home), Method("the sentinel searches", fitted_weights()), []
    for subject, trials in views.query(query_file("sentinels"), {"earlier": list(before)}).fetchall():
        if not (query := label(subject)):
            continue
        hits = hits_by(method, query, DEPTH, snapshot, home.settings)
        # By document, since a revised record has other chunks and is the same answer.
        ids = list(dict.fromkeys(digest(hit.doc_id) for hit in hits))
        score = median(hit.score for hit in hits) if hits else 0
        found.append(measurement(subject=subject, name=_SCORE, value=score, cases=len(hits), ids=ids))
        if earlier := before.get(subject):
            shared, either = earlier.intersection(ids), earlier.union(ids)
            found.append(measurement(subject=subject, name=OVERLAP, value=len(shared) / len(either), cases=len(either)))
        if trials:
            ranked = list(dict.fromkeys(hit.doc_id for hit in hits if hit.source == "ctgov"))
            found.append(
                measurement(subject=subject, name=NDCG, value=ndcg(ranked, dict.fromkeys(trials, 1)), cases=len(trials))
            )
    values = {name: [each.value for each in found if each.name == name] for name in (OVERLAP, NDCG, _SCORE)}
    means = [
        measurement(subject="all", name=name, value=fmean(held), cases=len(held))
        for name, held in values.items()
        if held
    ]
    return [*means, *found]
