"""A dossier's shape. It is written as `dossier.json`, and the pages show nothing that is not in it."""

from typing import Any, Literal

from msgspec import Struct, field

Statement = dict[str, Any]  # `doc_id`, `start_char`, `end_char`, `quote`, and for a fact its row's columns
Relation = Literal["subject", "comparator", "background"]

NOTICE = "Copied from the sources, with nothing pooled or computed. This is not medical advice."


class TopicPart(Struct):
    words: str
    concept_id: str | None = None
    label: str | None = None
    family: str | None = None


class Match(Struct):
    field: str
    name: str


class PrimaryOutcome(Struct):
    outcome: str
    time_frame: str | None
    population: str | None
    subgroup: str | None
    effects: list[Statement] = field(default_factory=list)
    arm_results: list[Statement] = field(default_factory=list)
    not_shown: int = 0  # further analyses and rows of values


class SeriousEvents(Struct):
    time_frame: str | None
    arms: list[str]
    rows: list[list[Statement | None]]  # a cell for each arm: the totals, then the commonest events
    not_shown: int


class Trial(Struct, kw_only=True):
    study_id: str
    title: str | None
    acronym: str | None
    url: str
    status: str | None
    phase: str | None
    has_results: bool
    enrollment: Statement | None
    relation: Relation
    matches: list[Match]
    primary_outcomes: list[PrimaryOutcome] = field(default_factory=list)
    outcomes_not_shown: int = 0
    serious_events: SeriousEvents | None = None
    flagged: list[Statement] = field(default_factory=list)


class Dossier(Struct, kw_only=True):
    topic: str
    read_as: list[TopicPart]
    published_at: str
    notice: str = NOTICE
    trials: list[Trial]  # with their results, largest first
    more_with_results: list[Trial]
    without_results: list[Trial]
    not_tested: list[Trial]  # the drug is only a comparator or background therapy
