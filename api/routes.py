"""An operation as an HTTP route. Reading the request, the work and writing the reply all happen off the event loop."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

import msgspec
from litestar import HttpMethod, Request, Response
from litestar.concurrency import sync_to_thread
from litestar.handlers import HTTPRouteHandler
from msgspec import Struct

from api.access.guard import SCOPE
from api.dependencies import reader_of
from api.observability.replies import measure
from api.observability.traces import span
from api.operations.operation import Operation, Reader
from api.operations.refusals import refusal
from api.parameters import from_url, parameters
from schemas.errors import UsageError


def route(operation: Operation) -> HTTPRouteHandler:
    def reply(reader: Reader, in_path: Mapping[str, str], query: bytes, body: bytes) -> bytes:
        if operation.method == "GET":
            given = from_url(operation.request, in_path, parameters(query), f"; see /docs#{operation.name}")
        else:
            given = _from_body(operation, body)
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
