"""Opens the snapshot wherever the settings keep it."""

from retrieval.local import LocalSnapshot
from retrieval.manifest import Manifest, read_manifest
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError
from schemas.home import Home


def open_snapshot(home: Home) -> Snapshot:
    if home.settings.snapshot.backend == "local":
        if home.address and read_manifest(home.snapshot_folder) is None:
            raise MedkgError(
                f"this machine has no usable snapshot of {home.location}; "
                "`med stage publish` makes one, and only reads the bucket"
            )
        return LocalSnapshot(home.snapshot_folder)
    from retrieval.opensearch.snapshot import OpenSearchSnapshot

    return OpenSearchSnapshot(home)


def live_manifest(home: Home) -> Manifest | None:
    """Of the snapshot that `open_snapshot` would give."""
    if home.settings.snapshot.backend == "local":
        return read_manifest(home.snapshot_folder)
    from retrieval.opensearch.server import connect
    from retrieval.opensearch.states import live_state

    state = live_state(connect(home.settings.snapshot))
    return state.manifest if state else None


def whereabouts(home: Home) -> str:
    settings = home.settings.snapshot
    return str(home.snapshot_folder) if settings.backend == "local" else f"{settings.url}/{settings.prefix}-*"
