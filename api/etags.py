"""Conditional GET. A tag is a hash of the reply, so it differs between tiers exactly where their replies do."""

from hashlib import blake2b

from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.types import ASGIApp, HTTPResponseStartEvent, Message, Receive, Scope, Send


def tagged(app: ASGIApp) -> ASGIApp:
    async def conditional(scope: Scope, receive: Receive, send: Send) -> None:
        start: HTTPResponseStartEvent | None = None

        async def send_tagged(message: Message) -> None:
            nonlocal start
            if message["type"] == "http.response.start" and message["status"] == 200:
                start = message
                return
            if start and message["type"] == "http.response.body":
                if not message.get("more_body") and _is_unchanged(scope, start, message["body"]):
                    start["status"], message["body"] = 304, b""
                    start["headers"] = [pair for pair in start["headers"] if not pair[0].startswith(b"content-")]
                await send(start)
                start = None
            await send(message)

        await app(scope, receive, send_tagged if scope.get("method") == "GET" else send)

    return conditional


def _is_unchanged(scope: Scope, start: HTTPResponseStartEvent, body: bytes) -> bool:
    """Also gives the reply its tag, unless it has one. Weak, since the same tag serves with gzip and without."""
    headers = MutableScopeHeaders.from_message(start)
    tag = headers.setdefault("etag", f'W/"{blake2b(body, digest_size=16).hexdigest()}"')
    held = {each.strip().removeprefix("W/") for each in Headers.from_scope(scope).get("if-none-match", "").split(",")}
    return not held.isdisjoint(("*", tag.removeprefix("W/")))
