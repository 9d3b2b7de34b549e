"""Results on which a paper or label disagrees with the trial's registry record."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from briefing.agreement import Pairing, compare
from briefing.citations import Citations
from briefing.phrases import estimate
from briefing.sections.label_trials import effects_by_trial
from jobs.review.finding import Address
from jobs.review.queues.items import Item
from lakehouse.sql import Views
from retrieval.access import owner_access
from retrieval.opening import live_manifest, open_snapshot
from retrieval.rows import Row
from schemas.documents import LABEL_SOURCES
from schemas.home import Home

_SOUND = "FROM effects WHERE value IS NOT NULL AND len(flags) = 0"
_REGISTERED = f"SELECT study_id {_SOUND} AND starts_with(doc_id, 'ctgov:')"
_ACCOUNTS = f"""
    SELECT * {_SOUND} AND doc_id IN (
        SELECT doc_id FROM study_documents WHERE relation = 'reports' AND study_id IN ({_REGISTERED})
    )
    ORDER BY doc_id, start_char, fact_id
"""
_REGISTRY = (
    f"SELECT * {_SOUND} AND doc_id IN (SELECT 'ctgov:' || unnest(?::VARCHAR[])) ORDER BY doc_id, start_char, fact_id"
)


def conflicts(home: Home, views: Views) -> list[Item]:
    """The row that is queued is the paper's or label's: it was read from prose, and the registry's as data."""
    accounts = defaultdict(list)
    for study_id, rows in _accounts(home, views):
        if study_id:
            accounts[study_id].append(rows)
    pairs = [
        pair
        for study_id, registry in _runs(views.stream(_REGISTRY, [list(accounts)]), "study_id")
        for account in accounts[study_id]
        for pair in compare(registry, account)
        if pair.verdict != "agrees" and not pair.other["review"]
    ]
    pairs.sort(key=lambda pair: (pair.verdict != "differs", pair.registry["outcome_type"] != "primary"))
    return list({item.fact_id: item for item in map(_item, pairs)}.values())


def _accounts(home: Home, views: Views) -> Iterator[tuple[str | None, list[Row]]]:
    """A label reports several trials, and its published text says which table is of which."""
    cite = live_manifest(home) and Citations(snapshot := open_snapshot(home), owner_access(home.settings.licences.held))
    for doc_id, rows in _runs(views.stream(_ACCOUNTS), "doc_id"):
        if doc_id.partition(":")[0] not in LABEL_SOURCES:
            yield rows[0]["study_id"], rows
        elif cite and snapshot.rows("documents", doc_id=doc_id, version_id=rows[0]["version_id"]):
            yield from effects_by_trial(cite, rows)


def _runs(rows: Iterator[Row], column: str) -> Iterator[tuple[str, list[Row]]]:
    return ((key, list(run)) for key, run in groupby(rows, itemgetter(column)))


def _item(pair: Pairing) -> Item:
    registry, other, verdict = pair
    reason = f"{registry['study_id']} has {estimate(registry)}" + ", the other way round" * (verdict == "reversed")
    against = [Address("effects", registry["fact_id"], registry["doc_id"])]
    return Item("effects", other["fact_id"], other["doc_id"], other["quote"], reason, against)
