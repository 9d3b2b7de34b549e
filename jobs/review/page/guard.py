"""Keeps the page from other sites that are open in the same browser, and from other users of the machine."""

import re
from secrets import compare_digest
from typing import Any

from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.types import Guard

# With any port, since a tunnel's may differ. A site whose name was made to lead here still sends its own name.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def place_guard(request: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
    host = request.headers.get("host", "")
    if not _OWN_HOST.fullmatch(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        raise PermissionDeniedException("only the review page itself, at 127.0.0.1, may ask this")


def token_guard(token: str) -> Guard:
    """In a header, which no form or link can set; a cookie would also go to every other port of this machine."""

    async def check(request: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        if not compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
            raise NotAuthorizedException("open the whole address that `med review page` printed")

    return check
