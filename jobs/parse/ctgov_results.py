"""A study's posted results as text and tables.

Each analysis and each table row carries its JSON pointer, which is how a fact finds its quote.
"""

from collections.abc import Iterable, Mapping, Sequence

from extraction.building.builder import DocumentBuilder
from extraction.building.grid import Grid, check_table_size
from extraction.building.plain_text import add_plain_text
from extraction.registry.record import (
    AdverseEvents,
    Analysis,
    Baseline,
    Denominator,
    Event,
    Flow,
    Group,
    Measure,
    Results,
    one_line,
)
from extraction.registry.wording import (
    event_totals,
    event_words,
    hypothesis_words,
    measurement_words,
    people_words,
    result_words,
    words,
)

# Its JSON pointer, its leading cells, and a cell for each group id.
_Row = tuple[str, Sequence[str], Mapping[str, str]]


def labelled(fields: Mapping[str, str | None]) -> str:
    """`Status: completed. Start: 2017-03.`, leaving out what is not given."""
    given = ((label, text) for label, value in fields.items() if (text := one_line(value)))
    return " ".join(f"{label}{': ' if label else ''}{text}{'' if text[-1] in '.?!' else '.'}" for label, text in given)


def add_results(builder: DocumentBuilder, results: Results, at: str) -> None:
    with builder.section("Results", at):
        _add_flow(builder, results.participant_flow_module, f"{at}/participantFlowModule")
        _add_baseline(builder, results.baseline_characteristics_module, f"{at}/baselineCharacteristicsModule")
        for index, outcome in enumerate(results.outcome_measures_module.outcome_measures):
            _add_outcome(builder, outcome, f"{at}/outcomeMeasuresModule/outcomeMeasures/{index}")
        if limitations := results.more_info_module.limitations_and_caveats.description:
            pointer = f"{at}/moreInfoModule/limitationsAndCaveats"
            with builder.section("Limitations and caveats", pointer):
                add_plain_text(builder, limitations, f"{pointer}/description", wrapped=False)
    _add_adverse_events(builder, results.adverse_events_module, f"{at}/adverseEventsModule")


def _add_flow(builder: DocumentBuilder, flow: Flow, at: str) -> None:
    if not flow.groups:
        return
    with builder.section("Participant flow", at):
        details = {"Recruitment": flow.recruitment_details, "Before assignment": flow.pre_assignment_details}
        builder.add("paragraph", labelled(details), at)
        for index, group in enumerate(flow.groups):
            builder.add("list_item", labelled({group.title: group.description}), f"{at}/groups/{index}", 1)
        rows: list[_Row] = []
        for number, period in enumerate(flow.periods):
            for name, prefix, steps in (
                ("milestones", "", period.milestones),
                ("dropWithdraws", "Left: ", period.drop_withdraws),
            ):
                for index, step in enumerate(steps):
                    counts = {count.group_id: count.num_subjects or "" for count in step.achievements + step.reasons}
                    rows.append(
                        (f"{at}/periods/{number}/{name}/{index}", [period.title or "", prefix + step.type], counts)
                    )
        _add_table(builder, None, ["Period", "Participants"], flow.groups, rows, f"{at}/periods")


def _add_baseline(builder: DocumentBuilder, baseline: Baseline, at: str) -> None:
    if not baseline.measures:
        return
    with builder.section("Baseline characteristics", at):
        builder.add("paragraph", labelled({"Population": baseline.population_description}), at)
        rows = list(_denominator_rows(baseline.denoms, "", at))
        for index, measure in enumerate(baseline.measures):
            rows += _measure_rows(measure, f"{measure.title} [{_statistic(measure)}]", f"{at}/measures/{index}")
        _add_table(builder, None, ["Characteristic"], baseline.groups, rows, f"{at}/measures")


def _add_outcome(builder: DocumentBuilder, outcome: Measure, at: str) -> None:
    kind = (words(outcome.type) or "other").capitalize()
    with builder.section(f"{kind} outcome: {outcome.title}", at):
        fields = {
            "Time frame": outcome.time_frame,
            "Population": outcome.population_description,
            "Results": "not posted" if outcome.reporting_status == "NOT_POSTED" else None,
            "Description": outcome.description,
        }
        builder.add("paragraph", labelled(fields), at)
        rows = [*_denominator_rows(outcome.denoms, "", at), *_measure_rows(outcome, "", at)]
        table_id = _add_table(builder, None, [_statistic(outcome) or "Measure"], outcome.groups, rows, f"{at}/classes")
        comments = (
            one_line(measurement.comment)
            for measure_class in outcome.classes
            for category in measure_class.categories
            for measurement in category.measurements
        )
        for comment in dict.fromkeys(comments):
            builder.add("footnote", comment, f"{at}/classes", table_id=table_id)
        for index, analysis in enumerate(outcome.analyses):
            builder.add("paragraph", _analysis_text(outcome, analysis), f"{at}/analyses/{index}")


def _analysis_text(outcome: Measure, analysis: Analysis) -> str:
    """It repeats the outcome's title, so that the quote of an effect can be read alone."""
    titles = {group.id: group.title for group in outcome.groups}
    return labelled(
        {
            "Analysis": outcome.title,
            "Groups": "; ".join(titles.get(group_id, group_id) for group_id in analysis.group_ids),
            "Result": result_words(analysis),
            "Method": analysis.statistical_method,
            "Hypothesis": hypothesis_words(analysis),
            "About the analysis": analysis.group_description,
            "About the hypothesis": analysis.non_inferiority_comment,
            "About the estimate": analysis.estimate_comment,
            "About the lower limit": analysis.ci_lower_limit_comment,
            "About the upper limit": analysis.ci_upper_limit_comment,
            "About the p-value": analysis.p_value_comment,
            "About the method": analysis.statistical_comment,
            "Other analysis": analysis.other_analysis_description,
        }
    )


def _statistic(measure: Measure) -> str:
    """`mean (Standard Deviation), mmHg`."""
    dispersion = measure.dispersion_type
    spread = f" ({words(dispersion) if dispersion.isupper() else dispersion})" if dispersion else ""
    return ", ".join(filter(None, [f"{words(measure.param_type) or ''}{spread}", measure.unit_of_measure]))


def _measure_rows(measure: Measure, prefix: str, at: str) -> Iterable[_Row]:
    for number, measure_class in enumerate(measure.classes):
        name = ", ".join(filter(None, [prefix, measure_class.title]))
        yield from _denominator_rows(measure_class.denoms, name, f"{at}/classes/{number}")
        for index, category in enumerate(measure_class.categories):
            label = ", ".join(filter(None, [name, category.title])) or measure.title
            cells = {
                measurement.group_id: measurement_words(measure, measurement) for measurement in category.measurements
            }
            yield f"{at}/classes/{number}/categories/{index}", [label], cells


def _denominator_rows(denominators: Sequence[Denominator], name: str, at: str) -> Iterable[_Row]:
    for index, denominator in enumerate(denominators):
        label = f"{denominator.units} analyzed" + (f": {name}" if name else "")
        yield f"{at}/denoms/{index}", [label], {count.group_id: count.value or "" for count in denominator.counts}


def _add_adverse_events(builder: DocumentBuilder, module: AdverseEvents, at: str) -> None:
    groups = module.event_groups
    if not groups and not module.serious_events and not module.other_events:
        return
    with builder.section("Adverse events", at):
        builder.add("paragraph", labelled({"Time frame": module.time_frame, "Description": module.description}), at)
        if groups:
            table_id = builder.new_table_id()
            builder.add("caption", "Totals: participants affected/at risk", f"{at}/eventGroups", table_id=table_id)
            lines = [[group.title, *(people_words(*pair) for pair in event_totals(group).values())] for group in groups]
            pointers = [f"{at}/eventGroups", *(f"{at}/eventGroups/{index}" for index in range(len(groups)))]
            builder.add_table(table_id, Grid([["Group", *event_totals(groups[0])], *lines], 1), pointers[0], pointers)
        threshold = (
            f", listed when above {module.frequency_threshold}% in a group" if module.frequency_threshold else ""
        )
        for title, note, events, pointer in (
            ("Serious adverse events", "", module.serious_events, f"{at}/seriousEvents"),
            ("Other adverse events", threshold, module.other_events, f"{at}/otherEvents"),
        ):
            with builder.section(title, pointer, heading=False):
                rows = [_event_row(event, f"{pointer}/{index}") for index, event in enumerate(events)]
                caption = f"{title}: participants affected/at risk{note}"
                _add_table(builder, caption, ["Event", "Organ system"], groups, rows, pointer)


def _event_row(event: Event, at: str) -> _Row:
    term = f"{event.term} ({notes})" if (notes := one_line(event.notes)) else event.term
    return (
        at,
        [term or "Unnamed event", event.organ_system or ""],
        {count.group_id: event_words(count) for count in event.stats},
    )


def _add_table(
    builder: DocumentBuilder, caption: str | None, heads: list[str], groups: Sequence[Group], rows: list[_Row], at: str
) -> str | None:
    if not rows:
        return None
    # A value for a group that was never declared still gets a column, under its id.
    titles: dict[str, str] = {group.id: group.title for group in groups}
    titles |= {group_id: group_id for _, _, cells in rows for group_id in cells if group_id not in titles}
    check_table_size(len(rows), len(heads) + len(titles))
    lines = [[*leading, *[cells.get(group_id, "") for group_id in titles]] for _, leading, cells in rows]
    table_id = builder.new_table_id()
    builder.add("caption", caption, at, table_id=table_id)
    builder.add_table(table_id, Grid([[*heads, *titles.values()], *lines], 1), at, [at, *(row[0] for row in rows)])
    return table_id
