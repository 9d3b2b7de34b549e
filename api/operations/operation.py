"""One operation: a function from a typed request to a typed reply, and what describes it to a caller."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct

from retrieval.access import Access
from retrieval.snapshot import Snapshot
from schemas.errors import MedkgError
from schemas.service import Scope
from schemas.settings import Settings


class NotFoundError(MedkgError):
    pass


class WithheldError(MedkgError):
    """It exists, but the caller's licence tier does not cover it."""


class Reader(Struct, frozen=True):
    """One caller at one snapshot."""

    snapshot: Snapshot
    settings: Settings
    access: Access


class Operation(Struct, frozen=True, kw_only=True):
    name: str
    group: str
    method: Literal["GET", "POST"] = "GET"  # the request's fields are the query string of one, the body of the other
    path: str
    scope: Scope = "retrieve:read"
    summary: str
    description: str = ""
    request: type[Struct]
    reply: type[Struct]
    run: Callable[[Reader, Any], Struct]
    example: Mapping[str, Any]  # a request that the demo's records answer

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)
