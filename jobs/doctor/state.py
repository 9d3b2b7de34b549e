"""Whether the home opens, and what is left undone in it."""

from collections.abc import Iterator

from msgspec import structs

from jobs.doctor.findings import Finding, ok, warning
from jobs.status import Status, status
from lakehouse.sql import explained
from retrieval.manifest import Manifest
from retrieval.opening import live_manifest
from schemas.errors import MedkgError
from schemas.home import Home
from schemas.snapshot import SnapshotSettings


def contents(home: Home) -> Iterator[Finding]:
    has_snapshot = _snapshot_answers(home)
    if not has_snapshot:
        home = structs.replace(home, settings=structs.replace(home.settings, snapshot=SnapshotSettings()))
    with explained():
        found = status(home)
    if found.format_version is None:
        yield ok("home", f"{found.home} is empty; `med run PATH` fills it")
        return
    yield ok(
        "home", f"{found.home} holds {sum(found.documents.values()):,} documents, in format {found.format_version}"
    )
    if pending := [f"{stage} {count:,}" for stage, count in found.pending.items() if count]:
        yield warning("home", f"documents wait for stages: {', '.join(pending)}", "run `med run`")
    if found.open_letters:
        yield warning("home", f"open dead letters: {found.open_letters:,}", "`med rejected` lists and explains them")
    if found.pdfs_waiting:
        advice = "read them with `med pdf-text-run` or `med mineru-run`"
        yield warning("home", f"PDFs that are stored and not read: {found.pdfs_waiting:,}", advice)
    for source, error in found.failed_fetches.items():
        yield warning("home", f"the last fetch from {source} failed: {error}", f"try `med sources check {source}`")
    if has_snapshot:
        yield from _snapshot(home, found)


def is_by_another_encoder(manifest: Manifest, home: Home) -> bool:
    """By the name alone, since the weights' digest may mean downloading them."""
    return bool(manifest.encoder and not manifest.encoder.startswith(home.settings.encoder.model))


def _snapshot_answers(home: Home) -> bool:
    """A server that is down has a finding of its own, and should not hide the lakehouse's."""
    try:
        live_manifest(home)
    except (MedkgError, ModuleNotFoundError):
        return False
    return True


def _snapshot(home: Home, found: Status) -> Iterator[Finding]:
    if not (manifest := found.snapshot):
        yield warning("snapshot", "there is none, or it is damaged or of another release", "run `med stage publish`")
    elif not found.snapshot_is_current:
        yield warning(
            "snapshot", f"it is behind the lakehouse, as of {manifest.published_at}", "run `med stage publish`"
        )
    else:
        yield ok("snapshot", f"it is current, with {manifest.vectors:,} of {manifest.chunks:,} chunks embedded")
    if manifest and is_by_another_encoder(manifest, home):
        detail = f"its vectors are by {manifest.encoder}, not {home.settings.encoder.model}, so search uses words alone"
        yield warning("snapshot", detail, "run `med run` to embed again")
