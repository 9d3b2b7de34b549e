"""Trying a source with one request, and reading what it gives, without storing anything."""

import time
from contextlib import closing
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, structs

from jobs.fetch.entries import Entry
from jobs.fetch.errors import SourceError
from jobs.fetch.services import open_service
from jobs.fetch.sources import Source
from jobs.ingest.inputs import Record, Rejected
from jobs.parse import parse_record
from schemas.errors import BadInputError
from schemas.fetching import Lookup
from schemas.ledger import RawRecord


class Probe(Struct):
    source: str
    status: Literal["ok", "failed", "skipped"]
    detail: str
    seconds: float = 0


def try_source(source: Source) -> Probe:
    adapter = source.adapter
    if source.lacking or not source.base_url:
        return Probe(source.name, "skipped", source.lacking or "it has no address of its own")
    if not (adapter.check.id or adapter.search or adapter.listing or adapter.release):
        return Probe(source.name, "skipped", "its adapter has no check.id to ask for")
    service, started = open_service(structs.replace(source, attempts=1)), time.perf_counter()
    with closing(service.client):
        try:
            total, entries = service.sample()
            said = [*([f"{total:,} found"] if total is not None else []), *map(_read, entries[:1])]
            return Probe(source.name, "ok", "; ".join(said) or "it answers", time.perf_counter() - started)
        except (SourceError, BadInputError) as error:
            return Probe(source.name, "failed", str(error), time.perf_counter() - started)


def _read(entry: Entry) -> str:
    match next(iter(entry.payload), None):
        case Rejected(reason=reason):
            raise BadInputError(reason)
        case Record() as record:
            built = parse_record(RawRecord(record.format, record.origin, "", record.content, datetime.now(UTC)))
            return f"{entry.id} reads as “{(built.document.title or '')[:60]}”, in {len(built.blocks)} blocks"
        case Lookup():
            return f"it knows {entry.id}"
    if entry.outcome == "absent":
        raise SourceError(f"it does not have {entry.id}; check its base_url")
    return f"{entry.id}: {entry.reason or entry.outcome}"
