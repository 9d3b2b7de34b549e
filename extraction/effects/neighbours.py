"""The cells beside and below an estimate that hold its interval and p-value."""

import re

from extraction.effects import notation as n
from extraction.effects.estimates import (
    Estimate,
    Interval,
    Level,
    Printed,
    PValue,
    level_of,
    p_value_of,
    read_bounds,
    read_labelled,
    read_value,
)
from extraction.effects.grid import Grid, Words, is_p_label
from extraction.effects.measures import names
from extraction.effects.p_values import OTHER_TEST
from extraction.effects.vocabulary import TIME

BOUND_LABEL = re.compile(r"(?i)\b(?:lower|upper|[LU]C?L)\b")
_FOLLOWING_ROWS = 3  # an interval, a standard error and a p-value


def stated_level(own: Level | None, *texts: str) -> Level | None:
    for text in texts:
        if (not own or own.level is None) and len(levels := {level_of(label) for label in n.LABEL.finditer(text)}) == 1:
            own = levels.pop()
    return own


def p_in(text: str, at: int, bare: bool) -> PValue | None:
    if found := n.P_VALUE.search(text, at):
        return None if OTHER_TEST.search(text, at) else p_value_of(found)
    found = re.compile(
        rf"[)\];,(\[ *†‡]{{0,5}}{n.BARE_P_VALUE.pattern}[)\]]?{n.NOTE_MARK} ?(?:\(?[A-Za-z*†‡^].{{0,30}})?"
    ).fullmatch(text, at)
    return p_value_of(found) if found and bare else None


def _interval_in(cell: Words, estimate: Estimate, label: str) -> Interval | None:
    own = n.LABEL.match(cell.text.replace("(", " ", 1).lstrip()) and n.LABEL.search(cell.text)
    opening = len(cell.text) - len(cell.text.lstrip("([ "))
    interval = (
        read_labelled(cell.text, own, estimate.decimal_comma)
        if own
        else read_bounds(cell.text, opening, estimate.decimal_comma, stated_level(None, label))
    )
    return _moved_interval(interval, cell.start) if interval else None


def add_from_columns(grid: Grid, row: int, cell: Words, estimate: Estimate) -> None:
    """From the cells to the right, as far as the first that holds something else."""
    following = [other for other in grid.rows[row] if other.column > cell.column]
    for position, other in enumerate(following):
        headers = grid.headers(other.column)
        nearest, header = headers[-1].text if headers else "", grid.header_text(other.column)
        if is_p_label(nearest) and not re.match(r"[^(\[]*[0-9] ?[(\[]-?[0-9]", other.text):
            # One p-value after a column for each visit tests them all.
            over_time = re.fullmatch(TIME, grid.header_text(cell.column)) and len(headers) == 1
            if (
                not estimate.p
                and not over_time
                and not OTHER_TEST.search(header)
                and (p := p_in(other.text, 0, bare=True))
            ):
                estimate.p = _moved_p(p, other.start)
            return
        if not estimate.interval and (n.LABEL.search(header) or BOUND_LABEL.search(nearest) or not nearest):
            bounds = [read_value(each.text, 0, estimate.decimal_comma) for each in following[position : position + 2]]
            if interval := _interval_in(other, estimate, header):
                estimate.take(interval)
                continue
            if len(bounds) == 2 and bounds[0] and bounds[1] and _are_bounds(grid, other, following[position + 1]):
                low, high = (
                    _moved_number(bounds[0].value, other.start),
                    _moved_number(bounds[1].value, following[position + 1].start),
                )
                estimate.take(Interval(low, high, high.end, stated_level(None, header)))
                continue
        if other.start >= estimate.end and not re.match(
            r"(?i)\(?(?:s\.?e\b|[tzf]\b|df|wald|standard error|% reduction|nnt|cohen)", nearest
        ):
            return


def _are_bounds(grid: Grid, first: Words, second: Words) -> bool:
    one, other = grid.headers(first.column), grid.headers(second.column)
    if not one or not other or "(" in first.text + second.text:
        return False
    return (one[-1] == other[-1] and bool(n.LABEL.search(one[-1].text)) and not names(one[-1].text)) or bool(
        re.search(r"(?i)low|\bLC?L", one[-1].text) and BOUND_LABEL.search(other[-1].text)
    )


def add_from_rows(grid: Grid, row: int, cell: Words, estimate: Estimate, named_by_row: bool) -> int:
    """From the rows right below that are labelled as an interval or a p-value. Returns the last that was used."""
    last = row
    for below in range(row + 1, min(row + 1 + _FOLLOWING_ROWS, len(grid.rows))):
        label = " ".join(each.text for each in grid.labels[below] if each in grid.rows[below])
        values = grid.values(below)
        under = [
            other
            for other in values
            if other.column < cell.column + cell.width and cell.column < other.column + other.width
        ]
        if not under and named_by_row and len(values) == len(grid.values(row)) == 1:
            under = values
        rest = re.sub(
            r"(?i)\b(?:adjusted|exact|for|of|the|diff\w*|hazard|ratio|HR|treatment)\b|\^\w", "", n.LABEL.sub("", label)
        )
        is_interval = not re.search(r"[^\W\d_]{2}", rest) and bool(n.LABEL.search(label) or not names(label))
        if below == row + 1 and not named_by_row and len(under) == 1 and under[0].text.startswith(("(", "[")):
            is_interval |= bool(n.LABEL.search(grid.header_text(cell.column)))  # the row's second line
        if (
            len(under) == 1
            and is_interval
            and not estimate.interval
            and (interval := _interval_in(under[0], estimate, label))
        ):
            estimate.take(interval)
            last = below
        elif is_p_label(label) and not OTHER_TEST.search(label) and not n.LABEL.search(label):
            if len(under) == 1 and not estimate.p and (p := p_in(under[0].text, 0, bare=True)):
                estimate.p, last = _moved_p(p, under[0].start)._replace(purpose=label), below
        elif not is_interval:
            break
    return last


def _moved_number(number: Printed, by: int) -> Printed:
    return Printed(number.value, number.start + by, number.end + by)


def _moved_p(p: PValue, by: int) -> PValue:
    return p._replace(number=_moved_number(p.number, by))


def _moved_interval(interval: Interval, by: int) -> Interval:
    low, high = (_moved_number(bound, by) if bound else None for bound in (interval.low, interval.high))
    return interval._replace(low=low, high=high, end=interval.end + by)


def moved(estimate: Estimate, by: int) -> Estimate:
    estimate.value, estimate.end = _moved_number(estimate.value, by), estimate.end + by
    estimate.interval = _moved_interval(estimate.interval, by) if estimate.interval else None
    estimate.p = _moved_p(estimate.p, by) if estimate.p else None
    return estimate
