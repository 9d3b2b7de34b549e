"""The groups that an estimate in a table compares."""

import re
from functools import partial

from extraction.effects.cells import Found
from extraction.effects.grid import Grid, Words, title
from extraction.effects.measures import names
from extraction.effects.roles import Comparison, contradicts
from extraction.effects.vocabulary import CONTROL, TREATMENT
from extraction.patterns import Span
from extraction.reading import Reading

_SIZE = re.compile(r"\b[Nn]\S{0,2} ?= ?[0-9]")
_GROUP = re.compile(r"(?i)\b(?:group|arm)\b")
# Headers of columns that hold something else.
_NOT_AN_ARM = re.compile(
    r"(?i)^(?:total|all|overall|study|trial|cohort|part|week|month|day|baseline|mean|median|risk)\b"
    r"|\bp[- ]?value|populations?\b"
    r"|patients with|dose \(mg|^(?:dose|regimen|costs?) (?:of|in)\b|co-?administered"
    r"|^treatments?(?: groups?| arms?)? ?(?:$|\(#)|contrast|administration$|(?-i:Regimen)$|(?:pre"
    r"|post)-?treatment|between"
    r"|within"
)
_OF_FACTORS = re.compile(r"(?i)(?:risk|prognostic) factors|factors (?:associated|for|influencing)|predictors")
_SHARE = re.compile(r"[0-9/ ,]+\(([0-9]{1,2}(?:\.[0-9]+)?) ?%?\)")  # 20/90 (22.2)
_ARM_COLUMN = re.compile(r"(?i)^(?:treatment|dose|study)?[ /]?(?:group|arm|treatment|regimen)s?\b(?! diff)")
_AGAINST = re.compile(
    r"(?i)\b(?:vs\.?|versus|from(?! baseline)|compared (?:to|with)|relative to|over|to(?= placebo)) (?:the )?"
    r"(?P<arm>\w[^(),;\[\]^*†‡§]{2,60})"
)
# Drug vs placebo
_PAIR = re.compile(
    r"(?i)(?:^|[(,:] ?)(?P<first>[^(),;:]{1,60}?) (?:vs\.?|versus|minus) (?P<second>[^(),;:^*†‡§]{1,60}?)"
    r"(?= ?(?:$|[(),;:^*†‡§\[]| diff| hazard| odds))"
)


def column_arms(reading: Reading, grid: Grid) -> list[Words]:
    """The headers that name an arm."""
    arms: list[Words] = []
    for column in range(1, grid.width):
        headers = [
            header
            for header in grid.headers(column)
            if not names(header.text) and (title(header) and not _NOT_AN_ARM.search(header.text))
        ]
        faces_control = grid.width == 3 and CONTROL.search(grid.header_text(grid.width - column))
        sized = faces_control or _SIZE.search(grid.header_text(column))
        named = [header for header in headers if _is_treatment(reading, header)] or (headers[-1:] if sized else [])
        if named and not names(grid.header_text(column)) and named[-1] not in arms and named[-1].width < grid.width - 1:
            arms.append(named[-1])
    return arms


def table_comparison(reading: Reading, grid: Grid, found: Found, arms: list[Words]) -> Comparison:
    """`arms` are the table's `column_arms`."""
    treatment = partial(_is_treatment, reading)
    arms = [arm for arm in arms if _parents(grid, arm) == _parents(grid, arm, found.cell.column)]
    if found.named_in == "column":  # the same arms may head counts and then rates
        arms = list({_name(arm): arm for arm in reversed(arms)}.values())[::-1]
    stated = next(filter(None, map(_stated_pair, (found.label, *grid.headers(found.cell.column)))), None)
    if found.named_in != "row" and _compares_rows(grid, found, [] if stated else arms):
        return _from_rows(grid, found)
    if stated and (arms or treatment(stated[0]) or treatment(stated[1])):
        return (
            _pair(*stated)._replace(intervention=None, comparator=None)
            if CONTROL.match(stated[0].text)
            else _pair(*stated)
        )
    if not arms:
        return _from_rows(grid, found)
    if not any(map(treatment, arms)) and (found.name.kind in ("OR", "HR") or len(arms) != 2):
        return Comparison()
    own = [
        arm for arm in arms if found.named_in != "column" and arm.column <= found.cell.column < arm.column + arm.width
    ]
    control = _control(reading, arms, found)
    against = _AGAINST.search(found.label.text)
    if (
        against
        and control
        and against["arm"].split()[0].lower() not in control.text.lower()
        and not CONTROL.search(against["arm"])
    ):
        return Comparison()
    reverse = control and re.search(
        rf"(?i){re.escape(control.text.split()[0])} ?(?:- |-(?!sub|adj|corr)|minus|vs|versus|[:/])",
        found.label.text[found.name.end :],
    )
    if len(arms) == 2 and (not control or reverse):
        return Comparison([span for arm in arms if (span := title(arm))])
    if not control and own:  # the one arm that has no estimate of its own
        bare = [
            arm
            for arm in arms
            if not any(
                cell.column < arm.column + arm.width and arm.column < cell.column + cell.width
                for cell in grid.values(found.row)
            )
        ]
        control = bare[0] if len(bare) == 1 and len(grid.values(found.row)) == len(arms) - 1 else None
    tested = [arm for arm in (arms if len(arms) == 2 else own) if arm != control]
    if len(arms) > 2 and own and found.cell.width > own[0].width:
        return Comparison()
    if not control or len(tested) != 1:
        return Comparison()
    pair = _pair(tested[0], control)
    shares = [_percent(grid, found.row, arm) for arm in (tested[0], control)]
    if found.name.is_ratio and shares[0] and shares[1] and contradicts(found.estimate, shares[0], shares[1]):
        return Comparison(pair.arms)  # the ratio may be the control's to the other arm's
    return pair


def _is_treatment(reading: Reading, words: Words) -> bool:
    drugs = [m for m in reading.mentions_in(*words.span) if m.family in ("drug", "drug_class")]
    return bool(drugs or CONTROL.search(words.text) or TREATMENT.search(words.text) or _GROUP.search(words.text))


def _name(arm: Words) -> str:
    span = title(arm) or arm.span
    return arm.text[: span[1] - arm.start].lower()


def _percent(grid: Grid, row: int, arm: Words) -> float | None:
    found = next((_SHARE.fullmatch(cell.text) for cell in grid.values(row) if cell.column == arm.column), None)
    return float(found[1]) if found else None


def _compares_rows(grid: Grid, found: Found, arms: list[Words]) -> bool:
    """A risk factor's or an interaction's estimate, or one within an arm, is not of the arms that head the columns."""
    column = found.cell.column
    return bool(
        _OF_FACTORS.search(grid.caption.text)
        or re.search(r"(?i)interaction", found.label.text)
        or re.search(r"\b(?:vs|versus)\b", grid.label_text(found.row))
        or column in grid.reference_columns
        or (found.name.is_ratio and any(arm.column <= column < arm.column + arm.width for arm in arms))
    )


def _parents(grid: Grid, arm: Words, column: int | None = None) -> list[Words]:
    """The wider headers above an arm's, such as a study's name; with `column`, those that cover it too."""
    above = [header for header in grid.headers(arm.column) if header.start < arm.start and header.width > arm.width]
    is_beside_all = column is not None and not any(header.width > 1 for header in grid.headers(column))
    return above if column is None or is_beside_all else [header for header in above if header in grid.headers(column)]


def _control(reading: Reading, arms: list[Words], found: Found) -> Words | None:
    """The arm after "versus", else the control, else the one without the label's own product."""
    against = _AGAINST.search(found.label.text)
    products = {
        term.name.split()[0].lower()
        for term in reading.terms
        if term.kind in ("product", "generic_name") and term.name.strip()
    }
    for fitting in (
        [arm for arm in arms if against and _name(arm) == against["arm"].strip().lower()],
        [arm for arm in arms if against and arm.text.lower().startswith(against["arm"].strip().lower())],
        [arm for arm in arms if CONTROL.search(arm.text)],
        [arm for arm in arms if products and not any(product in arm.text.lower() for product in products)],
    ):
        if len(fitting) == 1:
            return fitting[0]
    return None


def _stated_pair(label: Words) -> tuple[Words, Words] | None:
    """Drug vs placebo"""
    pair = _PAIR.search(label.text)
    if not pair or names(pair["first"]) or names(pair["second"]) or re.search(r"(?i)%|\bCI\b|change|mean", pair[0]):
        return None
    return Words(pair["first"], label.start + pair.start("first")), Words(
        pair["second"], label.start + pair.start("second")
    )


def _from_rows(grid: Grid, found: Found) -> Comparison:
    """A table with a row for each arm, whose header names the comparator."""
    own = [label for label in grid.labels[found.row] if _ARM_COLUMN.match(grid.header_text(label.column))]
    control = re.search(r"(?i)placebo", found.label.text)
    if found.named_in != "column" or not own or not control or CONTROL.match(own[0].text):
        return Comparison()
    return _pair(own[0], Words(control[0], found.label.start + control.start()))


def _pair(tested: Words, control: Words) -> Comparison:
    spans: list[Span] = [span for arm in (tested, control) if (span := title(arm))]
    return Comparison(spans, *spans) if len(spans) == 2 else Comparison()
