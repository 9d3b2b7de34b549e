"""Spontaneous reports to the FDA. They have no denominator and show no cause, so they never join trial rates."""

from collections.abc import Sequence
from typing import Literal

from schemas.facts import Fact

DrugRole = Literal["suspect", "concomitant", "interacting"]


class FaersReport(Fact, kw_only=True):
    report_id: str
    received: str | None = None  # when the FDA first had it
    country: str | None = None
    reporter: str | None = None
    serious: bool | None = None
    seriousness: Sequence[str] = ()  # of the report as a whole, not of any one reaction
    sex: str | None = None
    age: float | None = None
    age_unit: str | None = None


class FaersDrug(Fact, kw_only=True):
    report_id: str
    drug: str | None
    role: DrugRole | None  # as the reporter saw it
    active_substance: str | None = None
    indication: str | None = None
    dose_text: str | None = None
    route: str | None = None


class FaersReaction(Fact, kw_only=True):
    report_id: str
    term: str  # a MedDRA preferred term, as reported
    outcome: str | None = None
