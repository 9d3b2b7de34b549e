"""A failure as a page, and a missing credential as the form to sign in."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from litestar import Request, Response

from api.access.guard import PAGE
from api.exchange import exchange_of
from api.workspace.rendering import rendered


def is_for_a_browser(request: Request[Any, Any, Any]) -> bool:
    if handler := request.scope.get("route_handler"):
        return bool(handler.opt.get(PAGE))
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1")


def failure_page(
    request: Request[Any, Any, Any], status: int, detail: str, headers: Mapping[str, str]
) -> Response[bytes]:
    if status != 401:
        return rendered(request, "failure", {"title": HTTPStatus(status).phrase, "detail": detail}, status, headers)
    exchange, query = exchange_of(request.scope), request.scope["query_string"].decode(errors="replace")
    refusal, exchange.has_session = detail if exchange.has_session else None, False
    wanted = request.scope["raw_path"].partition(b"?")[0].decode(errors="replace") + (f"?{query}" if query else "")
    return rendered(request, "sign_in", {"wanted": wanted, "refusal": refusal}, status, headers)
