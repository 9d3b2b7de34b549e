"""Publishes to a folder: writes what changed beside the live generation, and swaps the manifest."""

import os
import secrets
import shutil
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from adbc_driver_manager import Error as AdbcError
from filelock import FileLock

from jobs.catalog import open_catalog
from jobs.publish.changes import (
    find_changes,
    fingerprints,
    latest_encoder,
    recipe_of,
    watermark,
)
from jobs.publish.coverage import coverage_of, document_counts, kept_fact_counts
from jobs.publish.history import find_deletions
from jobs.publish.layer import write_layer
from jobs.runner import worker_count
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from ontology.catalog import Catalog
from retrieval.local import LocalSnapshot
from retrieval.local.rows import LayerRows
from retrieval.manifest import (
    DRUG_NAMES_FILE,
    HIDDEN_FILE,
    LAYOUT,
    MANIFEST_FILE,
    ROWS_FILE,
    Manifest,
    files_of,
    read_manifest,
)
from retrieval.rows import SnapshotRows
from retrieval.spelling import drug_names
from schemas.errors import MedkgError
from schemas.home import Home

_LOCK_FILE = "publish.lock"


def publish_locally(home: Home, lake: Lakehouse, rebuild: bool) -> Manifest | None:
    folder, catalog = home.snapshot_folder, open_catalog(home)
    live, recipe = read_manifest(folder), recipe_of(catalog)
    views = _pinned_views(lake)
    if live and not rebuild and (live.watermark, live.recipe) == (watermark(views), recipe):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK_FILE):
        if (latest := read_manifest(folder)) != live:  # another has published meanwhile, perhaps a later state
            live, views = latest, _pinned_views(lake)
        _clear_unfinished(folder)
        try:
            if not live or live.catalog != catalog.path.name:
                take_catalog(catalog, folder)
            manifest = _build(views, folder, catalog, recipe, None if rebuild else live, worker_count(home))
            _swap(manifest, live, folder)
        except BaseException as error:
            _clear_unfinished(folder)  # a full disk should not stay full
            # tantivy gives the system's errors as ValueError.
            if isinstance(error, OSError | sqlite3.OperationalError | AdbcError) or "os error" in str(error):
                raise MedkgError(f"could not publish to {folder}: {error}; run again to resume") from error
            raise
    return manifest


def _pinned_views(lake: Lakehouse) -> Views:
    views = Views(lake, frugal=True)
    views.pin_ledger()
    return views


def _clear_unfinished(folder: Path) -> None:
    """A generation's folder and its layer's are named for when they were begun, and none is later than the live one."""
    live = read_manifest(folder)
    for part in folder.iterdir():
        if part.is_dir() and (not live or (part.name not in live.parts and _begun(part) > live.generation)):
            shutil.rmtree(part)


def _begun(part: Path) -> str:
    return part.name.removeprefix("layer-")


def _build(views: Views, folder: Path, catalog: Catalog, recipe: str, live: Manifest | None, workers: int) -> Manifest:
    now = datetime.now(UTC)
    published_at, name = now.isoformat(timespec="milliseconds"), f"{now:%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}"
    wanted = fingerprints(views)
    state, encoder, counts = watermark(views), latest_encoder(views), document_counts(views)
    deletions = find_deletions(views, live)
    reusable = live is not None and (live.recipe, live.encoder) == (recipe, encoder)
    changes = find_changes(wanted, LocalSnapshot(folder) if reusable else None, published_at)
    if live and changes.kept:
        _share_files(folder / live.generation, folder / name)
    else:
        (folder / name).mkdir()
        (folder / name / DRUG_NAMES_FILE).write_text("\n".join(drug_names(catalog)), "utf-8")
    hidden = dict(changes.kept)
    layer = write_layer(views, changes, folder / name, catalog, encoder, workers)
    if changes.written or not hidden:
        hidden[layer] = set()
    (folder / name / HIDDEN_FILE).write_bytes(msgspec.json.encode({at.folder: ids for at, ids in hidden.items()}))
    rows = SnapshotRows([LayerRows.open(folder / at.folder / ROWS_FILE, ids) for at, ids in hidden.items()], catalog)
    return Manifest(
        layout=LAYOUT,
        generation=name,
        watermark=state,
        published_at=published_at,
        chunks=rows.count("chunks"),
        vectors=rows.count("chunks", embedded=True),
        encoder=encoder,
        catalog=catalog.path.name,
        recipe=recipe,
        layers=list(hidden),
        coverage=coverage_of([*counts, *kept_fact_counts(views, {folder / at.folder: hidden[at] for at in hidden})]),
        deletions=deletions,
    )


def take_catalog(catalog: Catalog, folder: Path) -> None:
    """Readers need nothing but the snapshot."""
    own = folder / catalog.path.name
    own.unlink(missing_ok=True)
    _link(catalog.path, own)


def _share_files(generation: Path, successor: Path) -> None:
    """tantivy adds and replaces files and changes none. Its locks and the hidden documents are a generation's own."""
    shutil.copytree(generation, successor, ignore=shutil.ignore_patterns("*.lock", HIDDEN_FILE), copy_function=_link)


def _link(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # on another disk, or on one without links
        shutil.copyfile(source, target)


def _swap(manifest: Manifest, live: Manifest | None, folder: Path) -> None:
    files = files_of(manifest, folder)
    manifest.size = sum(file.stat().st_size for file in files)
    draft = folder / f"{MANIFEST_FILE}.draft"
    draft.write_bytes(msgspec.json.encode(manifest))
    for file in (*files, draft):
        with file.open("rb") as stream:
            os.fsync(stream.fileno())
    draft.replace(folder / MANIFEST_FILE)
    # The generation just replaced stays, for readers that are opening it now.
    for part in folder.iterdir():
        if part.name not in (MANIFEST_FILE, _LOCK_FILE, *manifest.parts, *(live.parts if live else ())):
            shutil.rmtree(part) if part.is_dir() else part.unlink()
