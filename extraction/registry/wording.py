"""How the registry's numbers and codes are written in a document's text, and so in a fact's quote."""

import re

from extraction.registry.record import Analysis, EventCount, EventGroup, Measure, Measurement

_TAKES_LIMITS = re.compile("range|confidence", re.IGNORECASE)
_SIDES = {"ONE_SIDED": "one-sided ", "TWO_SIDED": "two-sided "}
_HYPOTHESES = {
    "NON_INFERIORITY": "non-inferiority",
    "NON_INFERIORITY_OR_EQUIVALENCE": "non-inferiority or equivalence",
}


def words(code: str | None) -> str | None:
    """`LEAST_SQUARES_MEAN` as `least squares mean`."""
    return code.replace("_", " ").lower() if code else None


def hypothesis_words(analysis: Analysis) -> str | None:
    code = (analysis.non_inferiority_type or "").removesuffix("_LEGACY")
    return _HYPOTHESES.get(code) or words(code)


def p_words(analysis: Analysis) -> str | None:
    if not (given := analysis.p_value):
        return None
    number = given.lstrip("<>=≤≥ ")
    return f"p {given.removesuffix(number).replace(' ', '') or '='} {number}"


def result_words(analysis: Analysis) -> str:
    """`Hazard Ratio (HR) 0.79, 95.03% two-sided CI 0.69 to 0.90, p = 0.0003`."""
    parts = []
    if analysis.param_value or analysis.param_type:
        parts.append(f"{analysis.param_type or 'Estimate'} {analysis.param_value or 'not given'}")
    if limits := _limits(analysis.ci_lower_limit, analysis.ci_upper_limit):
        level = f"{analysis.ci_pct_value.rstrip('% ')}% " if analysis.ci_pct_value else ""
        parts.append(f"{level}{_SIDES.get(analysis.ci_num_sides or '', '')}CI {limits}")
    if analysis.dispersion_value:
        parts.append(f"{words(analysis.dispersion_type) or 'dispersion'} {analysis.dispersion_value}")
    return ", ".join(filter(None, [*parts, p_words(analysis)])) or "no estimate given"


def has_stray_limits(measure: Measure, measurement: Measurement) -> bool:
    """Records keep limits from an earlier draft, which the site hides, beside a spread or a plain count."""
    has_limits = bool(measurement.lower_limit or measurement.upper_limit)
    return has_limits and not _TAKES_LIMITS.search(measure.dispersion_type or "")


def value_words(measure: Measure, measurement: Measurement) -> str:
    """`7.1 (2.3)` or `7.1 (5.0 to 9.2)`."""
    limits = (
        None if has_stray_limits(measure, measurement) else _limits(measurement.lower_limit, measurement.upper_limit)
    )
    extra = limits or measurement.spread
    return f"{measurement.value or ''} ({extra})".lstrip() if extra else measurement.value or ""


def measurement_words(measure: Measure, measurement: Measurement) -> str:
    text = value_words(measure, measurement)
    if has_stray_limits(measure, measurement):
        return f"{text} [unexplained limits: {_limits(measurement.lower_limit, measurement.upper_limit)}]"
    if measurement.spread and (measurement.lower_limit or measurement.upper_limit):
        return f"{text} [unexplained spread: {measurement.spread}]"
    return text


def event_words(count: EventCount) -> str:
    """`20/100 (23 events)`: people affected of those at risk."""
    text = people_words(count.num_affected, count.num_at_risk)
    if count.num_events is None:
        return text
    return f"{text} ({count.num_events} event{'' if count.num_events == 1 else 's'})".lstrip()


def people_words(affected: int | None, at_risk: int | None) -> str:
    if at_risk is None:
        return "" if affected is None else str(affected)
    return f"{'not given' if affected is None else affected}/{at_risk}"


def event_totals(group: EventGroup) -> dict[str, tuple[int | None, int | None]]:
    return {
        "All-cause mortality": (group.deaths_num_affected, group.deaths_num_at_risk),
        "Any serious adverse event": (group.serious_num_affected, group.serious_num_at_risk),
        "Any other adverse event": (group.other_num_affected, group.other_num_at_risk),
    }


def _limits(low: str | None, high: str | None) -> str | None:
    if low and high:
        return f"{low} to {high}"
    return f"lower limit {low}" if low else high and f"upper limit {high}"
