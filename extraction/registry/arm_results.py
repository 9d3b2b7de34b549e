"""One row for every value that an outcome measure reports for a group."""

from collections.abc import Iterator, Sequence

from extraction.gates import interval_flags
from extraction.registry import numbers
from extraction.registry.groups import total_groups
from extraction.registry.outcomes import OutcomeColumns, outcome_pointer
from extraction.registry.quotes import Quotes
from extraction.registry.record import Denominator, Measure, one_line
from extraction.registry.wording import has_stray_limits, value_words
from schemas.facts import ArmResult, Flag


def arm_results(outcome: Measure, number: int, columns: OutcomeColumns, quotes: Quotes) -> Iterator[ArmResult]:
    titles = {group.id: group.title for group in outcome.groups}
    totals = total_groups(outcome.groups)
    outcome_sizes = _sizes(outcome.denoms)
    other_unit = next((unit for unit in outcome_sizes if unit.lower() != "participants"), None)
    for class_index, measure_class in enumerate(outcome.classes):
        # A class, such as one visit, can have denominators of its own.
        sizes = outcome_sizes | _sizes(measure_class.denoms)
        people, units = sizes.get("Participants", {}), sizes.get(other_unit or "", {})
        for category_index, category in enumerate(measure_class.categories):
            row = f"{outcome_pointer(number)}/classes/{class_index}/categories/{category_index}"
            for index, measured in enumerate(category.measurements):
                arm, cell = titles.get(measured.group_id, measured.group_id), value_words(outcome, measured)
                given = (measured.value, measured.spread, measured.lower_limit, measured.upper_limit)
                value, spread, low, high = parsed = list(map(numbers.number, given))
                flags = [Flag.STRAY_LIMITS] if has_stray_limits(outcome, measured) else interval_flags(value, low, high)
                if any(read is None and numbers.is_unread(text) for text, read in zip(given, parsed, strict=True)):
                    flags.append(Flag.UNREAD_NUMBER)
                if measured.group_id in totals:
                    flags.append(Flag.TOTAL_GROUP)
                yield ArmResult(
                    **quotes.cite(row, f"/measurements/{index}", outcome.title, arm, cell),
                    **columns,
                    flags=flags,
                    class_title=measure_class.title,
                    category=category.title,
                    arm=arm,
                    group_id=measured.group_id,
                    statistic=outcome.param_type,
                    value=value,
                    value_text=measured.value,
                    dispersion_type=outcome.dispersion_type,
                    spread=spread,
                    low=low,
                    high=high,
                    unit=outcome.unit_of_measure,
                    analyzed=people.get(measured.group_id),
                    units_analyzed=units.get(measured.group_id),
                    units_analyzed_type=other_unit,
                    comment=one_line(measured.comment),
                    cell_text=cell,
                )


def _sizes(denominators: Sequence[Denominator]) -> dict[str, dict[str, int | None]]:
    return {
        "Participants" if denominator.units.lower() == "participants" else denominator.units: {
            size.group_id: numbers.count(size.value) for size in denominator.counts
        }
        for denominator in denominators
    }
