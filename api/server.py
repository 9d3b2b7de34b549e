"""Running the service under uvicorn."""

import socket

import uvicorn

from api.app import create_app
from api.observability.logs import logger, start_logging
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.service import is_loopback

_DRAIN_SECONDS = 20  # within the 30 that Kubernetes allows
_KEEP_ALIVE_SECONDS = 75  # longer than clients and load balancers keep theirs, so that none writes to a closing one

_log = logger(__name__)


def serve(home: Home, host: str, port: int) -> None:
    service = home.settings.service
    if not service.authenticates and not is_loopback(host):
        raise UsageError(
            f"--host {host} would let others in, and no authentication is set up. "
            "Make a key with `med keys new NAME`, or set service.oauth; see docs/access.md"
        )
    start_logging(service.audit_log)
    config = configured(home)
    with _listening(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        address = f"{'https' if config.is_ssl else 'http'}://{name}:{listener.getsockname()[1]}"
        _log.info("listening", address=address, docs=f"{address}/docs", authentication=service.authenticates)
        uvicorn.Server(config).run([listener])


def configured(home: Home) -> uvicorn.Config:
    service = home.settings.service
    config = uvicorn.Config(
        create_app(home),
        log_config=None,
        access_log=False,  # it would print query strings
        server_header=False,
        http="h11",  # httptools takes headers of any size, from anyone
        h11_max_incomplete_event_size=64 * 1024,
        ws="none",
        lifespan="on",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        ssl_certfile=service.tls_certificate,
        ssl_keyfile=service.tls_key,
    )
    if service.tls_key and not service.tls_certificate:
        raise UsageError("service.tls_key needs service.tls_certificate")
    try:
        config.load()
    except OSError as error:
        files = " and ".join(filter(None, (service.tls_certificate, service.tls_key)))
        raise UsageError(f"no TLS certificate and key could be read from {files}: {error}") from error
    return config


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise MedkgError(f"cannot listen on {host}, port {port}: {error}; choose another --host or --port") from error
