"""The settings of the graph in Neo4j."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

_SCHEMES = ("bolt", "bolt+s", "neo4j", "neo4j+s")


class GraphSettings(Struct, frozen=True, forbid_unknown_fields=True):
    uri: str | None = None  # None: there is no graph
    username: str = "neo4j"
    password: str | None = None
    ca_file: str | None = None  # None: the usual public authorities
    database: str = "neo4j"
    loader: Literal["direct", "spark"] = "direct"
    task_rows: Annotated[int, Meta(ge=1)] = 100_000  # how many a task reads at once
    transaction_rows: Annotated[int, Meta(ge=1)] = 20_000  # a larger document has a transaction to itself
    retry_seconds: Annotated[int, Meta(ge=0)] = 60  # how long a load waits for a server that has gone

    def __post_init__(self) -> None:
        if self.uri is None:
            return
        address = urlsplit(self.uri)
        if address.scheme not in _SCHEMES or not address.hostname or "@" in address.netloc:
            raise ValueError(
                f"uri must be like neo4j+s://HOST:7687 ({', '.join(_SCHEMES)}), with any login in username and password"
            )
        if self.ca_file and not address.scheme.endswith("+s"):
            raise ValueError("ca_file needs an encrypted uri, which begins neo4j+s:// or bolt+s://")

    def __repr__(self) -> str:
        return f"GraphSettings(uri={self.uri!r}, database={self.database!r}, loader={self.loader!r})"
