"""A service on loopback that keeps its documented rules, logs what it is asked, and can be told to fail."""

import re
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import md5
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

_SO_TIMESTAMPNS = 35


@dataclass
class Request:
    method: str
    target: str
    path: str
    parameters: dict
    headers: dict
    body: bytes
    arrived: float
    status: int = 0
    gave: list = field(default_factory=list)  # the ids of the whole records in the reply


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    gave: list = field(default_factory=list)
    cut: str = ""  # "announced": it ends before its Content-Length; "silent": it has none
    delay: float = 0


class Refusal(Exception):
    def __init__(self, status, body=b"", **headers):
        self.response = Response(body, status, headers)


def route(pattern, *parameters, methods=("GET",)):
    def mark(handler):
        handler.route = re.compile(pattern), set(parameters), methods
        return handler

    return mark


def bounded(request, name, default, most):
    value = int(request.parameters.get(name, default))
    if not 0 <= value <= most:
        raise Refusal(400, f"{name} is at most {most}")
    return value


def unless_unchanged(request, body, gave):
    tag = f'"{md5(encoded(body)).hexdigest()}"'
    if request.headers.get("if-none-match") == tag:
        return Response(status=304)
    return Response(body, headers={"ETag": tag}, gave=gave)


def encoded(body):
    return body if isinstance(body, bytes) else body.encode() if isinstance(body, str) else msgspec.json.encode(body)


class Service:
    prefix = ""
    shared_parameters = frozenset()

    def __init__(self):
        self.log, self.mistakes = [], []
        self.fault = lambda request, answer: answer()  # may refuse, or spoil the answer
        self.limit = None  # requests in any one second
        self.latency = 0
        self._lock = threading.Lock()
        self._routes = [getattr(self, name) for name in dir(type(self)) if hasattr(getattr(type(self), name), "route")]
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service, self._server.handle_error = self, lambda *_: None
        # The kernel's time of arrival, which a busy machine does not blur.
        self._server.socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.prefix
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError):
            while True:
                self._server.process_request(*self._server.socket.accept())

    def close(self):
        self._server.socket.shutdown(socket.SHUT_RDWR)
        self._server.socket.close()

    @property
    def gave(self):
        return [record for request in self.log for record in request.gave]

    def busiest(self, seconds=1):
        """The most requests that arrived within any span of that length."""
        times, start, most = sorted(request.arrived for request in self.log), 0, 0
        for end, moment in enumerate(times):
            while moment - times[start] >= seconds:
                start += 1
            most = max(most, end - start + 1)
        return most

    def respond(self, request):
        with self._lock:
            self.log.append(request)
            recent = self.log[-2 * self.limit - 1 :] if self.limit else []
            try:
                if sum(0 <= request.arrived - each.arrived < 1 for each in recent) > (self.limit or 0):
                    self.mistakes.append("over the rate limit")
                    raise Refusal(429, "too many requests")
                response = self.fault(request, lambda: self._answer(request))
            except Refusal as refusal:
                response = refusal.response
            except Exception as error:
                self.mistakes.append(repr(error))
                response = Response(repr(error), 400)
            request.status, request.gave = response.status, [] if response.cut else response.gave
        return response

    def _answer(self, request):
        for handler in self._routes:
            pattern, parameters, methods = handler.route
            if request.path.startswith(self.prefix) and (found := pattern.fullmatch(request.path[len(self.prefix) :])):
                assert request.method in methods, request.method
                assert not (unknown := request.parameters.keys() - parameters - self.shared_parameters), unknown
                self.admit(request)
                answer = handler(request, *map(unquote, found.groups()))
                return answer if isinstance(answer, Response) else Response(answer)
        raise Refusal(404, "no such path")

    def admit(self, request):
        """Checks the credentials."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self):
        _, notes, *_ = self.connection.recvmsg(1, 64, socket.MSG_PEEK)
        seconds, nanoseconds = struct.unpack("qq", notes[0][2]) if notes else (time.time(), 0)
        self.arrived = seconds + nanoseconds / 1e9
        super().handle_one_request()

    def do_GET(self):
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = body.decode() if "urlencoded" in self.headers.get("Content-Type", "") else ""
        parameters = dict(parse_qsl(f"{address.query}&{form}", keep_blank_values=True))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, address.path, parameters, headers, body, self.arrived)
        response = self.server.service.respond(request) if len(self.path) < 8000 else Response(status=414)
        time.sleep(response.delay + self.server.service.latency)
        content = encoded(response.body)
        self.send_response(response.status)
        length = {} if response.cut == "silent" else {"Content-Length": len(content)}
        for name, value in (length | response.headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if response.cut else content)
        self.close_connection |= bool(response.cut)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Site(Service):
    """Files by their paths."""

    shared_parameters = frozenset({"token", "page"})

    def __init__(self, files=None):
        self.files = files or {}
        super().__init__()

    @route("(/.*)", methods=("GET", "HEAD"))
    def file(self, request, path):
        if path not in self.files:
            raise Refusal(404, "<html><title>Not found</title></html>")
        found = self.files[path]
        return found if isinstance(found, Response) else unless_unchanged(request, found, [path])
