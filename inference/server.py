"""JSON requests to a model's server, with its key, retries, and errors that name the cause and the setting."""

import logging
import ssl
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import httpx
import msgspec
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from schemas.errors import UsageError
from schemas.model_server import ServerError as ServerError
from schemas.model_server import ServerSettings
from schemas.service import is_loopback

Given = TypeVar("Given")
Reply = TypeVar("Reply")

FIRST_PAUSE = 0.5  # seconds; it doubles with each attempt
REST = 15  # seconds for which a server that did not answer is taken to be down, so that a batch waits only once
_CONNECT_SECONDS = 5
logging.getLogger("httpx").setLevel(logging.WARNING)


class ServerDownError(ServerError):
    """It does not answer, fails, or is not set up as the settings say. The same request may succeed later."""


class RequestRefusedError(ServerError):
    """It works, and will not take this request: most often the text is longer than the model's context."""


class _PassingError(ServerDownError):
    pass


class _SilentError(_PassingError):
    pass


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model]


class ModelServer:
    """Safe to share between threads."""

    def __init__(self, settings: ServerSettings, section: str) -> None:
        """`section` is where the settings are, such as `encoder.server`."""
        self._settings, self._section = settings, section
        self._down_until, self._cause = 0.0, ""
        self._confirmed_until: dict[str, float] = {}
        try:
            certificates = ssl.create_default_context(cafile=settings.ca_file) if settings.ca_file else True
        except OSError as error:
            raise UsageError(f"{section}.ca_file, {settings.ca_file}, holds no certificate ({error})") from error
        self._client = httpx.Client(
            base_url=str(settings.url),
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {settings.key}"} if settings.key else {}),
            verify=certificates,
            trust_env=not is_loopback(httpx.URL(str(settings.url)).host),  # a proxy's loopback is another machine's
            timeout=httpx.Timeout(settings.timeout_seconds, connect=min(settings.timeout_seconds, _CONNECT_SECONDS)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=settings.connections),
        )

    def get(self, path: str, shape: type[Reply]) -> Reply:
        return self._ask("GET", path, None, shape)

    def post(self, path: str, body: object, shape: type[Reply]) -> Reply:
        return self._ask("POST", path, msgspec.json.encode(body), shape)

    def each(self, ask: Callable[[Given], Reply], items: Iterable[Given]) -> list[Reply | ServerError]:
        """`ask` for all items, `connections` at a time. In their order; one that fails gives its error."""

        def attempt(item: Given) -> Reply | ServerError:
            try:
                return ask(item)
            except ServerError as error:
                return error

        with ThreadPoolExecutor(self._settings.connections) as pool:
            return list(pool.map(attempt, items))

    def confirm_model(self, model: str) -> None:
        """llama.cpp answers with whatever it has loaded, under any name. It may be restarted with another model."""
        if time.monotonic() >= self._confirmed_until.get(model, 0):
            served = [each.id for each in self.get("/models", _Models).data]
            if model not in served:
                raise self.fault(f"serves {', '.join(served[:5]) or 'no model'}, not {model}")
            self._confirmed_until[model] = time.monotonic() + REST

    def fault(self, cause: str) -> ServerDownError:
        """For a reply that has the right shape and cannot be right."""
        return ServerDownError(self._message(cause))

    def _ask(self, method: str, path: str, body: bytes | None, shape: type[Reply]) -> Reply:
        if time.monotonic() < self._down_until:
            raise ServerDownError(self._cause)
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(self._settings.attempts),
            wait=wait_exponential_jitter(multiplier=FIRST_PAUSE, max=30, jitter=FIRST_PAUSE),
            reraise=True,
        )
        try:
            content = retrying(self._exchange, method, path, body)
        except _SilentError as error:
            self._cause, self._down_until = str(error), time.monotonic() + REST
            raise
        try:
            return msgspec.json.decode(content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.fault(f"gave no OpenAI-style reply to {path} ({error})") from None

    def _exchange(self, method: str, path: str, body: bytes | None) -> bytes:
        try:
            response = self._client.request(method, path, content=body)
        except httpx.RequestError as error:
            raise _SilentError(self._message(f"does not answer ({str(error) or type(error).__name__})")) from None
        if response.is_success:
            return response.content
        status, text = response.status_code, response.text
        said = " ".join((text.replace(self._settings.key, "[key]") if self._settings.key else text).split())[:300]
        cause = f"replied {status} to {path}" + (f" ({said})" if said else "")
        # llama.cpp says so with 500.
        if status in (400, 413, 422) or "too large to process" in said:
            raise RequestRefusedError(f"the model server at {self._settings.url} {cause}")
        if status in (502, 503, 504):
            raise _SilentError(self._message(cause))
        if status >= 500 or status in (408, 429):
            raise _PassingError(self._message(cause))
        raise ServerDownError(self._message(cause, "key" if status in (401, 403) else "url"))

    def _message(self, cause: str, setting: str = "url") -> str:
        return f"the model server at {self._settings.url} {cause}; check it and the setting {self._section}.{setting}"


@cache
def open_server(settings: ServerSettings, section: str) -> ModelServer:
    return ModelServer(settings, section)
