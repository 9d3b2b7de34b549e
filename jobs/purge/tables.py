"""Removing rows from the Delta tables, and then the files that held them. No other command may be writing."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from msgspec import Struct

from lakehouse.sql import Views
from lakehouse.store import WRITER, Lakehouse
from lakehouse.tables import TABLES, stored_schema
from schemas.custody import Purge
from schemas.fetching import FetchedItem, Lookup

# Stages read a document's rows in the order they lie, which several partitions would not keep.
_IN_ORDER = {"datafusion.execution.target_partitions": "1"}


def count_rows(views: Views, purge: Purge) -> dict[str, int]:
    counts = {
        table.name: views.value(f"SELECT count(*) FROM stored_{table.name} WHERE {condition}")
        for kind, table in TABLES.items()
        if (condition := _belonging(kind, stored_schema(kind).names, [purge]))
    }
    return {name: count for name, count in counts.items() if count}


def delete_documents(lake: Lakehouse, purges: Collection[Purge]) -> None:
    """The ledger comes first among the tables, so its one commit takes them out of every view."""
    for kind in TABLES:
        if table := lake.open(kind):
            delete_rows(lake, kind, _belonging(kind, [field.name for field in table.schema().fields], purges))


def delete_rows(lake: Lakehouse, kind: type[Struct], condition: str) -> None:
    """Delta logs the condition, so it may hold ids and no words."""
    if condition and (table := lake.open(kind)):
        lake.confirm()
        with lake.explained(kind, "purge"):
            table.delete(condition, writer_properties=WRITER, session_config=_IN_ORDER)


def erase_replaced_files(lake: Lakehouse) -> None:
    """Of every table: any file that was replaced, or left by a killed writer, may hold the rows.

    The log stays. Its statistics are of attempt ids alone.
    """
    for kind, table in TABLES.items():
        stored = [f"{table.name}/{path}" for path in lake.storage.sizes(table.name) if "_delta_log/" not in path]
        current = {unquote(uri.removeprefix(f"{lake.uri}/")) for uri in lake.file_sizes(kind)}
        lake.confirm()
        for name in set(stored) - current:
            lake.storage.delete(name)


def among(column: str, values: Iterable[str]) -> str:
    """SQL that DuckDB and Delta read alike."""
    listed = ", ".join("'" + value.replace("'", "''") + "'" for value in sorted(set(values)))
    return f"{column} IN ({listed})" if listed else "false"


def among_pairs(first: str, second: str, pairs: Iterable[tuple[str, str]]) -> str:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return " OR ".join(f"({among(first, [key])} AND {among(second, values)})" for key, values in groups.items())


def _belonging(kind: type[Struct], columns: Collection[str], purges: Collection[Purge]) -> str:
    """Empty for a table that holds nothing of documents."""
    lookups = [lookup for purge in purges for lookup in purge.lookups]
    if kind is Lookup:
        return among_pairs("source", "lookup_id", lookups)
    if kind is FetchedItem:
        return among_pairs("source", "item_id", [*lookups, *(item for purge in purges for item in purge.items)])
    keys = {
        "doc_id": [purge.doc_id for purge in purges],
        "version_id": [version_id for purge in purges for version_id in purge.version_ids],
    }
    return " OR ".join(among(column, values) for column, values in keys.items() if column in columns and values)
