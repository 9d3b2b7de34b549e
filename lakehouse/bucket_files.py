"""Parquet files on S3, as DuckDB reads them: by range, so that a query fetches only the columns that it needs.

DuckDB's own S3 reader is an extension that it would have to download, and it cannot renew boto3's keys.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import lru_cache
from io import RawIOBase
from typing import Any

from fsspec import AbstractFileSystem

from schemas.bucket import CONNECTIONS, SCHEME, Bucket
from schemas.errors import MedkgError

_TAIL = 256 << 10  # holds the footer, which DuckDB reads again for every view and query, and most small files whole
_TAILS_KEPT = 512


class BucketFiles(AbstractFileSystem):  # type: ignore[misc]
    """Knows only the files that it was told of. Delta never changes a file, and its log has their sizes."""

    protocol = "s3"
    cachable = False

    def __init__(self, bucket: Bucket) -> None:
        super().__init__()
        self._bucket = bucket
        self._sizes: dict[str, int] = {}

    def add(self, sizes: Mapping[str, int]) -> None:
        """Fetches the footers side by side, where DuckDB would wait for a few at a time."""
        self._sizes |= sizes
        with self._bucket.explained(), ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(lambda uri: _tail(self._bucket.client, uri), list(sizes)[:_TAILS_KEPT]))

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        uri = self.unstrip_protocol(path)
        if uri not in self._sizes:
            raise FileNotFoundError(f"{uri} is no file of the home's tables")
        return {"name": self._strip_protocol(uri), "size": self._sizes[uri], "type": "file"}

    def glob(self, path: str, **_: Any) -> list[str]:
        return [self.info(path)["name"]]

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> RawIOBase:
        if mode != "rb":
            raise PermissionError(f"{self.unstrip_protocol(path)} cannot be written from SQL")
        return _RangeFile(self._bucket, self.unstrip_protocol(path), self.size(path))


class _RangeFile(RawIOBase):
    def __init__(self, bucket: Bucket, uri: str, size: int) -> None:
        self._bucket, self._uri, self._size, self._position = bucket, uri, size, 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = (0, self._position, self._size)[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        start = self._position
        end = self._position = self._size if size < 0 else min(start + size, self._size)
        tail_start = max(self._size - _TAIL, 0)
        with self._bucket.explained():
            if start >= tail_start or start >= end:
                return _tail(self._bucket.client, self._uri)[start - tail_start : end - tail_start]
            return _fetch(self._bucket.client, self._uri, f"{start}-{end - 1}")


@lru_cache(_TAILS_KEPT)
def _tail(client: Any, uri: str) -> bytes:
    return _fetch(client, uri, f"-{_TAIL}")


def _fetch(client: Any, uri: str, span: str) -> bytes:
    bucket, _, key = uri.removeprefix(SCHEME).partition("/")
    try:
        return bytes(client.get_object(Bucket=bucket, Key=key, Range=f"bytes={span}")["Body"].read())
    except client.exceptions.NoSuchKey as error:
        raise MedkgError(f"{uri} is in its table's log but not in the bucket; run again, or restore it") from error
