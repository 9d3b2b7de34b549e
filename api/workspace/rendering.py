"""Templates as replies. Nothing but the service's own stylesheet and images may load, and no script may run."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import Request, Response
from markupsafe import Markup, escape

from api.exchange import exchange_of
from api.workspace import addresses
from api.workspace.names import kind_of, name_of
from briefing import phrases

POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def rendered(
    request: Request[Any, Any, Any],
    name: str,
    shown: Mapping[str, Any],
    status: int = 200,
    headers: Mapping[str, str] | None = None,
) -> Response[bytes]:
    exchange = exchange_of(request.scope)
    around = {"section": name, "visitor": exchange.caller, "has_session": exchange.has_session, "q": ""}
    html = fragment(name, around | dict(shown))
    return for_a_browser(request, html.encode(errors="replace"), "text/html", headers or {}, status)


def fragment(name: str, shown: Mapping[str, Any]) -> Markup:
    return Markup(_templates().get_template(f"{name}.html.jinja").render(shown))


def for_a_browser(
    request: Request[Any, Any, Any], content: bytes, media_type: str, headers: Mapping[str, str], status: int = 200
) -> Response[bytes]:
    # A source's site must not learn the query, nor the next user of the browser read what a signed-in one saw.
    usual = {
        "content-security-policy": POLICY,
        "referrer-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
    }
    usual |= {"cache-control": "no-store"} if exchange_of(request.scope).has_session else {}
    return Response(content, status_code=status, media_type=media_type, headers=usual | dict(headers))


def prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def _share(part: int, whole: int) -> str:
    """Never rounded to none or to all."""
    percent = 100 * part / (whole or 1)
    return "<0.1%" if 0 < percent < 0.1 else ">99.9%" if 99.9 < percent < 100 else f"{percent:.1f}%"


def _sentence(message: str) -> Markup:
    """An error or a warning, as the commands print it."""
    return prose(message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) else "."))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "name": name_of,
        "kind": kind_of,
        "number": "{:,}".format,
        "counted": _counted,
        "share": _share,
        "sentence": _sentence,
        "web": addresses.web_address,
    }
    templates.globals |= {
        "phrases": phrases,
        "address": addresses.address,
        "changed": addresses.changed,
        "quoted": addresses.quote_address,
    }
    return templates
