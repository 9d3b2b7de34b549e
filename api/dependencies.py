"""What a handler is given: the snapshot in use when its turn came, and what its caller may see."""

from typing import Any

from litestar import Request
from litestar.exceptions import ServiceUnavailableException

from api.exchange import exchange_of
from api.live import LiveSnapshot
from api.operations.operation import Reader
from retrieval.access import Access
from retrieval.snapshot import Snapshot


def live_of(request: Request[Any, Any, Any]) -> LiveSnapshot:
    live: LiveSnapshot = request.app.state.live
    return live


def snapshot_of(request: Request[Any, Any, Any]) -> Snapshot:
    if (snapshot := live_of(request).snapshot) is None:
        raise ServiceUnavailableException(
            "there is no usable snapshot yet; `med run` publishes one", headers={"Retry-After": "5"}
        )
    exchange_of(request.scope).generation = snapshot.manifest.generation
    return snapshot


def access_of(request: Request[Any, Any, Any]) -> Access:
    return exchange_of(request.scope).caller.access


def reader_of(request: Request[Any, Any, Any]) -> Reader:
    return Reader(snapshot_of(request), live_of(request).settings, access_of(request))
