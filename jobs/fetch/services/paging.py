"""Going through the pages of one request, in each of the styles that services use."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import TypeVar

import httpx

from jobs.fetch.entries import Position
from jobs.fetch.errors import RefusedError, SourceError, TransientError
from jobs.fetch.http.client import Call, Client
from jobs.fetch.http.replies import Reply
from jobs.fetch.services.calls import Body, Wanted, call_for, json_body
from jobs.fetch.sources import Source
from jobs.parse.fields import pick_text
from schemas.adapters import Operation, Paging

T = TypeVar("T")

_RESTARTS = 3
_MOST_EMPTY_PAGES = 100  # in a row
_EXPIRED = (400, 404, 410)


class Pager:
    def __init__(self, client: Client, source: Source, operation: Operation, wanted: Wanted, most: int | None) -> None:
        self._client, self._source, self._operation, self._wanted = client, source, operation, wanted
        self._paging = operation.paging
        sizes = (self._paging.size if self._paging else None, source.page_size, most)
        self._size = min(filter(None, sizes), default=0)

    def pages(self, position: Position) -> Iterator[tuple[Body | None, Position]]:
        """A position without a cursor is the start, and also follows the last page.

        A service that no longer knows its own cursor is asked from the start, so records may come twice.
        """
        restarts, empty, seen = 0, 0, set[int]()
        while True:
            try:
                body, position = self.page(position)
            except RefusedError as error:
                if position.cursor is None or error.status not in _EXPIRED or (restarts := restarts + 1) > _RESTARTS:
                    raise
                position, seen = Position(), set()
                continue
            empty = 0 if body and body.records else empty + 1
            if body and body.records:
                if (mark := hash(tuple(body.records))) in seen:
                    raise SourceError("it gives the same page again; check the adapter's paging")
                seen.add(mark)
            if empty > _MOST_EMPTY_PAGES:
                raise SourceError(f"it gave {_MOST_EMPTY_PAGES} empty pages in a row")
            yield body, position
            if position.cursor is None:
                return

    def page(self, position: Position) -> tuple[Body | None, Position]:
        attempts = count(1)

        def read(reply: Reply) -> tuple[Body, Position]:
            body = json_body(self._source, self._operation, reply)
            after = self._after(position, body)
            ends_early = after.cursor is None and after.received < (after.total or 0)
            if self._is_stuck(position, body, after):
                raise TransientError("an empty page repeats its token; if the service ends so, its style is `scroll`")
            # Totals can be wrong, so in the end the page is taken as it is, and the caller tells of the shortfall.
            if not body.records and ends_early and next(attempts) < min(3, self._source.attempts):
                raise TransientError("an empty page came before the end")
            return body, after

        try:
            return self._client.send(self._call(position), read)
        except RefusedError as error:
            no_match = self._source.adapter.no_match
            if error.status in (400, 404) and no_match and no_match in str(error):
                return None, Position(None, position.received, position.total or 0)
            raise

    def _is_stuck(self, before: Position, body: Body, after: Position) -> bool:
        """Some services end so, but without a total nothing shows that this is the end."""
        paging = self._paging
        if not paging or paging.style != "token" or body.records or not before.cursor or after.total is not None:
            return False
        return pick_text(paging.next, body.value) == before.cursor

    def _call(self, position: Position) -> Call:
        paging, parameters = self._paging, dict[str, str | int]()
        if paging and paging.style in ("link", "url") and position.cursor:
            return Call(httpx.URL(position.cursor), weight=self._operation.weight)
        if paging and paging.size_parameter:
            room = paging.most - position.received if paging.most and paging.style == "offset" else self._size
            parameters[paging.size_parameter] = min(self._size, room)
        if paging and paging.parameter and (cursor := position.cursor or _first(paging)) is not None:
            parameters[paging.parameter] = int(cursor) if paging.style in ("offset", "page") else cursor
        return call_for(self._source, self._operation, self._wanted, parameters)

    def _after(self, before: Position, body: Body) -> Position:
        stated = pick_text(self._operation.total, body.value) or ""
        total = before.total if before.total is not None or not stated.isdecimal() else int(stated)
        received = before.received + len(body.records)
        paging = self._paging
        if not paging or received >= (paging.most or received + 1):
            return Position(None, received, total)
        # The total that a later page states may have grown, and a page may be the last without saying so.
        goes_on = bool(body.records) and not (stated.isdecimal() and received >= max(int(stated), total or 0))
        if paging.style in ("offset", "page"):
            step = len(body.records) if paging.style == "offset" else 1
            cursor = str(int(before.cursor or _first(paging) or 0) + step) if goes_on else None
        else:
            cursor = body.reply.next_link if paging.style == "link" else pick_text(paging.next, body.value)
            if (paging.style == "scroll" and not goes_on) or (paging.style != "scroll" and cursor == before.cursor):
                cursor = None
            elif cursor and paging.style in ("link", "url"):
                cursor = self._address(body.reply, cursor)
        return Position(cursor, received, total)

    def _address(self, reply: Reply, link: str) -> str:
        try:
            return str(self._client.credentials.unsigned(reply.url.join(link)))
        except httpx.InvalidURL:
            raise SourceError("its link to the next page is no address") from None


def one_ahead(pages: Iterator[T]) -> Iterator[T]:
    """The next page is fetched while this one is read and stored."""
    fetcher = ThreadPoolExecutor(1)
    try:
        coming = fetcher.submit(next, pages, None)
        while (page := coming.result()) is not None:
            coming = fetcher.submit(next, pages, None)
            yield page
    finally:
        fetcher.shutdown(wait=False)


def _first(paging: Paging) -> str | int | None:
    return paging.first if paging.first is not None else {"offset": 0, "page": 1}.get(paging.style)
