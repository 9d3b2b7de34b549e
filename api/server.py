"""Running the service under uvicorn, in one process or several."""

import os
import signal
import socket
from collections.abc import Callable
from functools import partial
from multiprocessing import parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from litestar import Litestar
from uvicorn.supervisors import Multiprocess

from api.access.rates import TABLE_BYTES
from api.app import create_app
from api.observability.logs import logger, start_logging
from api.observability.metrics import SHARED_FOLDER_VARIABLE
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.service import ServiceSettings, is_loopback

_DRAIN_SECONDS = 20  # within the 30 that Kubernetes allows
_KEEP_ALIVE_SECONDS = 75  # longer than clients and load balancers keep theirs, so that none writes to a closing one
_HUNG_SECONDS = 60  # a worker that is silent for so long is replaced

_log = logger(__name__)


def serve(home: Home, host: str, port: int, workers: int = 1) -> None:
    service = home.settings.service
    if not service.authenticates and not is_loopback(host):
        raise UsageError(
            f"--host {host} would let others in, and no authentication is set up. "
            "Make a key with `med keys new NAME`, or set service.oauth; see docs/service.md"
        )
    config = loaded(home)  # also with workers, so that a bad setting is reported once, and here
    with _listening(host, port) as listener:
        start_logging(service.audit_log)
        name = f"[{host}]" if ":" in host else host
        address = f"{'https' if config.is_ssl else 'http'}://{name}:{listener.getsockname()[1]}"
        _log.info("listening", address=address, docs=f"{address}/docs", authentication=service.authenticates)
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            _supervise(home, listener, workers)


def loaded(home: Home) -> uvicorn.Config:
    service, app = home.settings.service, create_app(home)
    if service.tls_key and not service.tls_certificate:
        raise UsageError("service.tls_key needs service.tls_certificate")
    config = _config(service, lambda: app)
    try:
        config.load()
    except OSError as error:
        files = " and ".join(filter(None, (service.tls_certificate, service.tls_key)))
        raise UsageError(f"no TLS certificate and key could be read from {files}: {error}") from error
    return config


def _supervise(home: Home, listener: socket.socket, workers: int) -> None:
    """The workers keep their metrics and rate limits in files that all of them map."""
    with TemporaryDirectory(prefix="medkg-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        (rates := Path(folder, "rates")).write_bytes(bytes(TABLE_BYTES))
        Multiprocess(_config(home.settings.service, partial(_worker, home, rates), workers), [listener]).run()


def _worker(home: Home, rates: Path) -> Litestar:
    start_logging(home.settings.service.audit_log)
    Thread(target=_end_with_parent, daemon=True).start()
    return create_app(home, rates)


def _end_with_parent() -> None:
    """Or a killed `med serve` would leave its workers serving, with keys that may since have been withdrawn."""
    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _config(service: ServiceSettings, factory: Callable[[], Litestar], workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=workers,
        log_config=None,
        access_log=False,  # it would print query strings
        server_header=False,
        http="h11",  # httptools takes headers of any size, from anyone
        h11_max_incomplete_event_size=64 * 1024,
        ws="none",
        lifespan="on",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        timeout_worker_healthcheck=_HUNG_SECONDS,
        ssl_certfile=service.tls_certificate,
        ssl_keyfile=service.tls_key,
    )


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise MedkgError(f"cannot listen on {host}, port {port}: {error}; choose another --host or --port") from error
