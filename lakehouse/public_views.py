"""The views that users may rely on. The others, and the tables under them, can change with any release."""

import re

from lakehouse.definitions import view_definitions

_INTERNAL = re.compile(r"live_|current_|winning_|replaced_|(?:works|raw|review_marks|study_links)$")
_SHOW_TABLES = re.compile(r"\s*SHOW\s+TABLES[\s;]*", re.IGNORECASE)


def public_views() -> list[str]:
    return sorted(name for name in view_definitions() if not _INTERNAL.match(name))


def narrowed_listing(query: str) -> str:
    """`SHOW TABLES` would bury the public views among twice as many that are not. Any other query stays as it is."""
    if not _SHOW_TABLES.fullmatch(query):
        return query
    names = ", ".join(f"('{name}')" for name in public_views())
    return f"SELECT name FROM (VALUES {names}) AS listed (name)"
