"""The settings of the graph in Neo4j."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class GraphSettings(Struct, frozen=True, forbid_unknown_fields=True):
    uri: str | None = None  # such as neo4j+s://HOST:7687; None: there is no graph
    username: str = "neo4j"
    password: str | None = None
    database: str = "neo4j"
    loader: Literal["direct", "spark"] = "direct"
    retry_seconds: Annotated[int, Meta(ge=0)] = 60  # how long a transaction is tried again, as while a server restarts

    def __repr__(self) -> str:
        return "GraphSettings(...)"  # without the password, which a URI may hold too
