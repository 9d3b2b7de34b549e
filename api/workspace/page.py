"""One page: a function from a typed request to what its template shows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, get_type_hints

from msgspec import Meta, Struct

from api.operations.operation import Reader
from retrieval.request import MAX_QUERY_CHARACTERS
from schemas.home import Home
from schemas.service import Scope

_LISTED = 50

Words = Annotated[str, Meta(max_length=MAX_QUERY_CHARACTERS)]
PageNumber = Annotated[int, Meta(ge=1, le=1_000_000)]


class Visit(Struct, frozen=True):
    reader: Reader
    scopes: frozenset[str]
    home: Home  # for a PDF's pages, which the snapshot lacks


class File(NamedTuple):
    content: bytes
    media_type: str
    headers: Mapping[str, str] = {}


Shown = dict[str, Any] | File


class Page(Struct, frozen=True):
    name: str  # also its template's
    path: str
    scope: Scope
    request: type[Struct]
    show: Callable[[Visit, Any], Shown]


def one_page(items: Sequence[object], number: int) -> dict[str, Any]:
    return {
        "items": items[(number - 1) * _LISTED : number * _LISTED],
        "total": len(items),
        "has_next": number * _LISTED < len(items),
    }


def page(show: Callable[[Visit, Any], Shown], path: str, scope: Scope = "retrieve:read") -> Page:
    """Named and typed by its function."""
    return Page(show.__name__.removeprefix("show_"), path, scope, get_type_hints(show)["request"], show)
