"""The index of resources, as one caller may see it. Every read goes through here."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from fhir_export.elements import Json
from fhir_export.entries import REGISTRY_SYSTEM, TABLE, address, instant, readable_terms
from fhir_export.resources import resources
from retrieval.access import Access
from retrieval.rows import Row, Wanted
from retrieval.snapshot import Snapshot


class Index(Struct, frozen=True):
    snapshot: Snapshot
    access: Access

    @property
    def published_at(self) -> str:
        return instant(datetime.fromisoformat(self.snapshot.manifest.published_at))

    def scan(self, **where: Wanted) -> Iterator[Row]:
        return self.snapshot.scan(TABLE, **where, terms=readable_terms(self.access))

    def count(self, **where: Wanted) -> int:
        return self.snapshot.count(TABLE, **where, terms=readable_terms(self.access))

    def at(self, addresses: Iterable[str]) -> list[Row]:
        """The entries with these `Type/id`, less those that there are not."""
        wanted = set(addresses)
        ids = sorted({each.partition("/")[2] for each in wanted})
        return [entry for entry in self.scan(id=ids) if address(entry) in wanted]

    def studies(self, study_ids: Iterable[str]) -> list[Row]:
        """By any of their NCT ids."""
        return list(self.scan(identifiers=[f"{REGISTRY_SYSTEM}|{study_id}" for study_id in study_ids]))

    def resources(self, entries: Iterable[Row]) -> Iterator[Json]:
        return resources(self.snapshot, self.access, entries)
