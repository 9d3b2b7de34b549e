"""Counts the whole collection at each publishing, so that no reader has to walk its rows.

Facts are counted by document, and a local layer keeps its counts, so that only new documents' facts are read.
"""

import glob
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib import resources
from pathlib import Path

import pyarrow.parquet as pq

from lakehouse.sql import Views
from lakehouse.tables import FACT_VIEWS
from retrieval.access import text_terms
from schemas.coverage import Coverage

Count = tuple[str, str, str, int]  # a field of `Coverage`, a group, a key within it, and a count

_COUNTS_FILE = "counts.parquet"
# What each view's links are counted under.
_LINKED = {"mentions": "family"} | {
    view: f"'{view}'" for view in ("study_interventions", "study_conditions", "adverse_events", "doses")
}
_BY_DOCUMENT = " UNION ALL ".join(
    f"""SELECT doc_id, '{view}' AS fact_view, {"flags" if view in FACT_VIEWS else "[]::VARCHAR[]"} AS flags,
        {_LINKED.get(view, "NULL::VARCHAR")} AS kind, count(*) AS total,
        {"count(concept_id)" if view in _LINKED else "0"} AS linked
    FROM {view} GROUP BY ALL"""
    for view in (*FACT_VIEWS, *(view for view in _LINKED if view not in FACT_VIEWS))
)
_TOTALS = "SELECT fact_view, flags, kind, sum(total), sum(linked) FROM {counts} GROUP BY ALL"


def count_coverage(views: Views) -> Coverage:
    return coverage_of([*document_counts(views), *_fact_counts(views, f"({_BY_DOCUMENT})")])


def coverage_of(found: Iterable[Count]) -> Coverage:
    counts = defaultdict[str, defaultdict[str, Counter[str]]](lambda: defaultdict(Counter))
    for section, group, key, count in found:
        counts[section][group][key] += count
    return Coverage(
        **{
            section: {group: dict(sorted(keys.items())) for group, keys in sorted(groups.items())}
            for section, groups in counts.items()
        }
    )


def document_counts(views: Views) -> list[Count]:
    counts = views.query(resources.files(__package__).joinpath("coverage.sql").read_text("utf-8")).fetchall()
    licences = views.query("SELECT source, licence, count(*) FROM documents GROUP BY ALL").fetchall()
    return counts + [("sources", source, text_terms(source, licence), count) for source, licence, count in licences]


def keep_fact_counts(views: Views, layer: Path) -> None:
    counts = views.batches(_BY_DOCUMENT, rows=100_000)
    with pq.ParquetWriter(layer / _COUNTS_FILE, counts.schema) as file:
        for batch in counts:
            file.write_batch(batch)


def kept_fact_counts(views: Views, layers: Mapping[Path, Collection[str]]) -> Iterator[Count]:
    """`layers` has each one's hidden documents."""
    for layer, hidden in layers.items():
        shown = "(FROM read_parquet(?, hive_partitioning = false) WHERE doc_id NOT IN (SELECT unnest(?::VARCHAR[])))"
        yield from _fact_counts(views, shown, [glob.escape(str(layer / _COUNTS_FILE)), list(hidden)])


def _fact_counts(views: Views, counts: str, parameters: object = None) -> Iterator[Count]:
    for view, flags, kind, total, linked in views.query(_TOTALS.format(counts=counts), parameters).fetchall():
        if view in FACT_VIEWS:
            yield from (("facts", view, "all", total), ("facts", view, "flagged", total if flags else 0))
            yield from (("flags", view, flag, total) for flag in flags)
        if kind:
            yield from (("links", kind, "all", total), ("links", kind, "linked", linked))
