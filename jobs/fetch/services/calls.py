"""From an adapter's operation to a request, and from its reply to the records in it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Raw

from jobs.fetch.entries import Dates
from jobs.fetch.errors import SourceError, TransientError
from jobs.fetch.http.client import Call
from jobs.fetch.http.replies import Reply, excerpt
from jobs.fetch.sources import Source
from jobs.fetch.templates import Values, filled
from jobs.parse.fields import pick
from schemas.adapters import Operation, Parameters

_OUTLINE = msgspec.json.Decoder(dict[str, Raw] | list[Raw] | None)


class Wanted(NamedTuple):
    query: str = ""
    dates: Dates = Dates()
    ids: Sequence[str] = ()


class Body(NamedTuple):
    reply: Reply
    value: Any
    records: list[bytes]  # each with its exact bytes


def call_for(source: Source, operation: Operation, wanted: Wanted, paging: Mapping[str, str | int] = {}) -> Call:
    values: Values = {
        "query": wanted.query,
        "since": wanted.dates.since,
        "until": wanted.dates.until,
        "id": wanted.ids[0] if wanted.ids else "",
        "ids": operation.separator.join(filled(operation.each_id, {"id": each}) for each in wanted.ids),
    }
    parameters = _parameters(operation.parameters, values)
    for part in (operation.query if wanted.query else {}, operation.dates if any(wanted.dates) else {}):
        for name, value in _parameters(part, values).items():
            parameters[name] = f"{parameters[name]} AND {value}" if name in parameters else value
    address = source.base_url + filled(operation.path, values, lambda text: quote(text, safe=""))
    if operation.json is not None:
        body = {name: _json_value(value, values, wanted.ids) for name, value in operation.json.items()}
        return Call(httpx.URL(address, params=parameters), json=body | dict(paging), weight=operation.weight)
    parameters |= {name: str(value) for name, value in paging.items()}
    if operation.method == "POST":
        return Call(httpx.URL(address), parameters, weight=operation.weight)
    return Call(httpx.URL(address, params=parameters), weight=operation.weight)


def json_body(source: Source, operation: Operation, reply: Reply) -> Body:
    content = reply.body.read().removeprefix(b"\xef\xbb\xbf")
    try:
        value = _envelope(source, operation, content)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise TransientError(f"the reply is cut short, or is not JSON: {error}") from None
    if said := pick(source.adapter.error, value):
        raise TransientError(f"it reports an error: {excerpt(_scrubbed(source, str(said)))}")
    if pick(operation.total, value) == 0:  # some services then leave the list out
        return Body(reply, value, [])
    part: bytes | Raw = content
    try:
        for key in filter(None, operation.records.split(".")):
            outline = _OUTLINE.decode(part)
            if not isinstance(outline, dict) or key not in outline:
                raise TransientError(f"the reply has no `{operation.records}`")
            part = outline[key]
        outline = _OUTLINE.decode(part)
    except msgspec.ValidationError:
        raise SourceError(f"`{operation.records}` in the reply is no record and no list") from None
    records = map(bytes, outline) if isinstance(outline, list) else [bytes(part).strip()]
    return Body(reply, value, [record for record in records if record != b"null"])


def _envelope(source: Source, operation: Operation, content: bytes) -> Any:
    """The reply without its records, unless an expression reads them: decoded, they are many times as large."""
    key = operation.records.partition(".")[0]
    expressions = f"{source.adapter.error} {operation.total} {operation.paging and operation.paging.next}"
    if not key or key in expressions or not isinstance(outline := _OUTLINE.decode(content), dict):
        return msgspec.json.decode(content)
    return {name: msgspec.json.decode(part) for name, part in outline.items() if name != key}


def _scrubbed(source: Source, text: str) -> str:
    """Before the text is shortened, which could leave half a key."""
    return text.replace(source.key, "[key]") if source.key else text


def _parameters(templates: Parameters, values: Values) -> dict[str, str]:
    return {
        name: filled(value, values) if isinstance(value, str) else str(value).lower()
        for name, value in templates.items()
    }


def _json_value(template: str | int | bool | list[str], values: Values, ids: Sequence[str]) -> object:
    """In a list, an item with {id} stands once for each id."""
    if isinstance(template, list):
        return [filled(item, {**values, "id": each}) for item in template for each in (ids if "{id" in item else [""])]
    return filled(template, values) if isinstance(template, str) else template
