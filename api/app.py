"""The service, put together."""

import asyncio
import gc
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from litestar import Litestar, Router
from litestar.config.compression import CompressionConfig
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.di import Provide
from litestar.middleware import DefineMiddleware
from litestar.middleware.compression import CompressionMiddleware

from api import fhir, probes, reference
from api.access.guard import SCOPE, Guard
from api.access.rates import Rates
from api.access.sessions import Sessions
from api.admission import Admission
from api.dependencies import access_of, snapshot_of
from api.etags import tagged
from api.live import LiveSnapshot
from api.observability.requests import recorded
from api.observability.traces import tracing
from api.operations.table import OPERATIONS
from api.paths import routable
from api.problems import problem_response
from api.routes import route
from api.workspace.routes import router as workspace_router
from schemas.home import Home

_START_SECONDS = 20  # so long the first clients wait for the snapshot; then they are told that it is not ready
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's 700, collecting takes 4% of a search
_GZIP = CompressionConfig("gzip", minimum_size=1000, gzip_compress_level=1)  # it runs on the event loop
_EXPOSED = ["Content-Location", "ETag", "Retry-After", "X-RateLimit-Limit", "X-RateLimit-Remaining", "X-Request-ID"]


def create_app(home: Home, shared_rates: Path | None = None) -> Litestar:
    service, live = home.settings.service, LiveSnapshot(home)

    @asynccontextmanager
    async def lifespan(_app: Litestar) -> AsyncIterator[None]:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(service.threads + 1))  # one looks up hosts
        with tracing(service.traces), live.following():
            await asyncio.to_thread(live.looked.wait, _START_SECONDS)
            yield

    sessions = Sessions(home.settings)
    guard = Guard(home.settings, Rates(shared_rates), sessions)
    origins = list(service.cors_origins)
    app = Litestar(
        [
            *map(route, OPERATIONS.values()),
            probes.router,
            reference.router,
            workspace_router,
            Router("/", route_handlers=[fhir.router], opt={SCOPE: "fhir:read"}),
        ],
        dependencies={
            "snapshot": Provide(snapshot_of, sync_to_thread=False),
            "access": Provide(access_of, sync_to_thread=False),
        },
        # The outermost first.
        middleware=[
            guard,
            DefineMiddleware(CompressionMiddleware, config=_GZIP),
            tagged,
            Admission(service),
        ],
        cors_config=CORSConfig(origins, expose_headers=_EXPOSED) if origins else None,
        exception_handlers={Exception: problem_response},
        request_max_body_size=service.body_kb * 1024,
        lifespan=[lifespan],
        state=State({"live": live, "sessions": sessions}),
        openapi_config=None,  # ours derives from the operations
        logging_config=None,
        debug=False,  # else LITESTAR_DEBUG decides
    )
    # Around the router, since middleware never sees a request that matches no route.
    app.asgi_handler = routable(recorded(app.asgi_handler))
    return app
