"""How much of a drug is given, how, how often and to whom."""

from enum import StrEnum
from typing import Literal

from schemas.facts import Fact

DoseType = Literal["starting", "loading", "maintenance", "maximum"]


class DoseFlag(StrEnum):
    UNASSIGNED_COMPONENT = "unassigned_component"  # one number of 49/51 mg, where the text names no drug for each


class Dose(Fact, kw_only=True):
    drug: str | None = None
    concept_id: str | None = None
    amount: float
    amount_max: float | None = None
    unit: str | None = None
    is_daily_total: bool = False
    route: str | None = None
    frequency_per_day: float | None = None
    frequency_per_day_max: float | None = None
    duration_days: float | None = None
    duration_days_max: float | None = None
    population: str | None = None
    dose_type: DoseType | None = None
    # As the source prints them.
    amount_text: str
    frequency_text: str | None = None
    duration_text: str | None = None
    # `drug` has no span where it is the label's or the arm's own and the sentence does not name it.
    amount_text_start: int
    amount_text_end: int
    drug_start: int | None = None
    drug_end: int | None = None
    population_start: int | None = None
    population_end: int | None = None
