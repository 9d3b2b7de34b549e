"""Who may enter a study: its criteria, and the numeric limits within them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from schemas.facts import Fact

Kind = Literal["inclusion", "exclusion"]
Category = Literal["demographics", "medical_history", "lab_values", "medications", "procedures", "other"]
CriterionAssertion = Literal["PRESENT", "ABSENT", "HYPOTHETICAL", "HISTORICAL", "CONDITIONAL"]
TimeRelation = Literal["within", "at_least", "more_than", "less_than", "at_most", "between", "for"]


class EligibilityFlag(StrEnum):
    KIND_ASSUMED = "kind_assumed"  # the registry's text has no heading above it
    SIGN_DOUBTFUL = "sign_doubtful"  # "score = 15" is mostly a ≤ or ≥ that an export lost
    CHANGE_NOT_LEVEL = "change_not_level"  # a rise in creatinine of over 0.3 mg/dL


class Criterion(Fact, kw_only=True):
    kind: Kind
    parent_id: str | None = None
    depth: int = 1
    heading: str | None = None  # tells cohorts apart: "Inclusion criteria for controls"
    category: Category
    assertion: CriterionAssertion
    conditions: Sequence[str] = ()
    time_windows: Sequence[str] = ()  # each as printed; the next three take the first apart
    time_duration: str | None = None
    time_relation: TimeRelation | None = None
    time_reference: str | None = None


class Threshold(Fact, kw_only=True):
    criterion_id: str
    kind: Kind
    subject: str | None = None
    subject_start: int | None = None  # null where the subject is implied, as age is by "18 or older"
    subject_end: int | None = None
    concept_id: str | None = None
    concept_ids: Sequence[str] = ()  # "AST or ALT" has two, and no `concept_id`
    low: float | None = None
    high: float | None = None
    low_inclusive: bool | None = None
    high_inclusive: bool | None = None
    unit: str | None = None
    unit_text: str | None = None
    applies_to: str | None = None  # "in women", where a criterion gives several limits
    limit_text: str
    limit_text_start: int
    limit_text_end: int
