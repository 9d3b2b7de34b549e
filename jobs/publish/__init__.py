"""Builds the snapshot from the views, beside the live one, and swaps it in."""

import os
import secrets
import shutil
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from jobs.publish.indexes import write_chunks, write_trial_index
from jobs.publish.rows import open_rows, write_rows
from lakehouse.sql import WORKING_MEMORY, Views
from lakehouse.store import Lakehouse
from retrieval.snapshot import LAYOUT, MANIFEST_FILE, ROWS_FILE, Manifest, folder_size, read_manifest
from schemas.home import Home

_WATERMARK = "SELECT count(*) || '-' || coalesce(hex(bit_xor(md5_number(version_id || recipe))), '') FROM live_attempts"
_LATEST_ENCODER = "SELECT arg_max(model, attempt_id) FROM live_attempts WHERE stage = 'embed'"


def watermark(views: Views) -> str:
    """Changes exactly when what the views show does."""
    return str(views.value(_WATERMARK))


def publish(home: Home) -> Manifest | None:
    """Returns None when the snapshot is already current."""
    lake, folder = Lakehouse(home.lakehouse_uri), home.snapshot_folder
    live = read_manifest(folder)
    if not lake.exists or (live and live.watermark == watermark(Views(lake))):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "publish.lock"):
        live = read_manifest(folder)
        manifest = _build(Views(lake, WORKING_MEMORY), folder)
        draft = folder / f"{MANIFEST_FILE}.draft"
        draft.write_bytes(msgspec.json.encode(manifest))
        for file in (draft, *(folder / manifest.generation).glob("*.*")):
            _flush(file)
        draft.replace(folder / MANIFEST_FILE)
        # The generation just replaced stays, for readers that are opening it now.
        for generation in folder.iterdir():
            if generation.is_dir() and generation.name not in (manifest.generation, live and live.generation):
                shutil.rmtree(generation)
    return manifest


def _build(views: Views, folder: Path) -> Manifest:
    now = datetime.now(UTC)
    generation = folder / f"{now:%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
    generation.mkdir()
    # Part-way through a change of encoder, only the new one's vectors are comparable with a query's.
    encoder = views.value(_LATEST_ENCODER)
    with open_rows(generation / ROWS_FILE) as database:
        write_rows(views, database)
        chunks, vectors = write_chunks(views, database, generation, encoder)
        write_trial_index(database, generation)
    published_at = now.isoformat(timespec="seconds")
    return Manifest(
        LAYOUT, generation.name, watermark(views), published_at, chunks, vectors, encoder, folder_size(generation)
    )


def _flush(file: Path) -> None:
    with file.open("ab") as stream:
        os.fsync(stream.fileno())
