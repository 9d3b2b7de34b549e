"""Where the records of a request lead: from a trial to its papers, and from a paper to its full text."""

from collections.abc import Sequence

from lakehouse.sql import Views

_HELD = """
    SELECT item_id, leads FROM fetch_items
    WHERE request = ? AND source IN (SELECT unnest(?)) AND outcome IN ('stored', 'unchanged')
"""


def leads_of(views: Views, request: str, sources: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ids that the request holds of those sources, from this run or an earlier one, and the ids that they name."""
    rows = views.query(_HELD, [request, list(sources)]).fetchall()
    return tuple(sorted({item for item, _ in rows})), tuple(sorted({lead for _, leads in rows for lead in leads}))
