"""A ClinicalTrials.gov study as readable text: its protocol here, its results in `ctgov_results`."""

import re

from extraction.building.builder import DocumentBuilder
from extraction.building.plain_text import add_plain_text
from extraction.registry.record import Protocol, StudyRecord, one_line, read_study
from extraction.registry.wording import words
from jobs.parse.ctgov_results import add_results, labelled
from schemas.documents import Document
from schemas.ledger import RawRecord

# "Inclusion Criteria:", "Key exclusion criteria for Part B", "EXCLUSION:"
_CRITERIA_HEADING = re.compile(
    r"(?im)^(?:[*#] )?(?P<heading>(?:[\w/-]+ ){0,3}(?:in|ex)clusions?"
    r"(?: criteri(?:a|on)(?: [\w ,()/-]{0,50})?)?) *(?::|$)"
)


def parse_ctgov(raw: RawRecord) -> DocumentBuilder:
    study, root = read_study(raw.content)
    protocol, at = study.protocol_section, f"{root}/protocolSection"
    builder = DocumentBuilder(_document(protocol), f"{at}/identificationModule")
    _add_overview(builder, protocol, at)
    for title, name, text in (
        ("Summary", "briefSummary", protocol.description_module.brief_summary),
        ("Description", "detailedDescription", protocol.description_module.detailed_description),
    ):
        if text:
            with builder.section(title, f"{at}/descriptionModule/{name}"):
                add_plain_text(builder, text, f"{at}/descriptionModule/{name}", wrapped=False)
    _add_arms(builder, protocol, f"{at}/armsInterventionsModule")
    _add_eligibility(builder, protocol, f"{at}/eligibilityModule")
    # Posted results repeat every planned outcome.
    if not (study.results_section and study.results_section.outcome_measures_module.outcome_measures):
        _add_planned_outcomes(builder, protocol, f"{at}/outcomesModule")
    if study.results_section:
        add_results(builder, study.results_section, f"{root}/resultsSection")
    _state_terms(builder, study)
    return builder


def _document(protocol: Protocol) -> Document:
    names, status = protocol.identification_module, protocol.status_module
    year = re.match("[0-9]{4}", status.start_date_struct.date or status.study_first_post_date_struct.date or "")
    return Document(
        source="ctgov",
        source_id=names.nct_id,
        title=names.brief_title or names.official_title,
        year=int(year[0]) if year else None,
        url=f"https://clinicaltrials.gov/study/{names.nct_id}",
        licence="ClinicalTrials.gov terms and conditions",
        publisher=protocol.sponsor_collaborators_module.lead_sponsor.name,
        document_types=[kind] if (kind := protocol.design_module.study_type) else [],
        revision=max(status.last_update_post_date_struct.date or "", status.last_update_submit_date or ""),
        shared_id=f"nct:{names.nct_id}",
    )


def _add_overview(builder: DocumentBuilder, protocol: Protocol, at: str) -> None:
    names, status, design = protocol.identification_module, protocol.status_module, protocol.design_module
    enrollment = design.enrollment_info
    modules: dict[str, dict[str, str | None]] = {
        "identificationModule": {
            "Registration": names.nct_id,
            "Also registered as": ", ".join(names.nct_id_aliases),
            "Acronym": names.acronym,
            "Official title": names.official_title,
        },
        "statusModule": {
            "Status": words(status.overall_status),
            "Why stopped": status.why_stopped,
            "Start": status.start_date_struct.date,
            "Completion": status.completion_date_struct.date,
        },
        "sponsorCollaboratorsModule": {"Sponsor": protocol.sponsor_collaborators_module.lead_sponsor.name},
        "designModule": {
            "Study type": words(design.study_type),
            "Phase": ", ".join(phase.replace("PHASE", "phase ").lower().replace("_", " ") for phase in design.phases),
            "Allocation": words(design.design_info.allocation),
            "Model": words(design.design_info.intervention_model),
            "Masking": words(design.design_info.masking_info.masking),
            "Enrollment": None if enrollment.count is None else f"{enrollment.count} {words(enrollment.type) or ''}",
        },
        "conditionsModule": {
            "Conditions": "; ".join(protocol.conditions_module.conditions),
            "Keywords": "; ".join(protocol.conditions_module.keywords),
        },
    }
    with builder.section("Overview", at, heading=False):
        for module, fields in modules.items():
            builder.add("paragraph", labelled(fields), f"{at}/{module}")


def _add_arms(builder: DocumentBuilder, protocol: Protocol, at: str) -> None:
    module = protocol.arms_interventions_module
    if not module.arm_groups and not module.interventions:
        return
    with builder.section("Arms and interventions", at):
        for index, arm in enumerate(module.arm_groups):
            fields = {"Arm": arm.label, "Type": words(arm.type), "Receives": "; ".join(arm.intervention_names)}
            builder.add("list_item", labelled(fields | {"Description": arm.description}), f"{at}/armGroups/{index}", 1)
        for index, given in enumerate(module.interventions):
            fields = {
                "Intervention": given.name,
                "Type": words(given.type),
                "Other names": "; ".join(given.other_names),
            }
            text = labelled(fields | {"Description": given.description})
            builder.add("list_item", text, f"{at}/interventions/{index}", 1)


def _add_eligibility(builder: DocumentBuilder, protocol: Protocol, at: str) -> None:
    module = protocol.eligibility_module
    limits = labelled({"Sex": words(module.sex), "Minimum age": module.minimum_age, "Maximum age": module.maximum_age})
    if not limits and not module.eligibility_criteria:
        return
    with builder.section("Eligibility", at):
        builder.add("paragraph", limits, at)
        builder.add("paragraph", labelled({"Study population": module.study_population}), f"{at}/studyPopulation")
        at = f"{at}/eligibilityCriteria"
        lead, *headed = _CRITERIA_HEADING.split(module.eligibility_criteria or "")
        add_plain_text(builder, lead, at, wrapped=False)
        for heading, criteria in zip(headed[::2], headed[1::2], strict=True):
            with builder.section(one_line(heading), at):
                add_plain_text(builder, criteria.lstrip(" "), at, wrapped=False)


def _add_planned_outcomes(builder: DocumentBuilder, protocol: Protocol, at: str) -> None:
    module = protocol.outcomes_module
    kinds = {"primary": module.primary_outcomes, "secondary": module.secondary_outcomes, "other": module.other_outcomes}
    for kind, outcomes in kinds.items():
        if not outcomes:
            continue
        with builder.section(f"{kind.capitalize()} outcomes", f"{at}/{kind}Outcomes"):
            for index, outcome in enumerate(outcomes):
                text = labelled(
                    {"": outcome.measure, "Time frame": outcome.time_frame, "Description": outcome.description}
                )
                builder.add("list_item", text, f"{at}/{kind}Outcomes/{index}", 1)


def _state_terms(builder: DocumentBuilder, study: StudyRecord) -> None:
    protocol, derived = study.protocol_section, study.derived_section
    for registration in protocol.identification_module.nct_id_aliases:
        builder.state("registration", registration, subject="ClinicalTrials.gov")
    for condition in protocol.conditions_module.conditions:
        builder.state("condition", condition)
    for keyword in protocol.conditions_module.keywords:
        builder.state("keyword", keyword)
    for intervention in protocol.arms_interventions_module.interventions:
        builder.state("intervention", intervention.name, subject=intervention.type)
        for name in intervention.other_names:
            builder.state("other_name", name, subject=intervention.name)
    for subject, browse in (
        ("condition", derived.condition_browse_module),
        ("intervention", derived.intervention_browse_module),
    ):
        for term in browse.meshes:
            builder.state("mesh", term.term, f"MESH:{term.id}", subject)
    for reference in protocol.references_module.references:
        builder.state("reference", reference.pmid, f"PMID:{reference.pmid}", reference.type)
