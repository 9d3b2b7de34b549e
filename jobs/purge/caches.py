"""A purge of a home on S3 cannot reach other machines' caches, so each clears its own when it learns of one."""

import shutil
from collections.abc import Collection
from pathlib import Path

from lakehouse.purges import read_purges
from lakehouse.storage import open_storage
from schemas.home import Home

_SEEN = "purges_seen"


def follow_purges(home: Home) -> None:
    cache, latest = open_storage(str(home.folder)), _last_purge(home)
    if latest == (cache.read(_SEEN) or b""):
        return
    for folder in catalog_folders(home):
        keep_only(folder, ())
    if home.settings.snapshot.backend == "local":
        from jobs.rebuild import replace_snapshot

        replace_snapshot(home)
    else:
        keep_only(home.snapshot_folder, ())
    cache.write(_SEEN, latest)


def note_purges(home: Home) -> None:
    """For the machine that has just purged."""
    if home.address:
        open_storage(str(home.folder)).write(_SEEN, _last_purge(home))


def catalog_folders(home: Home) -> list[Path]:
    return [home.catalog_folder, home.folder / "opensearch"]


def keep_only(folder: Path, names: Collection[str]) -> None:
    for part in folder.glob("*"):
        if part.name not in names and part.suffix != ".lock":
            shutil.rmtree(part) if part.is_dir() else part.unlink()


def _last_purge(home: Home) -> bytes:
    purges = read_purges(open_storage(home.lakehouse_uri))
    return max((each.finished_at.isoformat() for each in purges if each.finished_at), default="").encode()
