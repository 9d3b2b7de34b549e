"""A home on S3 keeps its last two releases compiled. A pod then need not compile one, and any pod can tell what a
new release changes, without which every document would be linked again."""

import time
from pathlib import Path

from filelock import FileLock

from schemas.bucket import Bucket

_FOLDER = "catalog"
PATTERN = "catalog-*.sqlite"
_RECENT_SECONDS = 86_400  # a file that is not in the bucket may be about to go there


def store_copy(bucket: Bucket, file: Path, keep: set[str]) -> None:
    """Also removes the others, but for those named."""
    stored = _stored(bucket)
    if file.name not in stored:
        bucket.upload(f"{_FOLDER}/{file.name}", file)
    for name in stored - keep - {file.name}:
        bucket.delete(f"{_FOLDER}/{name}")


def fetch_copy(bucket: Bucket, file: Path) -> bool:
    """Whether there is one."""
    if not file.exists() and file.name in (stored := _stored(bucket)):
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.parent / "compile.lock"):
            if not file.exists():
                bucket.download(f"{_FOLDER}/{file.name}", file)
                for old in file.parent.glob(PATTERN):
                    if old.name not in stored and time.time() - old.stat().st_mtime > _RECENT_SECONDS:
                        old.unlink(missing_ok=True)
    return file.exists()


def _stored(bucket: Bucket) -> set[str]:
    return {name for name in bucket.names(_FOLDER) if Path(name).match(PATTERN)}
