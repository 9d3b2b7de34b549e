"""The groups that a document gives results for, each linked to what it received."""

from collections import defaultdict
from collections.abc import Iterable

from jobs.graph.exposure import Exposure, Treatments
from jobs.graph.rows import DocumentRows
from jobs.graph.subgraph import Node, Subgraph
from schemas.facts import AdverseEvent, Arm, ArmResult, Effect, Flag, StudyIntervention
from schemas.identity import digest
from schemas.links import MentionRow

Place = tuple[str, str]  # a table, or none, and a group's name in it


def places_of(fact: AdverseEvent | ArmResult | Effect) -> list[Place]:
    """A paper's or label's name for a group holds within its table; the registry's, in the whole record."""
    if isinstance(fact, Effect):
        return [("", name) for name in dict.fromkeys((*fact.arms, fact.intervention, fact.comparator)) if name]
    return [((fact.group_id or "").rpartition("/")[0], fact.arm)] if fact.arm else []


def add_groups(
    graph: Subgraph, rows: DocumentRows, facts: Iterable[AdverseEvent | ArmResult | Effect], study: Node | None
) -> dict[Place, Node]:
    tables: dict[str, set[str]] = defaultdict(set)
    totals: set[Place] = set()
    for fact in facts:
        for table, name in places_of(fact):
            tables[table].add(name)
            if Flag.TOTAL_GROUP in fact.flags and not isinstance(fact, Effect):
                totals.add((table, name))
    if not tables:
        return {}
    treatments = Treatments(rows.all(MentionRow), rows.all(Arm), rows.all(StudyIntervention))
    groups = {}
    for table, names in tables.items():
        arms = {name for name in names if (table, name) not in totals}
        if graph.described:
            exposures = {name: treatments.of_trial_group(name, len(names) == 1) for name in arms}
        else:
            exposures = treatments.of_table_groups(arms)
        for name in names:
            exposure = exposures.get(name, Exposure())
            properties = {
                "name": name,
                "table_id": table or None,
                "exposure": exposure.kind if name in arms else "total",
            }
            group = groups[table, name] = graph.own("Group", digest(graph.doc_id, table, name), properties)
            if study:
                graph.link(study, "HAS_GROUP", group)
            if exposure.arm_id:
                graph.link(group, "OF_ARM", Node("Arm", exposure.arm_id))
            for concept_id, role in exposure.given:
                graph.link(group, "USES_INTERVENTION", graph.concept(concept_id), {"role": role})
    return groups
