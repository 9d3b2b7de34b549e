"""The OpenAPI 3.1 document. Its schemas come from msgspec, which also checks the requests, so the two agree."""

from functools import cache
from typing import Any

import msgspec

from api.access.guard import SCOPE
from api.observability.requests import VERSION
from api.operations.operation import Operation
from api.operations.table import GROUPS, OPERATIONS
from api.probes import PROBES, Health, Versions
from api.problems import MEDIA_TYPE, Problem

Json = dict[str, Any]

_DESCRIPTION = (
    "Evidence that can be checked, from trial registries, papers and drug labels. Every hit, answer and fact carries "
    "its `doc_id`, its offsets and its exact words. For research: this is not medical advice."
)
_FAILURES = {
    "400": "The request is not valid",
    "401": "The credential is missing, unknown or expired",
    "403": "The credential lacks the scope, or its licence tier does not cover the text",
    "404": "There is nothing with that id, cursor or offsets",
    "408": "The body came too slowly",
    "413": "The body is too large",
    "429": "The caller is over its rate limit; see Retry-After",
    "503": "The service is overloaded, or has no snapshot yet; see Retry-After",
}
_SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "An API key, or an OAuth2 access token (a JWT)"},
    "apiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}


@cache
def openapi(authenticates: bool) -> Json:
    bodies = [operation.request for operation in OPERATIONS.values() if operation.method == "POST"]
    kinds = [Problem, Health, Versions, *bodies, *(operation.reply for operation in OPERATIONS.values())]
    references, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(kinds, references, strict=True))

    def secured(scope: str | None) -> Json:
        required = [{name: [scope]} for name in _SECURITY_SCHEMES] if scope and authenticates else []
        return {"security": required, "x-scope": scope} if scope else {"security": []}

    paths: Json = {}
    for group, operations in GROUPS.items():
        for operation in operations:
            described = _operation(operation, schema_of) | {"tags": [group]} | secured(operation.scope)
            paths[operation.path] = {operation.method.lower(): described}
    for probe in PROBES:
        reply = schema_of.get(probe.fn.__annotations__["return"])
        content = {"application/json": {"schema": reply}} if reply else {"text/plain": {"schema": {"type": "string"}}}
        responses = _responses(content, "GET", ["401", "403", "429"] if probe.opt[SCOPE] else ["403", "503"])
        described = {"operationId": probe.name, "summary": probe.summary, "tags": ["Operating"], "responses": responses}
        paths |= {path: {"get": described | secured(probe.opt[SCOPE])} for path in probe.paths}
    problem = {MEDIA_TYPE: {"schema": schema_of[Problem]}}
    failures = {status: {"description": meaning, "content": problem} for status, meaning in _FAILURES.items()}
    return {
        "openapi": "3.1.0",
        "info": {"title": "medkg", "version": VERSION, "description": _DESCRIPTION},
        "externalDocs": {"description": "The FHIR R5 API's CapabilityStatement", "url": "/fhir/metadata"},
        "paths": paths,
        "components": {"schemas": schemas, "responses": failures, "securitySchemes": _SECURITY_SCHEMES},
    }


def object_schema(kind: type) -> Json:
    """With the object itself at the top, where msgspec puts a reference to it."""
    schema = msgspec.json.schema(kind)
    own: Json = schema["$defs"].pop(schema["$ref"].rpartition("/")[2])
    return own | ({"$defs": schema["$defs"]} if schema["$defs"] else {})


def _operation(operation: Operation, schema_of: dict[Any, Json]) -> Json:
    failures = ["400", "401", "403", "429", "503"]
    if operation.method == "POST":
        content = {"schema": schema_of[operation.request], "example": operation.example}
        request: Json = {"requestBody": {"required": True, "content": {"application/json": content}}}
        failures += ["408", "413"]
    else:
        request = {"parameters": _parameters(operation)}
        failures += ["404"]
    responses = _responses({"application/json": {"schema": schema_of[operation.reply]}}, operation.method, failures)
    names = {"operationId": operation.name, "summary": operation.title}
    if details := operation.description.partition(". ")[2]:
        names["description"] = details
    return names | request | {"responses": responses}


def _parameters(operation: Operation) -> list[Json]:
    request, parameters = object_schema(operation.request), []
    for name, schema in request["properties"].items():
        if schema.get("default") in (None, (), [], ""):
            schema.pop("default", None)
        parameter = {"name": name, "in": "path" if name in operation.path_fields else "query", "schema": schema}
        parameter["required"] = name in request["required"]
        parameter |= {"description": schema.pop("description")} if "description" in schema else {}
        parameter |= {"example": operation.example[name]} if name in operation.example else {}
        parameters.append(parameter)
    return sorted(
        parameters, key=lambda parameter: (not parameter["required"], parameter["name"] in ("limit", "cursor"))
    )


def _responses(content: Json, method: str, failures: list[str]) -> Json:
    responses: Json = {"200": {"description": "Done", "content": content}}
    if method == "GET":
        responses["304"] = {"description": "The reply still has the ETag given in If-None-Match"}
    return responses | {status: {"$ref": f"#/components/responses/{status}"} for status in sorted(failures)}
