"""Bulk export. A job is nothing but its URL, so any replica can serve any step, and a restart loses none."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from litestar import Response, delete, get, post
from litestar.di import NamedDependency
from litestar.exceptions import HTTPException, NotFoundException
from litestar.params import FromPath
from litestar.response import Stream

from api.fhir.index import Index
from api.fhir.requests import FhirRequest, Pairs, base_url, preferences, read_pairs
from api.fhir.responses import fhir_response, outcome
from api.fhir.values import TICK, period
from fhir_export.entries import RESOURCE_TYPES, instant
from fhir_export.resources import ndjson
from retrieval.access import Access
from retrieval.rows import Between
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError

NDJSON = "application/fhir+ndjson"
_FORMATS = (NDJSON, "application/fhir ndjson", "application/ndjson", "ndjson")
_PART = 256 * 1024  # bytes sent at a time


class Job(NamedTuple):
    types: list[str]
    since: str | None  # the first instant that counts
    pairs: Pairs


class _Parameters(msgspec.Struct):
    parameter: list[dict[str, Any]] = []


@get("/$export", sync_to_thread=False)
def start_export(request: FhirRequest) -> Response[bytes]:
    return _accepted(request, _given(request))


@post("/$export")
async def start_export_by_post(request: FhirRequest) -> Response[bytes]:
    try:
        listed = msgspec.json.decode((await request.body()).strip() or b"{}", type=_Parameters).parameter
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(f"the body must be empty or a Parameters resource: {error}") from None
    pairs = [(str(each.get("name")), str(each[key])) for each in listed for key in each if key != "name"]
    return _accepted(request, _given(request) + pairs)


@get("/$export-status", sync_to_thread=True)
def export_status(
    request: FhirRequest, snapshot: NamedDependency[Snapshot], access: NamedDependency[Access]
) -> Response[dict[str, Any]]:
    """Always complete, since the files are made as they are fetched. They are those of the snapshot now in use."""
    job, base, index = _job(_given(request)), base_url(request), Index(snapshot, access)
    query = urlencode(
        [("snapshot", snapshot.manifest.generation), *(pair for pair in job.pairs if pair[0] == "_since")]
    )
    counts = {kind: index.count(type=kind, last_updated=Between(job.since)) for kind in job.types}
    manifest = {
        "transactionTime": index.published_at,
        "request": f"{base}/$export?{urlencode(job.pairs)}".removesuffix("?"),
        "requiresAccessToken": request.app.state.live.settings.service.authenticates,
        "output": [
            {"type": kind, "url": f"{base}/$export-file/{kind}.ndjson?{query}", "count": count}
            for kind, count in counts.items()
            if count
        ],
        "error": [],
    }
    return Response(manifest, media_type="application/json")


@delete("/$export-status", status_code=202, sync_to_thread=False)
def end_export() -> Response[bytes]:
    return fhir_response(outcome("information", "informational", "nothing is kept for an export"), 202)


@get("/$export-file/{name:str}", sync_to_thread=False)
def export_file(
    request: FhirRequest, name: FromPath[str], snapshot: NamedDependency[Snapshot], access: NamedDependency[Access]
) -> Stream:
    pairs, resource_type = _given(request), name.removesuffix(".ndjson")
    if resource_type not in RESOURCE_TYPES:
        raise NotFoundException(f"an export has no file {name}; its manifest lists the files")
    job = _job([pair for pair in pairs if pair[0] != "snapshot"])
    # Files of two snapshots could refer to resources that the other lacks.
    if dict(pairs).get("snapshot") != snapshot.manifest.generation:
        detail = "the data has changed since this manifest was made; fetch the manifest again, and then all its files"
        raise HTTPException(detail, status_code=410)
    return Stream(_parts(ndjson(snapshot, access, resource_type, job.since)), media_type=NDJSON)


def _given(request: FhirRequest) -> Pairs:
    return read_pairs(request.scope["query_string"])


def _accepted(request: FhirRequest, pairs: Pairs) -> Response[bytes]:
    job = _job(pairs, is_lenient="handling=lenient" in preferences(request))
    location = f"{base_url(request)}/$export-status?{urlencode(job.pairs)}".removesuffix("?")
    accepted = outcome("information", "informational", f"the manifest is at {location}")
    return fhir_response(accepted, 202, {"Content-Location": location})


def _job(pairs: Pairs, is_lenient: bool = False) -> Job:
    """An export that ignored a filter would be taken for a filtered one, so what is unknown is refused."""
    types: list[str] = []
    since = ""
    for name, value in pairs:
        if name == "_type":
            types += filter(None, map(str.strip, value.split(",")))
        elif name == "_since":
            since = value
        elif name == "_outputFormat" and value not in _FORMATS:
            raise UsageError(f"_outputFormat must be {NDJSON}, not {value!r}")
        elif name not in ("_outputFormat", "_format") and not is_lenient:
            raise UsageError(f"$export has no parameter {name!r}; it takes _type, _since and _outputFormat")
    known = [kind for kind in RESOURCE_TYPES if kind in types]
    if (unknown := [kind for kind in types if kind not in known]) and not (is_lenient and known):
        raise UsageError(f"there is no {unknown[0]!r} to export; _type takes {', '.join(RESOURCE_TYPES)}")
    kept = [(name, value) for name, value in (("_type", ",".join(known)), ("_since", since)) if value]
    return Job(known or list(RESOURCE_TYPES), instant(period(since)[0] + TICK) if since else None, kept)


def _parts(lines: Iterator[bytes]) -> Iterator[bytes]:
    part = bytearray()
    for line in lines:
        part += line
        if len(part) >= _PART:
            yield bytes(part)
            part.clear()
    if part:
        yield bytes(part)
