"""Signing in with an API key or a token, and out again."""

import re
from typing import Any

from litestar import Request, Response, get, post
from litestar.datastructures import Cookie
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.response import Redirect

from api.access.sessions import COOKIE, Sessions
from api.dependencies import live_of
from api.exchange import exchange_of
from api.parameters import parameters
from api.workspace.rendering import rendered

# A browser reads `//host` and `/\host` as another site, and first drops tabs and line breaks.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@get("/sign-in")
async def sign_in_form(request: Request[Any, Any, Any]) -> Response[Any]:
    if not live_of(request).settings.service.authenticates:
        return Redirect("/")
    return rendered(request, "sign_in", {"wanted": "/", "refusal": None})


@post("/sign-in")
async def sign_in(request: Request[Any, Any, Any]) -> Response[Any]:
    sessions: Sessions = request.app.state.sessions
    exchange, form = exchange_of(request.scope), dict(parameters(await request.body()))
    exchange.is_audited = True
    is_secure = _check_origin(request)
    wanted = form["wanted"] if _OWN_PATH.fullmatch(form.get("wanted", "")) else "/"
    credential = form.get("credential", "").strip().removeprefix("Bearer ")
    try:
        exchange.caller = await sessions.callers.identify(credential)
    except NotAuthorizedException as error:
        refusal = error.detail if credential else "enter an API key or a token"
        return rendered(request, "sign_in", {"wanted": wanted, "refusal": refusal}, 401, error.headers)
    return Redirect(wanted, status_code=303, cookies=[_cookie(sessions.cookie(credential), is_secure)])


@post("/sign-out")
async def sign_out(request: Request[Any, Any, Any]) -> Response[Any]:
    return Redirect("/sign-in", status_code=303, cookies=[_cookie("", _check_origin(request))])


def _check_origin(request: Request[Any, Any, Any]) -> bool:
    """Whether the browser came over TLS, which it knows even where a proxy has ended that."""
    origin = request.headers.get("origin", "")
    if origin.partition("://")[2] != request.headers.get("host"):
        raise PermissionDeniedException("the form must be sent from this service's own page, at /sign-in")
    return origin.startswith("https:")


def _cookie(value: str, is_secure: bool) -> Cookie:
    """Lax, so that a link from a colleague opens signed in; no page changes anything."""
    return Cookie(COOKIE, value=value, max_age=None if value else 0, httponly=True, secure=is_secure, samesite="lax")
