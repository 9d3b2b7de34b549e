"""The part that each intervention plays, from what the arms receive."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from extraction.registry.design import arm_id_of
from extraction.registry.groups import COMPARATOR_TYPES, is_control, treatment_words
from extraction.registry.names import StudyNames
from extraction.registry.record import ArmGroup, Intervention, Protocol
from schemas.facts import Role, StudyIntervention


class _Component(NamedTuple):
    """One concept of an intervention: "vicadrostat + empagliflozin" has two, and they can play different parts."""

    intervention: Intervention
    concept_id: str | None
    identity: Hashable | None  # what makes it the same in another arm; None for a placebo or usual care


def study_interventions(protocol: Protocol, names: StudyNames) -> list[StudyIntervention]:
    """One row for each component in each arm; a component that is in no arm has one row without."""
    study_id, module = protocol.identification_module.nct_id, protocol.arms_interventions_module
    components = [component for given in module.interventions for component in _components(given, names)]
    received = [[each for each in components if _receives(arm, each.intervention)] for arm in module.arm_groups]
    places: list[tuple[str | None, _Component, Role | None]] = [
        (arm_id_of(study_id, index), component, role)
        for index, (in_arm, roles) in enumerate(zip(received, _roles(module.arm_groups, received), strict=True))
        for component, role in zip(in_arm, roles, strict=True)
    ]
    active = {each.identity for each in components} - {None}
    places += [
        (None, each, "comparator" if each.identity is None else "tested" if len(active) == 1 else None)
        for each in components
        if not any(each in in_arm for in_arm in received)
    ]
    return [
        StudyIntervention(
            study_id=study_id,
            arm_id=arm_id,
            name=component.intervention.name,
            intervention_type=component.intervention.type,
            other_names=component.intervention.other_names,
            role=role,
            concept_id=component.concept_id,
        )
        for arm_id, component, role in places
    ]


def _components(given: Intervention, names: StudyNames) -> list[_Component]:
    concepts = names.given_by(given)
    if given.type in ("DRUG", "BIOLOGICAL") and concepts:
        return [_Component(given, concept, concept) for concept in concepts]
    # Two programmes or devices can differ and still share a concept, so these are the same only by their words.
    words = None if is_control(given.name) else treatment_words(given.name)
    return [_Component(given, concept, words) for concept in [*concepts] or (None,)]


def _roles(arm_groups: Sequence[ArmGroup], received: Sequence[Sequence[_Component]]) -> list[list[Role]]:
    """An arm's type counts only in telling one active treatment from another."""
    active = [{each.identity for each in in_arm} - {None} for in_arm in received]
    shared = set.intersection(*active) if len(active) > 1 else set()
    has_experimental = any(
        arm.type == "EXPERIMENTAL" and own - shared for arm, own in zip(arm_groups, active, strict=True)
    )
    is_reference = [
        arm.type in COMPARATOR_TYPES and (has_experimental or arm.type != "ACTIVE_COMPARATOR") for arm in arm_groups
    ]
    # What every arm gets is background only if something else is tested; in a crossover or a dose trial it is the test.
    tested = set().union(*(own - shared for own, reference in zip(active, is_reference, strict=True) if not reference))

    def role(identity: Hashable | None, in_reference_arm: bool) -> Role:
        if identity is None:
            return "comparator"
        if identity in shared:
            return "background" if tested else "tested"
        return "comparator" if in_reference_arm and tested else "tested"

    return [
        [role(each.identity, reference) for each in in_arm]
        for in_arm, reference in zip(received, is_reference, strict=True)
    ]


def _receives(arm: ArmGroup, given: Intervention) -> bool:
    if given.arm_group_labels:
        return arm.label in given.arm_group_labels
    return any(name.partition(": ")[2] == given.name for name in arm.intervention_names)
