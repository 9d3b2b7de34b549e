"""What the views show of some documents, read straight from the files of their live attempts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from lakehouse.store import Lakehouse
from lakehouse.tables import REVIEW_KEYS, TABLES, Row, from_arrow
from schemas.review import REVIEW_STAGE, ReviewMark

# These write only to their own tables. Any other stage may add rows to a table of facts.
_OWN_TABLES_ONLY = frozenset({"ingest", "parse", "chunk", "link", "extract", "embed"})


def row_key(row: Struct) -> str:
    return "".join(getattr(row, column) for column in REVIEW_KEYS[type(row)])


class LiveRows:
    """`attempts` has each version's attempt for each stage. A table is read once, when it is first asked for."""

    def __init__(self, lake: Lakehouse, attempts: Mapping[str, Mapping[str, str]]) -> None:
        self._lake, self._attempts = lake, attempts
        self._tables: dict[type[Struct], dict[tuple[str, str], list[Any]]] = {}

    def extracted(self, kind: type[Row], version_id: str) -> Iterator[tuple[str, Row]]:
        """The rows before any review, each with the stage that made it."""
        for stage in sorted(self._attempts[version_id].keys() - {REVIEW_STAGE}):
            for row in self._of_stage(kind, version_id, stage):
                yield stage, row

    def shown(self, kind: type[Row], version_id: str) -> Iterator[tuple[str, Row]]:
        """As reviewed, each with the stage that first made it."""
        if kind not in REVIEW_KEYS or REVIEW_STAGE not in self._attempts[version_id]:
            yield from self.extracted(kind, version_id)
            return
        marks = self._of_stage(ReviewMark, version_id, REVIEW_STAGE)
        stages = {mark.row_key: REVIEW_STAGE for mark in marks if mark.fact_view == TABLES[kind].name}
        for stage, row in self.extracted(kind, version_id):
            if (key := row_key(row)) in stages:
                stages[key] = stage
            else:
                yield stage, row
        for row in self._of_stage(kind, version_id, REVIEW_STAGE):
            yield stages[row_key(row)], row

    def _of_stage(self, kind: type[Row], version_id: str, stage: str) -> list[Row]:
        if kind not in self._tables:
            self._tables[kind] = self._read(kind)
        return self._tables[kind].get((version_id, self._attempts[version_id][stage]), [])

    def _read(self, kind: type[Row]) -> dict[tuple[str, str], list[Row]]:
        attempts = {
            attempt
            for won in self._attempts.values()
            for stage, attempt in won.items()
            if stage == TABLES[kind].stage or (kind in REVIEW_KEYS and stage not in _OWN_TABLES_ONLY)
        }
        table = self._lake.scan(kind, attempts, version_id=list(self._attempts)).to_table()
        keys = zip(table["version_id"].to_pylist(), table["attempt_id"].to_pylist(), strict=True)
        found = defaultdict(list)
        for key, row in zip(keys, from_arrow(kind, table), strict=True):
            found[key].append(row)
        return found
