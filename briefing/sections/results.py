"""Each registered trial's primary results, with the values of its arms."""

from collections import Counter

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.layout import (
    Block,
    Cell,
    Cite,
    Fold,
    Heading,
    Inline,
    SourceLink,
    Table,
    Text,
    aside,
    caution,
    joined,
    note,
    say,
    strong,
)
from briefing.outcome_kinds import HARMS
from briefing.scope import Scope
from briefing.sections.populations import entry_limits, history_and_criteria, usual_tests
from briefing.sources.trial import Trial
from retrieval.rows import Row
from schemas.facts import Flag

# A phase 1 trial can have hundreds of primary values. What is left out is counted, and is in the SQL views.
_OUTCOMES = 6
_ANALYSES = 8
_VALUE_ROWS = 6


class PrimaryOutcome(Struct):
    outcome: str
    time_frame: str | None
    population: str | None
    subgroup: str | None
    effects: list[Statement]
    arm_results: list[Statement]
    not_shown: int  # further analyses and rows of values
    is_analysed: bool  # the record has an analysis of it, which `effects` may have had to leave out


class TrialResults(Struct):
    doc_id: str
    study_id: str
    name: str
    title: str | None
    stage: str | None
    is_randomised: bool
    is_crossover: bool
    stopped_early: Statement | None
    has_retracted_report: bool
    is_combination: bool  # the topic's treatment is tested only together with another
    enrollment: Statement | None
    conditions: list[str]
    entry_limits: list[Statement]
    history: Statement | None  # the first criterion on the patients' disease
    inclusion: Statement | None  # all the inclusion criteria
    primary_outcomes: list[PrimaryOutcome]
    outcomes_not_shown: int
    flagged: list[Statement]


def gather(scope: Scope) -> list[TrialResults]:
    usual = usual_tests(scope)
    return [_trial(scope, trial, usual) for trial in scope.shown]


def _trial(scope: Scope, trial: Trial, usual: Counter[str]) -> TrialResults:
    analyses = [row for row in scope.rows("effects", trial.doc_id) if row["outcome_type"] == "primary"]
    values = scope.snapshot.rows("arm_results", doc_id=trial.doc_id, outcome_type="primary")
    rows = [row for row in analyses if trial.contrasts(row["arms"])]
    rows += [row for row in values if Flag.TOTAL_GROUP not in row["flags"]]
    rows.sort(key=lambda row: row["start_char"])
    by_outcome = grouped(filter(_is_sound, rows), lambda row: row["outcome_id"]).values()
    outcomes = [own for own in by_outcome if trial.concerns(arm for row in own for arm in _arms_of(row))]
    # Counts of side effects often fill a record's first outcomes, and Safety has them.
    outcomes.sort(key=lambda own: scope.outcome_kind(own[0]["outcome"]) == HARMS and not any(map(_compares, own)))
    analysed = {row["outcome_id"] for row in analyses}
    history, inclusion = history_and_criteria(scope, trial)
    return TrialResults(
        doc_id=trial.doc_id,
        study_id=trial.study_id,
        name=scope.cite.name(trial.doc_id),
        title=trial.study["title"],
        stage=phrases.stage(trial.study),
        is_randomised=trial.is_randomised,
        is_crossover=scope.is_crossover(trial.doc_id),
        stopped_early=scope.status(trial) if trial.study["status"] == "TERMINATED" else None,
        has_retracted_report=trial.study_id in scope.under_retraction,
        is_combination=trial.is_combination,
        enrollment=scope.enrollment(trial),
        conditions=list(dict.fromkeys(row["name"] for row in trial.conditions)),
        entry_limits=entry_limits(scope, trial, usual),
        history=history,
        inclusion=inclusion,
        primary_outcomes=[_outcome(scope, own, analysed) for own in outcomes[:_OUTCOMES]],
        outcomes_not_shown=len(outcomes[_OUTCOMES:]),
        flagged=[scope.cite.fact(row) for row in rows if not _is_sound(row)][:_ANALYSES],
    )


def _is_sound(row: Row) -> bool:
    """Stray limits are not part of the cell that is shown, and leave its value sound."""
    return set(row["flags"]) <= {Flag.STRAY_LIMITS}


def _is_analysis(row: Row) -> bool:
    return "analysis_id" in row


def _arms_of(row: Row) -> list[str]:
    return list(row["arms"]) if _is_analysis(row) else [row["arm"]]


def _compares(row: Row) -> bool:
    return len(_arms_of(row)) > 1


def _outcome(scope: Scope, rows: list[Row], analysed: set[str]) -> PrimaryOutcome:
    effects = [row for row in rows if _is_analysis(row)]
    lines = list(grouped((row for row in rows if not _is_analysis(row)), lambda row: row["start_char"]).values())
    return PrimaryOutcome(
        **{name: rows[0][name] for name in ("outcome", "time_frame", "population", "subgroup")},
        effects=[scope.cite.fact(row) for row in effects[:_ANALYSES]],
        arm_results=[scope.cite.fact(row) for cells in lines[:_VALUE_ROWS] for row in cells],
        not_shown=len(effects[_ANALYSES:]) + len(lines[_VALUE_ROWS:]),
        is_analysed=rows[0]["outcome_id"] in analysed,
    )


def population(trial: TrialResults) -> list[Inline]:
    limits = [Cite(f"{row['subject']} {phrases.limit(row)}", row) for row in trial.entry_limits]
    history = [Cite(phrases.opening(trial.history["quote"], 80), trial.history)] if trial.history else []
    whole = [Cite("all entry criteria", trial.inclusion)] if trial.inclusion else []
    return [
        *joined([phrases.opening("; ".join(trial.conditions), 90), *limits], "; "),
        aside(*joined(history + whole, " · ")),
    ]


def design(trial: TrialResults) -> list[Inline]:
    size = [Cite(phrases.enrolled(trial.enrollment), trial.enrollment)] if trial.enrollment else []
    return joined([*size, *filter(None, [trial.stage])])


def doubts(trial: TrialResults) -> list[Inline]:
    said = {
        "Not randomised": not trial.is_randomised,
        "Crossover": trial.is_crossover,
        "Given in a combination": trial.is_combination,
        "Stopped early": trial.stopped_early,
        "A report of it was retracted": trial.has_retracted_report,
    }
    return [caution(text) for text, holds in said.items() if holds]


def result(effect: Statement) -> list[Inline]:
    return [strong(Cite(phrases.numbers(effect), effect)), *map(caution, phrases.marks(effect))]


def value(row: Statement) -> Text:
    return [Cite(row["cell_text"] or row["value_text"] or "not given", row), aside(phrases.denominator(row))]


def lay_out(trial: TrialResults) -> Fold:
    blocks: list[Block] = [
        say(SourceLink(trial.study_id, trial.doc_id), f": {trial.title}"),
        note(*design(trial), ". ", *doubts(trial), " ", *population(trial)),
    ]
    if stopped := trial.stopped_early:
        blocks.append(note(Cite(f"Stopped: {stopped['why_stopped'] or 'no reason given'}", stopped)))
    for outcome in trial.primary_outcomes:
        blocks += _outcome_blocks(outcome)
    if trial.outcomes_not_shown:
        blocks.append(note(f"The record has {phrases.counted(trial.outcomes_not_shown, 'more primary outcome')}."))
    if not trial.primary_outcomes:
        blocks.append(
            note("Its record gives no usable value for a primary outcome in a group that names this treatment.")
        )
    title = phrases.opening(trial.title or "", 90)
    return Fold(title if title.startswith(trial.name) else f"{trial.name}: {title}", blocks, trial.study_id)


def _outcome_blocks(outcome: PrimaryOutcome) -> list[Block]:
    circumstances = {"Over": outcome.time_frame, "In": outcome.population}
    sentences = (f"{lead}: {phrases.opening(said, 260).rstrip('.')}." for lead, said in circumstances.items() if said)
    blocks: list[Block] = [Heading(outcome.outcome), note(" ".join(sentences))]
    for effect in outcome.effects:
        blocks.append(say(*result(effect), f" {phrases.comparison(effect)}", aside(" ".join(phrases.cautions(effect)))))
    blocks += _values(outcome)
    if not outcome.is_analysed:
        blocks.append(note("No analysis is registered, so these values are not compared."))
    elif not outcome.effects:
        blocks.append(note("Its registered analyses are flagged, or are of other treatments."))
    if outcome.not_shown:
        blocks.append(note(f"The record has {outcome.not_shown} more analyses or rows for this outcome."))
    return blocks


def _values(outcome: PrimaryOutcome) -> list[Block]:
    # By the group's id: two groups can have one title.
    arms = {row["group_id"]: row["arm"] for row in outcome.arm_results}
    rows: list[list[Cell]] = []
    for cells in grouped(outcome.arm_results, lambda row: row["start_char"]).values():
        by_arm = {cell["group_id"]: value(cell) for cell in cells}
        rows.append([[phrases.value_label(cells[0])], *(by_arm.get(arm, []) for arm in arms)])
    return [Table(outcome.outcome, ["Value", *arms.values()], rows, "numbers")] if rows else []
