"""The rows that the views show of a planned document, read straight from the files of its winning attempts."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct, structs

from jobs.graph.plan import Planned
from jobs.graph.subgraph import Properties
from lakehouse.batches import StoredRows, Work
from lakehouse.ledger import Version
from lakehouse.store import Lakehouse
from lakehouse.tables import Row
from schemas.documents import Document


class DocumentRows:
    def __init__(self, planned: Planned, stored: StoredRows) -> None:
        self.planned, self._stored = planned, stored
        self._version = Version(version_id=planned.version_id, origin=planned.doc_id)

    @cached_property
    def document(self) -> Document:
        return self._stored.one(Document, self._version)

    def all(self, kind: type[Row]) -> list[Row]:
        return self._stored.all(kind, self._version)


def read_rows(lake: Lakehouse, documents: Sequence[Planned]) -> Iterator[DocumentRows]:
    """Each table is read once for them all."""
    attempts = {each.version_id: each.attempts for each in documents if each.version_id}
    stored = StoredRows(lake, Work("", [], attempts, {}))
    return (DocumentRows(each, stored) for each in documents)


def columns(row: Struct) -> Properties:
    return dict(zip(row.__struct_encode_fields__, structs.astuple(row), strict=True))
