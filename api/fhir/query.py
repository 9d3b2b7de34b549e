"""Reads the parameters of a search."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from api.fhir.filters import Filter
from api.fhir.index import Index
from api.fhir.matching import SORT_COLUMNS, matches
from api.fhir.parameters import PARAMETERS, Parameter, filter_of
from api.fhir.references import referring_to
from api.fhir.values import parts
from schemas.errors import UsageError

DEFAULT_COUNT = 50
MOST_RESOURCES = 1000
MOST_TEXTS = 100  # a DocumentReference holds its whole text
MOST_PARAMETERS = 40
MOST_VALUES = 200
LONGEST_VALUE = 500
# Read elsewhere, or asking for what is always done. `_totalMethod` is fhirpy's older name for `_total`.
_PASSED = ("_format", "_pretty", "_totalMethod")


class Include(NamedTuple):
    source: str
    parameter: Parameter
    targets: list[str]
    is_reverse: bool
    iterates: bool


@dataclass
class Query:
    type: str
    filters: list[Filter] = field(default_factory=list)
    includes: list[Include] = field(default_factory=list)
    sort: list[str] = field(default_factory=list)
    elements: list[str] = field(default_factory=list)
    count: int = DEFAULT_COUNT
    only_total: bool = False
    has_total: bool = True
    cursor: str | None = None
    used: list[tuple[str, str]] = field(default_factory=list)  # for the links; without the cursor
    ignored: list[str] = field(default_factory=list)


def read_query(index: Index, resource_type: str, pairs: list[tuple[str, str]]) -> Query:
    if len(pairs) > MOST_PARAMETERS:
        raise UsageError(f"a search takes at most {MOST_PARAMETERS} parameters, not {len(pairs):,}")
    query = Query(resource_type)
    for name, value in pairs:
        if not value.strip(","):
            continue
        try:
            is_known = _read_control(query, name, value) or _read_filter(index, query, name, value)
        except UsageError as error:
            raise UsageError(f"in the parameter {name}: {error}") from None
        if not is_known:
            query.ignored.append(f"{name}={value}" if name.startswith("_") else name)
        elif name != "_cursor":
            query.used.append((name, str(query.count) if name == "_count" else value))
    return query


def _read_control(query: Query, name: str, value: str) -> bool:
    match name.removesuffix(":iterate"), value:
        case "_include" | "_revinclude" as kind, _:
            includes = list(_includes(query.type, value, kind == "_revinclude", name != kind))
            query.includes += includes
            return bool(includes)
        case _ if ":" in name:
            return False
        case "_count", _:
            if not (value.isascii() and value.isdecimal() and len(value) < 20):
                raise UsageError(f"{value!r} is not a whole number from 0")
            query.count = min(int(value), MOST_TEXTS if query.type == "DocumentReference" else MOST_RESOURCES)
        case "_summary", "count" | "false" | "data":
            query.only_total = value == "count"
        case "_total", "none" | "estimate" | "accurate":
            query.has_total = value != "none"
        case "_elements", _:
            query.elements += [element.strip() for element in value.split(",")]
        case "_sort", _:
            keys = list(dict.fromkeys(value.split(",")))
            codes = [key.removeprefix("-") for key in keys]
            if not all(code in SORT_COLUMNS and (query.type, code) in PARAMETERS for code in codes):
                return False
            query.sort = keys
        case "_cursor", _:
            query.cursor = value
        case _:
            return name in _PASSED
    return True


def _includes(searched: str, value: str, is_reverse: bool, iterates: bool) -> Iterable[Include]:
    """`Evidence:variable`, with an optional type after it; `*` stands for any parameter."""
    source, code, target, *_ = [*value.split(":"), "", ""] if value != "*" else ["", "*", ""]
    for (base, _), parameter in PARAMETERS.items():
        targets = [each for each in parameter.targets if target in ("", each)]
        applies = iterates or (searched in targets if is_reverse else base == searched)
        if targets and applies and source in ("", base) and code in ("*", parameter.code):
            yield Include(base, parameter, targets, is_reverse, iterates)


def _read_filter(index: Index, query: Query, name: str, value: str) -> bool:
    head, _, chained = name.partition(".")
    code, _, modifier = head.partition(":")
    if not (parameter := PARAMETERS.get((query.type, code))):
        return False
    if chained:
        query.filters.append(_chain(index, parameter, modifier, chained, value))
    else:
        query.filters.append(filter_of(index, parameter, modifier, _alternatives(value)))
    return True


def _chain(index: Index, parameter: Parameter, target: str, chained: str, value: str) -> Filter:
    """`study.phase=phase-3`: what refers to the matches of another search."""
    code, _, modifier = chained.partition(":")
    targets = [each for each in parameter.targets if target in ("", each) and (each, code) in PARAMETERS]
    if not targets:
        raise UsageError(f"{parameter.code} refers to nothing with a parameter {code!r}; a chain has one step")
    filters = {each: filter_of(index, PARAMETERS[each, code], modifier, _alternatives(value)) for each in targets}
    found = [f"{each}/{entry['id']}" for each in targets for entry in matches(index, each, [filters[each]])]
    return referring_to(index, parameter.targets, found)._replace(doubts=filters[targets[0]].doubts)


def _alternatives(value: str) -> list[str]:
    is_short = len(value) <= MOST_VALUES * LONGEST_VALUE
    values = [each for each in parts(value, ",") if each] if is_short else [value]
    if len(values) > MOST_VALUES or max(map(len, values)) > LONGEST_VALUE:
        raise UsageError(f"it takes at most {MOST_VALUES} values of {LONGEST_VALUE} characters each")
    return values
