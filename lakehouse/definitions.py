"""The views' SQL, and which of them a query needs, for either engine."""

import re
from functools import cache
from importlib import resources

from msgspec import Struct

from lakehouse.tables import REVIEW_KEYS, STAGE_TABLES, TABLES, record_schema
from schemas.review import REVIEW_STAGE

STORED_TABLES = {f"stored_{table.name}": kind for kind, table in TABLES.items()}
LISTS_VIEWS = re.compile(r"\bshow\b|information_schema|duckdb_|sqlite_|pg_", re.IGNORECASE)
_COMMENT = re.compile(r"--.*")


@cache
def view_definitions(reviewed: bool = True) -> dict[str, str]:
    """Each view's SQL, in the dialect that DuckDB and Spark share.

    A stage's table `T` is seen as `live_T`: the rows of winning attempts on current versions. That is also the
    view `T`, unless a file in `views/` defines it. A home in which nothing was ever `reviewed` is spared a join.
    """
    written = {
        file.name.removesuffix(".sql"): _COMMENT.sub("", file.read_text("utf-8"))
        for file in resources.files("lakehouse").joinpath("views").iterdir()
    }
    derived = {
        f"live_{table.name}" if table.name in written else table.name: _live_rows(kind, reviewed)
        for kind, table in STAGE_TABLES.items()
    }
    return derived | written


def _live_rows(kind: type[Struct], reviewed: bool) -> str:
    name = TABLES[kind].name
    columns = ", ".join(f"stored.{column}" for column in record_schema(kind).names if column != "doc_id")
    activity, unless_replaced = "live.activity_id", ""
    if reviewed and kind in REVIEW_KEYS:
        key = " || ".join(f"stored.{column}" for column in REVIEW_KEYS[kind])
        activity = "coalesce(mark.extracted_by, live.activity_id) AS activity_id"
        unless_replaced = (
            f" LEFT JOIN replaced_rows AS mark ON mark.fact_view = '{name}' AND mark.doc_id = live.doc_id"
            f" AND mark.row_key = {key} WHERE mark.row_key IS NULL OR live.stage = '{REVIEW_STAGE}'"
        )
    return (
        f"SELECT live.doc_id, {columns}, live.version_id, {activity} FROM stored_{name} AS stored "
        "JOIN live_attempts AS live ON stored.version_id = live.version_id AND stored.attempt_id = live.attempt_id"
        f"{unless_replaced}"
    )


def names_in(sql: str) -> list[str]:
    """Every word that may name a view."""
    return re.findall(r"\w+", sql.lower())


def sources_of(definition: str) -> list[str]:
    return re.findall(r"(?:FROM|JOIN)\s+(\w+)", definition)
