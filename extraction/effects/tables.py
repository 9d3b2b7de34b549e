"""Effects from a document's tables."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extraction.attribution import CITATION
from extraction.effects import circumstances
from extraction.effects.arm_spans import AGAINST
from extraction.effects.cells import Found, cell_estimates
from extraction.effects.differences import difference_measure
from extraction.effects.grid import Grid, Words, title
from extraction.effects.measures import defines_rr_as_rate_ratio, hints, names, names_a_measure
from extraction.effects.notation import LABEL, plain
from extraction.effects.rows import Context, effect_row
from extraction.effects.table_arms import column_arms, table_comparison
from extraction.effects.table_outcomes import A_POPULATION, only_time, table_outcome
from extraction.effects.vocabulary import CONTROL, OUTCOME
from extraction.reading import Reading
from schemas.facts import Effect, Measure

_WIDEST = 100  # columns; a wider table is a data matrix, and each cell is read against its whole row


def table_effects(reading: Reading) -> Iterator[Effect]:
    for table in reading.tables:
        if not _may_hold_effects(f"{table.caption.text if table.caption else ''} {table.block.text}"):
            continue
        if len(table.rows[0]) > _WIDEST:
            continue
        grid = Grid(table)
        estimates = _between_groups(grid, list(cell_estimates(grid)))
        arms = column_arms(reading, grid) if estimates else []
        for found in estimates:
            quote = (table.row_span(found.row)[0], table.row_span(found.last_row)[1])
            yield effect_row(reading, table.block, quote, 0, found.estimate, _context(reading, grid, found, arms))


def _between_groups(grid: Grid, found: list[Found]) -> list[Found]:
    """A difference under one arm is a change within it, if the control or a pair of arms has its like beside it."""
    alone: dict[tuple[int, str], list[Found]] = defaultdict(list)
    controls, pairs = set(), set()
    for each in found:
        group = " ".join(header.text for header in grid.headers(each.cell.column) if header != each.label)
        if each.name.is_ratio or not group or re.search(r"(?i)placebo|\bvs\b|versus|between", each.label.text):
            continue
        key = (each.row, each.label.text)
        if AGAINST.search(group):
            pairs.add(key)
            continue
        alone[key].append(each)
        if CONTROL.match(group):
            controls.add(key)
    within = {each.cell for key in controls | pairs if len(alone[key]) > 1 for each in alone[key]}
    return [each for each in found if each.cell not in within]


def _may_hold_effects(text: str) -> bool:
    return bool(hints(text)) and names_a_measure(plain(text))


def _context(reading: Reading, grid: Grid, found: Found, arms: list[Words]) -> Context:
    titles = [grid.labels[row][0] for row in grid.sections[found.row]]
    labels = [label for label in grid.labels[found.row] if label != found.cell]
    # A title in the first row is taken for a header, but holds only until the next title.
    headers = [header for header in grid.headers(found.cell.column) if header.column or not titles]
    comparison = table_comparison(reading, grid, found, arms)
    outcome = table_outcome(reading, grid, found, titles, bool(comparison.arms))
    said = " ".join(words.text for words in (*titles, *labels))
    around = [words for words in (*reversed(labels), *reversed(titles), *headers) if words != outcome]
    population = next(
        (
            words
            for words in around
            if A_POPULATION.search(words.text) and not names(words.text) and not OUTCOME.search(words.text)
        ),
        None,
    )
    return Context(
        _measure(grid, found, titles, outcome),
        (found.label.start + found.name.start, found.label.start + found.name.end),
        outcome=title(outcome) if outcome else None,
        comparison=comparison,
        population=title(population) if population else None,
        time_frame=next(filter(None, map(only_time, around)), None),
        hypothesis=circumstances.hypothesis(f"{said} {found.label.text}", found.estimate),
        outcome_type=circumstances.outcome_type(said),
        analysis_label=" > ".join(
            reading.document.text[slice(*words.span)] for words in dict.fromkeys((*titles, *labels, *headers))
        )
        or None,
        cited=not reading.document.is_label and bool(CITATION.search(grid.label_text(found.row))),
    )


def _measure(grid: Grid, found: Found, titles: list[Words], outcome: Words | None) -> Measure:
    kind = found.name.kind
    if kind == "RR" and found.name.abbreviated:
        return "RATE_RATIO" if defines_rr_as_rate_ratio(f"{grid.caption.text} {grid.notes}") else kind
    if kind != "DIFFERENCE":
        return kind
    row = found.row
    if found.named_in == "row":  # the arms' own values are above, perhaps with a row for their intervals
        row -= 2 if row > 1 and LABEL.match(grid.label_text(row - 1).lstrip("([")) else 1
    beside = " ".join(
        cell.text for cell in grid.rows[row] if cell != found.cell and not names(grid.header_text(cell.column))
    )
    headers = " ".join(grid.header_text(column) for column in range(grid.width))
    nearby = " ".join(words.text for words in (*titles, *filter(None, [outcome])))
    return difference_measure(found.estimate.unit, found.label.text, beside, nearby, headers, grid.caption.text)
