"""One route for each fact view. Its filters derive from the view's record type."""

from types import GenericAlias, NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from api.operations.concepts import with_descendants
from api.operations.fact_rows import FactSieve, stored_type
from api.operations.operation import Operation, Reader
from api.operations.paging import NextCursor, PageRequest, given, page
from api.operations.studies import current_study_id
from lakehouse.tables import FACT_VIEWS
from retrieval.rows import Row

_CONCEPTS = Annotated[tuple[str, ...], Meta(description="An id or code. It also finds subtypes, and a class's drugs")]
_IDENTIFIERS = ("criterion_id", "report_id", "primary_di")


class FactsRequest(PageRequest, kw_only=True):
    doc_id: tuple[str, ...] = ()
    study_id: Annotated[tuple[str, ...], Meta(description="Its record's facts, and those of papers on it")] = ()
    fact_id: tuple[str, ...] = ()
    include_doubtful: Annotated[bool, Meta(description="Also rows with `flags`, and those of retracted papers")] = False


def _filters(record: type[Struct]) -> list[tuple[str, Any, Any]]:
    """Its ids, and every column with a fixed set of values."""
    filters: list[tuple[str, Any, Any]] = []
    for field in structs.fields(record):
        kind = (
            next(kind for kind in get_args(field.type) if kind is not NoneType) if _is_nullable(field) else field.type
        )
        if field.name == "concept_id":
            filters.append((field.name, _CONCEPTS, ()))
        elif get_origin(kind) is Literal or field.name in _IDENTIFIERS:
            filters.append((field.name, GenericAlias(tuple, (kind, ...)), ()))
        elif kind is bool:
            filters.append((field.name, bool | UnsetType, UNSET))
    return filters


def _is_nullable(field: structs.FieldInfo) -> bool:
    return NoneType in get_args(field.type)


def _operation(view: str) -> Operation:
    name, filters = view.title().replace("_", ""), _filters(FACT_VIEWS[view])
    columns = ["doc_id", "fact_id", *(column for column, _, _ in filters)]
    # A limit on "AST or ALT" has no one concept.
    concept_column = "concept_ids" if "concept_ids" in FACT_VIEWS[view].__struct_fields__ else "concept_id"
    request_type = msgspec.defstruct(f"{name}Request", filters, bases=(FactsRequest,), kw_only=True)
    items: Any = GenericAlias(list, (stored_type(view),))
    reply_type = msgspec.defstruct(f"{name}Page", [("items", items), ("next_cursor", NextCursor)])

    def list_facts(reader: Reader, request: FactsRequest) -> Struct:
        sieve, where = FactSieve(reader), given(request, columns)
        if request.study_id:
            where["study_id"] = {current_study_id(reader, study_id) for study_id in request.study_id}
        if "concept_id" in where:
            where[concept_column] = with_descendants(reader, where.pop("concept_id"))

        def shown(fact: Row) -> bool:
            return (request.include_doubtful or not sieve.is_doubtful(fact)) and sieve.is_readable(fact)

        rows, cursor = page(reader, view, request, where, shown)
        return reply_type(sieve.typed(view, rows), cursor)

    description = f"List {view.replace('_', ' ')}. The rows of the SQL view `{view}`, each with its quote."
    path = f"/v1/facts/{view}"
    return Operation(
        f"list_{view}", "GET", path, description, {"limit": 1}, "retrieve:read", request_type, reply_type, list_facts
    )


OPERATIONS = tuple(map(_operation, FACT_VIEWS))
