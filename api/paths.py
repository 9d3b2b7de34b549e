"""Two things that ordinary clients do and Litestar's router does not expect."""

from urllib.parse import unquote_to_bytes

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send


def routable(app: ASGIApp) -> ASGIApp:
    async def adjusted(scope: Scope, receive: Receive, send: Send) -> None:
        # A copy, so that the server still knows to send no body for HEAD.
        scope = scope.copy()
        if scope["type"] == ScopeType.HTTP and scope["method"] == "HEAD":
            scope["method"] = "GET"
        # The server has decoded the %2F in an id such as a DOI, which would now split the path.
        if b"%" in (raw := scope["raw_path"].partition(b"?")[0]):
            parts = (unquote_to_bytes(part).decode(errors="replace") for part in raw.split(b"/"))
            scope["path"] = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)
        await app(scope, receive, send)

    return adjusted
