"""The rows that the views show of a planned document, read straight from the files of its winning attempts."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct, structs

from jobs.graph.plan import Planned
from jobs.graph.subgraph import Properties
from lakehouse.live_rows import LiveRows
from lakehouse.store import Lakehouse
from lakehouse.tables import Row
from schemas.documents import Document
from schemas.errors import MedkgError
from schemas.facts import Fact


class DocumentRows:
    def __init__(self, planned: Planned, live: LiveRows) -> None:
        self.planned, self._live = planned, live
        self._stages: dict[str, str] = {}  # of the facts that have been read

    @cached_property
    def document(self) -> Document:
        if len(found := self.all(Document)) != 1:
            raise MedkgError(f"the table documents lacks what the ledger records for {self.planned.doc_id}")
        return found[0]

    def all(self, kind: type[Row]) -> list[Row]:
        found = list(self._live.shown(kind, self.planned.version_id))
        self._stages |= {row.fact_id: stage for stage, row in found if isinstance(row, Fact)}
        return [row for _, row in found]

    def activity_of(self, fact: Fact) -> str:
        return self.planned.activities[self._stages[fact.fact_id]]


def read_rows(lake: Lakehouse, documents: Sequence[Planned]) -> Iterator[DocumentRows]:
    """Each table is read once for them all."""
    live = LiveRows(lake, {each.version_id: each.attempts for each in documents if each.version_id})
    return (DocumentRows(each, live) for each in documents)


def columns(row: Struct) -> Properties:
    return dict(zip(row.__struct_encode_fields__, structs.astuple(row), strict=True))
