"""A ClinicalTrials.gov API v2 study, typed as far as we read it, with its text made plain."""

import re
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from extraction.canonical import canonical
from extraction.registry.markup import plain_lines, plain_text
from schemas.errors import BadInputError

Count = Annotated[int, Meta(ge=0, lt=10**12)]


class Text(str):
    """One canonical line. History records HTML-encode it."""

    __slots__ = ()


class Markup(str):
    """A field of the API's type `markup`, as plain lines in which `* ` or `1. ` opens a list item."""

    __slots__ = ()


class Part(Struct, rename="camel", gc=False):
    pass


class Identification(Part):
    nct_id: Annotated[str, Meta(pattern=r"^NCT[0-9]{8}$")]
    nct_id_aliases: list[str] = []
    brief_title: Text | None = None
    official_title: Text | None = None
    acronym: Text | None = None


class Date(Part):
    date: str | None = None


class Status(Part):
    overall_status: str | None = None
    why_stopped: Markup | None = None
    start_date_struct: Date = field(default_factory=Date)
    completion_date_struct: Date = field(default_factory=Date)
    study_first_post_date_struct: Date = field(default_factory=Date)
    last_update_post_date_struct: Date = field(default_factory=Date)
    last_update_submit_date: str | None = None

    def __post_init__(self) -> None:
        # Versions are ordered by these as text, where 6/1/2020 would outrank every later one.
        for day in filter(None, (self.last_update_post_date_struct.date, self.last_update_submit_date)):
            if not re.match("[0-9]{4}-[0-9]{2}", day):
                raise ValueError(f"the date of its last update, {day[:30]!r}, is not written as 2026-01-31")


class Sponsor(Part):
    name: Text | None = None


class Sponsors(Part):
    lead_sponsor: Sponsor = field(default_factory=Sponsor)


class Description(Part):
    brief_summary: Markup | None = None
    detailed_description: Markup | None = None


class Conditions(Part):
    conditions: list[Text] = []
    keywords: list[Text] = []


class Masking(Part):
    masking: str | None = None


class DesignInfo(Part):
    allocation: str | None = None
    intervention_model: str | None = None
    masking_info: Masking = field(default_factory=Masking)


class Enrollment(Part):
    count: Count | None = None
    type: str | None = None


class Design(Part):
    study_type: str | None = None
    phases: list[str] = []
    design_info: DesignInfo = field(default_factory=DesignInfo)
    enrollment_info: Enrollment = field(default_factory=Enrollment)


class ArmGroup(Part):
    label: Text = Text()
    type: str | None = None
    description: Markup | None = None
    intervention_names: list[Text] = []  # each as `Drug: name`


class Intervention(Part):
    name: Text = Text()
    type: str | None = None
    description: Markup | None = None
    arm_group_labels: list[Text] = []
    other_names: list[Text] = []


class ArmsAndInterventions(Part):
    arm_groups: list[ArmGroup] = []
    interventions: list[Intervention] = []


class PlannedOutcome(Part):
    measure: Text = Text()
    description: Markup | None = None
    time_frame: Text | None = None


class PlannedOutcomes(Part):
    primary_outcomes: list[PlannedOutcome] = []
    secondary_outcomes: list[PlannedOutcome] = []
    other_outcomes: list[PlannedOutcome] = []


class Eligibility(Part):
    eligibility_criteria: Markup | None = None
    sex: str | None = None
    minimum_age: Text | None = None
    maximum_age: Text | None = None
    study_population: Markup | None = None


class Reference(Part):
    pmid: str | None = None
    type: str | None = None


class References(Part):
    references: list[Reference] = []


class Protocol(Part):
    identification_module: Identification
    status_module: Status = field(default_factory=Status)
    sponsor_collaborators_module: Sponsors = field(default_factory=Sponsors)
    description_module: Description = field(default_factory=Description)
    conditions_module: Conditions = field(default_factory=Conditions)
    design_module: Design = field(default_factory=Design)
    arms_interventions_module: ArmsAndInterventions = field(default_factory=ArmsAndInterventions)
    outcomes_module: PlannedOutcomes = field(default_factory=PlannedOutcomes)
    eligibility_module: Eligibility = field(default_factory=Eligibility)
    references_module: References = field(default_factory=References)


class Group(Part):
    """Its id holds only within one outcome or table: `OG000` can be another arm in the next."""

    id: str
    title: Text = Text()
    description: Markup | None = None


class GroupCount(Part):
    group_id: str
    value: Text | None = None


class Denominator(Part):
    units: Text = Text("Participants")
    counts: list[GroupCount] = []


class Measurement(Part):
    group_id: str
    value: Text | None = None
    spread: Text | None = None
    lower_limit: Text | None = None
    upper_limit: Text | None = None
    comment: Markup | None = None


class Category(Part):
    title: Text | None = None
    measurements: list[Measurement] = []


class MeasureClass(Part):
    title: Text | None = None
    denoms: list[Denominator] = []
    categories: list[Category] = []


class Analysis(Part):
    group_ids: list[str] = []
    group_description: Markup | None = None
    non_inferiority_type: str | None = None
    tested_non_inferiority: bool | None = None
    non_inferiority_comment: Markup | None = None
    p_value: Text | None = None
    p_value_comment: Markup | None = None
    statistical_method: Text | None = None
    statistical_comment: Markup | None = None
    param_type: Text | None = None
    param_value: Text | None = None
    ci_pct_value: Text | None = None
    ci_num_sides: str | None = None
    ci_lower_limit: Text | None = None
    ci_upper_limit: Text | None = None
    ci_lower_limit_comment: Markup | None = None
    ci_upper_limit_comment: Markup | None = None
    dispersion_type: str | None = None
    dispersion_value: Text | None = None
    estimate_comment: Markup | None = None
    other_analysis_description: Markup | None = None


class Measure(Part):
    """An outcome measure, or a baseline characteristic."""

    title: Text = Text()
    type: str | None = None
    description: Markup | None = None
    population_description: Markup | None = None
    reporting_status: str | None = None
    time_frame: Text | None = None
    param_type: str | None = None
    dispersion_type: Text | None = None
    unit_of_measure: Text | None = None
    groups: list[Group] = []
    denoms: list[Denominator] = []
    classes: list[MeasureClass] = []
    analyses: list[Analysis] = []


class OutcomeMeasures(Part):
    outcome_measures: list[Measure] = []


class Baseline(Part):
    population_description: Markup | None = None
    groups: list[Group] = []
    denoms: list[Denominator] = []
    measures: list[Measure] = []


class FlowCount(Part):
    group_id: str
    num_subjects: Text | None = None


class FlowStep(Part):
    type: Text = Text()
    achievements: list[FlowCount] = []
    reasons: list[FlowCount] = []


class Period(Part):
    title: Text | None = None
    milestones: list[FlowStep] = []
    drop_withdraws: list[FlowStep] = []


class Flow(Part):
    recruitment_details: Markup | None = None
    pre_assignment_details: Markup | None = None
    groups: list[Group] = []
    periods: list[Period] = []


class EventGroup(Group):
    deaths_num_affected: Count | None = None
    deaths_num_at_risk: Count | None = None
    serious_num_affected: Count | None = None
    serious_num_at_risk: Count | None = None
    other_num_affected: Count | None = None
    other_num_at_risk: Count | None = None


class EventCount(Part):
    group_id: str
    num_affected: Count | None = None
    num_at_risk: Count | None = None
    num_events: Count | None = None


class Event(Part):
    term: Text = Text()
    organ_system: Text | None = None
    notes: Markup | None = None
    stats: list[EventCount] = []


class AdverseEvents(Part):
    frequency_threshold: Text | None = None
    time_frame: Text | None = None
    description: Markup | None = None
    event_groups: list[EventGroup] = []
    serious_events: list[Event] = []
    other_events: list[Event] = []


class Limitations(Part):
    description: Markup | None = None


class MoreInfo(Part):
    limitations_and_caveats: Limitations = field(default_factory=Limitations)


class Results(Part):
    participant_flow_module: Flow = field(default_factory=Flow)
    baseline_characteristics_module: Baseline = field(default_factory=Baseline)
    outcome_measures_module: OutcomeMeasures = field(default_factory=OutcomeMeasures)
    adverse_events_module: AdverseEvents = field(default_factory=AdverseEvents)
    more_info_module: MoreInfo = field(default_factory=MoreInfo)


class MeshTerm(Part):
    id: str
    term: Text


class Browse(Part):
    meshes: list[MeshTerm] = []


class Derived(Part):
    condition_browse_module: Browse = field(default_factory=Browse)
    intervention_browse_module: Browse = field(default_factory=Browse)


class StudyRecord(Part):
    protocol_section: Protocol
    results_section: Results | None = None
    derived_section: Derived = field(default_factory=Derived)
    has_results: bool = False


class _Wrapper(Struct):
    study: msgspec.Raw = msgspec.Raw()


def _decode_text(kind: type, value: Any) -> str:
    if type(value) is not str and not isinstance(value, int | float):
        raise TypeError(f"Expected `str`, got `{type(value).__name__}`")
    return _text(value) if kind is Text else _markup(value)


@lru_cache(maxsize=1 << 14, typed=True)
def _text(value: str | float) -> Text:
    return Text(plain_text(str(value)))


@lru_cache(maxsize=1 << 10, typed=True)
def _markup(value: str | float) -> Markup:
    return Markup(plain_lines(str(value)))


_DECODER = msgspec.json.Decoder(StudyRecord, dec_hook=_decode_text)


def read_study(content: bytes) -> tuple[StudyRecord, str]:
    """The study, and the JSON pointer to it: a history record holds it under `study`."""
    try:
        inner = msgspec.json.decode(content, type=_Wrapper).study if b'"study"' in content else None
        return _DECODER.decode(inner or content), "/study" if inner else ""
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not a ClinicalTrials.gov v2 study: {error}") from error


def one_line(markup: str | None) -> str | None:
    return canonical(markup) or None if markup else None
