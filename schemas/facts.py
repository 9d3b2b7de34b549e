"""Studies and their results. Every fact carries the exact words it came from."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from msgspec import Struct

Measure = Literal["HR", "RR", "OR", "MD", "SMD", "RD", "RATE_RATIO", "WIN_RATIO", "OTHER"]
Hypothesis = Literal["superiority", "non_inferiority", "equivalence", "other"]
OutcomeType = Literal["primary", "secondary", "other"]
EventBasis = Literal["first", "recurrent"]
Role = Literal["tested", "comparator", "background"]
ReviewState = Literal["accepted", "corrected", "kept", "outdated"]

RATIOS: frozenset[Measure] = frozenset({"HR", "RR", "OR", "RATE_RATIO", "WIN_RATIO"})


class Flag(StrEnum):
    """Why a row must not be presented as plain fact."""

    VALUE_OUTSIDE_INTERVAL = "value_outside_interval"
    REVERSED_INTERVAL = "reversed_interval"
    NON_POSITIVE_RATIO = "non_positive_ratio"
    DOUBTFUL_CI_LEVEL = "doubtful_ci_level"
    P_OUT_OF_RANGE = "p_out_of_range"
    UNREAD_NUMBER = "unread_number"
    DIRECTION_DOUBTFUL = "direction_doubtful"
    HYPOTHESIS_DOUBTFUL = "hypothesis_doubtful"
    MORE_AFFECTED_THAN_AT_RISK = "more_affected_than_at_risk"
    STRAY_LIMITS = "stray_limits"
    UNKNOWN_UNIT = "unknown_unit"
    REVERSED_RANGE = "reversed_range"
    PERCENT_OUT_OF_RANGE = "percent_out_of_range"
    PERCENT_DISAGREES = "percent_disagrees"
    CITED_RESULT = "cited_result"
    REVIEW_OUTDATED = "review_outdated"
    UNLINKED = "unlinked"
    TOTAL_GROUP = "total_group"
    MODEL_ASSERTED = "model_asserted"  # the words are the document's, but only a language model says what they are


class Study(Struct, kw_only=True):
    study_id: str
    aliases: Sequence[str] = ()
    title: str | None
    acronym: str | None
    study_type: str | None
    status: str | None
    why_stopped: str | None
    phase: str | None
    allocation: str | None
    masking: str | None
    enrollment: int | None
    enrollment_type: str | None
    start_date: str | None  # as registered: a month or a day
    completion_date: str | None
    sponsor: str | None
    has_results: bool
    sex: str | None
    min_age_years: float | None
    max_age_years: float | None


class Arm(Struct, kw_only=True):
    study_id: str
    arm_id: str
    label: str
    arm_type: str | None
    description: str | None


class StudyIntervention(Struct, kw_only=True):
    study_id: str
    arm_id: str | None
    name: str
    intervention_type: str | None
    other_names: Sequence[str] = ()
    role: Role | None
    concept_id: str | None


class StudyCondition(Struct, kw_only=True):
    study_id: str
    name: str
    concept_id: str | None


class Fact(Struct, kw_only=True, gc=False):
    fact_id: str
    study_id: str | None
    start_char: int
    end_char: int
    quote: str
    locator: str
    page: int | None = None  # of a PDF: the physical page on which the quote begins
    flags: Sequence[str] = ()
    review: ReviewState | None = None  # what a person decided; `outdated` once the source has changed since


class Effect(Fact, kw_only=True):
    outcome_id: str | None = None
    outcome: str | None = None
    outcome_type: OutcomeType | None = None
    outcome_unit: str | None = None
    time_frame: str | None = None
    event_basis: EventBasis | None = None
    population: str | None = None
    subgroup: str | None = None  # the part of `population` that narrows it to less than the whole trial
    arms: Sequence[str] = ()
    intervention: str | None = None
    comparator: str | None = None
    analysis_id: str | None = None
    analysis_label: str | None = None
    method: str | None = None
    hypothesis: Hypothesis | None = None
    hypothesis_text: str | None = None
    margin_text: str | None = None
    measure: Measure | None = None
    measure_text: str | None = None
    value: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    ci_level: float | None = None
    ci_sides: int | None = None
    ci_kind: Literal["confidence", "credible"] | None = None
    p_operator: str | None = None
    p_value: float | None = None
    p_comment: str | None = None
    estimate_comment: str | None = None
    # Where prose or a table states these, their own words in the document.
    outcome_start: int | None = None
    outcome_end: int | None = None
    intervention_start: int | None = None
    intervention_end: int | None = None
    comparator_start: int | None = None
    comparator_end: int | None = None
    population_start: int | None = None
    population_end: int | None = None
    time_frame_start: int | None = None
    time_frame_end: int | None = None
    # As the source prints them, for showing: 0.90 is not 0.9 to a reader.
    value_text: str | None = None
    ci_low_text: str | None = None
    ci_high_text: str | None = None
    p_text: str | None = None


class ArmResult(Fact, kw_only=True, rename={"class_title": "class"}):
    outcome_id: str | None = None
    outcome: str | None = None
    outcome_type: OutcomeType | None = None
    time_frame: str | None = None
    population: str | None = None
    subgroup: str | None = None
    class_title: str | None = None
    category: str | None = None
    arm: str | None = None
    group_id: str | None = None  # the source's id for the arm within this outcome or table
    statistic: str | None = None
    value: float | None = None
    value_text: str | None = None
    dispersion_type: str | None = None
    spread: float | None = None
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    analyzed: int | None = None  # participants
    units_analyzed: int | None = None  # where the outcome counts something else, such as eyes
    units_analyzed_type: str | None = None
    comment: str | None = None
    cell_text: str | None = None  # the value with the spread or limits that belong to it, as the quote has them


class AdverseEvent(Fact, kw_only=True):
    term: str
    organ_system: str | None = None
    arm: str | None = None
    group_id: str | None = None  # the source's id for the arm within this outcome or table
    affected: int | None = None
    at_risk: int | None = None
    events: int | None = None
    percent: float | None = None
    grade: str | None = None
    serious: bool | None = None
    time_frame: str | None = None
    threshold: float | None = None
    is_aggregate: bool = False
    percent_operator: str | None = None  # `<` for a cell such as `<1`, whose `percent` is then null
    cell_text: str | None = None
    concept_id: str | None = None
    codes: Sequence[str] = ()
    notes: str | None = None
