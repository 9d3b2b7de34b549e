"""Publishes to OpenSearch: loads what changed as a revision that no reader sees, checks it, and moves the aliases."""

from collections.abc import Callable
from datetime import UTC, datetime

from jobs.catalog import open_catalog
from jobs.publish.changes import latest_encoder, recipe_of, take_fingerprints, watermark
from jobs.publish.coverage import count_coverage
from jobs.publish.history import find_deletions
from jobs.publish.local import take_catalog
from jobs.publish.opensearch.batches import discard, plan_batches
from jobs.publish.opensearch.counts import Counts, count_revision, is_whole
from jobs.publish.opensearch.generations import begin_generation, drop_all_but_live, make_live, refresh, tidy
from jobs.publish.opensearch.loading import Load, load_batches
from lakehouse.purges import read_purges
from lakehouse.sql import Views
from lakehouse.storage import open_storage
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from retrieval.manifest import LAYOUT, Manifest
from retrieval.opensearch.server import Server, connect
from retrieval.opensearch.states import Revision, State, catalog_copy, live_state
from schemas.errors import MedkgError, UsageError
from schemas.home import Home

_DIMENSIONS = """
    SELECT octet_length(vector) // 4 FROM embeddings
    WHERE version_id IN (SELECT version_id FROM live_attempts WHERE stage = 'embed' AND model = ?) LIMIT 1
"""


def publish_to_opensearch(home: Home, lake: Lakehouse, rebuild: bool) -> Manifest | None:
    server, catalog = connect(home.settings.snapshot), open_catalog(home)
    if live := _base(server, lake, rebuild):
        tidy(server, live.revision)
        wanted = watermark(Views(lake)), recipe_of(catalog), server.settings.shards
        is_current = (live.manifest.watermark, live.manifest.recipe, live.shards) == wanted
        if is_current and live.form.endswith(_last_purge(lake)):
            return None
    with open_storage(home.location).lock("snapshot/publish.lock") as confirm:
        state = _load(home, server, lake, catalog, _base(server, lake, rebuild), confirm)
        confirm()
        make_live(server, state)
    tidy(server, state.revision)
    return state.manifest


def refuse_anothers(home: Home) -> None:
    """A restored copy has its original's settings, and must not take over its snapshot unasked."""
    server = connect(home.settings.snapshot)
    _check_owner(server, live_state(server), home.lakehouse_uri)


def replace_generations(home: Home) -> None:
    """Leaves only a new one. Lucene keeps a deleted document in its segment, and no merge promises to drop it."""
    refuse_anothers(home)
    server = connect(home.settings.snapshot)
    publish_to_opensearch(home, Lakehouse(home.lakehouse_uri), rebuild=True)
    drop_all_but_live(server)


def _last_purge(lake: Lakehouse) -> str:
    """No generation outlives a purge, even one that was made under other settings and so did not reach this server."""
    return max((purge.requested_at.isoformat() for purge in read_purges(lake.storage)), default="")


def _base(server: Server, lake: Lakehouse, rebuild: bool) -> State | None:
    """The live state, if it can be built on."""
    if rebuild or not (live := live_state(server)):
        return None
    _check_owner(server, live, lake.uri)
    return live if is_whole(server, live) else None


def _check_owner(server: Server, live: State | None, lakehouse: str) -> None:
    if live and live.lakehouse != lakehouse:
        raise UsageError(
            f"the snapshot {server.settings.prefix} at {server.settings.url} is of {live.lakehouse}, not {lakehouse}; "
            "choose another snapshot.prefix, or replace it with `med stage publish --rebuild`"
        )


def _load(
    home: Home, server: Server, lake: Lakehouse, catalog: Catalog, live: State | None, confirm: Callable[[], None]
) -> State:
    views, published_at = Views(lake, frugal=True), datetime.now(UTC).isoformat(timespec="milliseconds")
    take_fingerprints(views)
    mark, recipe, encoder = watermark(views), recipe_of(catalog), latest_encoder(views)
    dimensions, shards = views.value(_DIMENSIONS, [encoder]), server.settings.shards
    form = repr((LAYOUT, lake.uri, recipe, encoder, dimensions, shards)) + _last_purge(lake)
    if live and live.form == form:
        revision = Revision(live.revision.generation, live.revision.number + 1)
    else:
        revision = begin_generation(server, form, dimensions, catalog)
    if not (copy := catalog_copy(home, catalog.path.name)).exists():
        take_catalog(catalog, copy.parent)
    confirm()
    numbers = plan_batches(server, views, revision)
    load_batches(Load(home, revision, catalog.path.name, encoder, published_at), numbers)
    confirm()
    counts = _checked(server, views, revision)
    manifest = Manifest(
        layout=LAYOUT,
        generation=f"{revision.generation}.{revision.number}",
        watermark=mark,
        published_at=published_at,
        chunks=counts.chunks,
        vectors=counts.vectors,
        encoder=encoder,
        catalog=catalog.path.name,
        recipe=recipe,
        layers=[],
        size=counts.entries,
        coverage=count_coverage(views),
        deletions=find_deletions(views, live.manifest if live else None),
    )
    return State(revision, manifest, form, shards, counts.trials, lake.uri, datetime.now(UTC))


def _checked(server: Server, views: Views, revision: Revision) -> Counts:
    refresh(server, revision)
    counts = count_revision(server, revision)
    for name, found, expected in (
        ("documents", counts.documents, views.value("SELECT count(*) FROM live_documents")),
        ("chunks", counts.chunks, views.value("SELECT count(*) FROM chunks")),
        ("entries", counts.entries, counts.stated_entries),
    ):
        if found != expected:
            discard(server, revision, kept=[])
            raise MedkgError(
                f"after the load, {server.settings.url} holds {found:,} {name} and not {expected:,}, so the snapshot "
                "before it stays live; run `med stage publish` again, and with --rebuild if this recurs"
            )
    return counts
