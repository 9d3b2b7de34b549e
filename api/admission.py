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


class Admission:
    """A request has its turn only while the service works on it, so a slow client holds up nobody."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._turns = asyncio.Semaphore(settings.threads)
        self._waiting_since: dict[object, float] = {}  # oldest first

    def __call__(self, app: ASGIApp) -> ASGIApp:
        async def admitted(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["route_handler"].opt.get(UNQUEUED):
                return await app(scope, receive, send)
            if scope.get("method") == "POST":
                await self._read_body(Request(scope, receive))
            await self._wait_for_turn()
            has_turn = True

            async def send_out_of_turn(message: Message) -> None:
                nonlocal has_turn
                if has_turn:
                    has_turn = False
                    self._turns.release()
                await send(message)
                if message.get("more_body"):  # a stream queues again for each part, and is never cut off
                    await self._turns.acquire()
                    has_turn = True

            try:
                return await app(scope, receive, send_out_of_turn)
            finally:
                if has_turn:
                    self._turns.release()

        return admitted

    async def _read_body(self, request: Request[None, None, State]) -> None:
        """Litestar keeps it for the handler."""
        try:
            async with asyncio.timeout(BODY_SECONDS):
                await request.body()
        except RequestEntityTooLarge:
            detail = f"the body is over the limit of {self._settings.body_kb:,} kB"
            raise RequestEntityTooLarge(detail=detail) from None
        except (TimeoutError, InternalServerException):  # the second is Litestar's word for a client that has gone
            raise HTTPException(f"the body did not arrive within {BODY_SECONDS} s", status_code=408) from None

    async def _wait_for_turn(self) -> None:
        if not self._turns.locked():
            await self._turns.acquire()
            return
        now, patience = monotonic(), self._settings.wait_seconds
        longest = now - next(iter(self._waiting_since.values()), now)
        # Behind a request that has waited so long, this one would only be refused later.
        if len(self._waiting_since) >= self._settings.queue or longest > patience / 2:
            raise _busy()
        self._waiting_since[ticket := object()] = now
        try:
            with metrics.WAIT.time():
                async with asyncio.timeout(patience):
                    await self._turns.acquire()
        except TimeoutError:
            raise _busy() from None
        finally:
            del self._waiting_since[ticket]


def _busy() -> ServiceUnavailableException:
    return ServiceUnavailableException("the service has more work than it can do", headers={"Retry-After": "1"})
