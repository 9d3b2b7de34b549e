"""What a home holds and what is left to do."""

from msgspec import Struct

from jobs.assist import pending_assists
from jobs.catalog.releases import current_release
from jobs.link import link_model
from jobs.pdf.gate import waiting
from jobs.pipeline import DOCUMENT_STAGES
from jobs.publish import watermark
from lakehouse.batches import Shard, pending_work
from lakehouse.sql import Views
from lakehouse.store import FORMAT_VERSION, Lakehouse
from lakehouse.tables import FACT_VIEWS
from retrieval.manifest import Manifest
from retrieval.opening import live_manifest
from schemas.home import Home

_COUNTED = ("chunks", "studies", *FACT_VIEWS)
_FAILED_FETCHES = """
    SELECT source, last(error ORDER BY updated_at) FROM fetch_runs
    GROUP BY source HAVING last(status ORDER BY updated_at) = 'failed' ORDER BY source
"""


class Status(Struct):
    home: str
    format_version: int | None
    documents: dict[str, int]
    rows: dict[str, int]
    pending: dict[str, int]
    dead_letters: int
    open_letters: int
    pdfs: dict[str, int]  # by where they stand at the gate
    pdfs_waiting: int  # stored and not read
    saved_requests: int
    failed_fetches: dict[str, str]  # each source whose last request failed, with the error
    snapshot: Manifest | None
    snapshot_is_current: bool


def status(home: Home) -> Status:
    lake = Lakehouse(home.lakehouse_uri)
    views = Views(lake, frugal=True)
    views.pin_ledger()
    manifest = live_manifest(home)
    release = current_release(lake)
    # The encoder is left unnamed, since naming it may mean downloading it.
    models = {"link": link_model(release.release, home.settings)} if release else {}
    pdfs = waiting(views)
    return Status(
        home=home.location,
        format_version=FORMAT_VERSION if lake.exists else None,
        documents=dict(views.query("SELECT source, count(*) FROM current_versions GROUP BY 1 ORDER BY 1").fetchall()),
        rows={view: views.value(f"SELECT count(*) FROM {view}") for view in _COUNTED},
        pending={
            name: sum(
                len(work.versions)
                for work in pending_work(
                    views, name, stage.step(models.get(name)), stage.after, stage.batch_size, Shard()
                )
            )
            for name, stage in DOCUMENT_STAGES.items()
        }
        | pending_assists(home, views),
        dead_letters=views.value("SELECT count(*) FROM dead_letters"),
        open_letters=views.value("SELECT count(*) FROM dead_letters WHERE state = 'open'"),
        pdfs=pdfs,
        pdfs_waiting=pdfs["pdf_downloaded"],
        saved_requests=views.value("SELECT count(*) FROM saved_requests"),
        failed_fetches=dict(views.query(_FAILED_FETCHES).fetchall()),
        snapshot=manifest,
        snapshot_is_current=manifest is not None and manifest.watermark == watermark(views),
    )
