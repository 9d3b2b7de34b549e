"""What is stored for the bytes of a fetched record."""

import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Any

import msgspec

from jobs.fetch.entries import Payload
from jobs.fetch.sources import Source
from jobs.ingest.files import read_file
from jobs.ingest.inputs import Found, InputFile, Record, check_size, revision_at
from jobs.ingest.json_checks import check_json
from jobs.parse.fields import pick, pick_text, pick_texts
from ontology.identifiers import Scheme, normalise
from schemas.adapters import PaperFields
from schemas.fetching import Lookup, MappedRecord

_COMMERCIAL = re.compile(r"cc0|ccby(?:sa|nd)?|publicdomain|pd")


def found_in(source: Source, origin: str, name: str, stream: IO[bytes], size: int) -> Iterator[Found]:
    """As if the bytes had been a file given to `med run`."""
    return read_file(InputFile(origin, name, stream, size, time.time(), named=True), source.limits)


def mapped_record(source: Source, origin: str, record_id: str, content: bytes) -> Record:
    assert source.adapter.document
    check_size(len(content), source.limits.record_mb, "record_mb")
    check_json(content)
    mapped = MappedRecord(source.name, record_id, source.adapter.document, msgspec.Raw(content))
    return Record("mapped", origin, msgspec.json.encode(mapped), revision_at(time.time()))


def lookup(source: str, lookup_id: str, content: bytes, fields: PaperFields | None, record: Any) -> Payload:
    found = Lookup(source=source, lookup_id=lookup_id, content=content, fetched_at=datetime.now(UTC))
    if fields:
        cited_by = pick(fields.cited_by, record)
        found.doi = _identifier("doi", pick_text(fields.doi, record)) or _identifier("doi", lookup_id)
        found.pmid = _identifier("pmid", pick_text(fields.pmid, record))
        found.pmcid = _identifier("pmcid", pick_text(fields.pmcid, record))
        found.cited_by = cited_by if isinstance(cited_by, int) and 0 <= cited_by < 1 << 63 else None
        found.cites = [_identifier("doi", each) or each for each in pick_texts(fields.cites, record)]
        found.retracted = pick(fields.retracted, record) is True
        found.open_url, found.open_licence = pick_text(fields.open_url, record), pick_text(fields.open_licence, record)
    return found


def licence_refusal(source: Source, licence: str | None) -> str | None:
    """Why a full text under this licence is not fetched."""
    if not licence:
        return "no open licence"
    if source.commercial and not _COMMERCIAL.fullmatch(re.sub(r"[\W_]|[1-9]\.\d", "", licence.lower())):
        return "no licence for commercial use"
    return None


def _identifier(scheme: Scheme, text: str | None) -> str | None:
    return normalise(scheme, text) if text else None
