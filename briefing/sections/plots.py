"""Forest plots. Each holds one measure on one scale, and nothing is pooled."""

import math
import re
from collections.abc import Callable

from msgspec import Struct

from briefing import phrases
from briefing.citations import Statement
from briefing.grouping import firsts, grouped
from briefing.layout import Axis, Block, Cell, Cite, Fold, Marker, Table, Text, aside, caution, line, note, strong
from briefing.outcome_kinds import OTHER
from briefing.scope import Scope
from briefing.sections.accounts import Account, circumstances, reported, tabulated
from retrieval.words import index_words
from schemas.facts import RATIOS

_NAMES = {
    "HR": "Hazard ratios",
    "RR": "Risk ratios",
    "OR": "Odds ratios",
    "RATE_RATIO": "Rate ratios",
    "WIN_RATIO": "Win ratios",
    "MD": "Mean differences",
}
_PLOTS = 10
_ROWS = 28
_ROWS_OF_A_TRIAL = 8  # in one plot, or a trial with many subgroups would fill it
_OPEN = 2
_LOG_TICKS = (0.05, 0.1, 0.2, 0.33, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 20)
_SCORE = re.compile(r"scal|score|point|unit|percent|%", re.IGNORECASE)
_INSTRUMENT = re.compile(r"\b[A-Z0-9][A-Za-z0-9]*[A-Z]{2}[A-Za-z0-9]*")
_MARGIN = 0.04  # of the width, on each side


class Plot(Struct):
    measure: str
    title: str
    effects: list[Statement]  # each with its `outcome_kind`
    not_shown: int


def gather(scope: Scope, accounts: list[Account]) -> list[Plot]:
    rows = [
        scope.cite.fact(row, is_crossover=scope.is_crossover(trial.doc_id))
        for trial in scope.shown
        if trial.study_id not in scope.under_retraction
        for row in sorted(scope.effects(trial), key=lambda row: row["outcome_type"] != "primary")
    ]
    extracted = tabulated(accounts) + reported(accounts, {trial.study_id for trial in scope.reported})
    extracted += (
        each.result | {"enrolled": each.enrolled["quote"]}
        for account in accounts
        for each in account.narratives
        if each.result["outcome"]
    )
    # A brand's label and a generic's give the same trials.
    once = firsts(extracted, lambda row: (phrases.study(row), row["value"], row["ci_low"], row["ci_high"]))
    rows += (row | {"is_extracted": True} for row in once)
    drawable = [
        row | {"outcome_kind": scope.outcome_kind(row["outcome"])}
        for row in rows
        if row["comparator"] and row["measure"] in _NAMES and phrases.side(row) is not None and row["value"] is not None
    ]
    plots = [_plot(rows) for key, rows in grouped(drawable, scale_of).items() if key and len(rows) > 1]
    # Plots that compare trials go first, in the order of their largest trial.
    return sorted(plots, key=lambda plot: not _compares(plot))[:_PLOTS]


def _compares(plot: Plot) -> bool:
    return len(set(map(phrases.study_key, plot.effects))) > 1


def scale_of(row: Statement) -> tuple[str, ...] | None:
    """Differences share an axis only if they are of one outcome in one unit; for scores, of one instrument."""
    if row["measure"] in RATIOS:
        return (row["measure"],)
    if not (unit := row["outcome_unit"]) or row["outcome_kind"] == OTHER:
        return None
    instrument = _INSTRUMENT.findall(row["outcome"])[:1] if _SCORE.search(unit) else []
    return row["measure"], row["outcome_kind"], *index_words(re.sub(r"\(.*\)", "", unit)), *instrument


def _plot(rows: list[Statement]) -> Plot:
    by_trial = grouped(rows, phrases.study_key).values()
    share = max(min(_ROWS_OF_A_TRIAL, _ROWS // len(by_trial)), 2) if len(by_trial) > 1 else _ROWS
    kept = [row for own in by_trial for row in own[:share]][:_ROWS]
    first = kept[0]
    title = _NAMES[first["measure"]]
    if first["measure"] not in RATIOS:
        title += f": {first['outcome_kind'].lower()} ({first['outcome_unit']})"
    ordered = [row for kind in grouped(kept, lambda row: row["outcome_kind"]).values() for row in kind]
    return Plot(first["measure"], title, ordered, len(rows) - len(kept))


def lay_out(plots: list[Plot]) -> list[Block]:
    if not plots:
        return [note("No two results share a measure and name their arms, so there is no plot.")]
    legend = note(
        "Each row is one result as its source gives it, first arm against second; nothing is pooled. A hollow "
        "marker is a subgroup or a test against a margin. Which side is better depends on the outcome."
    )
    folds = [
        Fold(
            f"{plot.title}, {len(plot.effects)} results",
            _forest(plot),
            is_open=at < _OPEN and (_compares(plot) or not at),
        )
        for at, plot in enumerate(plots)
    ]
    return [legend, *folds]


def _forest(plot: Plot) -> list[Block]:
    place, ticks = _log_axis(plot.effects) if plot.measure in RATIOS else _linear_axis(plot.effects)
    none = place(1 if plot.measure in RATIOS else 0)
    rows: list[list[Cell]] = []
    for kind, effects in grouped(plot.effects, lambda row: row["outcome_kind"]).items():
        rows += [[[kind]]] if plot.measure in RATIOS else []
        for row in effects:
            value, low, high = (place(row[name]) for name in ("value", "ci_low", "ci_high"))
            inside = [min(max(each, 0), 1) for each in (value, low, high)]
            is_apart = phrases.is_narrowed(row) or bool(phrases.margin_test(row))
            marker = Marker(inside[0], inside[1], inside[2], none, (low < 0, high > 1), is_apart, row)
            numbers: Text = [Cite(phrases.numbers(row, with_p=False), row), *map(caution, phrases.marks(row))]
            rows.append([_description(row, effects), marker, numbers])
    scale = "log scale" if plot.measure in RATIOS else "linear scale"
    rows.append([[], Axis([(place(tick), f"{tick:g}") for tick in ticks], scale), []])
    table = Table(plot.title, ["Trial, outcome and arms", f"Plot, {scale}", "Result"], rows, "forest")
    if plot.not_shown:
        return [table, note(f"Not drawn: {plot.not_shown} more, of smaller trials or later outcomes.")]
    return [table]


def _description(row: Statement, neighbours: list[Statement]) -> Text:
    is_extracted = row.get("is_extracted")
    alike = [other for other in neighbours if all(other[name] == row[name] for name in ("doc_id", "outcome", "arms"))]
    is_one_of_several = len(alike) > 1 and not is_extracted
    # It may then be a component of the outcome, which must not read as the whole.
    part = phrases.opening(phrases.analysis(row) or "", 110) if is_one_of_several else None
    details = phrases.parts(
        (row["outcome_type"] or "").capitalize(),
        row.get("is_crossover") and "crossover",
        phrases.opening(phrases.comparison(row), 160),
        not is_one_of_several and phrases.short_analysis(row),
        is_extracted and circumstances(row),
        row.get("may_be_subgroup") and phrases.opening(row.get("table") or "", 200),
        not is_extracted and row["measure"] not in RATIOS and phrases.opening(row["time_frame"] or "", 50),
        is_extracted and "extracted by rules",
    )
    people = f", in {phrases.opening(row['enrolled'], 110)}" if row.get("enrolled") else ""
    outcome = f" {phrases.opening(row['outcome'], 220)}{people}"
    return [strong(phrases.study(row)), outcome, *([line(f"Analysis: {part}")] if part else []), aside(details)]


def _log_axis(rows: list[Statement]) -> tuple[Callable[[float], float], list[float]]:
    """Wide enough for every estimate. One very wide interval is cut off, so that the rest stay readable."""
    values = [row["value"] for row in rows]
    low = min(max(min(row["ci_low"] for row in rows), min(values) / 2), 0.8)
    high = max(min(max(row["ci_high"] for row in rows), max(values) * 2), 1.25)
    start, width = math.log(low), math.log(high / low)

    def place(number: float) -> float:
        return _padded((math.log(number) - start) / width) if number > 0 else -1

    ticks = [1.0]
    for tick in sorted(_LOG_TICKS, key=lambda tick: len(f"{tick:g}")):
        if low <= tick <= high and all(abs(place(tick) - place(held)) > 0.13 for held in ticks):
            ticks.append(tick)
    return place, sorted(ticks)


def _linear_axis(rows: list[Statement]) -> tuple[Callable[[float], float], list[float]]:
    low, high = min(0, *(row["ci_low"] for row in rows)), max(0, *(row["ci_high"] for row in rows))
    width = high - low or 1
    power = 10.0 ** math.floor(math.log10(width / 5))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= width / 5)
    ticks = [round(step * at, 10) for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return lambda number: _padded((number - low) / width), ticks


def _padded(fraction: float) -> float:
    return _MARGIN + fraction * (1 - 2 * _MARGIN)
