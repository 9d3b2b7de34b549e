"""Rows in OpenSearch, where one indexed document is a pack of neighbouring rows.

A record has hundreds of facts, so packs make the index many times smaller and quicker to load. A pack is indexed by
all its rows' values. The server finds the packs that may hold a wanted row, and the reader picks the rows.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import msgspec

from retrieval.opensearch.reads import Reads
from retrieval.opensearch.server import Json, hits_of
from retrieval.rows import Between, Row, Wanted

_PACK_ROWS = 64
# A row each: those that a document has one of, and those whose rows are counted or sought one by one.
_UNPACKED = frozenset({"documents", "states", "studies", "study_documents", "texts", "fhir_entries", "abbreviations"})
# The ends of the names of columns that nobody searches by; a condition on one is left to the reader.
_UNSOUGHT = ("quote", "text", "summary", "description", "locator", "comment", "_start", "_end", "fact_ids", "notes")
_KEY_CHARACTERS = 120
_FIRST_PACKS, _FIRST_ROWS, _MOST_PACKS = 16, 64, 1024


def packs(table: str, rows: Iterable[Row]) -> Iterator[Json]:
    for doc_id, own in groupby(rows, itemgetter("doc_id")):
        while packed := list(islice(own, 1 if table in _UNPACKED else _PACK_ROWS)):
            columns = dict(zip(packed[0], zip(*(row.values() for row in packed), strict=True), strict=True))
            keys = _keys(columns)
            yield {"table": table, "doc_id": doc_id, "rows": msgspec.json.encode(columns).decode(), **keys}


def _keys(columns: Mapping[str, Sequence[Any]]) -> Json:
    keys: Json = {"words": {}, "numbers": {}, "nulls": []}
    for name, values in columns.items():
        if name == "doc_id" or name.endswith(_UNSOUGHT):
            continue
        try:
            distinct = set(values)
        except TypeError:  # of lists
            distinct = set(chain.from_iterable(filter(None, values)))
        if None in distinct:
            distinct.remove(None)
            keys["nulls"].append(name)
        if distinct and isinstance(next(iter(distinct)), str):
            keys["words"][name] = [value[:_KEY_CHARACTERS] for value in distinct]
        elif distinct:
            keys["numbers"][name] = [+value for value in distinct]
    return keys


def unpacked(hit: Json, tests: Mapping[str, Callable[[Any], bool]], only: Sequence[str] = ()) -> Iterator[Row]:
    columns = msgspec.json.decode(hit["_source"]["rows"])
    places: Iterable[int] = range(len(columns["doc_id"]))
    for name, test in tests.items():
        values = columns[name]
        places = [at for at in places if (any(map(test, held)) if type(held := values[at]) is list else test(held))]
    kept = [(name, columns[name]) for name in (("doc_id", *only) if only else columns)]
    return ({name: values[at] for name, values in kept} for at in places)


class PackedRows:
    def __init__(self, reads: Reads) -> None:
        self._reads = reads

    def scan(
        self, table: str, where: Mapping[str, Wanted], from_document: str | None = None, only: Sequence[str] = ()
    ) -> Iterator[Row]:
        filters, tests = _filters(table, where), {column: _test(wanted) for column, wanted in where.items()}
        if from_document:
            filters.append({"range": {"doc_id": {"gte": from_document}}})
        size, after = _FIRST_ROWS if table in _UNPACKED else _FIRST_PACKS, dict[str, Any]()
        while True:
            hits = hits_of(
                self._reads.search(
                    "rows", {"filter": filters}, size=size, sort=["doc_id", "place"], _source=["rows"], **after
                )
            )
            for hit in hits:
                yield from unpacked(hit, tests, only)
            if len(hits) < size:
                return
            size, after = min(4 * size, _MOST_PACKS), {"search_after": hits[-1]["sort"]}

    def count(self, table: str, where: Mapping[str, Wanted]) -> int:
        if table not in _UNPACKED or not all(_is_exact(*condition) for condition in where.items()):
            return sum(1 for _ in self.scan(table, where, only=["doc_id"]))
        reply = self._reads.search("rows", {"filter": _filters(table, where)}, size=0, track_total_hits=True)
        return int(reply["hits"]["total"]["value"])


def _filters(table: str, where: Mapping[str, Wanted]) -> list[Json]:
    sought = (_filter(*condition) for condition in where.items() if not condition[0].endswith(_UNSOUGHT))
    return [{"term": {"table": table}}, *sought]


def _filter(column: str, wanted: Wanted) -> Json:
    if wanted is None:
        return {"term": {"nulls": column}}
    if not (values := _values(wanted)):
        return {"match_all" if isinstance(wanted, Between) else "match_none": {}}
    is_text = isinstance(values[0], str)
    field = column if column == "doc_id" else f"{'words' if is_text else 'numbers'}.{column}"

    def key(value: Any) -> Any:
        return value if column == "doc_id" else value[:_KEY_CHARACTERS] if is_text else +value

    if isinstance(wanted, Between):
        ends = zip(("gte", "lte"), wanted, strict=True)
        return {"range": {field: {side: key(end) for side, end in ends if end is not None}}}
    return {"terms": {field: sorted(map(key, values))}}


def _values(wanted: Wanted) -> list[Any]:
    given = [wanted] if isinstance(wanted, str | int | float | None) else wanted
    return [value for value in given if value is not None]


def _is_exact(column: str, wanted: Wanted) -> bool:
    """Whether the server's filter lets pass only what is wanted."""
    if column.endswith(_UNSOUGHT) or wanted is None or wanted == Between():
        return False
    return all(len(str(value)) < _KEY_CHARACTERS for value in _values(wanted))


def _test(wanted: Any) -> Callable[[Any], bool]:
    if isinstance(wanted, Between):
        low, high = wanted
        return lambda held: held is not None and (low is None or low <= held) and (high is None or held <= high)
    return frozenset([None] if wanted is None else _values(wanted)).__contains__
