"""The rows that a document's decisions come to."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from msgspec import Struct

from jobs.review.consequences import Replacements, add_consequences
from jobs.review.corrections import settled
from jobs.review.documents import Source
from jobs.review.links import set_concept
from jobs.review.matching import Ruling, rulings
from lakehouse.ledger import Rows
from lakehouse.live_rows import row_key
from lakehouse.tables import TABLES
from ontology.catalog import Catalog
from schemas.errors import UsageError
from schemas.facts import Fact, Flag
from schemas.links import MentionRow
from schemas.review import Decision, ReviewMark


def reviewed_rows(source: Source, decisions: Sequence[Decision], catalog: Catalog) -> Rows:
    """A mark for each key whose extracted rows are to be hidden, and the rows to show instead."""
    ruled = rulings(source, decisions)
    replaced: Replacements = defaultdict(dict)
    for fact_id, ruling in ruled.items():
        fact = ruled_fact(ruling, source, catalog)
        replaced[type(ruling.fact)][fact_id] = [fact] if fact else []
    add_consequences(replaced, ruled, source, catalog)
    marks: list[Struct] = []
    rows: dict[type[Struct], list[Struct]] = {ReviewMark: marks}
    for kind, by_key in replaced.items():
        if by_key:
            activities = {row_key(row): activity for row, activity in source.with_activities(kind)}
            rows[kind] = [row for shown in by_key.values() for row in shown]
            for key in by_key:
                decision_id = ruled[key].decision.decision_id if key in ruled else None
                marks.append(ReviewMark(TABLES[kind].name, key, activities.get(key), decision_id))
    return rows


def ruled_fact(ruling: Ruling, source: Source, catalog: Catalog) -> Fact | None:
    """What the views show of it."""
    verdict, fact = ruling.decision.verdict, copy(ruling.fact)
    if verdict == "reopen":
        return fact
    if not ruling.holds:
        return _outdated(fact, ruling)
    if verdict == "reject":
        return None
    if verdict == "keep":
        fact.review = "kept"
        return fact
    try:
        fact = settled(ruling.fact, ruling.judged, ruling.changes, source, catalog)
    except UsageError:  # its quote is cut otherwise now, or its concept has left the catalog
        return _outdated(fact, ruling)
    fact.review = "accepted" if verdict == "accept" else "corrected"
    return fact


def _outdated(fact: Fact, ruling: Ruling) -> Fact:
    """What a person found wrong must not come back as plain fact because a word beside it changed."""
    fact.review = "outdated"
    if ruling.decision.verdict in ("reject", "correct"):
        if isinstance(fact, MentionRow):
            set_concept(fact, None)
        fact.flags = [*fact.flags, Flag.REVIEW_OUTDATED]
    return fact
