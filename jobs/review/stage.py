"""The stage `review`: writes what the decisions come to, for the documents that have any."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from importlib import resources

from jobs.catalog import open_catalog
from jobs.review.documents import live_versions, read_sources
from jobs.stage import Batch
from lakehouse.batches import Work
from lakehouse.ledger import Activity, Outcome, Version, commit
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import from_arrow
from schemas.home import Home
from schemas.review import REVIEW_STAGE, Decision

_STEP = f"{REVIEW_STAGE} 1"  # raised whenever the same decisions would give other rows
_BATCH_CHARACTERS = 5_000_000


def apply_decisions(home: Home) -> dict[str, int]:
    if (lake := Lakehouse(home.lakehouse_uri)).open(Decision) is None:
        return {}
    counts: Counter[str] = Counter()
    # The latest attempt wins, so one that read fewer decisions must not finish later.
    with lake.storage.lock("review.lock") as confirm:
        lake = Lakehouse(home.lakehouse_uri, confirm)
        views = Views(lake, frugal=True)
        for work in _pending(views):
            outcomes = _review(home, lake, views, work)
            commit(lake, Activity(REVIEW_STAGE, f"{work.recipe} > {_STEP}"), outcomes, home.settings.maintenance.grace)
            counts.update("dead letters" if outcome.failure else "documents" for outcome in outcomes)
    return dict(counts)


def decisions_on(lake: Lakehouse, doc_ids: Collection[str]) -> defaultdict[str, list[Decision]]:
    found = defaultdict(list)
    for decision in from_arrow(Decision, lake.scan(Decision, doc_id=doc_ids).to_table()):
        found[decision.doc_id].append(decision)
    return found


def _pending(views: Views) -> Iterator[Work]:
    sql = resources.files("jobs.review").joinpath("pending.sql").read_text("utf-8")
    work, size = None, 0
    for row in list(views.stream(sql, {"step": _STEP})):
        recipe = row.pop("recipe")
        if work is None or work.recipe != recipe or size >= _BATCH_CHARACTERS:
            if work:
                yield work
            work, size = Work(recipe, [], {}, {}), 0
        work.versions.append(Version(**row))
        size += row["size"]
    if work:
        yield work


def _review(home: Home, lake: Lakehouse, views: Views, work: Work) -> list[Outcome]:
    from jobs.review.outcomes import reviewed_rows  # with the grammars, which a run without decisions is spared

    doc_ids = [version.doc_id or "" for version in work.versions]
    sources = {source.version.version_id: source for source in read_sources(lake, live_versions(views, doc_ids))}
    decisions, catalog = decisions_on(lake, doc_ids), open_catalog(home)
    return Batch(home, work).each(
        lambda version: reviewed_rows(sources[version.version_id], decisions[version.doc_id or ""], catalog)
    )
