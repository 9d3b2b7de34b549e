"""Replies in FHIR's media type, errors among them."""

from collections.abc import Mapping
from typing import Any

from litestar import Request, Response

from fhir_export.elements import Json, encode
from schemas.errors import UsageError

FHIR_JSON = "application/fhir+json"
_ISSUE_TYPES = {
    400: "invalid",
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    406: "not-supported",
    410: "deleted",
    413: "too-long",
    414: "too-long",
    415: "not-supported",
    429: "throttled",
    503: "transient",
    504: "timeout",
}


class TooCostlyError(UsageError):
    """A request that is sound, and asks for more than one reply may cost."""


def fhir_response(resource: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response[bytes]:
    return Response(encode(resource), status_code=status, headers=headers, media_type=f"{FHIR_JSON}; charset=utf-8")


def outcome(severity: str, code: str, *details: str) -> Json:
    issues = [{"severity": severity, "code": code, "diagnostics": detail} for detail in details]
    return {"resourceType": "OperationOutcome", "issue": issues}


def outcome_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response[bytes]:
    code = _ISSUE_TYPES.get(status, "exception" if status >= 500 else "processing")
    return fhir_response(outcome("error", code, detail or f"HTTP status {status}"), status, headers)


def too_costly_response(_: Request[Any, Any, Any], error: TooCostlyError) -> Response[bytes]:
    return fhir_response(outcome("error", "too-costly", str(error)), 400)
