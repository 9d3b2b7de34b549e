"""Facts as replies carry them, and which of them a caller may see."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from api.operations.operation import Reader
from lakehouse.tables import FACT_VIEWS
from retrieval.rows import Row

_OF_THE_DOCUMENT = [
    ("doc_id", str),
    ("source_id", str),
    ("retracted", Annotated[bool, Meta(description="Whether the paper that it comes from was retracted")]),
    ("activity_id", str),
]
# The snapshot leaves how a mention was linked to SQL.
_NOT_IN_SNAPSHOT = {"mentions": ("locator", "matched_name", "reasons", "candidates")}


@cache
def stored_type(view: str) -> type[Struct]:
    """The view's record, with its document's id."""
    record = FACT_VIEWS[view]
    own = [field for field in structs.fields(record) if field.name not in _NOT_IN_SNAPSHOT.get(view, ())]
    return msgspec.defstruct(
        f"Stored{record.__name__.removesuffix('Row')}",
        [*_OF_THE_DOCUMENT, *((field.name, field.type) for field in own)],
        rename={field.name: field.encode_name for field in own},
    )


class FactSieve:
    """For one request: it keeps the documents that it has looked up."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._documents: dict[str, Row] = {}

    def is_readable(self, fact: Row) -> bool:
        """A fact in an abstract can take its arms or outcome from the body, and then goes with the body."""
        document = self._document(fact)
        readable = self._reader.access.readable_end(document)
        if readable == document["characters"]:
            return True
        return all((end or 0) <= readable for name, end in fact.items() if name == "end_char" or name.endswith("_end"))

    def is_doubtful(self, fact: Row) -> bool:
        return bool(fact["flags"] or self._document(fact)["retracted"])

    def typed(self, view: str, facts: Iterable[Row]) -> list[Any]:
        kind, added = stored_type(view), ("source_id", "retracted")
        return [msgspec.convert(fact | {name: self._document(fact)[name] for name in added}, kind) for fact in facts]

    def _document(self, fact: Row) -> Row:
        if (doc_id := fact["doc_id"]) not in self._documents:
            (self._documents[doc_id],) = self._reader.snapshot.rows("documents", doc_id=doc_id)
        return self._documents[doc_id]
