"""What differs between a folder and a bucket."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from pyarrow import fs

from lakehouse.leases import lease
from schemas.bucket import SCHEME, Access, Bucket


class FolderStorage:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)

    def read(self, name: str) -> bytes | None:
        file = self._folder / name
        return file.read_bytes() if file.is_file() else None

    def write(self, name: str, content: bytes) -> None:
        """A reader sees the whole file or none."""
        with self._drafted(name) as draft:
            draft.write_bytes(content)

    def upload(self, name: str, file: Path) -> None:
        with self._drafted(name) as draft:
            shutil.copyfile(file, draft)

    def download(self, name: str, file: Path) -> None:
        shutil.copyfile(self._folder / name, file)

    def delete(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def sizes(self, folder: str = "") -> dict[str, int]:
        """Of all files under the folder, by their paths in it."""
        top, found = self._folder / folder, {}
        for file in top.rglob("*"):
            with suppress(FileNotFoundError):  # another writer's draft
                if file.is_file():
                    found[file.relative_to(top).as_posix()] = file.stat().st_size
        return found

    def erase_old_versions(self, folder: str = "") -> int:
        """A folder keeps none."""
        return 0

    @contextmanager
    def _drafted(self, name: str) -> Iterator[Path]:
        file = self._folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
        try:
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)

    def may_hold(self, folder: str) -> bool:
        return (self._folder / folder).exists()

    @contextmanager
    def lock(self, name: str) -> Iterator[Callable[[], None]]:
        """Yields a function that raises if the lock has been lost, which a file's never is."""
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / name):
            yield lambda: None

    def delta_options(self) -> dict[str, str] | None:
        return None

    def arrow_filesystem(self) -> fs.FileSystem:
        return fs.LocalFileSystem()


class BucketStorage(Bucket):
    def may_hold(self, folder: str) -> bool:
        """To ask would cost as much as to try."""
        return True

    def lock(self, name: str) -> AbstractContextManager[Callable[[], None]]:
        return lease(self, name)

    def delta_options(self) -> dict[str, str]:
        """In small letters, or Delta copies the keys to the environment, where workers would find and keep them."""
        access = self.access()
        return {
            "aws_endpoint_url": access.endpoint,
            "aws_allow_http": str(access.endpoint.startswith("http://")).lower(),
            "aws_region": access.region,
            "aws_access_key_id": access.key,
            "aws_secret_access_key": access.secret,
        } | ({"aws_session_token": access.token} if access.token else {})

    def arrow_filesystem(self) -> fs.FileSystem:
        return _arrow_filesystem(self.access())


Storage = FolderStorage | BucketStorage


def open_storage(location: str) -> Storage:
    return BucketStorage(location) if location.startswith(SCHEME) else FolderStorage(location)


@lru_cache(maxsize=1)
def _arrow_filesystem(access: Access) -> fs.FileSystem:
    return fs.S3FileSystem(
        access_key=access.key,
        secret_key=access.secret,
        session_token=access.token,
        region=access.region,
        endpoint_override=access.endpoint,
        connect_timeout=4,
        request_timeout=60,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=6),
        tls_ca_file_path=os.environ.get("AWS_CA_BUNDLE"),
    )
