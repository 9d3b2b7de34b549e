"""A trial's primary results and serious adverse events. Flagged rows are set apart."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from briefing.citations import Citations
from briefing.dossier import PrimaryOutcome, SeriousEvents, Trial
from retrieval.snapshot import Snapshot
from schemas.facts import Flag

# A phase 1 trial can have hundreds of primary values. What is left out is counted, and is in the SQL views.
_OUTCOMES = 6
_ANALYSES = 8
_VALUE_ROWS = 6
_EVENTS = 8

Row = dict[str, Any]


def add_results(trial: Trial, snapshot: Snapshot, doc_id: str, cite: Citations) -> None:
    effects = snapshot.rows("effects", doc_id=doc_id, outcome_type="primary")
    values = snapshot.rows("arm_results", doc_id=doc_id, outcome_type="primary")
    events = [row for row in snapshot.scan("adverse_events", doc_id=doc_id) if row["serious"] is not False]
    values, events = ([row for row in rows if Flag.TOTAL_GROUP not in row["flags"]] for rows in (values, events))
    # Stray limits are not part of the cell that is shown, and leave its value sound.
    doubtful = {row["fact_id"]: row for row in (*effects, *values, *events) if set(row["flags"]) - {Flag.STRAY_LIMITS}}
    trial.flagged = [cite.of_fact(row) for row in doubtful.values()]

    usable = sorted(
        (row for row in (*effects, *values) if row["fact_id"] not in doubtful), key=lambda row: row["start_char"]
    )
    outcomes = list(_grouped(usable, lambda row: row["outcome_id"]))
    trial.primary_outcomes = [_outcome(rows, cite) for rows in outcomes[:_OUTCOMES]]
    trial.outcomes_not_shown = len(outcomes[_OUTCOMES:])
    trial.serious_events = _serious_events(events, cite)


def _outcome(rows: list[Row], cite: Citations) -> PrimaryOutcome:
    effects = [row for row in rows if "analysis_id" in row]
    value_rows = list(_grouped((row for row in rows if "analysis_id" not in row), lambda row: row["start_char"]))
    return PrimaryOutcome(
        rows[0]["outcome"],
        rows[0]["time_frame"],
        rows[0]["population"],
        rows[0]["subgroup"],
        [cite.of_fact(row) for row in effects[:_ANALYSES]],
        [cite.of_fact(row) for cells in value_rows[:_VALUE_ROWS] for row in cells],
        len(effects[_ANALYSES:]) + len(value_rows[_VALUE_ROWS:]),
    )


def _serious_events(events: list[Row], cite: Citations) -> SeriousEvents | None:
    if not events:
        return None
    # By the group's id: two groups can have one title.
    arms = {row["group_id"]: row["arm"] for row in events}
    totals = list(_grouped((row for row in events if row["is_aggregate"]), lambda row: row["term"]))
    terms = list(_grouped((row for row in events if not row["is_aggregate"]), lambda row: row["start_char"]))
    terms.sort(key=lambda cells: -sum(cell["affected"] or 0 for cell in cells))
    shown = ({cell["group_id"]: cell for cell in cells if not cell["flags"]} for cells in totals + terms[:_EVENTS])
    return SeriousEvents(
        events[0]["time_frame"],
        list(arms.values()),
        [[cite.of_fact(cells[arm]) if arm in cells else None for arm in arms] for cells in shown if cells],
        len(terms[_EVENTS:]),
    )


def _grouped(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> Iterable[list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups.values()
