"""Every failure as a reply: RFC 9457's problem details, under /fhir an OperationOutcome, or a page."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import Struct

from api.exchange import exchange_of
from api.fhir import outcome_response
from api.observability.logs import logger
from api.operations.operation import NotFoundError, WithheldError
from api.workspace.failures import failure_page, is_for_a_browser
from briefing.suggestions import UnknownTopicError
from retrieval.snapshot import SnapshotUnavailableError
from schemas.errors import UsageError

MEDIA_TYPE = "application/problem+json"
_STATUSES = {UsageError: 400, WithheldError: 403, NotFoundError: 404, UnknownTopicError: 404}
_ROUTERS_DETAILS = {
    "Not Found": "there is nothing at this path; /docs lists the routes",
    "Method Not Allowed": "this path does not take that method; the Allow header lists those that it does",
}

_log = logger(__name__)


class Problem(Struct):
    """Why a request failed, as in RFC 9457."""

    type: str
    title: str
    status: int
    detail: str
    request_id: str


def problem_response(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    request_id = exchange_of(request.scope).request_id
    headers: Mapping[str, str] = {}
    if isinstance(error, HTTPException) and error.status_code != 500:
        status, detail = error.status_code, _ROUTERS_DETAILS.get(error.detail, error.detail)
        headers = error.headers or {}
    elif isinstance(error, SnapshotUnavailableError):
        status, detail, headers = 503, "the search index cannot answer now; try again", {"Retry-After": "5"}
        _log.error("the snapshot is unavailable", request_id=request_id, exc_info=error)
    elif status := next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 0):
        detail = str(error)
    else:
        # The message may hold paths, or text that is not this caller's to see.
        status, detail = 500, f"the service failed; its log has the cause under the request id {request_id}"
        _log.error("a request failed", request_id=request_id, exc_info=error)
    if request.scope["path"].strip("/").partition("/")[0] == "fhir":
        detail = detail.replace("/docs lists", "/fhir/metadata lists")
        return outcome_response(status, detail, dict(headers))
    if is_for_a_browser(request):
        return failure_page(request, status, detail, headers)
    problem = Problem("about:blank", HTTPStatus(status).phrase, status, detail, request_id)
    return Response(msgspec.json.encode(problem), status_code=status, media_type=MEDIA_TYPE, headers=headers)
