"""Counts the whole collection once at each publishing, so that no reader has to walk its rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import resources

from lakehouse.sql import Views
from lakehouse.tables import FACT_VIEWS
from retrieval.access import text_terms
from schemas.coverage import Coverage

_LINKED = ("study_interventions", "study_conditions", "adverse_events", "doses")


def count_coverage(views: Views) -> Coverage:
    counts = defaultdict[str, defaultdict[str, Counter[str]]](lambda: defaultdict(Counter))
    for section, group, key, count in _counted(views):
        counts[section][group][key] += count
    return Coverage(
        **{
            section: {group: dict(sorted(keys.items())) for group, keys in sorted(groups.items())}
            for section, groups in counts.items()
        }
    )


def _counted(views: Views) -> Iterator[tuple[str, str, str, int]]:
    yield from views.query(resources.files(__package__).joinpath("coverage.sql").read_text("utf-8")).fetchall()
    for source, licence, count in views.query(
        "SELECT source, licence, count(*) FROM documents GROUP BY ALL"
    ).fetchall():
        yield "sources", source, text_terms(source, licence), count
    for view in FACT_VIEWS:
        for flags, count in views.query(f"SELECT flags, count(*) FROM {view} GROUP BY ALL").fetchall():
            yield "facts", view, "all", count
            yield "facts", view, "flagged", count if flags else 0
            yield from (("flags", view, flag, count) for flag in flags)
    names = [f"SELECT '{view}' AS kind, concept_id FROM {view}" for view in _LINKED]
    linkable = " UNION ALL ".join([*names, "SELECT family, concept_id FROM mentions"])
    for kind, count, linked in views.query(
        f"SELECT kind, count(*), count(concept_id) FROM ({linkable}) GROUP BY ALL"
    ).fetchall():
        yield from (("links", kind, "all", count), ("links", kind, "linked", linked))
