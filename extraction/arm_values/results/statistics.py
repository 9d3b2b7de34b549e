"""A printed value as a result: its statistic and its spread or limits, under the registry's names for them."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from extraction.arm_values.forms import Form, form_of
from extraction.arm_values.printed import Number, Printed
from extraction.arm_values.shares import proportion
from extraction.gates import interval_flags
from schemas.facts import Flag


class Columns(TypedDict):
    statistic: str
    value: float | None
    value_text: str
    dispersion_type: str | None
    spread: float | None
    low: float | None
    high: float | None
    analyzed: int | None


class Result(NamedTuple):
    columns: Columns
    flags: list[Flag]
    unit: str | None  # where the value itself shows it

    @property
    def is_count(self) -> bool:
        return self.unit == "Participants"


def result_of(printed: Printed, near: Sequence[Form], far: Sequence[Form], size: int | None) -> Result | None:
    """`near` is what the row and column state, nearest first; `far` is what the caption and footnotes do."""
    lead, second, size = printed.lead, printed.second, printed.size or size
    near = [form_of(printed.name), *near]
    forms = [*near, *far]
    nearest = next((form for form in near if form.share or form.average), Form())
    # "HbA1c (%)" names a unit where any heading speaks of means.
    average = nearest.average
    if not average and nearest.share in (None, "percent") and (printed.spread is not None or not lead.is_percent):
        average = _first([form.average for form in (near if printed.is_bare else forms)])
    spread_name, limits_name = _first([form.spread for form in forms]), _first([form.limits for form in forms])
    is_percent = lead.is_percent or nearest.share == "percent"
    if lead.of is not None and second is None and nearest.share and nearest.names_pair:
        return None  # `n/%`
    if printed.limits and limits_name == "Full Range" and not nearest.share:
        average = average or _first([form.average for form in far])
    if printed.is_bare and nearest.share == "count" and any(form.average for form in far[:1]):
        return None  # in a table of means, "AST, n" is how many were measured
    if printed.is_bare and nearest.share == "count" and nearest.average:
        return None  # "Median duration, n"
    if not average and lead.text[0] in "-−–‑+":
        return None  # a change, of which it is not said whether it is a mean or a median
    if printed.spread is not None:
        return _result(lead, average, size, is_percent, spread_name, spread=printed.spread) if average else None
    if printed.limits:
        if not (average or is_percent):
            return None
        return _result(lead, average or "NUMBER", size, is_percent, limits_name, limits=printed.limits)
    if not nearest.average and not any(form.spread for form in near if form is nearest or not nearest.share):
        share = nearest.share or (None if average or printed.is_bare else _first([form.share for form in far]))
        is_fraction = (
            lead.of is not None and not average and (lead.of == size or not any(form.names_pair for form in near))
        )
        found = proportion(printed, "count_percent" if share == "count_percent" else nearest.share, size)
        if (
            found
            and found.people
            and (nearest.share or found.fits is not False)
            and (share or found.percent or is_fraction)
        ):
            statistic = "NUMBER" if nearest.counts_events or found.fits is False else "COUNT_OF_PARTICIPANTS"
            flags = [] if nearest.counts_events else found.flags
            return _result(found.people, statistic, found.size, False)._replace(flags=flags)
        if found and found.percent is lead and not average:
            return _result(lead, "NUMBER", size, True)
    if lead.of is not None or not average:
        return None
    if second is None:
        return _result(lead, average, size, is_percent)
    # A caption may speak of means and of counts, and "6 (15.4)" could be either.
    looks_like_share = lead.is_count and (second.decimals or any(form.share for form in forms))
    if looks_like_share and not any(form.average or form.spread for form in near):
        return None
    if average == "MEDIAN" and limits_name == "Inter-Quartile Range":
        spread_name = limits_name  # its width
    elif average == "MEDIAN":
        return None  # a median has no standard deviation, so this cell is another statistic than its row
    is_spread = spread_name and not (second.of or second.operator or (second.is_percent and not lead.is_percent))
    return _result(lead, average, size, is_percent, spread_name, spread=second.value) if is_spread else None


def _first(names: Sequence[str | None]) -> str | None:
    return next(filter(None, names), None)


def _result(
    number: Number,
    statistic: str,
    size: int | None,
    is_percent: bool,
    dispersion: str | None = None,
    spread: float | None = None,
    limits: tuple[float | None, float | None] = (None, None),
) -> Result:
    value = None if number.operator else number.value
    columns = Columns(
        statistic=statistic,
        value=value,
        value_text=(number.operator or "") + number.text,
        dispersion_type=dispersion,
        spread=spread,
        low=limits[0],
        high=limits[1],
        analyzed=size,
    )
    unit = "Participants" if statistic == "COUNT_OF_PARTICIPANTS" else "%" if is_percent else None
    return Result(columns, interval_flags(value, *limits), unit)
