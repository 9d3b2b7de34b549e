"""What one search parameter asks of an entry of the index, for each kind of parameter."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from api.fhir.values import TICK, Token, folded, period, token, unescaped
from fhir_export.codes import CODINGS
from fhir_export.entries import IDENTIFIER_SYSTEMS, RESOURCE_SYSTEM, instant
from ontology.words import spelled
from retrieval.rows import Between, Row, Wanted
from schemas.errors import UsageError

_STATUS_SYSTEMS = (None, "http://hl7.org/fhir/publication-status", "http://hl7.org/fhir/document-reference-status")
_UUID = re.compile(r"urn:uuid:([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})")
_PREFIX = re.compile("(eq|ne|gt|lt|ge|le|sa|eb|ap)?(.*)", re.DOTALL)


class Filter(NamedTuple):
    holds: Callable[[Row], bool]
    where: Mapping[str, Wanted] | None = None  # the same condition, where the snapshot can test it
    doubts: tuple[str, ...] = ()  # about its values, lest a misspelling be read as a lack of evidence


def any_of(column: str, values: Iterable[str]) -> Filter:
    wanted = frozenset(values)

    def holds(entry: Row) -> bool:
        return not wanted.isdisjoint(entry[column]) if isinstance(entry[column], list) else entry[column] in wanted

    return Filter(holds, {column: next(iter(wanted)) if len(wanted) == 1 else sorted(wanted)})


NOTHING = any_of("id", ())


def negated(other: Filter) -> Filter:
    return Filter(lambda entry: not other.holds(entry), doubts=other.doubts)


def by_string(column: str, values: list[str], modifier: str) -> Filter:
    texts = [unescaped(value) for value in values]
    if modifier == "exact":
        return any_of(column, texts)
    wanted = tuple(map(folded, texts))
    if modifier == "contains":
        return Filter(lambda entry: any(map(folded(entry[column] or "").__contains__, wanted)))
    return Filter(lambda entry: folded(entry[column] or "").startswith(wanted))


def by_words(column: str, values: list[str], modifier: str) -> Filter:
    """As a string, or by whole words anywhere in it: an outcome seldom begins with the word that is sought."""
    as_string = by_string(column, values, modifier)
    wanted = [words for value in values if (words := _words(unescaped(value)))]

    @lru_cache(maxsize=4096)
    def matches(text: str) -> bool:
        return as_string.holds({column: text}) or any(words <= _words(text) for words in wanted)

    return as_string if modifier else Filter(lambda entry: bool(entry[column]) and matches(entry[column]))


def by_code(column: str, values: list[str], modifier: str) -> Filter:
    """By FHIR's code, or by the value in our own views, such as HR."""
    if modifier == "text":
        starts = tuple(folded(unescaped(value)) for value in values)
        group = {value: coding for (of, value), coding in CODINGS.items() if of == column}
        return any_of(column, (value for value in group if folded(group[value]["display"]).startswith(starts)))
    return any_of(column, (value for wanted in map(token, values) for value in our_values(column, wanted)))


def our_values(group: str, wanted: Token) -> list[str]:
    coded = [
        value
        for (of, value), coding in CODINGS.items()
        if of == group and wanted.system in (None, coding["system"]) and wanted.code in ("", coding["code"])
    ]
    return coded + ([wanted.code, wanted.code.upper()] if wanted.system is None else [])


def by_status(values: list[str]) -> Filter:
    return any_of("status", (code for system, code in map(token, values) if system in _STATUS_SYSTEMS))


def by_own_identifier(values: list[str]) -> Filter:
    tokens = [each for each in map(token, values) if each.system in (None, RESOURCE_SYSTEM)]
    return Filter(bool, {}) if Token(RESOURCE_SYSTEM, "") in tokens else any_of("id", (each.code for each in tokens))


def by_identifier(values: list[str]) -> Filter:
    tokens = list(map(token, values))
    exact = any_of(
        "identifiers",
        (f"{system}|{code}" for given, code in tokens for system in (IDENTIFIER_SYSTEMS if given is None else [given])),
    )
    if not (systems := tuple(f"{system}|" for system, code in tokens if not code)):
        return exact
    return Filter(lambda entry: exact.holds(entry) or any(each.startswith(systems) for each in entry["identifiers"]))


def by_url(values: Collection[str]) -> Filter:
    return any_of("id", ("".join(found.groups()) for value in values if (found := _UUID.fullmatch(value))))


def by_date(values: list[str]) -> Filter:
    spans = [span for value in values for span in _spans(value)]

    def holds(entry: Row) -> bool:
        time = entry["last_updated"]
        return any((low or time) <= time <= (high or time) for low, high in spans)

    return Filter(holds, {"last_updated": Between(*spans[0])} if len(spans) == 1 else None)


def _spans(value: str) -> list[tuple[str | None, str | None]]:
    prefix, date = _PREFIX.findall(value)[0]
    first, last = period(date)
    try:
        if prefix == "ap":  # within a tenth of its distance from now
            slack = abs(datetime.now(UTC) - first) / 10
            first, last = first - slack, last + slack
        before = [(None, instant(first - TICK))] if prefix in ("lt", "eb", "ne") else []
        after = [(instant(last + TICK), None)] if prefix in ("gt", "sa", "ne") else []
    except OverflowError:
        raise UsageError(f"{value!r} is outside the years 1 to 9999") from None
    return [*before, *after] or [
        (None if prefix == "le" else instant(first), None if prefix == "ge" else instant(last))
    ]


@lru_cache(maxsize=1 << 14)
def _words(text: str) -> frozenset[str]:
    return frozenset(spelled(text))
