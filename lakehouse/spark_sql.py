"""The views as Spark SQL. Only the stored tables are defined here; every other definition is the one DuckDB has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import pyarrow as pa
from msgspec import Struct

from lakehouse.definitions import STORED_TABLES, sources_of, view_definitions
from lakehouse.store import Lakehouse
from lakehouse.tables import stored_schema
from schemas.bucket import SCHEME
from schemas.review import Decision

_SQL_TYPES = {
    pa.string(): "STRING",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.bool_(): "BOOLEAN",
    pa.binary(): "BINARY",
    pa.timestamp("us", "UTC"): "TIMESTAMP",
    pa.list_(pa.string()): "ARRAY<STRING>",
}


class SparkDefinitions:
    def __init__(self, lake: Lakehouse, licences: Sequence[str]) -> None:
        self._lake, self._licences = lake, licences
        self._given: set[str] = set()

    def needed_for(self, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each view that has not been given before, with its query, after those that it reads."""
        for name in names:
            if name not in self._given and (select := self._select(name)):
                self._given.add(name)
                yield from self.needed_for(sources_of(select) if name in view_definitions() else ())
                yield name, select

    def _select(self, name: str) -> str | None:
        if name in STORED_TABLES:
            return self._stored(STORED_TABLES[name])
        if name == "held_licences":
            kinds = ", ".join(f"X'{kind.encode().hex()}'" for kind in self._licences)
            return f"SELECT explode(CAST(array({kinds}) AS ARRAY<STRING>)) AS kind"
        return self._definitions.get(name)

    @cached_property
    def _definitions(self) -> dict[str, str]:
        """First needed after the ledger is opened, and a decision is stored before the attempt that applies it."""
        return view_definitions(reviewed=self._lake.open(Decision) is not None)

    def _stored(self, kind: type[Struct]) -> str:
        """Nulls stand for the columns of a table that has no rows yet, or that an older release wrote."""
        table = self._lake.open(kind)
        held = {field.name for field in table.schema().fields} if table else set()
        columns = ", ".join(
            f"`{field.name}`" if field.name in held else f"CAST(NULL AS {_SQL_TYPES[field.type]}) AS `{field.name}`"
            for field in stored_schema(kind)
        )
        if table is None:
            return f"SELECT {columns} WHERE false"
        path = self._lake.table_uri(kind).replace(SCHEME, "s3a://", 1).replace("`", "``")
        return f"SELECT {columns} FROM delta.`{path}` VERSION AS OF {table.version()} WHERE {self._lake.shown(kind)}"


def view_script(lake: Lakehouse, licences: Sequence[str]) -> str:
    """Statements that define every view in any session that has Delta. Each ends with a semicolon and a blank line."""
    selects = SparkDefinitions(lake, licences).needed_for(["stored_ledger", *sorted(view_definitions())])
    return "".join(f"CREATE OR REPLACE TEMPORARY VIEW {name} AS\n{select.strip()};\n\n" for name, select in selects)
