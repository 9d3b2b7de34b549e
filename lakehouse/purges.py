"""The record of purges: one file beside the tables, and a copy of it beside each set of backups."""

from collections.abc import Iterable

import msgspec

from lakehouse.storage import Storage
from schemas.custody import Purge
from schemas.errors import MedkgError

PURGES_FILE = "purges.json"


def read_purges(storage: Storage) -> list[Purge]:
    content = storage.read(PURGES_FILE)
    try:
        return [] if content is None else msgspec.json.decode(content, type=list[Purge])
    except msgspec.DecodeError as error:
        raise MedkgError(
            f"{PURGES_FILE} is damaged ({error}), so what was purged is unknown; "
            "put back the copy in the home's lakehouse/ or beside its backups"
        ) from error


def standing_purges(storage: Storage) -> list[Purge]:
    return [purge for purge in read_purges(storage) if purge.stands]


def record_purges(storage: Storage, purges: Iterable[Purge]) -> None:
    """Each is added, or takes the place of its own earlier state."""
    held = read_purges(storage)
    known = {(purge.requested_at, purge.doc_id): purge for purge in (*held, *purges)}
    if (wanted := [known[key] for key in sorted(known)]) != held:
        storage.write(PURGES_FILE, msgspec.json.encode(wanted))
