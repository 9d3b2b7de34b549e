"""Chooses the few rows of an adverse-event table that a briefing shows."""

import math
from typing import Literal

from msgspec import Struct

from briefing.citations import Statement, document_kind
from briefing.grouping import grouped
from briefing.scope import Scope
from briefing.sources.literature import label_part
from briefing.sources.trials import Trial
from extraction.registry.groups import is_control
from retrieval.rows import Row

Selection = Literal["total", "more", "fewer", "common", "listed"]

_ARMS = 6
_MORE, _FEWER = 5, 3
_COMMON = 8
_LISTED = 10
_NOTABLE = 2.0  # standard errors between the arms' shares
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
    has_comparator: bool = False
    rows: list[EventRow]
    not_shown: int
    arms_not_shown: int = 0


def of_trial(scope: Scope, trial: Trial) -> EventTable | None:
    """A trial can have thousands of cells, so only the chosen ones are read whole."""
    events = [row for row in scope.snapshot.select("adverse_events", _COLUMNS, doc_id=trial.doc_id) if not row["flags"]]
    # By the group's id: two groups can have one title.
    groups = {
        key: max(rows, key=lambda row: row["at_risk"] or 0)
        for key, rows in grouped(events, lambda row: row["group_id"]).items()
    }
    comparators = {row["comparator"] for row in scope.effects(trial)}
    ranked = sorted(
        (row for row in groups.values() if row["at_risk"]),
        key=lambda row: (not trial.concerns([row["arm"]]), -row["at_risk"]),
    )
    control = next((row for row in ranked if row["arm"] in comparators or is_control(row["arm"])), None)
    treated = {row["group_id"] for row in [row for row in ranked if row is not control][: _ARMS - bool(control)]}
    arms = [key for key in groups if key in treated] + ([control["group_id"]] if control else [])
    if not arms:
        return None
    lines = grouped(events, lambda row: row["term"] if row["is_aggregate"] else row["start_char"]).values()
    by_arm = [cells for rows in lines if (cells := {row["group_id"]: row for row in rows if row["group_id"] in arms})]
    totals = [cells for cells in by_arm if _first(cells)["is_aggregate"] and _first(cells)["serious"] is not False]
    terms = [cells for cells in by_arm if not _first(cells)["is_aggregate"]]
    scored = [(_unevenness(cells, arms[-1]) if control else 0.0, cells) for cells in terms]
    scored.sort(key=lambda each: -abs(each[0]))
    more = [each for each in scored if each[0] >= _NOTABLE][:_MORE]
    fewer = [each for each in scored if each[0] <= -_NOTABLE][:_FEWER]
    uneven = more + fewer
    serious = [each for each in scored if _first(each[1])["serious"] and not any(each is held for held in uneven)]
    common = sorted(serious, key=lambda each: -sum(cell["affected"] or 0 for cell in each[1].values()))[:_COMMON]
    chosen: list[tuple[Selection, float, dict[str, Row]]] = [("total", 0.0, cells) for cells in totals]
    chosen += [("more", *each) for each in more]
    chosen += [("fewer", *each) for each in fewer]
    chosen += [("common", *each) for each in common]
    wanted = [cell["fact_id"] for _, _, cells in chosen for cell in cells.values()]
    whole = {row["fact_id"]: row for row in scope.snapshot.scan("adverse_events", doc_id=trial.doc_id, fact_id=wanted)}
    rows = [
        EventRow(
            _first(cells)["term"],
            ("serious" if _first(cells)["serious"] else "other") if selection in ("more", "fewer") else None,
            selection,
            [scope.cite.fact(whole[cells[arm]["fact_id"]]) if arm in cells else None for arm in arms],
            round(unevenness, 2),
        )
        for selection, unevenness, cells in chosen
    ]
    if not rows:
        return None
    return EventTable(
        name=scope.cite.name(trial.doc_id),
        doc_id=trial.doc_id,
        time_frame=next(iter(whole.values()))["time_frame"],
        threshold=next((row["threshold"] for row in whole.values() if row["threshold"]), None),
        arms=[groups[arm]["arm"] for arm in arms],
        has_comparator=bool(control),
        rows=rows,
        not_shown=len(terms) - len(uneven) - len(common),
        arms_not_shown=len(ranked) - len(arms),
    )


def of_document(scope: Scope, document: Row) -> EventTable | None:
    """A label's or paper's first table that sets arms side by side; of those on the topic's condition, if any."""
    doc_id = document["doc_id"]
    cells = [
        row
        for row in scope.rows("adverse_events", doc_id)
        if row["arm"] and row["group_id"] and row["cell_text"] and not row["flags"]
    ]
    tables = [
        (scope.cite.block_at(rows[0]), rows)
        for rows in grouped(cells, lambda row: scope.cite.block_at(row)["start_char"]).values()
        if len({row["arm"] for row in rows}) > 1
    ]
    if document_kind(document) == "label":
        adverse = {block["start_char"] for block in label_part(scope.cite, doc_id, "adverse")}
        tables = [(block, rows) for block, rows in tables if block["start_char"] in adverse]
    tables = [(block, rows) for block, rows in tables if block["block_type"] == "table"]
    if not tables:
        return None
    block, rows = max(tables, key=lambda table: _is_on_condition(scope, table[0]))
    columns = sorted(grouped(rows, lambda row: row["group_id"]).items(), key=lambda column: (len(column[0]), column[0]))
    lines = list(grouped(rows, lambda row: row["start_char"]).values())
    caption = scope.cite.caption(block)
    return EventTable(
        name=scope.cite.name(doc_id),
        doc_id=doc_id,
        caption=caption and scope.cite.block(caption),
        arms=[_heading(own) for _, own in columns],
        rows=[
            EventRow(
                cells[0]["term"],
                None if len({row["grade"] for row in columns[0][1]}) == 1 else cells[0]["grade"],
                "listed",
                [
                    next((scope.cite.fact(cell) for cell in cells if cell["group_id"] == key), None)
                    for key, _ in columns
                ],
            )
            for cells in lines[:_LISTED]
        ],
        not_shown=len(lines[_LISTED:]),
    )


def _is_on_condition(scope: Scope, table: Row) -> bool:
    return scope.naming.names_all(scope.topic.conditions, table["doc_id"], [scope.cite.caption(table) or table])


def _heading(column: list[Row]) -> str:
    def shared(name: str) -> object:
        return values.pop() if len(values := {row[name] for row in column}) == 1 else None

    is_percent = all(
        row["affected"] is None and row["events"] is None and "%" not in row["cell_text"] for row in column
    )
    said = [column[0]["arm"], shared("at_risk") and f"N = {shared('at_risk')}", shared("grade"), is_percent and "%"]
    return ", ".join(map(str, filter(None, said)))


def _first(cells: dict[str, Row]) -> Row:
    return next(iter(cells.values()))


def _unevenness(cells: dict[str, Row], control: str) -> float:
    """The largest difference from the comparator's share, in standard errors."""
    counts = {
        arm: (row["affected"], row["at_risk"])
        for arm, row in cells.items()
        if row["affected"] is not None and row["at_risk"]
    }
    if control not in counts:
        return 0
    base, base_size = counts.pop(control)
    scores = [0.0]
    for affected, size in counts.values():
        share = (affected + base) / (size + base_size)
        if affected + base >= 5 and share < 1:
            scores.append(
                (affected / size - base / base_size) / math.sqrt(share * (1 - share) * (1 / size + 1 / base_size))
            )
    return max(scores, key=abs)
