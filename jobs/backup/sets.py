"""A set of backups: one folder or S3 prefix, in which each file is kept once, under the hash of its content."""

import re
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from pathlib import Path
from typing import TypeVar

import msgspec

from jobs.progress import progress
from lakehouse.purges import record_purges
from lakehouse.storage import open_storage
from schemas.custody import Backup, Purge
from schemas.errors import MedkgError, UsageError
from schemas.home import Home
from schemas.identity import digest

LAYOUT = 1
FILES, LISTS, LOCK = "files", "backups", "backups.lock"
KNOWN_SETS = "backup_sets"  # in the home: where it has been backed up to
_LIST = re.compile(r"(\d{8}T\d{6}(?:-\d+)?)\.json")
_COPIES_AT_ONCE = 8
Given = TypeVar("Given")
Made = TypeVar("Made")


class BackupSet:
    def __init__(self, given: str) -> None:
        self.location = given.rstrip("/") if "://" in given else str(Path(given).expanduser().resolve())
        if "://" not in given and Path(self.location).is_file():
            raise UsageError(f"{self.location} is a file; backups are kept in a folder or under an s3:// prefix")
        self.storage = open_storage(self.location)

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(found[1] for file in self.storage.sizes(LISTS) if (found := _LIST.fullmatch(file)))

    def read(self, name: str) -> Backup:
        content = self.storage.read(f"{LISTS}/{name}.json") or b""
        try:
            if msgspec.json.decode(content)["layout"] > LAYOUT:
                raise MedkgError(f"the backup {name} in {self.location} is of a later medkg; upgrade to use it")
            return msgspec.json.decode(content, type=Backup)
        except (msgspec.DecodeError, LookupError, TypeError) as error:
            raise MedkgError(
                f"{self.location}/{LISTS}/{name}.json is damaged; delete it, and use another backup"
            ) from error

    def backups(self) -> list[Backup]:
        return [self.read(name) for name in self.names()]

    def write(self, backup: Backup) -> None:
        self.storage.write(f"{LISTS}/{backup.name}.json", msgspec.json.encode(backup))

    def keep_newest(self, count: int) -> list[str]:
        """Deletes the others, and every file that only they or a killed backup had. Returns their names."""
        dropped = self.names()[:-count]
        for name in dropped:
            self.storage.delete(f"{LISTS}/{name}.json")
        needed = {file.sha256 for backup in self.backups() for file in backup.files}
        for name in self.storage.sizes(FILES).keys() - needed:
            self.storage.delete(f"{FILES}/{name}")
        return dropped


def missed_purges(backup: Backup, purges: Iterable[Purge]) -> list[Purge]:
    """Those that stand, and whose documents the backup may still hold."""
    finished = {(each.doc_id, each.requested_at) for each in backup.purges if each.finished_at}
    return [each for each in purges if each.stands and (each.doc_id, each.requested_at) not in finished]


def remember_set(home: Home, location: str) -> None:
    open_storage(home.location).write(f"{KNOWN_SETS}/{digest(location)}", location.encode())


def tell_backups(home: Home, purges: Collection[Purge]) -> tuple[list[str], list[str]]:
    """So that a restore knows of them though the home is lost.

    Returns the sets that hold purged documents, and why any could not be told.
    """
    storage, holding, failures = open_storage(home.location), [], []
    for name in sorted(name for name in storage.sizes(KNOWN_SETS) if not name.startswith(".")):
        location = (storage.read(f"{KNOWN_SETS}/{name}") or b"").decode()
        try:
            found = BackupSet(location)
            if not (backups := found.backups()):
                raise MedkgError("no backups are there now")
            # A restored copy adds its own purges to the set that it came from, and lifts none of its original's.
            is_own = backups[-1].home == home.location
            record_purges(found.storage, (each for each in purges if is_own or each.lakehouse == home.lakehouse_uri))
            holding += [location] if any(missed_purges(backup, purges) for backup in backups) else []
        except (MedkgError, OSError) as error:
            failures.append(f"{location}: {error}")
    return holding, failures


def hash_of(file: Path) -> str:
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()


def side_by_side(name: str, copy: Callable[[Given], Made], files: Collection[Given]) -> list[Made]:
    pool, copied = ThreadPoolExecutor(_COPIES_AT_ONCE), []
    try:
        with progress(name, len(files), "files") as bar:
            for result in pool.map(copy, files):
                copied.append(result)
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return copied
