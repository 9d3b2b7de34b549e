"""The one gate before every route. A route names its scope in `opt`; one that names none serves nobody."""

from urllib.parse import urlsplit

from litestar import Request
from litestar.datastructures import Headers
from litestar.exceptions import PermissionDeniedException, TooManyRequestsException
from litestar.types import ASGIApp, Receive, Scope, Send

from api.access.callers import ANONYMOUS, Caller, credential_in, owner
from api.access.rates import Rates
from api.access.sessions import Sessions
from api.exchange import exchange_of
from schemas.service import is_loopback
from schemas.settings import Settings

SCOPE = "scope"  # the key in a route's `opt`; None for a route that is open to all
PAGE = "page"  # the key in the `opt` of a route for browsers, the only kind that takes a session's cookie
OPEN_PATHS = frozenset({"/fhir/metadata"})  # a FHIR client reads it to learn how to sign in
_ONLY_LOCAL = "no authentication is set up, so only this machine's own programs are served; see docs/service.md"
_SET_BY_PROXIES = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    def __init__(self, settings: Settings, rates: Rates, sessions: Sessions) -> None:
        self._callers, self._rates, self._sessions = sessions.callers, rates, sessions
        self._owner = None if settings.service.authenticates else owner(settings)
        self._origins = settings.service.cors_origins

    def __call__(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            exchange, headers = exchange_of(scope), Headers.from_scope(scope)
            if self._owner:
                self._require_local(headers)
                exchange.caller = self._owner
            elif needed := needed_scope(scope):
                exchange.is_audited = True
                credential = credential_in(headers)
                if not credential and scope["route_handler"].opt.get(PAGE):
                    credential = self._sessions.credential(Request(scope).cookies)
                    exchange.has_session = credential is not None
                exchange.caller = caller = await self._callers.identify(credential)
                self._charge(caller, exchange.headers)
                if needed not in caller.scopes:
                    raise PermissionDeniedException(
                        f"this needs the scope {needed}, which the credential lacks",
                        headers={"WWW-Authenticate": f'Bearer error="insufficient_scope", scope="{needed}"'},
                    )
            else:
                exchange.caller = ANONYMOUS
            await app(scope, receive, send)

        return guarded

    def _require_local(self, headers: Headers) -> None:
        """A web page can point a name of its own at 127.0.0.1, and a proxy can pass on the whole world."""
        if not _names_loopback(f"//{headers.get('host', '')}"):
            raise PermissionDeniedException(f"the Host header must be localhost or 127.0.0.1: {_ONLY_LOCAL}")
        origin = headers.get("origin")
        if origin is not None and origin not in self._origins and not _names_loopback(origin):
            raise PermissionDeniedException(f"the request came from another site's page: {_ONLY_LOCAL}")
        if any(name in headers for name in _SET_BY_PROXIES):
            raise PermissionDeniedException(f"the request came through a proxy: {_ONLY_LOCAL}")

    def _charge(self, caller: Caller, headers: dict[str, str]) -> None:
        if not (limit := caller.requests_per_minute):
            return
        remaining, retry_after = self._rates.take(caller.name, limit)
        headers |= {"x-ratelimit-limit": str(limit), "x-ratelimit-remaining": str(remaining)}
        if retry_after:
            raise TooManyRequestsException(
                f"the limit is {limit:,} requests a minute; try again in {retry_after} s",
                headers={"Retry-After": str(retry_after)},
            )


def needed_scope(scope: Scope) -> str | None:
    if scope.get("method") == "OPTIONS" or scope["path_template"] in OPEN_PATHS:
        return None
    needed: str | None = scope["route_handler"].opt[SCOPE]
    return needed


def _names_loopback(address: str) -> bool:
    try:
        return is_loopback(urlsplit(address).hostname or "")
    except ValueError:
        return False
