"""How many sources say a thing, with the words of the largest few."""

from collections.abc import Iterable

from msgspec import Struct

from briefing.citations import Citations, Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Inline, joined, named
from retrieval.rows import Row

_EXAMPLES = 3


class Tally(Struct):
    name: str
    sources: int
    examples: list[Statement]


def tally(cite: Citations, found: Iterable[tuple[str, Row]], most: int) -> list[Tally]:
    """`found` has the largest sources first, and so have equal counts."""
    groups = [
        (own[0][0], firsts((row for _, row in own), lambda row: (row["doc_id"], row.get("study_name"))))
        for own in grouped(found, lambda each: each[0].casefold()).values()
    ]
    groups.sort(key=lambda group: -len(group[1]))
    return [Tally(name, len(rows), [cite.fact(row) for row in rows[:_EXAMPLES]]) for name, rows in groups[:most]]


def examples(statements: list[Statement], total: int) -> list[Inline]:
    more = f" and {total - len(statements)} more" if total > len(statements) else ""
    return [*joined(map(named, statements)), more]
