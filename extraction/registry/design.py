"""A study and its arms."""

from extraction.registry.numbers import age_in_years
from extraction.registry.record import Protocol, StudyRecord, one_line
from schemas.facts import Arm, Study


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
            arm_id=arm_id_of(study_id, index),
            label=arm.label,
            arm_type=arm.type,
            description=one_line(arm.description),
        )
        for index, arm in enumerate(protocol.arms_interventions_module.arm_groups)
    ]


def arm_id_of(study_id: str, index: int) -> str:
    return f"{study_id}:arm{index + 1}"
