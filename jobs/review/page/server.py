"""Serves the page on 127.0.0.1, and on no other address, until it is interrupted."""

import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from jobs.review.desk import Desk
from jobs.review.page.app import review_app
from jobs.review.page.updating import Updater
from schemas.errors import MedkgError


def serve_page(desk: Desk, port: int, stylesheet: bytes, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise MedkgError(f"cannot listen on port {port}: {error}; choose another --port, or leave it out") from error
    token = secrets.token_urlsafe(24)
    # Uvicorn raises the signal again once it has stopped, and the last decisions have then still to be applied.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, closing(Updater(desk.home)) as updater, suppress(KeyboardInterrupt):
        app = review_app(desk, token, stylesheet, updater)
        config = uvicorn.Config(app, log_level="warning", server_header=False, http="h11", ws="none")
        # A browser sends what follows # to no server, so the token reaches no log and no other site.
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/#{token}")
        uvicorn.Server(config).run([listener])
