"""Why a request does not fit its type, with what would."""

import re

import msgspec
from msgspec import Struct, inspect

_PLACE = re.compile(r" - at `\$([^`]*)`$")


def refusal(error: msgspec.ValidationError, request: type[Struct]) -> str:
    said, kinds = str(error), [inspect.type_info(request)]
    for name in re.findall(r"\.(\w+)", place[1] if (place := _PLACE.search(said)) else ""):
        kinds = [kind for field in _fields(kinds) if field.encode_name == name for kind in _innermost(field.type)]
    choices = []
    if said.startswith("Object contains unknown field"):
        choices = [field.encode_name for field in _fields(kinds)]
    elif said.startswith("Invalid enum value"):
        choices = [str(value) for kind in kinds if isinstance(kind, inspect.LiteralType) for value in kind.values]
    return f"{said}; it takes {', '.join(choices)}" if choices else said


def _fields(kinds: list[inspect.Type]) -> list[inspect.Field]:
    return [field for kind in kinds if isinstance(kind, inspect.StructType) for field in kind.fields]


def _innermost(kind: inspect.Type) -> list[inspect.Type]:
    match kind:
        case inspect.Metadata(type=inner) | inspect.CollectionType(item_type=inner):
            return _innermost(inner)
        case inspect.UnionType(types=members):
            return [each for member in members for each in _innermost(member)]
    return [kind]
