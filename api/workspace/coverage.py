"""The first page, and the page on what the collection holds and how sound it is."""

from collections import Counter
from typing import Any, NamedTuple

from api.operations.concepts import named
from api.operations.coverage import CoverageRequest, read_coverage
from api.workspace.names import kind_of
from api.workspace.page import Visit, page
from schemas.coverage import NO_YEAR, Counts

_CHARTED_YEARS = 30
_TOPICS = 6


class Years(NamedTuple):
    first: int
    last: int
    undated: int
    bars: list[int]  # for each charted year; the first takes in all before it


def show_front(visit: Visit, request: CoverageRequest) -> dict[str, Any]:
    coverage, kinds = read_coverage(visit.reader, request), Counter[str]()
    for source, counts in coverage.sources.items():
        kinds[kind_of(source)] += counts["documents"]
    return {"kinds": kinds.most_common(), "topics": topics_of(visit)}


def topics_of(visit: Visit) -> list[str]:
    counted = visit.reader.snapshot.manifest.coverage.topics if "catalog:read" in visit.scopes else {}
    pairs = Counter({(drug, condition): count for drug, each in counted.items() for condition, count in each.items()})
    return [" in ".join(each.label for each in named(visit.reader, pair)) for pair, _ in pairs.most_common(_TOPICS)]


def show_coverage(visit: Visit, request: CoverageRequest) -> dict[str, Any]:
    coverage, access = read_coverage(visit.reader, request), visit.reader.access
    last = max((int(year) for years in coverage.years.values() for year in years if year != NO_YEAR), default=0)
    charted = range(last - _CHARTED_YEARS + 1, last + 1)
    return {
        "coverage": coverage,
        "manifest": visit.reader.snapshot.manifest,
        "readable": {
            source: sum(counts.get(terms, 0) for terms in access.texts) for source, counts in coverage.sources.items()
        },
        "charted": charted,
        "years": {source: _years(years, charted) for source, years in coverage.years.items()},
        "ranked": _ranked,
        "total": _total,
    }


def _years(counts: dict[str, int], charted: range) -> Years:
    dated, bars = {int(year): count for year, count in counts.items() if year != NO_YEAR}, Counter[int]()
    for year, count in dated.items():
        bars[max(year, charted[0])] += count
    return Years(min(dated, default=0), max(dated, default=0), counts.get(NO_YEAR, 0), [bars[year] for year in charted])


def _ranked(counts: Counts, key: str) -> list[tuple[str, dict[str, int]]]:
    return sorted(((group, keys) for group, keys in counts.items() if keys[key]), key=lambda pair: -pair[1][key])


def _total(counts: Counts, key: str | None = None) -> int:
    return sum(count for keys in counts.values() for name, count in keys.items() if key in (None, name))


PAGES = (page(show_front, "/"), page(show_coverage, "/coverage"))
