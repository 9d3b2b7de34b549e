"""What the link stage finds in a document."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from schemas.concepts import Assertion, Family
from schemas.facts import Fact

Relation = Literal["record", "reports", "cites"]


class MentionRow(Fact, kw_only=True):
    family: Family
    concept_id: str | None
    codes: Sequence[str]
    confidence: float
    assertion: Assertion
    matched_name: str | None  # None where it is a licensed vocabulary's text
    reasons: Sequence[str]
    candidates: Sequence[str]


class StudyLink(Struct):
    study_id: str
    relation: Relation
    reason: str
