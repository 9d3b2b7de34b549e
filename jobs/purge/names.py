"""The names that purged documents gave to the catalog, and the links that other documents made through them."""

from jobs.catalog import RECORDS, current_loads, update_catalog
from jobs.catalog.releases import all_releases
from jobs.purge.tables import among, among_pairs, delete_rows
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import STAGE_TABLES, from_arrow, record_schema
from schemas.catalog import ConceptAncestor, ConceptRow, LoadedTerm, VocabularyLoad
from schemas.home import Home
from schemas.ledger import LedgerEntry
from schemas.quality import Measurement

_NOT_OF_THE_CATALOG = ("parse", "chunk", "embed", "publish", "graph", "maintain")
_LINKED = [kind for kind in STAGE_TABLES if "concept_id" in record_schema(kind).names]
_LINKS = " UNION ALL ".join(
    f"SELECT version_id, attempt_id, concept_id FROM stored_{STAGE_TABLES[kind].name}" for kind in _LINKED
)
# A concept that was learned from a record has that record's name for it in its id.
_VANISHED = """
    CREATE TABLE vanished AS
    SELECT concept_id FROM stored_concepts WHERE {dropped} EXCEPT SELECT concept_id FROM concepts
"""
# Those parts of reports go whole, since a condition that named the concept would put it in the Delta log.
_MEASURED = """
    SELECT DISTINCT section, epoch_us(reported_at)::VARCHAR FROM stored_quality_figures, vanished
    WHERE list_contains(string_split(subject, ' '), concept_id)
"""
_OUTDATED = f"""
    WITH links AS (SELECT version_id, attempt_id FROM ({_LINKS}) SEMI JOIN vanished USING (concept_id)),
    attempts AS (
        SELECT version_id, attempt_id FROM stored_ledger SEMI JOIN links USING (version_id)
        WHERE contains(recipe, ' > link ')
        UNION SELECT * FROM links
    )
    SELECT attempt_id, version_id, version_id IN (SELECT version_id FROM current_versions)
    FROM attempts ANTI JOIN live_attempts USING (version_id, attempt_id)
"""


def forget_names(home: Home, lake: Lakehouse) -> None:
    """A learned name does not say where it came from, so all are learned again from the documents that are left."""
    if any(load.kind == RECORDS for load in current_loads(lake)):
        update_catalog(home)
    current, stored = current_loads(lake), from_arrow(VocabularyLoad, lake.scan(VocabularyLoad).to_table())
    loads = {load.attempt_id for load in stored if load.kind != RECORDS or load in current}
    releases = all_releases(lake)
    kept = [release.attempt_id for release in releases if loads.issuperset(release.loads)]
    dropped = f"NOT ({among('attempt_id', kept)})"
    if len(kept) < len(releases) and Views(lake).value(f"SELECT 1 FROM stored_concepts WHERE {dropped} LIMIT 1"):
        from jobs.pipeline import run_stages

        run_stages(home, None, _NOT_OF_THE_CATALOG)
        _forget_links(lake, dropped)
    for kind in (ConceptAncestor, ConceptRow):
        delete_rows(lake, kind, dropped)
    delete_rows(lake, LoadedTerm, f"NOT ({among('attempt_id', loads)})")


def _forget_links(lake: Lakehouse, dropped: str) -> None:
    """The rows by which these attempts are found go last, so that it can be resumed."""
    views = Views(lake, frugal=True)
    views.query(_VANISHED.format(dropped=dropped))
    measured = views.query(_MEASURED).fetchall()
    delete_rows(lake, Measurement, among_pairs("section", "CAST(CAST(reported_at AS BIGINT) AS VARCHAR)", measured))
    outdated = views.query(_OUTDATED).fetchall()
    # Of an old version they are still the winning attempts, whose rows `med verify` would miss.
    of_old_versions = (row[:2] for row in outdated if not row[2])
    delete_rows(lake, LedgerEntry, among_pairs("attempt_id", "version_id", of_old_versions))
    for kind in sorted(STAGE_TABLES, key=_LINKED.__contains__):
        delete_rows(lake, kind, among_pairs("attempt_id", "version_id", (row[:2] for row in outdated)))
