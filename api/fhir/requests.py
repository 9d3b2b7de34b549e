"""What every FHIR request says besides its path: its parameters, the format it takes and its preferences."""

import re
from typing import Any
from urllib.parse import parse_qsl

from litestar import Request
from litestar.exceptions import HTTPException

from api.fhir.responses import FHIR_JSON
from schemas.errors import UsageError

FhirRequest = Request[Any, Any, Any]
Pairs = list[tuple[str, str]]

_JSON = ("json", "application/json", FHIR_JSON, "application/json+fhir")
_OTHER_VERSION = re.compile(r"fhirVersion=\"?(?!\"|5\.0)", re.IGNORECASE)


def base_url(request: FhirRequest) -> str:
    """Behind a proxy that ends TLS, a link to http:// would have the client send its credential in the clear."""
    base = request.base_url
    if request.headers.get("x-forwarded-proto", "").startswith("https"):
        base = base.with_replacements(scheme="https")
    return f"{str(base).rstrip('/')}/fhir"


def parameters(request: FhirRequest, form: bytes = b"") -> Pairs:
    """In their order, those of the URL first. Refuses a request that can take no FHIR R5 JSON."""
    pairs = read_pairs(request.scope["query_string"], form)
    # In `_format`, a plus sign that was not escaped arrives as a space.
    asked = dict(pairs).get("_format", "").replace("fhir json", "fhir+json") or request.headers.get("accept") or "*/*"
    offers = (offer for offer in asked.split(",") if not _OTHER_VERSION.search(offer))
    if not any(offer.partition(";")[0].strip().lower() in (*_JSON, "*/*", "application/*") for offer in offers):
        raise HTTPException(f"this server gives FHIR 5.0 as {FHIR_JSON}, not {asked}", status_code=406)
    return pairs


def read_pairs(*encoded: bytes) -> Pairs:
    try:
        return parse_qsl(b"&".join(encoded).decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise UsageError("the parameters must be in UTF-8") from None


def preferences(request: FhirRequest) -> set[str]:
    given = ",".join(request.headers.getall("prefer", []))
    return {re.sub(r'[\s"]', "", each).lower() for each in re.split("[,;]", given)}


def refuse_if_strict(request: FhirRequest, resource_type: str, ignored: list[str]) -> None:
    if ignored and "handling=strict" in preferences(request):
        raise UsageError(f"not supported for {resource_type}: {', '.join(ignored)}; /fhir/metadata lists what is")
