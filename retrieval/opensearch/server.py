"""Requests to OpenSearch. A reply that is only part of the answer is an error."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import msgspec

from retrieval.snapshot import SnapshotUnavailableError
from schemas.errors import MedkgError, UsageError
from schemas.snapshot import SnapshotSettings

try:
    from opensearchpy import OpenSearch, exceptions, helpers
except ModuleNotFoundError as error:
    raise UsageError("snapshot.backend is opensearch, which needs the extra: install medkg[cluster]") from error

Json = dict[str, Any]

_READ_SECONDS = 30
WRITE_SECONDS = 3600
_CONNECTIONS = 32
_SEARCHES_AT_ONCE = 200  # well within a node's queue
_BULK_BYTES = 4 << 20
_BULK_RETRIES = 8  # of items that a busy node turned away, over about two minutes
_FIRST_WAIT_SECONDS = 0.5
_KEPT = (
    "status error timed_out _shards.failed hits.total hits.hits.sort hits.hits.fields hits.hits._source aggregations"
)

# Its warnings repeat our errors, with a traceback each.
logging.getLogger("opensearch").propagate = False


class _Serializer:
    """Several times as fast as the standard library's, and writes bytes as base64."""

    mimetype = "application/json"

    def dumps(self, data: Any) -> Any:
        return data if isinstance(data, str | bytes) else msgspec.json.encode(data).decode()

    def loads(self, s: str) -> Any:
        return msgspec.json.decode(s)


class Server:
    def __init__(self, settings: SnapshotSettings) -> None:
        self.settings = settings
        with self._explained():
            self.client = OpenSearch(
                settings.url,
                http_auth=(settings.username, settings.password) if settings.username else None,
                ca_certs=settings.ca_file,
                serializer=_Serializer(),
                pool_maxsize=_CONNECTIONS,
                timeout=_READ_SECONDS,
            )

    def request(self, method: str, path: str, body: Any = None, seconds: int = _READ_SECONDS, **params: str) -> Json:
        with self._explained():
            reply: Json = self.client.transport.perform_request(method, f"/{path}", params, body, seconds)
        return self._whole(reply)

    def find(self, method: str, path: str, body: Any = None) -> Json | None:
        """None if there is no such index or document."""
        with self._explained():
            try:
                return self._whole(self.client.transport.perform_request(method, f"/{path}", body=body))
            except exceptions.NotFoundError:
                return None

    def search(self, index: str, body: Json) -> Json:
        return self.request("POST", f"{index}/_search", body, WRITE_SECONDS)

    def searches(self, asked: Sequence[bytes]) -> Iterator[Json]:
        """Each is two lines of a multi-search."""
        kept = ",".join(f"responses.{path}" for path in _KEPT.split())
        for at in range(0, len(asked), _SEARCHES_AT_ONCE):
            reply = self.request("POST", "_msearch", b"".join(asked[at : at + _SEARCHES_AT_ONCE]), filter_path=kept)
            yield from map(self._whole, reply["responses"])

    def load(self, documents: Iterable[tuple[str, str, Json]]) -> None:
        """Stores each index, id and source, or raises."""
        with self._explained():
            for _, refusal in helpers.streaming_bulk(
                self.client,
                documents,
                chunk_size=5000,
                max_chunk_bytes=_BULK_BYTES,
                expand_action_callback=lambda given: ({"index": {"_index": given[0], "_id": given[1]}}, given[2]),
                raise_on_error=False,
                max_retries=_BULK_RETRIES,
                initial_backoff=_FIRST_WAIT_SECONDS,
                yield_ok=False,
                request_timeout=WRITE_SECONDS,
                filter_path="items.*.status,items.*.error",
            ):
                raise MedkgError(f"{self.settings.url} refused a document: {_cause(refusal['index']['error'])}")

    def _whole(self, reply: Json) -> Json:
        if "error" in reply:
            raise self._failure(reply["status"], _cause(reply["error"]))
        if reply.get("timed_out") or reply.get("failures") or reply.get("_shards", {}).get("failed"):
            raise self._failure(503, "some shards did not answer")
        return reply

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ImproperlyConfigured as error:
            raise UsageError(f"snapshot.ca_file cannot be used: {error}") from error
        except exceptions.SSLError as error:
            raise self._failure(401, f"{error.error}; check snapshot.ca_file") from error
        except exceptions.ConnectionError as error:
            raise self._failure(503, f"no reply ({type(error.info).__name__})") from error
        except (exceptions.AuthenticationException, exceptions.AuthorizationException) as error:
            raise self._failure(401, "access refused; check snapshot.username, its password and its role") from error
        except exceptions.TransportError as error:
            cause = error.info.get("error", error.error) if isinstance(error.info, dict) else error.error
            raise self._failure(int(error.status_code), _cause(cause)) from error
        except (exceptions.SerializationError, msgspec.DecodeError) as error:
            raise self._failure(401, "the reply is not JSON; check snapshot.url") from error

    def _failure(self, status: int, cause: str) -> MedkgError:
        message = f"OpenSearch at {self.settings.url}: {cause}"
        if status in (404, 429) or status > 500:
            return SnapshotUnavailableError(f"{message}; check snapshot.url and the cluster's health, and try again")
        return MedkgError(message)


def _cause(error: Json | str) -> str:
    if isinstance(error, str):
        return error[:300]
    first = next(iter(error.get("root_cause") or ()), error)
    return f"{first.get('type')}: {first.get('reason')}"[:300]


def hits_of(reply: Json) -> list[Json]:
    return list(reply.get("hits", {}).get("hits", ()))


connect = cache(Server)
