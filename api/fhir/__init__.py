"""The FHIR R5 API, read from the snapshot."""

from litestar import Router

from api.fhir import bulk, routes
from api.fhir.responses import TooCostlyError, outcome_response, too_costly_response

__all__ = ["outcome_response", "router"]

router = Router(
    "/fhir",
    route_handlers=[
        routes.metadata,
        routes.search,
        routes.search_by_post,
        routes.read,
        routes.study_evidence,
        bulk.start_export,
        bulk.start_export_by_post,
        bulk.export_status,
        bulk.end_export,
        bulk.export_file,
    ],
    exception_handlers={TooCostlyError: too_costly_response},
)
