"""What is asked of a source, and one record on its way from being listed to being stored."""

from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import sha256
from typing import Literal, NamedTuple

from msgspec import Struct

from jobs.ingest.inputs import Found
from schemas.fetching import FetchedItem, ItemOutcome, Lookup

Payload = Found | Lookup
Extent = Literal["changes", "new", "everything"]  # of a nightly run; of a user's; of one that trusts nothing stored


DIGEST_LENGTH = 32  # of the SHA-256 with which an entry's digest begins


def content_digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:DIGEST_LENGTH]


class Ask(Struct, frozen=True, kw_only=True, omit_defaults=True):
    source: str
    name: str  # the topic, or the query or ids as given
    step: str = ""
    queries: tuple[str, ...] = ()  # an empty one matches everything
    ids: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    most: int | None = None
    shard: tuple[int, int] = (0, 1)
    # Ids that a user named are checked afresh and must exist. Those that were followed from other records need not.
    followed: bool = False
    extent: Extent = "new"


class Dates(NamedTuple):
    since: date | None = None
    until: date | None = None


class Entry(Struct):
    id: str
    version: str | None = None
    leads: Sequence[str] = ()
    outcome: ItemOutcome | None = None  # None: it is still to be fetched
    reason: str | None = None
    payload: Iterable[Payload] = ()
    digest: str | None = None
    etag: str | None = None
    modified: str | None = None
    deletions: int = 0  # of other records, that its payload holds
    held: FetchedItem | None = None  # what is stored of it
    current_on: date | None = None  # the last day on which that was known to be current

    @property
    def is_current(self) -> bool:
        return self.held is not None and self.version is not None and self.held.version == self.version

    def settled(self, outcome: ItemOutcome, reason: str | None = None) -> "Entry":
        self.outcome, self.reason = outcome, reason
        return self


class Position(Struct, frozen=True):
    """How far a search has come."""

    cursor: str | None = None
    received: int = 0
    total: int | None = None


class Page(NamedTuple):
    entries: list[Entry]
    position: Position  # after this page
    is_last: bool = False
