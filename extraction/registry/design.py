"""A study, its arms, and the part that each intervention plays."""

from collections.abc import Sequence

from extraction.registry.groups import COMPARATOR_TYPES, is_control, treatment_words
from extraction.registry.numbers import age_in_years
from extraction.registry.record import ArmGroup, Intervention, Protocol, StudyRecord, one_line
from schemas.facts import Arm, Role, Study, StudyIntervention


def study_row(study: StudyRecord) -> Study:
    protocol = study.protocol_section
    names, status, design = protocol.identification_module, protocol.status_module, protocol.design_module
    return Study(
        study_id=names.nct_id,
        aliases=names.nct_id_aliases,
        title=names.brief_title or names.official_title,
        acronym=names.acronym,
        study_type=design.study_type,
        status=status.overall_status,
        why_stopped=one_line(status.why_stopped),
        phase="/".join(design.phases) or None,
        allocation=design.design_info.allocation,
        masking=design.design_info.masking_info.masking,
        enrollment=design.enrollment_info.count,
        enrollment_type=design.enrollment_info.type,
        start_date=status.start_date_struct.date,
        completion_date=status.completion_date_struct.date,
        sponsor=protocol.sponsor_collaborators_module.lead_sponsor.name,
        has_results=study.has_results or study.results_section is not None,
        sex=protocol.eligibility_module.sex,
        min_age_years=age_in_years(protocol.eligibility_module.minimum_age),
        max_age_years=age_in_years(protocol.eligibility_module.maximum_age),
    )


def arms(protocol: Protocol) -> list[Arm]:
    study_id = protocol.identification_module.nct_id
    return [
        Arm(
            study_id=study_id,
            arm_id=_arm_id(study_id, index),
            label=arm.label,
            arm_type=arm.type,
            description=one_line(arm.description),
        )
        for index, arm in enumerate(protocol.arms_interventions_module.arm_groups)
    ]


def study_interventions(protocol: Protocol) -> list[StudyIntervention]:
    """One row for each intervention in each arm; an intervention that is in no arm has one row without."""
    study_id, module = protocol.identification_module.nct_id, protocol.arms_interventions_module
    received = [[given for given in module.interventions if _receives(arm, given)] for arm in module.arm_groups]
    roles = _roles(module.arm_groups, received)
    places: list[tuple[str | None, Intervention, Role | None]] = [
        (_arm_id(study_id, index), given, role)
        for index, (in_arm, arm_roles) in enumerate(zip(received, roles, strict=True))
        for given, role in zip(in_arm, arm_roles, strict=True)
    ]
    unplaced = [given for given in module.interventions if not any(given in in_arm for in_arm in received)]
    active = [given for given in module.interventions if not is_control(given.name)]
    places += [
        (None, given, "comparator" if is_control(given.name) else "tested" if len(active) == 1 else None)
        for given in unplaced
    ]
    return [
        StudyIntervention(
            study_id=study_id,
            arm_id=arm_id,
            name=given.name,
            intervention_type=given.type,
            other_names=given.other_names,
            role=role,
        )
        for arm_id, given, role in places
    ]


def _roles(arm_groups: Sequence[ArmGroup], received: Sequence[Sequence[Intervention]]) -> list[list[Role]]:
    """From what the arms receive. An arm's type counts only in telling one active treatment from another."""
    # By words, because one drug is often listed once for each dose.
    active = [{treatment_words(given.name) for given in in_arm if not is_control(given.name)} for in_arm in received]
    shared = set.intersection(*active) if len(active) > 1 else set()
    has_experimental = any(
        arm.type == "EXPERIMENTAL" and own - shared for arm, own in zip(arm_groups, active, strict=True)
    )
    is_reference = [
        arm.type in COMPARATOR_TYPES and (has_experimental or arm.type != "ACTIVE_COMPARATOR") for arm in arm_groups
    ]
    # What every arm gets is background only if something else is tested; in a crossover or a dose trial it is the test.
    tested = set().union(*(own - shared for own, reference in zip(active, is_reference, strict=True) if not reference))

    def role(given: Intervention, in_reference_arm: bool) -> Role:
        words = treatment_words(given.name)
        if is_control(given.name):
            return "comparator"
        if words in shared:
            return "background" if tested else "tested"
        return "comparator" if in_reference_arm and tested else "tested"

    return [
        [role(given, reference) for given in in_arm] for in_arm, reference in zip(received, is_reference, strict=True)
    ]


def _receives(arm: ArmGroup, given: Intervention) -> bool:
    if given.arm_group_labels:
        return arm.label in given.arm_group_labels
    return any(name.partition(": ")[2] == given.name for name in arm.intervention_names)


def _arm_id(study_id: str, index: int) -> str:
    return f"{study_id}:arm{index + 1}"
