"""/openapi.json, and /docs: the same document as a page with no script, which loads nothing else."""

import json
import shlex
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from litestar import Request, Response, Router, get
from markupsafe import Markup, escape

from api.access.guard import SCOPE
from api.dependencies import live_of
from api.openapi import Json, openapi
from api.workspace.rendering import prose

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_BOUNDS = {"minimum": "from {:,}", "maximum": "to {:,}", "maxLength": "at most {:,} characters"}


@get("/openapi.json", sync_to_thread=True)
def document(request: Request[Any, Any, Any]) -> Json:
    return openapi(live_of(request).settings.service.authenticates)


@get("/docs", sync_to_thread=True)
def page(request: Request[Any, Any, Any]) -> Response[str]:
    html = _page(live_of(request).settings.service.authenticates)
    return Response(html, media_type="text/html", headers={"Content-Security-Policy": _POLICY})


@cache
def _page(authenticates: bool) -> str:
    templates = Environment(loader=PackageLoader("api"), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"prose": prose, "kind": _kind, "curl": _curl}
    described = openapi(authenticates)
    groups: dict[str, list[Json]] = {}
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append(operation | {"path": path, "method": method.upper()})
    template = templates.get_template("reference.html.jinja")
    return template.render(described, groups=groups, authenticates=authenticates)


def _kind(schema: Json) -> Markup:
    """A schema in a few words."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return Markup(" | ").join(Markup("<code>{}</code>").format(value) for value in schema["enum"])
    if "prefixItems" in schema:
        return Markup("[{}]").format(Markup(", ").join(map(_kind, schema["prefixItems"])))
    if isinstance(inner := schema.get("items") or schema.get("additionalProperties"), dict):
        return Markup("list of " if "items" in schema else "map to ") + _kind(inner)
    bounds = (words.format(schema[name]) for name, words in _BOUNDS.items() if 0 < schema.get(name, 0) < 2**31)
    return escape(" ".join([schema.get("type", "any"), *bounds]))


def _curl(operation: Json) -> str:
    words = ["curl", *(['-H "Authorization: Bearer $KEY"'] if operation["security"] else [])]
    path, query = operation["path"], {}
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "path":
            path = path.replace(f"{{{parameter['name']}}}", quote(parameter["example"], safe=":"))
        elif (example := parameter.get("example")) is not None:
            query[parameter["name"]] = json.dumps(example) if isinstance(example, bool) else example
    words.append(f'"$MEDKG{path}{"?" if query else ""}{urlencode(query, doseq=True)}"')
    if body := operation.get("requestBody"):
        words += ["--json", shlex.quote(json.dumps(body["content"]["application/json"]["example"]))]
    return " ".join(words)


router = Router("/", route_handlers=[document, page], opt={SCOPE: None})
