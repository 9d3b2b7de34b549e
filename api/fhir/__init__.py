"""The FHIR R5 API, read from the snapshot."""

from litestar import Router

from api.fhir.responses import outcome_response

__all__ = ["outcome_response", "router"]

router = Router("/fhir", route_handlers=[], tags=["FHIR"])
