"""Finds a search's matches, and one page of them."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import msgspec

from api.fhir.filters import Filter
from api.fhir.index import Index
from api.fhir.responses import TooCostlyError
from api.fhir.values import folded
from retrieval.rows import Between, Row, Wanted
from schemas.errors import UsageError

SORT_COLUMNS = {"_id": "id", "_lastUpdated": "last_updated", "date": "last_updated", "title": "title"}
MOST_EXAMINED = 200_000  # entries that a search may read one by one, where no index serves
_SORTED_LENGTH = 200  # of a title, which a cursor must carry
_BAD_CURSOR = "in the parameter _cursor: it is not one that this search gave; follow the Bundle's next link as it is"


class Page(NamedTuple):
    entries: list[Row]
    total: int
    cursor: str | None  # of the next page


def matches(index: Index, resource_type: str, filters: Sequence[Filter]) -> Iterator[Row]:
    return _examined(index, *_planned(resource_type, filters))


def page(
    index: Index, resource_type: str, filters: Sequence[Filter], sort: list[str], size: int, cursor: str | None
) -> Page:
    where, rest = _planned(resource_type, filters)
    after = _decoded(cursor, len(sort) + 1 if sort else 3)
    if sort:
        return _sorted_page(list(_examined(index, where, rest)), [*sort, "_id"], size, after)
    if rest:
        found = list(_examined(index, where, rest))
        return _page_in_order(iter(found), size, after, len(found))
    start: dict[str, Wanted] = {"doc_id": Between(after[0])} if after else {}
    return _page_in_order(index.scan(**start | where), size, after, index.count(**where))


def _planned(resource_type: str, filters: Sequence[Filter]) -> tuple[dict[str, Wanted], list[Filter]]:
    """The snapshot tests one condition on each column, and we the rest."""
    where: dict[str, Wanted] = {"type": resource_type}
    rest = []
    for each in filters:
        if each.where is not None and where.keys().isdisjoint(each.where):
            where |= each.where
        else:
            rest.append(each)
    return where, rest


def _examined(index: Index, where: dict[str, Wanted], rest: list[Filter]) -> Iterator[Row]:
    if index.count(**where) > MOST_EXAMINED:
        raise TooCostlyError(
            f"this search would examine over {MOST_EXAMINED:,} resources; narrow it by study, drug, condition or date"
        )
    entries = index.scan(**where)
    for each in rest:
        entries = filter(each.holds, entries)
    return entries


def _page_in_order(entries: Iterator[Row], size: int, after: list[str], total: int) -> Page:
    """A cursor is a place in a document. If that document has changed since, it is given again from its start."""
    doc_id, updated, place = after or ("", "", "0")
    if not (place.isascii() and place.isdecimal() and len(place) < 10):
        raise UsageError(_BAD_CURSOR)
    placed = (
        (number, entry)
        for document, group in groupby(entries, lambda entry: entry["doc_id"])
        if document >= doc_id
        for number, entry in enumerate(group)
        if number >= int(place) or (document, entry["last_updated"]) != (doc_id, updated)
    )
    found = [entry for _, entry in islice(placed, size)]
    cursors = (_encoded([entry["doc_id"], entry["last_updated"], str(number)]) for number, entry in placed)
    return Page(found, total, next(cursors, None) if size else None)


def _sorted_page(entries: list[Row], sort: list[str], size: int, after: list[str]) -> Page:
    """A cursor is the last entry's keys, which hold their place in any snapshot."""
    columns = [SORT_COLUMNS[key.removeprefix("-")] for key in sort]
    keyed: list[tuple[list[str], Row | None]] = [([_sort_key(at, column) for column in columns], at) for at in entries]
    keyed += [(after, None)] if after else []
    # Sorting is stable, so the cursor ends up just behind the entry that it was made from, or where that was.
    for place, key in reversed(list(enumerate(sort))):
        keyed.sort(key=lambda pair: pair[0][place], reverse=key.startswith("-"))
    start = next((place + 1 for place, (_, entry) in enumerate(keyed) if entry is None), 0)
    shown = keyed[start : start + size]
    cursor = _encoded(shown[-1][0]) if shown and start + size < len(keyed) else None
    return Page([entry for _, entry in shown if entry], len(entries), cursor)


def _sort_key(entry: Row, column: str) -> str:
    return folded(entry[column] or "")[:_SORTED_LENGTH] if column == "title" else str(entry[column])


def _encoded(keys: list[str]) -> str:
    return urlsafe_b64encode(msgspec.json.encode(keys)).decode().rstrip("=")


def _decoded(cursor: str | None, length: int) -> list[str]:
    if cursor is None:
        return []
    try:
        keys = msgspec.json.decode(urlsafe_b64decode(f"{cursor}=="), type=list[str])
    except (ValueError, msgspec.DecodeError):
        keys = []
    if len(keys) != length:
        raise UsageError(_BAD_CURSOR)
    return keys
