"""One operation: a function from a typed request to a typed reply, and what describes it to a caller."""

import re
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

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


class Operation(Struct, frozen=True):
    name: str
    method: str  # the request's fields are the query string of a GET, and the body of a POST
    path: str
    description: str  # its first sentence is its title
    example: Mapping[str, Any]  # a request that the demo's records answer
    scope: Scope
    request: type[Struct]
    reply: type[Struct]
    run: Callable[[Reader, Any], Struct]

    @property
    def title(self) -> str:
        return self.description.partition(". ")[0]

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


def operation(
    run: Callable[[Reader, Any], Struct],
    route: str,
    description: str,
    example: Mapping[str, Any],
    scope: Scope = "retrieve:read",
) -> Operation:
    """Named and typed by its function."""
    (method, path), types = route.split(), get_type_hints(run)
    return Operation(run.__name__, method, path, description, example, scope, types["request"], types["return"], run)
