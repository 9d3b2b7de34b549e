"""Which cells of a table are estimates, and of which measure."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from extraction.effects import notation as n
from extraction.effects.cues import is_within_a_group
from extraction.effects.estimates import Estimate, read_bounds, read_estimate
from extraction.effects.grid import REFERENCE, Grid, Words, is_p_label
from extraction.effects.measures import Name, has_other_meaning, names
from extraction.effects.neighbours import (
    BOUND_LABEL,
    add_from_columns,
    add_from_rows,
    moved,
    p_in,
    stated_level,
)
from extraction.effects.passage import LONGEST_SENTENCE
from extraction.effects.prose import estimates

NamedIn = Literal["cell", "row", "column", "caption"]

_SPREAD_LABEL = re.compile(r"(?i)\bIQR\b|\brange\b|quartile|\bQ1\b|\bmin\b.{1,3}max")
# Under a header that names a measure, these sub-headers hold something else.
_NOT_THE_ESTIMATE = re.compile(
    r"(?i)^\(?(?:n|no\.?|s\.?[de]\.?m?|df|[ms]s|[tzf]|b|β|beta|wald|χ.?|i ?[2²]|nnt|weight|events?|cases|total)\)?"
    r"(?: ?\(%\)|[- ](?:value|statistic|score))?\W*$|standard error|effect size|n/N|\bn \(%|coefficient"
    r"|mean squares?|sums? of squares"
)
_COUNT_OR_SPREAD = re.compile(r"(?i)\(?(?:n|no\.|s\.?[de]\.?m?|df|standard error)\W*")  # as a row's label
_ONLY_AN_ESTIMATE = re.compile(r"(?i)\b(?:model|adjusted|unadjusted|crude|(?:uni|multi)varia\w+|estimate)\b")
# p-value for the difference
_OF_ANOTHER_STATISTIC = re.compile(
    r"(?i)\b(?:CI|intervals?|limits?|p(?:[- ]values?)?|S[ED]|error|significance|test)\)?\W{0,3} (?:for|of|on) "
    r"(?:the )?(?:\w+ ){0,2}$"
)
_BETWEEN_ARMS = re.compile(r"(?i)placebo|\bvs\b|versus|between|treatment|group|from (?!baseline)")
# What follows the first value in "15 5.3" or "0.8 (0.7, 0.9) 0.6 (0.5, 0.7)".
_ANOTHER_VALUE = re.compile(
    rf"[)\]]?{n.NOTE_MARK} (?P<value>[-+]?\.?[0-9][0-9.]*+)%?{n.NOTE_MARK}"
    rf"(?P<interval> ?[(\[].{{1,12}}?[0-9] ?(?:[-,;]|to))?"
)
_LONGEST_ROW = 20_000  # characters; each of its estimates is read against it, and quotes it


class Found(NamedTuple):
    estimate: Estimate  # its spans count from the start of the document
    name: Name
    named_in: NamedIn
    label: Words  # the text that holds the name
    cell: Words
    row: int
    last_row: int


def cell_estimates(grid: Grid) -> Iterator[Found]:
    columns = [_column_name(grid, column) for column in range(grid.width)]
    for row in range(grid.table.header_rows, len(grid.rows)):
        start, end = grid.table.row_span(row)
        if end - start > _LONGEST_ROW:
            continue
        by_row = _row_name(grid, row)
        for cell in grid.rows[row]:
            if own := estimates(cell.text):
                yield from _named_in_cell(grid, row, cell, own)
            elif cell not in grid.labels[row] or (cell.column and columns[cell.column]):
                named = columns[cell.column]
                if by_row and (not named or named[0].kind == "DIFFERENCE" or named[1] == "caption"):
                    named = None if grid.is_p_column(cell.column) else by_row
                if named and (found := _read(grid, row, cell, *named)):
                    yield found


def _named_in_cell(grid: Grid, row: int, cell: Words, own: list[Estimate]) -> Iterator[Found]:
    for estimate in own:
        moved(estimate, cell.start)
        if len(own) == 1:
            add_from_columns(grid, row, cell, estimate)
        estimate.label = stated_level(estimate.label, grid.header_text(cell.column))
        if estimate.name:
            yield Found(estimate, estimate.name, "cell", cell, cell, row, row)


def _measure_in(label: Words) -> Name | None:
    """The one measure that a label names as what its cells hold."""
    if len(label.text) > LONGEST_SENTENCE:
        return None
    named = [name for name in names(label.text) if not _OF_ANOTHER_STATISTIC.search(label.text[: name.start])]
    named = [name for name in named if name.kind != "DIFFERENCE"] or named
    named = [name for name in named if not label.text[: name.start].lower().endswith(("no ", "for "))]
    if len({name.kind for name in named}) != 1 or re.match(r"[-+/]\w|[-+](?: |$)", label.text[named[0].end :]):
        return None
    if named[0].abbreviated and re.fullmatch(r" ?\([Nn] ?= ?[0-9]+\)", label.text[named[0].end :]):
        return None  # a group or an assessor: IRR (N=50)
    if re.search(r"(?i)(?:β|\bbeta|coefficient|\bB)\W? ?(?:or|/) ?$", label.text[: named[0].start]):
        return None
    return named[0] if not is_p_label(label.text[: named[0].start]) else None


def _column_name(grid: Grid, column: int) -> tuple[Name, NamedIn, Words] | None:
    headers = grid.headers(column)
    for header in reversed(headers):
        if name := _measure_in(header):
            return (
                (name, "column", header)
                if header.width < grid.width - 1 or header is headers[-1] or name.kind != "DIFFERENCE"
                else None
            )
        if (
            _NOT_THE_ESTIMATE.search(header.text)
            or is_p_label(header.text)
            or BOUND_LABEL.search(header.text)
            or names(header.text)
        ):
            return None
    name = _measure_in(grid.caption)
    is_plain = headers and (
        _ONLY_AN_ESTIMATE.search(grid.header_text(column))
        or not re.search(r"(?i)%(?! ?C)|\b(?:n|mean|median|rate|incidence|prevalence)\b", grid.header_text(column))
    )
    if (
        name
        and (name.is_ratio or (name.kind != "DIFFERENCE" and name.start < len("Table 10: ")))
        and is_plain
        and not any(names(grid.header_text(other)) for other in range(grid.width))
    ):
        return name, "caption", grid.caption
    return None


def _row_name(grid: Grid, row: int) -> tuple[Name, NamedIn, Words] | None:
    for label in reversed(grid.labels[row]):
        if name := _measure_in(label):
            return name, "row", label
    # "Difference from placebo" as a title, over "Estimate (95% CI)".
    if grid.sections[row] and grid.sections[row][-1] == row - 1 and not is_p_label(grid.label_text(row)):
        title = grid.labels[row - 1][0]
        name = _measure_in(title)
        if name and (name.is_ratio or name.start == 0) and not _NOT_THE_ESTIMATE.search(grid.label_text(row)):
            return name, "row", title
    return None


def _read(grid: Grid, row: int, cell: Words, name: Name, named_in: NamedIn, label: Words) -> Found | None:
    said = grid.header_text(cell.column) if named_in != "row" else f"{label.text} {grid.label_text(row)}"
    if named_in == "row" and grid.headers(cell.column) and _NOT_THE_ESTIMATE.match(grid.headers(cell.column)[-1].text):
        return None
    if named_in != "row" and (is_p_label(grid.label_text(row)) or _COUNT_OR_SPREAD.fullmatch(grid.label_text(row))):
        return None
    if has_other_meaning(name, label.text) and not n.LABEL.search(said):
        return None
    estimate = read_estimate(cell.text, 0, name.is_ratio, announced=True)
    if not estimate or REFERENCE.search(cell.text) or (name.is_ratio and estimate.unit):
        return None
    if (
        re.match(r" ?(?:[-,;/:]|to) ?[-+]?\.?[0-9]| ?[A-Za-z]{2}|-[A-Za-z]", cell.text[estimate.end :])
        and not estimate.interval
    ):
        return None
    if (not name.is_ratio and is_within_a_group(said)) or ("unless" in said and re.search(r"[*†‡§¶‖^]", cell.text)):
        return None
    if _SPREAD_LABEL.search(said) and not n.LABEL.search(said):
        estimate.interval = None
    if not estimate.interval and re.match(
        r" ?[(\[][^)\]0-9]*+[0-9][^)\]]*(?:[,;]|to|[0-9] ?-) ?[-+0-9]", cell.text[estimate.end :]
    ):
        estimate.doubtful = True
    estimate.p = p_in(cell.text, estimate.end, bare=is_p_label(said))
    if not estimate.p and (other := _ANOTHER_VALUE.match(cell.text, estimate.end)):  # two lines in one cell
        bounds = read_bounds(cell.text, other.start("value"), estimate.decimal_comma, None)
        if not estimate.interval and bounds and estimate.lies_within(bounds) and n.LABEL.search(said):
            estimate.take(bounds)
        elif other["interval"] or not estimate.interval:
            return None
    estimate = moved(estimate, cell.start)
    add_from_columns(grid, row, cell, estimate)
    last_row = add_from_rows(grid, row, cell, estimate, named_in == "row")
    estimate.label = stated_level(estimate.label, said, grid.header_text(cell.column), grid.caption.text, grid.notes)
    if not estimate.interval and not _stands_alone(estimate, name, named_in, label, cell):
        return None
    if (
        named_in == "caption"
        and estimate.interval
        and not (estimate.lies_within(estimate.interval) and (estimate.value.value > 0 or not name.is_ratio))
    ):
        return None
    return Found(estimate, name, named_in, label, cell, row, last_row)


def _stands_alone(estimate: Estimate, name: Name, named_in: NamedIn, label: Words, cell: Words) -> bool:
    if named_in == "caption" or (name.is_ratio and estimate.value.value == 1 and not estimate.p):
        return False
    if name.abbreviated:  # a heart rate of 72.4 ± 9
        return not re.search(r"±|[0-9] ?\(", cell.text) and (
            abs(estimate.value.value) < 30 and bool(re.search("[.,]", cell.text))
        )
    if is_p_label(label.text) and not (estimate.p and estimate.p.number.end <= cell.span[1]):
        return False
    if not name.is_ratio and "atio" not in label.text and not estimate.p and not _BETWEEN_ARMS.search(label.text):
        return False
    return not re.search(r"(?i)standardi[sz]ed diff|significan|important|detect", label.text)
