"""The user's own adapter files, in `adapters/` in the home."""

from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jobs.fetch.adapter_files import AdapterFile
from lakehouse.storage import open_storage
from schemas.bucket import Bucket
from schemas.home import Home

_FOLDER = "adapters"
_PATTERN = "[!.]*.[yY]*[mM][lL]"


class _StoredAdapter(NamedTuple):
    address: str
    content: bytes

    @property
    def name(self) -> str:
        return Path(self.address).name

    def read_bytes(self) -> bytes:
        return self.content

    def __str__(self) -> str:
        return self.address


def own_adapters(home: Home) -> list[AdapterFile]:
    return list(_stored(home.address) if home.address else (home.folder / _FOLDER).glob(_PATTERN))


def keep_adapter(home: Home, name: str, content: bytes) -> None:
    open_storage(home.location).write(f"{_FOLDER}/{name}.yaml", content)
    _stored.cache_clear()


@cache
def _stored(address: str) -> list[_StoredAdapter]:
    """Read once a command, since opening each source looks at them all."""
    bucket = Bucket(address)
    names = [f"{_FOLDER}/{name}" for name in bucket.names(_FOLDER) if fnmatch(name, _PATTERN)]
    return [_StoredAdapter(f"{address}/{name}", bucket.read(name) or b"") for name in names]
