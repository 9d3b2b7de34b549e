"""What a language model adds, and the calls that it took."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from schemas.facts import Fact

ASSIST_STAGE = "assist"
Task = Literal["effect_context", "effects", "criteria", "thresholds", "links", "grounding", "table_digests"]


class Suggestion(Struct, kw_only=True):
    """Values for empty columns of a fact. The fact stays as it is until a reviewer takes them as a correction."""

    fact_id: str
    fact_view: Literal["effects", "mentions"]
    changes: str  # a JSON object of columns and their values


class TableDigest(Fact, kw_only=True):
    """What a table is about, in its own words. The quote is its first row."""

    table_id: str
    scope: str | None
    metrics: Sequence[str]
    units: Sequence[str]
    arms: Sequence[str]
    deltas: Sequence[str]  # the headings under which it prints a comparison of arms


class ModelCall(Struct, kw_only=True):
    """The cache. It belongs to no attempt, so that a reply which was paid for outlives a failed or unfinished one."""

    call_id: str  # of the whole request, the model's name included
    doc_id: str
    version_id: str
    prompt: str  # its name and version
    model: str
    reply: str  # unchecked
    tokens: int
    called_at: datetime
