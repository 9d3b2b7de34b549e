"""The outermost layer: gives each request an id, and records it once it is answered."""

import re
from http import HTTPMethod
from importlib.metadata import version
from time import perf_counter
from uuid import uuid4

from litestar.datastructures import Headers
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from api.exchange import Exchange
from api.observability import metrics
from api.observability.logs import AUDIT, logger
from api.observability.traces import span

VERSION = version("medkg")
_REQUEST_ID = re.compile(r"[A-Za-z0-9._:-]{1,128}")
_ON_EVERY_REPLY = {
    "x-api-version": VERSION,
    "x-content-type-options": "nosniff",
    # A reply depends on the credential, so no shared cache may keep it, and a private one must ask again.
    "cache-control": "private, no-cache",
}
_VARY = (b"vary", b"Authorization, X-API-Key")
_PROPAGATOR = TraceContextTextMapPropagator()

_log, _audit = logger("api.requests"), logger(AUDIT)


def recorded(app: ASGIApp) -> ASGIApp:
    async def record(scope: Scope, receive: Receive, send: Send) -> None:
        started, status, headers = perf_counter(), 500, Headers.from_scope(scope)
        given = headers.get("x-request-id", "")
        exchange = scope["state"]["exchange"] = Exchange(given if _REQUEST_ID.fullmatch(given) else str(uuid4()))
        exchange.headers |= _ON_EVERY_REPLY | {"x-request-id": exchange.request_id}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], {name for name, _ in message["headers"]}
                added = ((name.encode(), value.encode()) for name, value in exchange.headers.items())
                message["headers"] = [*message["headers"], *(pair for pair in added if pair[0] not in own), _VARY]
            await send(message)

        # Not `tracestate` or `baggage`, which are a caller's own words.
        parent = _PROPAGATOR.extract({"traceparent": headers.get("traceparent", "")})
        with span("HTTP", context=parent, kind=SpanKind.SERVER) as served:
            try:
                await app(scope, receive, send_with_headers)
            finally:
                _record(scope, exchange, served, status, perf_counter() - started)

    return record


def _record(scope: Scope, exchange: Exchange, served: Span, status: int, seconds: float) -> None:
    """By the route's template: the path and the query string are the caller's text."""
    route = scope.get("path_template", "unmatched")
    method = str(scope.get("method")) if scope.get("method") in HTTPMethod.__members__ else "_OTHER"
    metrics.REQUESTS.labels(route, status).inc()
    metrics.DURATION.labels(route).observe(seconds)
    if route == "/v1/search" and status == 200:
        metrics.RETRIEVE_LATENCY.observe(seconds * 1000)

    line = {"request_id": exchange.request_id, "method": method, "route": route, "status": status}
    if served.is_recording():
        served.update_name(f"{method} {route}")
        served.set_attributes({"http.request.method": method, "http.route": route, "http.response.status_code": status})
        served.set_status(StatusCode.ERROR if status >= 500 else StatusCode.UNSET)
        line["trace_id"] = f"{served.get_span_context().trace_id:032x}"
    _log.info("request", **line, ms=round(seconds * 1000, 1))
    if exchange.is_audited:
        caller = exchange.caller
        _audit.info(
            "served" if status < 400 else "refused",
            **line,
            address=scope["client"][0] if scope["client"] else None,
            caller=caller.name,
            tier=caller.tier,
            scopes=sorted(caller.scopes),
            vocabularies=sorted(caller.access.vocabularies),
            texts=sorted(caller.access.texts),
            snapshot=exchange.generation,
            # Only an id that was found is known to be an id.
            resource=scope["path_params"] if status in (200, 304) else {},
        )
