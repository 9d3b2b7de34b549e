"""The settings for running the stages, and for how long the lakehouse keeps what has been replaced."""

from datetime import timedelta
from typing import Annotated

from msgspec import Meta, Struct

_Positive = Annotated[int, Meta(ge=1)]
_Days = Annotated[int, Meta(ge=0, le=36_500)]


class RunSettings(Struct, frozen=True, forbid_unknown_fields=True):
    workers: _Positive | None = None  # None: one for each core, as memory allows
    document_seconds: _Positive = 300  # that one stage may spend on one document of ordinary size
    isolate: bool = True  # False keeps a lone worker's batches in the command's process, for a debugger or profiler


class Maintenance(Struct, frozen=True, forbid_unknown_fields=True):
    compact_at_files: Annotated[int, Meta(ge=2)] = 8
    grace_hours: _Positive = 6  # how long readers and writers that are under way may take
    history_days: _Days = 7  # how far back the views can be read
    old_versions_days: _Days | None = None  # None: a document's older versions are kept for ever

    @property
    def grace(self) -> timedelta:
        return timedelta(hours=self.grace_hours)

    @property
    def history(self) -> timedelta:
        return max(self.grace, timedelta(days=self.history_days))

    @property
    def old_versions(self) -> timedelta | None:
        return None if self.old_versions_days is None else timedelta(days=self.old_versions_days)
