"""Room on disk and in memory."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from jobs.doctor.findings import Finding, ok, problem, warning
from lakehouse.storage import FolderStorage
from schemas.home import Home

_GIGABYTE = 10**9
_LEAST_FREE = _GIGABYTE // 2  # the models, the compiled catalog and one batch
_WORKER = 600_000_000  # bytes at its peak


def disk(home: Path | None) -> Iterator[Finding]:
    places = {
        "home": (home, "--home"),
        "cache": (user_cache_path("medkg"), "XDG_CACHE_HOME"),
        "temporary folder": (Path(tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"), "TMPDIR"),
    }
    for name, (folder, setting) in places.items():
        if folder is None:
            continue
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        free = shutil.disk_usage(nearest).free
        used = _used(folder) if name == "home" else 0
        said = f"the {name}, {folder}, has {_size(free)} free" + (f" and holds {_size(used)}" if used else "")
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            advice = f"mend its owner or mount, or choose another with {setting}"
            yield problem("disk", f"the {name}, {folder}, cannot be written to", advice)
        elif free < _LEAST_FREE:
            yield problem("disk", said, f"free some space, or choose another with {setting}")
        elif free < used:
            yield warning("disk", said, "free some space: a rebuild writes its new files before the old ones go")
        else:
            yield ok("disk", said)


def _used(home: Path) -> int:
    return sum(sum(FolderStorage(str(home)).sizes(part).values()) for part in ("lakehouse", "snapshot", "catalog"))


def memory(home: Home) -> Iterator[Finding]:
    from jobs.runner import worker_count

    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    workers = worker_count(home)
    said = f"{_size(total)} for {workers} worker{'s' * (workers > 1)} of up to {_size(_WORKER)}"
    yield warning("memory", said, "lower run.workers") if workers * _WORKER > total else ok("memory", said)


def _size(count: int) -> str:
    return f"{count / _GIGABYTE:,.1f} GB" if count >= _GIGABYTE // 10 else f"{count / 1e6:.1f} MB"
