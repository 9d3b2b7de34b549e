"""What is asked and what comes back. Every `quote` is `text[start_char:end_char]` of its document."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from retrieval.request import MAX_QUERY_CHARACTERS

MOST_ANSWERS = 50

Step = Literal["label_section", "label", "facts", "document", "search"]
UnitKind = Literal["sentence", "list_item", "table_row"]
ContextRole = Literal["heading", "lead_in", "caption", "header", "footnote", "item"]


class AnswerRequest(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    q: Annotated[str, Meta(min_length=1, max_length=MAX_QUERY_CHARACTERS)]
    top_k: Annotated[int, Meta(ge=1, le=MOST_ANSWERS)] | None = None  # None: 3 sentences; more of a list


class Context(Struct, frozen=True):
    """Other words of the same document, without which the quote could be misread."""

    role: ContextRole
    start_char: int
    end_char: int
    quote: str


class Estimate(Struct, frozen=True):
    type: str | None
    value: float | None
    ci_low: float | None
    ci_high: float | None
    ci_level: float | None
    p_operator: str | None
    p_value: float | None


class Outcome(Struct, frozen=True):
    name: str | None
    type: str | None
    time_frame: str | None
    analysis: str | None  # under a composite's name, this may say that the number is of one part alone


class Answer(Struct, kw_only=True):
    doc_id: str
    source_id: str
    path: str
    start_char: int
    end_char: int
    quote: str
    kind: UnitKind
    title: str | None
    url: str | None
    year: int | None
    page: int | None = None
    context: list[Context] = []
    notes: list[str] = []  # ours, not the source's: what to know before repeating it
    view: str | None = None  # the fact view that `facts` are rows of
    facts: list[dict[str, Any]] = []
    # Of an effect.
    nct_id: str | None = None
    effect: Estimate | None = None
    outcome: Outcome | None = None
    population: str | None = None
    subgroup: str | None = None
    intervention: str | None = None
    comparator: str | None = None
    hypothesis: str | None = None


class Interpretation(Struct, kw_only=True):
    """How the question was read."""

    drugs: list[str] = []
    trials: list[str] = []
    topics: list[str] = []
    terms: list[str] = []  # the other words that were looked for
    corrections: dict[str, str] = {}
    doc_ids: list[str] = []  # the documents that were read


class AnswerReply(Struct, kw_only=True):
    answers: list[Answer] = []
    interpretation: Interpretation
    step: Step | None = None  # the one that answered
    reason: str | None = None  # why there is no answer
    warnings: list[str] = []
