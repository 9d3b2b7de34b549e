"""What was asked of the sources, what they gave, and what was left out."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Raw, Struct

from schemas.adapters import DocumentFields

ItemOutcome = Literal["stored", "unchanged", "deleted", "moved", "absent", "left_out", "failed"]


class FetchRun(Struct, kw_only=True):
    """One source's part in one command. It is entered again as it goes on, and after the records that it covers."""

    run_id: str
    source: str
    request: str  # the topic, or the query or ids as given
    step: str = ""  # how a topic came to these records
    request_key: str  # of all that decides which records match
    queries: Sequence[str]  # as sent
    since: str | None = None  # the date filter that was sent, overlap included
    status: Literal["running", "done", "incomplete", "failed", "skipped"] = "running"
    found: int = 0
    stored: int = 0
    unchanged: int = 0
    deleted: int = 0
    failed: int = 0
    left_out: int = 0
    left_out_reasons: Sequence[str] = ()
    error: str | None = None
    watermark: str | None = None  # the day on which a run that missed nothing began
    position: str | None = None  # where an interrupted search goes on
    started_at: datetime
    updated_at: datetime


class FetchedItem(Struct, kw_only=True):
    """The state of one record of a source, as one request last found it."""

    source: str
    item_id: str
    request: str
    step: str = ""
    outcome: ItemOutcome
    reason: str | None = None
    version: str | None = None
    digest: str | None = None  # of the bytes that are stored; None when none are
    etag: str | None = None
    modified: str | None = None
    leads: Sequence[str] = ()  # ids in other sources: a trial's PMIDs, a paper's PMCID and DOI
    withdrawn_as: str | None = None  # the revision of its deletion
    checked_at: datetime


class Lookup(Struct, kw_only=True):
    """A service's reply about a paper, drug or condition. It is no document; of a paper, its fields are copied out."""

    source: str
    lookup_id: str
    content: bytes
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    cited_by: int | None = None
    cites: Sequence[str] = ()
    retracted: bool = False
    open_url: str | None = None
    open_licence: str | None = None
    fetched_at: datetime


class SavedRequest(Struct, kw_only=True):
    """A topic, or a request to one source, that `med ingest updates` repeats."""

    name: str
    source: str  # or `topic`
    arguments: str  # JSON
    forgotten: bool = False
    saved_at: datetime


class MappedRecord(Struct):
    """A raw record with its adapter's mapping, so that it can be parsed again whatever becomes of the adapter."""

    source: str
    source_id: str
    fields: DocumentFields
    record: Raw


class Withdrawal(Struct):
    """Stands for a record that its source no longer has."""

    source: str
    source_id: str
    revision: str
