"""The routes for operators. They skip the queue: a busy service is not a dead one."""

from typing import Any, Literal

import msgspec
from litestar import Request, Response, Router, get
from msgspec import Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from api.access.guard import SCOPE
from api.admission import UNQUEUED
from api.dependencies import live_of, snapshot_of
from api.observability.metrics import exposition
from api.observability.requests import VERSION


class Health(Struct):
    status: Literal["ok"]


class SnapshotVersion(Struct):
    generation: str
    watermark: str
    published_at: str
    chunks: int
    vectors: int
    encoder: str | None
    catalog: str


class Versions(Struct):
    medkg: str
    snapshot: SnapshotVersion | None


@get("/v1/health", name="health", summary="Readiness: 200 once a snapshot is in use, else 503", opt={SCOPE: None})
async def health(request: Request[Any, Any, Any]) -> Health:
    snapshot_of(request)
    return Health("ok")


@get("/v1/health/live", name="liveness", summary="Liveness: 200 as long as the process answers", opt={SCOPE: None})
async def liveness() -> Health:
    return Health("ok")


@get("/v1/version", name="version", summary="The versions of medkg, its index and models", opt={SCOPE: "retrieve:read"})
async def versions(request: Request[Any, Any, Any]) -> Versions:
    snapshot = live_of(request).snapshot
    manifest = msgspec.convert(snapshot.manifest, SnapshotVersion, from_attributes=True) if snapshot else None
    return Versions(VERSION, manifest)


@get("/metrics", name="metrics", summary="Metrics in Prometheus's text format", opt={SCOPE: "metrics:read"})
async def scrape() -> Response[bytes]:
    return Response(exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


PROBES = (health, liveness, versions, scrape)
router = Router("/", route_handlers=PROBES, opt={UNQUEUED: True})
