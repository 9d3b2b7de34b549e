"""Reading and checking an adapter file, so that its faults show before any request is made."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Protocol

import jmespath
import msgspec
from jmespath.exceptions import JMESPathError
from msgspec import structs

from jobs.fetch.templates import PLACEHOLDER
from schemas.adapters import Adapter, Operation
from schemas.errors import UsageError
from schemas.yaml_files import read_yaml

_BY_QUERY = ("search", "listing")
_BY_ID = ("versions", "batch", "single")


class AdapterFile(Protocol):
    """One of ours, or the user's in a folder or a bucket."""

    @property
    def name(self) -> str: ...

    def read_bytes(self) -> bytes: ...


def adapter_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Adapter)}


def read_adapter(file: AdapterFile) -> Adapter:
    try:
        return _adapter(file.read_bytes())
    except (ValueError, RecursionError) as error:  # msgspec's errors are ValueErrors
        raise UsageError(f"bad adapter {file}: {' '.join(str(error).split())}; see docs/adapters.md") from error


@lru_cache(maxsize=128)
def _adapter(content: bytes) -> Adapter:
    adapter = msgspec.convert(read_yaml(content) or {}, Adapter)
    for fault in _faults(adapter):
        raise ValueError(fault)
    return adapter


def _faults(adapter: Adapter) -> Iterator[str]:
    operations: dict[str, Operation] = {
        name: operation for name in (*_BY_QUERY, *_BY_ID) if (operation := getattr(adapter, name))
    }
    if operations and not (adapter.base_url or adapter.extends):
        yield "base_url is missing"
    if adapter.base_url and not operations and not adapter.release:
        yield "it has no request: add search, listing, batch or single"
    if operations.keys() - {"single"} and not adapter.id and adapter.holds != "terms":
        yield "id is missing: it says where a record has its identifier"
    if operations.keys() & {"listing", "versions"} and not operations.keys() & {"batch", "single"}:
        yield "listing and versions give only ids, so batch or single must fetch the records"
    if adapter.holds == "papers" and not adapter.paper:
        yield "paper is missing: it says where a record has the paper's DOI and what else it tells"
    if adapter.topic and not any(name in operations and operations[name].query for name in _BY_QUERY):
        yield "topic needs a search or listing that has `query`"
    if authentication := adapter.authentication:
        if authentication.kind in ("parameter", "header") and not authentication.name:
            yield f"authentication.name is missing: it names the {authentication.kind}"
        if authentication.kind == "oauth" and not authentication.token_url:
            yield "authentication.token_url is missing"
    if not re.fullmatch("[ -~]*", "".join([*adapter.headers, *adapter.headers.values()])):
        yield "headers may hold only printable ASCII"
    try:
        re.compile(adapter.id_pattern or "")
    except re.error as error:
        yield f"id_pattern is no regular expression: {error}"
    for name, operation in operations.items():
        yield from (f"{name}.{fault}" for fault in _operation_faults(operation, name in _BY_ID))
        if adapter.document and operation.reply == "xml":
            yield f"{name}.reply is xml, and `document` maps only JSON"
    for place, expression in _expressions(adapter, operations):
        try:
            jmespath.compile(expression)
        except JMESPathError:
            yield f"{place} is no JMESPath expression: {expression}"
    for place, phrase in structs.asdict(adapter.topic).items() if adapter.topic else ():
        yield from _unknown(f"topic.{place}", phrase, set() if place == "restriction" else {"words"})


def _operation_faults(operation: Operation, by_id: bool) -> Iterator[str]:
    given = {"id", "ids"} if by_id else set()
    yield from _unknown("path", operation.path, given)
    yield from _unknown("parameters", list(operation.parameters.values()), given)
    yield from _unknown("each_id", operation.each_id, {"id"})
    yield from _unknown("json", list((operation.json or {}).values()), given or {"query"})
    yield from _unknown("query", list(operation.query.values()), set() if by_id else {"query"})
    yield from _unknown("dates", list(operation.dates.values()), set() if by_id else {"since", "until"})
    if by_id and not PLACEHOLDER.search(f"{operation.path} {[*operation.parameters.values()]} {operation.json}"):
        yield "path or parameters must hold {id} or {ids}"
    if paging := operation.paging:
        if paging.style not in ("link", "url") and not paging.parameter:
            yield "paging.parameter is missing"
        if paging.style in ("token", "scroll", "url") and not paging.next:
            yield "paging.next is missing: it says where a reply has the next token or address"
        if paging.style in ("offset", "page") and isinstance(paging.first, str):
            yield "paging.first must be a number"


def _unknown(place: str, templates: object, given: set[str]) -> Iterator[str]:
    for name, *_ in PLACEHOLDER.findall(str(templates)):
        if name not in given:
            yield f"{place} has {{{name}}}, and may hold {', '.join(f'{{{each}}}' for each in sorted(given)) or 'none'}"


def _expressions(adapter: Adapter, operations: dict[str, Operation]) -> Iterator[tuple[str, str]]:
    places: dict[str, object] = {
        name: getattr(adapter, name) for name in ("error", "id", "version", "leads", "licence")
    }
    for name, operation in operations.items():
        places |= {f"{name}.total": operation.total, f"{name}.paging.next": operation.paging and operation.paging.next}
    for name, fields in (("document", adapter.document), ("paper", adapter.paper)):
        places |= {f"{name}.{key}": value for key, value in structs.asdict(fields).items()} if fields else {}
    if adapter.document:
        places |= {f"document.sections.{key}": value for key, value in adapter.document.sections.items()}
    return ((place, expression) for place, expression in places.items() if isinstance(expression, str))
