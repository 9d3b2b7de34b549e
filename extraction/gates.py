"""Checks that a fact's numbers can be true together. A row that fails is kept, with a flag."""

from collections.abc import Iterable
from typing import TypeVar

from ontology.units import is_ucum
from schemas.doses import Dose
from schemas.eligibility import Threshold
from schemas.facts import RATIOS, Effect, Fact, Flag

Limits = TypeVar("Limits", Dose, Threshold)

_LOWEST_PLAUSIBLE_LEVEL = 0.5


def check_quotes(rows: Iterable[object], text: str) -> None:
    """No span, no fact: a row that fails this is a fault of ours, and is never stored."""
    for row in rows:
        if isinstance(row, Fact) and (not row.quote or text[row.start_char : row.end_char] != row.quote):
            raise ValueError(f"the quote of {row.locator} is not the text at {row.start_char}–{row.end_char}")


def gated(row: Limits) -> Limits:
    """The last check of a dose or a threshold, however it was put together."""
    low, high = (row.amount, row.amount_max) if isinstance(row, Dose) else (row.low, row.high)
    failed: dict[Flag, bool] = {
        Flag.REVERSED_RANGE: low is not None and high is not None and low > high,
        Flag.UNKNOWN_UNIT: row.unit is not None and not is_ucum(row.unit),
    }
    row.flags = [*row.flags, *(flag for flag, fails in failed.items() if fails and flag not in row.flags)]
    return row


def interval_flags(value: float | None, low: float | None, high: float | None) -> list[Flag]:
    if low is not None and high is not None and low > high:
        return [Flag.REVERSED_INTERVAL]
    if value is not None and ((low is not None and value < low) or (high is not None and value > high)):
        return [Flag.VALUE_OUTSIDE_INTERVAL]
    return []


def effect_flags(effect: Effect) -> list[Flag]:
    flags = interval_flags(effect.value, effect.ci_low, effect.ci_high)
    # A lower limit that is rounded to zero is fine.
    if effect.measure in RATIOS and ((effect.value is not None and effect.value <= 0) or (effect.ci_low or 0) < 0):
        flags.append(Flag.NON_POSITIVE_RATIO)
    has_interval = effect.ci_low is not None or effect.ci_high is not None
    if has_interval and effect.ci_level is not None and not _LOWEST_PLAUSIBLE_LEVEL <= effect.ci_level < 1:
        flags.append(Flag.DOUBTFUL_CI_LEVEL)
    if effect.p_value is not None and not 0 <= effect.p_value <= 1:
        flags.append(Flag.P_OUT_OF_RANGE)
    return flags


def count_flags(affected: int | None, at_risk: int | None) -> list[Flag]:
    return (
        [Flag.MORE_AFFECTED_THAN_AT_RISK] if affected is not None and at_risk is not None and affected > at_risk else []
    )
