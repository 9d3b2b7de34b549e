"""Pages of the rows that a caller may see. A cursor tells nothing of those left out."""

from base64 import b64decode, urlsafe_b64encode
from collections.abc import Callable, Collection
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct

from api.operations.operation import NotFoundError, Reader
from retrieval.rows import Row
from schemas.errors import UsageError

_LARGEST_BATCH = 20_000
_NO_SUCH_PAGE = "no page has that cursor; send a `next_cursor` as it came, or none for the first page"

NextCursor = Annotated[str | None, Meta(description="Send it as `cursor` for the next page. Null on the last")]


class PageRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=1, le=1000, description="Rows on a page")] = 50
    cursor: Annotated[str, Meta(description="The `next_cursor` of the page before, with the same filters")] = ""


def given(request: Struct, names: Collection[str]) -> dict[str, Any]:
    """The filters among these that the request sets."""
    return {name: value for name in names if (value := getattr(request, name)) not in (UNSET, ())}


def page(
    reader: Reader, table: str, request: PageRequest, where: dict[str, Any], shown: Callable[[Row], bool] | None = None
) -> tuple[list[Row], str | None]:
    after, batch = opened(request.cursor), request.limit

    def read(after: str | None, limit: int) -> tuple[list[Row], str | None]:
        try:
            return reader.snapshot.page(table, after, limit, **where)
        except UsageError as error:
            raise NotFoundError(_NO_SUCH_PAGE) from error

    if not shown:
        rows, following = read(after, batch)
        return rows, sealed(following)
    kept: list[Row] = []
    while True:
        batch = min(2 * batch, _LARGEST_BATCH)
        rows, following = read(after, batch)
        for place, (row, is_shown) in enumerate(zip(rows, reader.snapshot.each(shown, rows), strict=True)):
            if is_shown:
                if len(kept) == request.limit:
                    return kept, sealed(read(after, place)[1])
                kept.append(row)
        if not (after := following):
            return kept, None


def sealed(cursor: str | None) -> str | None:
    """Safe to put in an address as it is."""
    return cursor and urlsafe_b64encode(cursor.encode()).decode().rstrip("=")


def opened(cursor: str) -> str | None:
    try:
        return b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True).decode() or None
    except ValueError as error:
        raise NotFoundError(_NO_SUCH_PAGE) from error
