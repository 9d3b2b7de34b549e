"""One row for every cell of the serious and the other events, and for each group's totals.

Nothing is added up or computed: a term can stand in both tables, and one missing from the other events is under
the threshold, not zero.
"""

from collections.abc import Iterator

from extraction.arm_values import link_term
from extraction.gates import count_flags
from extraction.registry.groups import total_groups
from extraction.registry.numbers import number
from extraction.registry.quotes import Quotes
from extraction.registry.record import AdverseEvents, one_line
from extraction.registry.wording import event_totals
from ontology.catalog import Catalog
from schemas.facts import AdverseEvent, Flag

# For each of `event_totals`: the field that it is read from, and whether its events are serious.
_TOTALS = (("deathsNumAffected", None), ("seriousNumAffected", True), ("otherNumAffected", False))


def adverse_events(module: AdverseEvents, quotes: Quotes, catalog: Catalog) -> Iterator[AdverseEvent]:
    titles = {group.id: group.title for group in module.event_groups}
    group_flags = {group_id: [Flag.TOTAL_GROUP] for group_id in total_groups(module.event_groups)}
    threshold = number(module.frequency_threshold)

    for index, group in enumerate(module.event_groups):
        for (term, (affected, at_risk)), (name, serious) in zip(event_totals(group).items(), _TOTALS, strict=True):
            if affected is not None:
                yield AdverseEvent(
                    **quotes.cite(
                        f"/adverseEventsModule/eventGroups/{index}", f"/{name}", group.title, affected, at_risk
                    ),
                    flags=count_flags(affected, at_risk) + group_flags.get(group.id, []),
                    term=term,
                    arm=group.title,
                    group_id=group.id,
                    affected=affected,
                    at_risk=at_risk,
                    serious=serious,
                    time_frame=module.time_frame,
                    threshold=threshold if serious is False else None,
                    is_aggregate=True,
                )

    for table, events, serious in (
        ("seriousEvents", module.serious_events, True),
        ("otherEvents", module.other_events, False),
    ):
        for event_index, event in enumerate(events):
            row, notes = f"/adverseEventsModule/{table}/{event_index}", one_line(event.notes)
            concept_id, codes = link_term(event.term, catalog)
            for index, cell in enumerate(event.stats):
                arm = titles.get(cell.group_id, cell.group_id)
                yield AdverseEvent(
                    **quotes.cite(
                        row, f"/stats/{index}", event.term, arm, cell.num_affected, cell.num_at_risk, cell.num_events
                    ),
                    flags=count_flags(cell.num_affected, cell.num_at_risk) + group_flags.get(cell.group_id, []),
                    term=event.term,
                    organ_system=event.organ_system,
                    arm=arm,
                    group_id=cell.group_id,
                    affected=cell.num_affected,
                    at_risk=cell.num_at_risk,
                    events=cell.num_events,
                    serious=serious,
                    time_frame=module.time_frame,
                    threshold=None if serious else threshold,
                    notes=notes,
                    concept_id=concept_id,
                    codes=codes,
                )
