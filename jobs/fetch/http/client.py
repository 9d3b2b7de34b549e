"""Requests to one source: paced, retried, bounded, and with its credentials going to its own address alone."""

import logging
import sys
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache, cached_property
from importlib import metadata
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential_jitter

from jobs.fetch.errors import AllowanceError, RefusedError, SourceError, ThrottledError, TransientError
from jobs.fetch.http.addresses import Resolver, origin, public_address, resolve, shown
from jobs.fetch.http.credentials import Credentials
from jobs.fetch.http.pacing import LONGEST_PAUSE, Gate
from jobs.fetch.http.replies import Reply, excerpt, read_body, retry_after
from jobs.fetch.sources import Source
from schemas.identity import digest

T = TypeVar("T")

_MOST_REDIRECTS = 10
_LONGEST_BACKOFF = 30
_SILENT_PAUSE = 10
_certificates = cache(httpx.create_ssl_context)
# These log every address, and so the keys in them.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class Call(NamedTuple):
    url: httpx.URL
    form: Mapping[str, str] | None = None
    json: object = None
    headers: Mapping[str, str] = {}
    weight: int = 1
    limit: str = "json_file_mb"  # the setting under `limits` that bounds the reply
    headers_only: bool = False
    named: bool = False  # by the user or the settings, so it may be a private address

    @property
    def method(self) -> str:
        return "HEAD" if self.headers_only else "GET" if self.form is None and self.json is None else "POST"


class _Token(msgspec.Struct):
    access_token: str


class Client:
    def __init__(self, source: Source, resolver: Resolver = resolve) -> None:
        self._source, self._resolver = source, resolver
        self._own = origin(httpx.URL(source.base_url)) if source.base_url else None
        self._stopped = threading.Event()
        self._user_agent = f"medkg/{metadata.version('medkg')}"
        connections = httpx.Limits(max_keepalive_connections=source.rate.connections)
        self._direct = httpx.Client(verify=_certificates(), limits=connections)
        self.credentials = Credentials(source, self._new_token)
        self.has_answered = False

    def close(self) -> None:
        """Threads that are waiting for their turn give up."""
        self._stopped.set()
        self._direct.close()

    def send(self, call: Call, read: Callable[[Reply], T]) -> T:
        """`read` raises TransientError for a reply that is cut short or holds an error, and so has it asked again."""
        first, failures = self._source.retry_seconds, Counter[bool]()

        def is_spent(state: RetryCallState) -> bool:
            """Being told to slow down is no fault of the service's, and is counted apart."""
            failures[bool(state.outcome and isinstance(state.outcome.exception(), ThrottledError))] += 1
            return max(failures.values()) >= self._source.attempts

        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=is_spent,
            wait=wait_exponential_jitter(multiplier=first, max=_LONGEST_BACKOFF, jitter=first),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            result = retrying(lambda: read(self._follow(call)))
        except SourceError as error:
            address = shown(call.url.copy_with(query=None))
            error.args = (self.credentials.scrubbed(f"{error} (at {address})"),)
            raise error from None
        self.has_answered = True
        return result

    def _follow(self, call: Call) -> Reply:
        trusted = {self._own, origin(call.url) if call.named else None}
        for _ in range(_MOST_REDIRECTS):
            try:
                reply = self._exchange(call, origin(call.url) in trusted)
                if reply.status not in (301, 302, 303, 307, 308):
                    return reply
                target = self.credentials.unsigned(call.url.join(reply.headers.get("Location", "")))
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError) as error:
                raise SourceError(f"no request can be made: {error}") from None
            except httpx.RequestError as error:
                raise TransientError(f"no whole reply: {error or type(error).__name__}") from None
            if origin(target) != origin(call.url) and (call.form or call.json):
                raise SourceError(f"it redirects a form to {target.host}; set that as the source's address")
            call = call._replace(url=target, form=None, json=None) if reply.status == 303 else call._replace(url=target)
        raise SourceError("it redirects without end")

    def _exchange(self, call: Call, trusted: bool) -> Reply:
        source, url, extensions = self._source, call.url, dict[str, Any]()
        headers = {"User-Agent": self._user_agent, "Accept-Encoding": "gzip", **call.headers}
        is_own = origin(url) == self._own and not call.named
        if is_own:
            url, headers = self.credentials.signed(url), headers | source.adapter.headers | self.credentials.headers()
        elif not trusted:
            if not source.other_hosts:
                raise SourceError(f"a reply leads to {url.host}, and the setting other_hosts is off")
            if self.credentials.scrubbed(str(url)) != str(url):
                raise SourceError(f"a reply would pass the key on to {url.host}")
            headers["Host"], extensions["sni_hostname"] = url.netloc.decode(), url.raw_host.decode()
            url = url.copy_with(host=public_address(url, self._resolver), userinfo=b"")
        gate = Gate(source.rate_folder, digest(*origin(call.url)[1:]), self._sleep)
        with gate.turn(source.rate, call.weight) as sent:
            extensions["timeout"] = httpx.Timeout(
                source.timeout_seconds, connect=min(source.timeout_seconds, 10)
            ).as_dict()
            extensions["trace"] = _once_sent(sent)
            request = httpx.Request(
                call.method, url, headers=headers, data=call.form, json=call.json, extensions=extensions
            )
            response = (self._direct if trusted else self._pinned).send(request, stream=True)
        with closing(response):
            body, size = read_body(response, getattr(source.limits, call.limit), call.limit, source.timeout_seconds)
        reply = Reply(
            response.status_code, call.url, response.headers, body, size, response.links.get("next", {}).get("url")
        )
        if reply.status >= 400:
            raise self._failure(reply, gate, headers.get("Authorization") if is_own else None)
        return reply

    def _failure(self, reply: Reply, gate: Gate, authorization: str | None) -> SourceError:
        said = excerpt(self.credentials.scrubbed(reply.body.read(1 << 16).decode(errors="replace")))
        message = f"it replied {reply.status}" + (f": {said}" if said else "")
        throttled = reply.status in (429, *self._source.adapter.throttled)
        if throttled or reply.status >= 500 or reply.status == 408:
            wait = retry_after(reply.headers)
            if wait is not None and wait > LONGEST_PAUSE:
                return AllowanceError(f"{message}; it asks for a pause of {wait / 60:,.0f} minutes")
            if wait and wait > _SILENT_PAUSE:
                print(f"med: {self._source.name} asks for a pause of {wait:.0f} s", file=sys.stderr)
            if wait is not None or throttled:
                gate.pause(self._source.retry_seconds if wait is None else wait)
            return ThrottledError(message) if throttled else TransientError(message)
        if reply.status in (401, 403) and self._source.adapter.authentication:
            message += f"; check sources.{self._source.section}.key"
            if authorization and reply.status == 401 and self.credentials.renew(authorization):
                return TransientError(message)
        return RefusedError(message, reply.status)

    def _new_token(self) -> str:
        source, authentication = self._source, self._source.adapter.authentication
        form = {"grant_type": "client_credentials", "client_id": source.client_id, "client_secret": source.key}
        form |= {"scope": authentication.scope} if authentication and authentication.scope else {}
        try:
            reply = self._follow(Call(httpx.URL(source.token_url), form, named=True))
            return msgspec.json.decode(reply.body.read(), type=_Token).access_token
        except RefusedError as error:  # a 404 here says nothing of the record that is wanted
            raise SourceError(f"no token was given: {error}") from None
        except msgspec.DecodeError:
            raise TransientError("no token was given") from None

    @cached_property
    def _pinned(self) -> httpx.Client:
        """Takes no proxy, which would resolve the name again, and keeps no connection: names may share an address."""
        return httpx.Client(
            transport=httpx.HTTPTransport(_certificates(), limits=httpx.Limits(max_keepalive_connections=0))
        )

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise SourceError("stopped")


def _once_sent(sent: Callable[[], None]) -> Callable[[str, dict[str, Any]], None]:
    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith("send_request_body.started") and details["request"].method != b"CONNECT":
            sent()

    return trace
