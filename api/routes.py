"""An operation as an HTTP route. Reading the request, the work and writing the reply all happen off the event loop."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, unquote

import msgspec
from litestar import HttpMethod, Request, Response
from litestar.concurrency import sync_to_thread
from litestar.handlers import HTTPRouteHandler
from msgspec import Struct, inspect

from api.access.guard import SCOPE
from api.dependencies import reader_of
from api.observability.replies import measure
from api.observability.traces import span
from api.operations.operation import Operation, Reader
from api.operations.refusals import refusal
from schemas.errors import UsageError


def route(operation: Operation) -> HTTPRouteHandler:
    def reply(reader: Reader, in_path: Mapping[str, str], query: bytes, body: bytes) -> bytes:
        given = _from_url(operation, in_path, query) if operation.method == "GET" else _from_body(operation, body)
        with span(operation.name):
            result = operation.run(reader, given)
        measure(result)
        return msgspec.json.encode(result)

    async def handle(request: Request[Any, Any, Any]) -> Response[bytes]:
        body = await request.body() if operation.method == "POST" else b""
        given = request.path_params, request.scope["query_string"], body
        return Response(await sync_to_thread(reply, reader_of(request), *given), media_type="application/json")

    return HTTPRouteHandler(
        operation.path.replace("}", ":str}"),
        http_method=HttpMethod(operation.method),
        status_code=200,
        name=operation.name,
        opt={SCOPE: operation.scope},
    )(handle)


def _from_body(operation: Operation, body: bytes) -> Struct:
    """Whatever its Content-Type: `curl -d` calls JSON a form."""
    try:
        return msgspec.json.decode(body.removeprefix(BOM_UTF8), type=operation.request)
    except msgspec.ValidationError as error:
        reason = refusal(error, operation.request)
        raise UsageError(f"the body is not valid: {reason}; see /docs#{operation.name}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"the body must be a JSON object in UTF-8: {error}; see /docs#{operation.name}") from error


def _from_url(operation: Operation, in_path: Mapping[str, str], query: bytes) -> Struct:
    """An unknown parameter is refused: ignored, a misspelt filter would return rows that seem to match it."""
    is_list = _list_fields(operation.request)
    values: dict[str, Any] = {name: unquote(value) for name, value in in_path.items()}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name not in is_list or name in in_path:
            known = ", ".join(field for field in is_list if field not in in_path) or "none"
            raise UsageError(f"there is no parameter {name[:40]!r}; this route takes {known}")
        if is_list[name]:
            values.setdefault(name, []).append(value)
        elif name in values:
            raise UsageError(f"the parameter {name} may be given only once")
        else:
            values[name] = value
    try:
        return msgspec.convert(values, operation.request, strict=False)
    except msgspec.ValidationError as error:
        reason = refusal(error, operation.request)
        raise UsageError(f"a parameter is not valid: {reason}; see /docs#{operation.name}") from error


@cache
def _list_fields(request: type[Struct]) -> dict[str, bool]:
    described = inspect.type_info(request)
    assert isinstance(described, inspect.StructType)
    kinds = ((field.encode_name, getattr(field.type, "type", field.type)) for field in described.fields)
    return {name: isinstance(kind, inspect.CollectionType) for name, kind in kinds}
