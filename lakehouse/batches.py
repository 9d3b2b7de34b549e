"""A stage's pending work, and the rows that a batch of it reads."""

from collections import defaultdict
from collections.abc import Iterator
from importlib import resources
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from lakehouse.ledger import Version
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from lakehouse.tables import TABLES, Row, from_arrow, record_schema
from schemas.errors import MedkgError
from schemas.ledger import LedgerEntry

_MAX_VERSIONS = 5000  # in a batch, however small they are


class Shard(NamedTuple):
    number: int = 0
    total: int = 1

    def holds(self, version_id: str) -> bool:
        return int(version_id[:8], 16) % self.total == self.number


class Work(Struct):
    """Versions that share a recipe so far, and for each the winning attempt of every stage it has been through."""

    recipe: str
    versions: list[Version]
    attempts: dict[str, dict[str, str]]
    earlier: dict[str, LedgerEntry]  # where only the stage's model has changed since

    @property
    def size(self) -> int:
        return sum(version.size for version in self.versions)

    def part(self, versions: list[Version]) -> "Work":
        ids = [version.version_id for version in versions]
        earlier = {key: self.earlier[key] for key in ids if key in self.earlier}
        return Work(self.recipe, versions, {key: self.attempts[key] for key in ids}, earlier)


def pending_work(views: Views, stage: str, step: str, after: str, batch_size: int, shard: Shard) -> Iterator[Work]:
    """What `after` has done and `stage` has not, by the version of it that `step` names."""
    sql = resources.files("lakehouse").joinpath("pending.sql").read_text("utf-8")
    found = views.stream(sql, {"stage": stage, "step": step, "after": after})
    work, size = None, 0
    for row in found:
        if not shard.holds(row["version_id"]):
            continue
        recipe, attempts = row.pop("recipe"), dict(row.pop("attempts"))
        if work is None or work.recipe != recipe or size >= batch_size or len(work.versions) >= _MAX_VERSIONS:
            if work:
                yield work
            work, size = Work(recipe, [], {}, {}), 0
        if (earlier := row.pop("earlier")) and earlier["recipe"].startswith(f"{recipe} > {step.partition(' (')[0]} ("):
            work.earlier[row["version_id"]] = LedgerEntry(
                **{name: earlier[name] for name in LedgerEntry.__struct_fields__}
            )
        work.versions.append(Version(**row))
        work.attempts[row["version_id"]] = attempts
        size += row["size"]
    if work:
        yield work


class StoredRows:
    """Earlier stages' rows for a batch. A table is read once, when it is first asked for."""

    def __init__(self, lake: Lakehouse, work: Work) -> None:
        self._lake = lake
        self._work = work
        self._tables: dict[tuple[type[Struct], type[Struct]], dict[str, list[Any]]] = {}

    def all(self, kind: type[Row], version: Version) -> list[Row]:
        return self.part(kind, kind, version)

    def part(self, kind: type[Struct], form: type[Row], version: Version) -> list[Row]:
        """As records of `form`, whose fields are some of the table's columns. The others are not read."""
        if (kind, form) not in self._tables:
            self._tables[kind, form] = self._read(kind, form)
        return self._tables[kind, form][version.version_id]

    def one(self, kind: type[Row], version: Version) -> Row:
        rows = self.all(kind, version)
        if len(rows) != 1:
            raise MedkgError(f"the table {TABLES[kind].name} lacks what the ledger records for {version.origin}")
        return rows[0]

    def _read(self, kind: type[Struct], form: type[Row]) -> dict[str, list[Row]]:
        stage = TABLES[kind].stage
        wanted = {version_id: won[stage] for version_id, won in self._work.attempts.items() if stage in won}
        by_version: dict[str, list[Row]] = defaultdict(list)
        columns = [*record_schema(form).names, "version_id", "attempt_id"]
        try:
            table = self._lake.scan(kind, set(wanted.values()), columns, version_id=wanted).to_table()
        except (pa.ArrowInvalid, OSError) as error:  # or a damaged file would make a dead letter of each document
            raise MedkgError(f"could not read {self._lake.table_uri(kind)}: {error}; run again to resume") from error
        rows, start = from_arrow(form, table), 0
        # A version's rows stand together, so its keys are looked at once and not for each row.
        runs = pc.run_end_encode(pc.binary_join_element_wise(*table.columns[-2:], " ").combine_chunks())
        for key, end in zip(runs.values.to_pylist(), runs.run_ends.to_pylist(), strict=True):
            version_id, attempt_id = key.split(" ")
            if wanted[version_id] == attempt_id:
                by_version[version_id] += rows[start:end]
            start = end
        return by_version
