"""The pages as routes. As for an operation, the work and the drawing happen off the event loop."""

from importlib import resources
from typing import Any

from litestar import Request, Response, Router, get
from litestar.handlers import HTTPRouteHandler

from api.access.guard import PAGE, SCOPE
from api.admission import UNQUEUED
from api.dependencies import live_of, reader_of
from api.exchange import exchange_of
from api.observability.traces import span
from api.parameters import from_url, parameters
from api.workspace import answers, concepts, coverage, documents, dossiers, pdf_pages, search, studies
from api.workspace.page import File, Page, Visit
from api.workspace.rendering import for_a_browser, rendered
from api.workspace.signing_in import sign_in, sign_in_form, sign_out

PAGES = tuple(
    page
    for module in (search, answers, documents, pdf_pages, studies, concepts, dossiers, coverage)
    for page in module.PAGES
)
_STATIC = {"workspace.css": "text/css", "dossier_bar.css": "text/css", "icon.svg": "image/svg+xml"}


def _route(page: Page) -> HTTPRouteHandler:
    def show(request: Request[Any, Any, Any]) -> Response[bytes]:
        visit = Visit(reader_of(request), exchange_of(request.scope).caller.scopes, live_of(request).home)
        filled = [(name, value.strip()) for name, value in parameters(request.scope["query_string"]) if value.strip()]
        asked = from_url(page.request, request.path_params, filled)
        with span(f"{page.name} page"):
            shown = page.show(visit, asked)
        if isinstance(shown, File):
            return for_a_browser(request, *shown)
        return rendered(request, page.name, {"asked": asked, "q": getattr(asked, "q", "")} | shown)

    path = page.path.replace("}", ":str}")
    return get(path, name=f"{page.name}_page", opt={SCOPE: page.scope}, sync_to_thread=True)(show)


def _static(name: str, media_type: str) -> HTTPRouteHandler:
    content = resources.files(__package__).joinpath("static", name).read_bytes()

    async def send() -> Response[bytes]:
        return Response(content, media_type=media_type)

    return get(f"/static/{name}", name=name, opt={UNQUEUED: True})(send)


_OPEN = [sign_in_form, sign_in, sign_out, *(_static(*file) for file in _STATIC.items())]
router = Router(
    "/", route_handlers=[*map(_route, PAGES), Router("/", route_handlers=_OPEN, opt={SCOPE: None})], opt={PAGE: True}
)
