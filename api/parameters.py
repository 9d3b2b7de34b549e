"""A typed request from the path and query string of an address."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, unquote

import msgspec
from msgspec import Struct, inspect

from api.operations.refusals import refusal
from schemas.errors import UsageError


def parameters(query: bytes) -> list[tuple[str, str]]:
    return parse_qsl(query.decode(errors="replace"), keep_blank_values=True)


def from_url(
    request: type[Struct], in_path: Mapping[str, str], given: Iterable[tuple[str, str]], advice: str = ""
) -> Struct:
    """An unknown parameter is refused: ignored, a misspelt filter would return rows that seem to match it."""
    is_list = _list_fields(request)
    values: dict[str, Any] = {name: unquote(value) for name, value in in_path.items()}
    for name, value in given:
        if name not in is_list or name in in_path:
            known = ", ".join(field for field in is_list if field not in in_path) or "none"
            raise UsageError(f"there is no parameter {name[:40]!r}; this route takes {known}")
        if is_list[name]:
            values.setdefault(name, []).append(value)
        elif name in values:
            raise UsageError(f"the parameter {name} may be given only once")
        else:
            values[name] = value
    try:
        return msgspec.convert(values, request, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"a parameter is not valid: {refusal(error, request)}{advice}") from error


@cache
def _list_fields(request: type[Struct]) -> dict[str, bool]:
    described = inspect.type_info(request)
    assert isinstance(described, inspect.StructType)
    kinds = ((field.encode_name, getattr(field.type, "type", field.type)) for field in described.fields)
    return {name: isinstance(kind, inspect.CollectionType) for name, kind in kinds}
