"""What people decided about facts, and which rows those decisions replace."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

REVIEW_STAGE = "review"
QUEUES = ("changed", "conflicts", "flagged", "suggestions", "links")
Verdict = Literal["accept", "correct", "reject", "keep", "reopen"]


class Decision(Struct, kw_only=True):
    """Never changed. A later one on the same fact takes its place."""

    decision_id: str  # sorts by time
    decided_at: datetime
    author: str
    verdict: Verdict
    note: str | None
    fact_view: str
    fact_id: str
    doc_id: str
    version_id: str
    fact: str  # the row that was judged, as JSON
    changes: str  # JSON: each corrected column, with what was typed for it
    passage_hash: str  # of the words around the quote, by which a change of the source is noticed
    passage_offset: int  # where among them the quote begins
    lookalikes: Sequence[str]  # the document's similar facts, which are never taken for a later form of this one


class ReviewMark(Struct, gc=False):
    """Hides the extracted rows that have this key. The review stage writes any that are shown in their place."""

    fact_view: str
    row_key: str
    extracted_by: str | None  # their activity
    decision_id: str | None  # None where they only follow from a decision on another row
