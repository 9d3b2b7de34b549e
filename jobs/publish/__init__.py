"""Brings the snapshot up to the views, wherever the settings keep it."""

from jobs.publish.changes import watermark as watermark
from jobs.publish.local import publish_locally
from lakehouse.store import Lakehouse
from retrieval.manifest import Manifest
from schemas.home import Home


def publish(home: Home, rebuild: bool = False) -> Manifest | None:
    """Returns None when the snapshot is already current. A `rebuild` keeps nothing of the live one."""
    if not (lake := Lakehouse(home.lakehouse_uri)).exists:
        return None
    if home.settings.snapshot.backend == "local":
        return publish_locally(home, lake, rebuild)
    from jobs.publish.opensearch import publish_to_opensearch

    return publish_to_opensearch(home, lake, rebuild)
