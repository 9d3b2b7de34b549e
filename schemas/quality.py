"""The figures of each report on quality, kept so that the next can be compared with it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

Section = Literal["source", "condition", "backlog", "hazard ratios", "search", "gold"]
Cohort = Literal["all", "older", "new"]  # `new`: versions that arrived after the report before


class Measurement(Struct, kw_only=True):
    """It holds ids and numbers, and no words of a document."""

    section: Section
    subject: str  # `all`, a source, concept ids or a gold set
    name: str
    cohort: Cohort = "all"
    value: float
    cases: int
    deviation: float | None = None  # among the cases
    lower_is_better: bool = False
    ids: Sequence[str] = ()  # a query's first chunks; a fact that shows a median's move
    reported_at: datetime
