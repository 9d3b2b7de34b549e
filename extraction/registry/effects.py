"""One row for every statistical analysis, whatever its wording."""

from collections.abc import Iterator, Sequence

from extraction.gates import effect_flags
from extraction.registry import numbers
from extraction.registry.comparison import choose_comparator, runs_backwards
from extraction.registry.groups import total_groups
from extraction.registry.measures import effect_measure, event_basis, hypothesis, is_credible_interval, tests_a_margin
from extraction.registry.outcomes import OutcomeColumns, outcome_pointer
from extraction.registry.probability import filed_as_p_value
from extraction.registry.quotes import Quotes
from extraction.registry.record import Analysis, ArmGroup, Group, Measure, one_line
from extraction.registry.wording import hypothesis_words, p_words, result_words
from schemas.facts import Effect, Flag

_SIDES = {"ONE_SIDED": 1, "TWO_SIDED": 2}


def effects(
    outcome: Measure, number: int, columns: OutcomeColumns, arms: Sequence[ArmGroup], quotes: Quotes
) -> Iterator[Effect]:
    if not outcome.analyses:
        return
    groups = {group.id: group for group in outcome.groups}
    totals = total_groups(outcome.groups)
    for index, analysis in enumerate(outcome.analyses):
        named = [groups.get(group_id) or Group(group_id) for group_id in dict.fromkeys(analysis.group_ids)]
        compared = [group for group in named if group.id not in totals]
        pair = choose_comparator(compared[0], compared[1], arms) if len(compared) == 2 else None
        measure, tested = effect_measure(outcome, analysis), hypothesis(analysis)
        p_operator, p_value = numbers.p_value(analysis.p_value)
        margin = one_line(analysis.non_inferiority_comment)
        arm_names = [group.title or group.id for group in compared or named]
        effect = Effect(
            **quotes.cite(
                f"{outcome_pointer(number)}/analyses/{index}", "", outcome.title, *arm_names, result_words(analysis)
            ),
            **columns,
            outcome_unit=outcome.unit_of_measure,
            event_basis=event_basis(outcome, analysis, measure),
            arms=arm_names,
            intervention=pair[0].title if pair else None,
            comparator=pair[1].title if pair else None,
            analysis_id=f"{columns['outcome_id']}:A{index + 1}",
            analysis_label=one_line(analysis.group_description),
            method=analysis.statistical_method,
            hypothesis=tested,
            hypothesis_text=hypothesis_words(analysis),
            margin_text=margin
            if margin and (tested in ("non_inferiority", "equivalence") or "margin" in margin.lower())
            else None,
            measure=measure,
            measure_text=analysis.param_type,
            value=numbers.number(analysis.param_value),
            value_text=analysis.param_value,
            p_operator=p_operator,
            p_value=p_value,
            p_text=p_words(analysis),
            p_comment=one_line(analysis.p_value_comment),
            estimate_comment=one_line(analysis.estimate_comment),
        )
        _add_interval(effect, analysis)
        if effect.p_text and (kind := filed_as_p_value(effect.method, effect.p_comment, effect.ci_kind)):
            effect.p_text = kind + effect.p_text.removeprefix("p")
        flags = effect_flags(effect)
        given = (analysis.param_value, analysis.ci_lower_limit, analysis.ci_upper_limit)
        if any(map(numbers.is_unread, given)) or (p_value is None and numbers.is_unread(analysis.p_value)):
            flags.append(Flag.UNREAD_NUMBER)
        if pair and runs_backwards(outcome, analysis, measure, *pair):
            flags.append(Flag.DIRECTION_DOUBTFUL)
        if tested == "superiority" and tests_a_margin(analysis):
            flags.append(Flag.HYPOTHESIS_DOUBTFUL)
        if not compared and named:
            flags.append(Flag.TOTAL_GROUP)
        effect.flags = flags
        yield effect


def _add_interval(effect: Effect, analysis: Analysis) -> None:
    effect.ci_low_text, effect.ci_high_text = analysis.ci_lower_limit, analysis.ci_upper_limit
    effect.ci_low, effect.ci_high = numbers.number(analysis.ci_lower_limit), numbers.number(analysis.ci_upper_limit)
    effect.ci_level = numbers.level(analysis.ci_pct_value)
    effect.ci_sides = _SIDES.get(analysis.ci_num_sides or "")
    if effect.ci_low is not None or effect.ci_high is not None:
        effect.ci_kind = "credible" if is_credible_interval(analysis) else "confidence"
