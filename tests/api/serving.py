"""Starting the service for a test."""

import threading
import time
from contextlib import contextmanager
from socket import create_server

import msgspec
import uvicorn

from api.access.keys import key_hash
from api.server import loaded
from schemas.home import Home
from schemas.service import SCOPES
from schemas.settings import Settings


class Clock:
    def __init__(self, monkeypatch, module):
        self.now = 1000.0
        monkeypatch.setattr(module, "monotonic", lambda: self.now)


def home_of(med, **sections):
    return Home(med.home, msgspec.convert(sections, Settings))


def key_entry(key, tier="public", scopes=SCOPES, **more):
    """For `service.keys`."""
    return {"sha256": key_hash(key), "tier": tier, "scopes": scopes, **more}


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


def routes(client):
    """Each method and template, with its scope."""
    return [
        (method, route.path_format, handler.opt.get("scope"))
        for route in client.app.routes
        for method, (handler, _) in route.route_handler_map.items()
        if method != "OPTIONS"
    ]


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def listening(med, **sections):
    """The address of the service on a real socket, for clients that bring their own HTTP library."""
    server = uvicorn.Server(loaded(home_of(med, **sections)))
    with create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started or not thread.is_alive())
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
