"""Where the snapshot is kept: in the home, or in OpenSearch."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from schemas.service import is_loopback


class SnapshotSettings(Struct, frozen=True, forbid_unknown_fields=True):
    backend: Literal["local", "opensearch"] = "local"
    url: str = "http://127.0.0.1:9200"
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None  # None: the usual public authorities
    prefix: Annotated[str, Meta(pattern="^[a-z][a-z0-9_]{0,63}$")] = "medkg"  # of the names of its indexes
    shards: Annotated[int, Meta(ge=1)] = 1  # of each index, from the next rebuild
    replicas: Annotated[int, Meta(ge=0)] = 0
    loader: Literal["direct", "spark"] = "direct"
    partition_documents: Annotated[int, Meta(ge=1)] = 5000  # how many one task loads
    grace_minutes: Annotated[int, Meta(ge=0)] = 60  # how long a replaced state stays, for requests under way

    def __post_init__(self) -> None:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
            raise ValueError("url must be like https://HOST:9200, with any login in username and password")
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password need each other")
        if self.password and address.scheme == "http" and not is_loopback(address.hostname):
            raise ValueError("url must be https:// for the password to be sent to another machine")

    def __repr__(self) -> str:
        return f"SnapshotSettings(backend={self.backend!r}, url={self.url!r}, prefix={self.prefix!r})"
