"""A purge from start to finish. Every step can be done again, so one that was cut short is resumed by repeating it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from msgspec import Struct, structs

from jobs.backup.sets import tell_backups
from jobs.purge.caches import note_purges
from jobs.purge.finding import Finding, find_documents
from jobs.purge.names import forget_names
from jobs.purge.tables import delete_documents, erase_replaced_files
from jobs.rebuild import drop_old_catalogs, replace_snapshot
from lakehouse.purges import read_purges, record_purges, standing_purges
from lakehouse.sql import Views
from lakehouse.storage import BucketStorage, open_storage
from lakehouse.store import Lakehouse
from lakehouse.turns import alone
from retrieval.opening import whereabouts
from schemas.custody import Purge
from schemas.errors import MedkgError, UsageError
from schemas.home import Home

_LIKE = "SELECT DISTINCT doc_id FROM stored_ledger WHERE lower($id) IN (lower(source_id), lower(doc_id)) ORDER BY 1"


class PurgeReport(Struct):
    done: bool  # or only shown
    documents: list[Finding]
    projections: list[str] = []  # where the snapshot and the graph were cleared
    backups: list[str] = []  # the sets that have a backup from before
    backups_not_told: list[str] = []  # why not


def preview(home: Home, doc_ids: Collection[str]) -> PurgeReport:
    return PurgeReport(False, _findings(home, Lakehouse(home.lakehouse_uri), doc_ids))


def purge(home: Home, doc_ids: Collection[str], reason: str | None = None) -> PurgeReport:
    """Also finishes those that were cut short. One that is repeated is done again, under the settings of now."""
    with _alone_with(home) as lake:
        unfinished = [each.doc_id for each in standing_purges(lake.storage) if not each.finished_at]
        findings = _findings(home, lake, dict.fromkeys([*doc_ids, *unfinished]))
        for finding in findings:
            finding.purge.reason = finding.purge.reason or (reason if finding.purge.doc_id in doc_ids else None)
        if not findings:
            return PurgeReport(True, [])
        if isinstance(lake.storage, BucketStorage):
            _check_versions_are_listed(lake.storage)
        begin(lake, [each.purge for each in findings])
        tell_backups(home, read_purges(lake.storage))
        finish(home, lake)
        recorded = {each.doc_id: each for each in standing_purges(lake.storage)}
        for finding in findings:
            finding.purge.finished_at = recorded[finding.purge.doc_id].finished_at
        projections = list(filter(None, [whereabouts(home), home.settings.graph.uri]))
        return PurgeReport(True, findings, projections, *tell_backups(home, read_purges(lake.storage)))


def lift(home: Home, doc_ids: Collection[str]) -> list[str]:
    """Lets them be stored again. Returns why any set of backups could not be told."""
    with _alone_with(home) as lake:
        standing = {each.doc_id: each for each in standing_purges(lake.storage)}
        for doc_id in doc_ids:
            if doc_id not in standing:
                raise UsageError(f"no purge keeps {doc_id} out; `med purge --list` shows those that stand")
            if not standing[doc_id].finished_at:
                raise MedkgError(f"the purge of {doc_id} did not finish; first run `med purge --resume`")
        now = datetime.now(UTC)
        record_purges(lake.storage, (structs.replace(standing[doc_id], lifted_at=now) for doc_id in doc_ids))
        return tell_backups(home, read_purges(lake.storage))[1]


def begin(lake: Lakehouse, purges: Collection[Purge]) -> None:
    """After this, no view shows them."""
    first_counts = {each.doc_id: each.rows for each in standing_purges(lake.storage)}
    record_purges(
        lake.storage,
        (structs.replace(each, finished_at=None, rows=first_counts.get(each.doc_id) or each.rows) for each in purges),
    )
    delete_documents(lake, purges)


def finish(home: Home, lake: Lakehouse) -> None:
    """The files go before the servers are asked for anything, since one may be down."""
    try:
        forget_names(home, lake)
        drop_old_catalogs(home)
        erase_replaced_files(lake)
        for folder in ("lakehouse", "catalog"):
            open_storage(home.location).erase_old_versions(folder)
        replace_snapshot(home)
        if home.settings.graph.uri:
            from jobs.graph import load_graph

            load_graph(home, "recheck")
    except (MedkgError, OSError) as error:
        raise MedkgError(f"{error}. The purge is not finished until `med purge --resume` succeeds") from error
    now, standing = datetime.now(UTC), standing_purges(lake.storage)
    lake.confirm()
    record_purges(lake.storage, (structs.replace(each, finished_at=each.finished_at or now) for each in standing))
    note_purges(home)


@contextmanager
def _alone_with(home: Home) -> Iterator[Lakehouse]:
    if not Lakehouse(home.lakehouse_uri).exists:
        raise UsageError(f"{home.location} holds nothing; name the home with --home")
    with alone(home.location) as confirm:
        yield Lakehouse(home.lakehouse_uri, confirm)


def _findings(home: Home, lake: Lakehouse, doc_ids: Collection[str]) -> list[Finding]:
    findings = find_documents(lake, doc_ids, home.settings.limits) if doc_ids else []
    recorded = {each.doc_id for each in standing_purges(lake.storage)}
    for found in findings:
        if not found.purge.rows and (doc_id := found.purge.doc_id) not in recorded:
            like = [other for (other,) in Views(lake).query(_LIKE, {"id": doc_id}).fetchall()]
            advice = f"did you mean {' or '.join(like)}?" if like else "the view `ledger` lists every doc_id"
            raise UsageError(f"{home.location} has no document {doc_id}, so nothing was purged; {advice}")
    return findings


def _check_versions_are_listed(bucket: BucketStorage) -> None:
    """The keys of a nightly run lack the right on purpose. Better to learn that before anything has gone."""
    try:
        bucket.old_versions("ledger/_delta_log/none")
    except MedkgError as error:
        raise MedkgError(f"{error}. A purge also needs s3:ListBucketVersions and s3:DeleteObjectVersion") from error
