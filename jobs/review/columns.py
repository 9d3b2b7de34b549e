"""Which columns of a fact a reviewer can correct, and how what is typed for one is read."""

import math
from collections.abc import Sequence
from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import structs

from schemas.errors import UsageError
from schemas.facts import Fact

LIST_SEPARATOR = "|"
# These come from the catalog of the day, so a decision fixes them only where it is about them.
LINKS = frozenset(
    {"concept_id", "concept_ids", "codes", "family", "confidence", "matched_name", "reasons", "candidates"}
)
# These place a row among the others, so they come from the latest extraction.
_PLACES = frozenset({"outcome_id", "analysis_id", "group_id", "criterion_id", "parent_id", "table_id", "report_id"})
_FOLLOW = frozenset(
    {"value_text", "ci_low_text", "ci_high_text", "p_text", "cell_text", "amount_text", "frequency_text"}
    | {"duration_text", "frequency_per_day_max", "duration_days_max", "arms", "depth"}
)
_OPERATORS = Literal["=", "<", "<=", ">", ">="] | None
_NARROWED = {"p_operator": _OPERATORS, "percent_operator": _OPERATORS, "ci_sides": Literal[1, 2] | None}


@cache
def stated_fields(kind: type[Fact]) -> tuple[str, ...]:
    """What a row says, apart from where it says it and what that links to."""
    apart = {*Fact.__struct_fields__, *LINKS, *_PLACES}
    return tuple(name for name in kind.__struct_fields__ if name not in apart and not name.endswith(("_start", "_end")))


@cache
def correctable(kind: type[Fact]) -> dict[str, structs.FieldInfo]:
    """By the views' names for them."""
    names = {*stated_fields(kind), "concept_id", "flags"} - _FOLLOW
    return {field.encode_name: field for field in structs.fields(kind) if field.name in names}


def choices(field: structs.FieldInfo) -> list[str]:
    inner = base_type(field)
    if inner is bool:
        return ["true", "false"]
    return list(map(str, get_args(inner))) if get_origin(inner) is Literal else []


def base_type(field: structs.FieldInfo) -> Any:
    declared = _NARROWED.get(field.name, field.type)
    options = get_args(declared)
    return next(option for option in options if option is not NoneType) if NoneType in options else declared


def read_value(field: structs.FieldInfo, typed: str) -> Any:
    """Nothing typed empties the column."""
    column, inner, typed = field.encode_name, base_type(field), typed.strip()
    if get_origin(inner) is Sequence:
        return [item.strip() for item in typed.split(LIST_SEPARATOR) if item.strip()]
    if not typed:
        if NoneType not in get_args(field.type):
            raise UsageError(f"{column} cannot be empty; give it a value, or reject the fact")
        return None
    if allowed := choices(field):
        if not (chosen := next((choice for choice in allowed if choice.lower() == typed.lower()), None)):
            raise UsageError(f"{column} is one of {', '.join(allowed)}, not {typed!r}")
        return msgspec.convert(chosen, inner, strict=False)
    if inner is str:
        return typed
    try:
        number = inner(typed.replace("−", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e18:
        example = "1250" if inner is int else "0.75 or 1250"
        raise UsageError(f"{column} takes a number written like {example}, not {typed!r}")
    return number


def as_typed(value: object) -> str:
    """What `read_value` reads back as that value."""
    if isinstance(value, list | tuple):
        return f" {LIST_SEPARATOR} ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)
