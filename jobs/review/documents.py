"""A document as review reads it: its text, its blocks and its facts as they were extracted."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct

from jobs.review.passages import Passage, Passages
from lakehouse.live_rows import LiveRows
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import Row
from schemas.documents import Block, Document
from schemas.facts import Fact

_LIVE = """
    SELECT doc_id, any_value(version_id), map(list(stage), list(attempt_id)), map(list(stage), list(activity_id)),
        map(list(stage), list(recipe))
    FROM live_attempts WHERE doc_id IN (SELECT unnest(?::VARCHAR[])) AND stage NOT IN ('embed', 'review')
    GROUP BY doc_id ORDER BY doc_id
"""


class LiveVersion(Struct, frozen=True):
    doc_id: str
    version_id: str
    attempts: dict[str, str]  # by stage, as the next two are
    activities: dict[str, str]
    recipes: dict[str, str]


class Source:
    def __init__(self, version: LiveVersion, rows: LiveRows) -> None:
        self.version, self._rows = version, rows
        self._extracted: dict[type[Struct], list[Any]] = {}

    def extracted(self, kind: type[Row]) -> list[Row]:
        if kind not in self._extracted:
            self._extracted[kind] = [row for _, row in self._rows.extracted(kind, self.version.version_id)]
        return self._extracted[kind]

    def with_activities(self, kind: type[Row]) -> Iterator[tuple[Row, str]]:
        for stage, row in self._rows.extracted(kind, self.version.version_id):
            yield row, self.version.activities[stage]

    def read_by(self, fact: Fact) -> str:
        """The stage that made it, with its version and model."""
        rows = self._rows.extracted(type(fact), self.version.version_id)
        stage = next(stage for stage, row in rows if row.fact_id == fact.fact_id)
        return self.version.recipes[stage].rpartition(" > ")[2]

    def passage(self, fact: Fact) -> Passage:
        return self._passages.around(fact.start_char, fact.end_char)

    @cached_property
    def document(self) -> Document:
        return self.extracted(Document)[0]

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self.document.text, self.extracted(Block))


def live_versions(views: Views, doc_ids: Sequence[str]) -> list[LiveVersion]:
    return [LiveVersion(*row) for row in views.query(_LIVE, [list(doc_ids)]).fetchall()]


def read_sources(lake: Lakehouse, versions: Sequence[LiveVersion]) -> list[Source]:
    """Each table is read once for them all, and only if it is needed."""
    rows = LiveRows(lake, {version.version_id: version.attempts for version in versions})
    return [Source(version, rows) for version in versions]
