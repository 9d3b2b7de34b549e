"""Overload: a few requests are worked on, a bounded number wait, and the rest are refused at once."""

import asyncio
from time import monotonic

from litestar import Request
from litestar.datastructures import State
from litestar.exceptions import HTTPException, InternalServerException, ServiceUnavailableException
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from api.observability import metrics
from schemas.service import ServiceSettings

UNQUEUED = "unqueued"  # the key in the `opt` of a route that must answer however busy the service is
BODY_SECONDS = 30
_REMEMBERED_TURNS = 16  # about so many make up the usual length of one


class Turns:
    """One for each thread, and the queue for them."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._free = asyncio.Semaphore(settings.threads)
        self._waiting_since: dict[object, float] = {}  # oldest first
        self._usual_seconds = 0.0

    async def first(self) -> float:
        """When the turn began. A request that would only be refused later is refused now."""
        if not self._free.locked():
            return await self.further()
        settings, now, ahead = self._settings, monotonic(), len(self._waiting_since)
        longest = now - next(iter(self._waiting_since.values()), now)
        expected = ahead * self._usual_seconds / settings.threads
        if ahead >= settings.queue or max(longest, expected) > settings.wait_seconds / 2:
            raise _busy()
        self._waiting_since[ticket := object()] = now
        try:
            with metrics.WAIT.time():
                async with asyncio.timeout(settings.wait_seconds):
                    return await self.further()
        except TimeoutError:
            raise _busy() from None
        finally:
            del self._waiting_since[ticket]

    async def further(self) -> float:
        """For a reply that is under way, which is never cut off."""
        await self._free.acquire()
        return monotonic()

    def end(self, began: float) -> None:
        self._usual_seconds += (monotonic() - began - self._usual_seconds) / _REMEMBERED_TURNS
        self._free.release()


class Admission:
    """A request has a turn only while the service works on it, so a slow client holds up nobody."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._turns, self._body_kb = Turns(settings), settings.body_kb

    def __call__(self, app: ASGIApp) -> ASGIApp:
        async def admitted(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["route_handler"].opt.get(UNQUEUED):
                return await app(scope, receive, send)
            if scope.get("method") == "POST":
                await self._read_body(Request(scope, receive))
            began: float | None = await self._turns.first()

            def end_turn() -> None:
                nonlocal began
                if began is not None:
                    self._turns.end(began)
                    began = None

            async def send_out_of_turn(message: Message) -> None:
                nonlocal began
                end_turn()
                await send(message)
                if message.get("more_body"):
                    began = await self._turns.further()

            try:
                return await app(scope, receive, send_out_of_turn)
            finally:
                end_turn()

        return admitted

    async def _read_body(self, request: Request[None, None, State]) -> None:
        """Litestar keeps it for the handler."""
        try:
            async with asyncio.timeout(BODY_SECONDS):
                await request.body()
        except RequestEntityTooLarge:
            raise RequestEntityTooLarge(detail=f"the body is over the limit of {self._body_kb:,} kB") from None
        except (TimeoutError, InternalServerException):  # the second is Litestar's word for a client that has gone
            raise HTTPException(f"the body did not arrive within {BODY_SECONDS} s", status_code=408) from None


def _busy() -> ServiceUnavailableException:
    return ServiceUnavailableException("the service has more work than it can do", headers={"Retry-After": "1"})
