"""Chooses the few rows of a registered trial's adverse events that a briefing shows."""

import math
from typing import Literal, NamedTuple

from msgspec import Struct

from briefing.citations import Statement
from briefing.grouping import grouped
from briefing.scope import Scope
from briefing.sections.event_groups import Arms, Group, choose_arms
from briefing.sources.trial import Trial
from retrieval.rows import Row

Selection = Literal["total", "more", "fewer", "common", "listed"]

_NOTABLE = 2.0  # standard errors between the arms' shares
_MORE, _FEWER, _COMMON = 5, 3, 8
_FEWEST_AFFECTED = 5  # below this a standard error means little
_COLUMNS = (
    "fact_id",
    "start_char",
    "term",
    "arm",
    "group_id",
    "affected",
    "at_risk",
    "serious",
    "is_aggregate",
    "flags",
)


class EventRow(Struct):
    term: str
    kind: str | None  # serious, or other
    selection: Selection
    cells: list[Statement | None]  # one for each arm
    unevenness: float = 0  # only for ranking: above 0 where the event is commoner than with the comparator


class EventTable(Struct, kw_only=True):
    name: str
    doc_id: str
    caption: Statement | None = None
    time_frame: str | None = None
    threshold: float | None = None
    arms: list[str]  # the comparator last
    treated: list[int] = []  # the places of the arms that are set against the comparator
    rows: list[EventRow]
    not_shown: int
    arms_not_shown: int = 0
    is_crossover: bool = False
    is_combination: bool = False


class _Line(NamedTuple):
    term: str
    is_serious: bool | None  # None for deaths
    is_total: bool
    cells: dict[str, Row]  # by the group's id
    unevenness: float

    @property
    def affected(self) -> int:
        return sum(cell["affected"] or 0 for cell in self.cells.values())


def of_trial(scope: Scope, trial: Trial) -> EventTable | None:
    """A trial can have thousands of cells, so only the chosen ones are read whole."""
    events = [row for row in scope.snapshot.select("adverse_events", _COLUMNS, doc_id=trial.doc_id) if not row["flags"]]
    groups = _groups(events)
    if not trial.concerns(group.title for group in groups):
        return None
    analysed = {(row["intervention"], row["comparator"]) for row in scope.effects(trial) if row["comparator"]}
    arms = choose_arms(trial, groups, analysed)
    lines = _lines(events, arms)
    if not (chosen := _choose(lines)):
        return None
    fact_ids = [cell["fact_id"] for _, line in chosen for cell in line.cells.values()]
    whole = {
        row["fact_id"]: row for row in scope.snapshot.scan("adverse_events", doc_id=trial.doc_id, fact_id=fact_ids)
    }

    def event_row(selection: Selection, line: _Line) -> EventRow:
        kind = ("serious" if line.is_serious else "other") if selection in ("more", "fewer") else None
        cells = (line.cells.get(group.id) for group in arms.shown)
        cited = [cell and scope.cite.fact(whole[cell["fact_id"]]) for cell in cells]
        return EventRow(line.term, kind, selection, cited, round(line.unevenness, 2))

    return EventTable(
        name=scope.cite.name(trial.doc_id),
        doc_id=trial.doc_id,
        time_frame=next(iter(whole.values()))["time_frame"],
        threshold=next((row["threshold"] for row in whole.values() if row["threshold"]), None),
        arms=[group.title for group in arms.shown],
        treated=[arms.shown.index(group) for group in arms.treated],
        rows=[event_row(*each) for each in chosen],
        not_shown=sum(not line.is_total for line in lines) - sum(not line.is_total for _, line in chosen),
        arms_not_shown=len(groups) - len(arms.shown),
        is_crossover=scope.is_crossover(trial.doc_id),
        is_combination=trial.is_combination,
    )


def _groups(events: list[Row]) -> list[Group]:
    by_id = grouped((row for row in events if row["at_risk"]), lambda row: row["group_id"])
    return [Group(key, rows[0]["arm"], max(row["at_risk"] for row in rows)) for key, rows in by_id.items()]


def _lines(events: list[Row], arms: Arms) -> list[_Line]:
    """A cell with nobody at risk was not assessed, and is left empty."""
    shown = {group.id for group in arms.shown}
    own = (row for row in events if row["group_id"] in shown and row["at_risk"] != 0)
    lines = []
    for rows in grouped(own, lambda row: row["term"] if row["is_aggregate"] else row["start_char"]).values():
        first, cells = rows[0], {row["group_id"]: row for row in rows}
        unevenness = 0 if first["is_aggregate"] else _unevenness(cells, arms)
        lines.append(_Line(first["term"], first["serious"], first["is_aggregate"], cells, unevenness))
    return lines


def _choose(lines: list[_Line]) -> list[tuple[Selection, _Line]]:
    terms = sorted((line for line in lines if not line.is_total), key=lambda line: -abs(line.unevenness))
    more = [line for line in terms if line.unevenness >= _NOTABLE][:_MORE]
    fewer = [line for line in terms if line.unevenness <= -_NOTABLE][:_FEWER]
    serious = [line for line in terms if line.is_serious and line not in more and line not in fewer]
    selections: dict[Selection, list[_Line]] = {
        "total": [line for line in lines if line.is_total and line.is_serious is not False],
        "more": more,
        "fewer": fewer,
        "common": sorted(serious, key=lambda line: -line.affected)[:_COMMON],
    }
    return [(selection, line) for selection, own in selections.items() for line in own]


def _unevenness(cells: dict[str, Row], arms: Arms) -> float:
    """The largest difference from the control's share, in standard errors; 0 if the other doses undo it."""
    counted = {key: row for key, row in cells.items() if row["affected"] is not None and row["at_risk"]}
    control = counted.get(arms.control.id) if arms.control else None
    treated = [counted[group.id] for group in arms.treated if group.id in counted]
    if not (control and treated):
        return 0
    largest = max((_standard_errors(row, control) for row in treated), key=abs)
    share = sum(row["affected"] for row in treated) / sum(row["at_risk"] for row in treated)
    return largest if largest * (share - control["affected"] / control["at_risk"]) > 0 else 0


def _standard_errors(one: Row, other: Row) -> float:
    affected, at_risk = one["affected"] + other["affected"], one["at_risk"] + other["at_risk"]
    if not _FEWEST_AFFECTED <= affected < at_risk:
        return 0
    share = affected / at_risk
    error = math.sqrt(share * (1 - share) * (1 / one["at_risk"] + 1 / other["at_risk"]))
    return float(one["affected"] / one["at_risk"] - other["affected"] / other["at_risk"]) / error
