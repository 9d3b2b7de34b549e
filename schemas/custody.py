"""The records of what was purged, backed up and run. None holds a document's words."""

from datetime import datetime

from msgspec import Struct

Item = tuple[str, str]  # a source, and its id for a record


class Purge(Struct, kw_only=True):
    """Written before anything is removed, so that a purge which is cut short still knows what to remove."""

    doc_id: str  # or the `version_id` of a rejected input that never had one
    reason: str | None = None
    lakehouse: str  # where it was asked for
    requested_at: datetime
    finished_at: datetime | None = None
    lifted_at: datetime | None = None  # since then the document may be stored again
    version_ids: list[str] = []
    content_hashes: list[str] = []
    items: list[Item] = []  # what it is fetched as
    lookups: list[Item] = []  # services' replies about it
    rows: dict[str, int] = {}  # how many were found in each table

    @property
    def stands(self) -> bool:
        return self.lifted_at is None


class Run(Struct, kw_only=True):
    """The end of a command that changed the views."""

    command: str
    records: int  # taken in since the run before
    results: int  # entered in the ledger by the stages
    finished_at: datetime


class BackupFile(Struct, frozen=True):
    path: str  # in the home
    size: int
    sha256: str
    statistics: str | None = None  # of a table's file, as the Delta log has them


class BackupTable(Struct):
    name: str
    schema: str  # Delta's JSON
    files: list[BackupFile]


class Backup(Struct, kw_only=True):
    """Written last, which is what makes the copied files a backup."""

    layout: int
    name: str
    home: str
    software: str
    format_version: int
    taken_at: datetime
    documents: int
    purges: list[Purge]
    tables: list[BackupTable]
    others: list[BackupFile]  # settings, adapters, and the lakehouse's own notes
    snapshot: list[BackupFile]

    @property
    def files(self) -> list[BackupFile]:
        return [*(file for table in self.tables for file in table.files), *self.others, *self.snapshot]
