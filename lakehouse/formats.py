"""The storage format's version, and whether the tables are in a state to be opened."""

import msgspec
from msgspec import Struct

from lakehouse.storage import Storage
from schemas.errors import MedkgError

FORMAT_VERSION = 1  # raised only together with a step in `migrations.py`
_FILE = "format.json"


class StoredFormat(Struct, omit_defaults=True):
    # During a migration this is already the new number, so that an earlier release refuses the half-changed tables.
    format_version: int
    migrating_from: int | None = None
    restoring: str | None = None  # the backup, until all its tables are in place

    @property
    def reached(self) -> int:
        return self.migrating_from or self.format_version


def read_format(storage: Storage, uri: str) -> StoredFormat | None:
    """Refuses a newer one. None for a lakehouse that nothing has been written to."""
    if (content := storage.read(_FILE)) is None:
        return None
    try:
        # A later format may give the other keys another meaning.
        found = int(msgspec.json.decode(content)["format_version"])
        if found <= FORMAT_VERSION:
            return msgspec.json.decode(content, type=StoredFormat, strict=False)
    except (ValueError, LookupError, TypeError) as error:
        raise MedkgError(f"{uri}/{_FILE} is damaged, so the storage format is unknown; restore it") from error
    raise MedkgError(
        f"{uri} has storage format {found}, and this medkg reads formats up to {FORMAT_VERSION}; "
        "upgrade medkg to open it"
    )


def write_format(storage: Storage, stored: StoredFormat | None = None) -> None:
    storage.write(_FILE, msgspec.json.encode(stored or StoredFormat(FORMAT_VERSION)))


def is_outdated(stored: StoredFormat) -> bool:
    return stored.reached < FORMAT_VERSION


def refuse_unfinished(stored: StoredFormat, uri: str) -> None:
    if stored.restoring:
        raise MedkgError(f"the restore of {uri} from {stored.restoring} did not finish; run `med restore` again")
    if is_outdated(stored):
        raise MedkgError(f"{uri} has storage format {stored.reached}; run `med status`, which migrates it")
