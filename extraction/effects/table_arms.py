"""The groups that an estimate in a table compares."""

import re

from extraction.effects.arms import Comparison
from extraction.effects.cells import Found
from extraction.effects.estimates import Span
from extraction.effects.grid import Grid, Words, title
from extraction.effects.measures import names
from extraction.effects.vocabulary import CONTROL, TREATMENT
from extraction.reading import Reading

_SIZE = re.compile(r"\b[Nn]\S{0,2} ?= ?[0-9]")
_GROUP = re.compile(r"(?i)\b(?:group|arm)\b")
# Headers of columns that hold something else.
_NOT_AN_ARM = re.compile(
    r"(?i)^(?:total|all|overall|study|trial|cohort|part|week|month|day|baseline)\b|\bp[- ]?value|populations?\b"
    r"|patients with|dose \(mg|^(?:dose|regimen|costs?) (?:of|in)\b|co-?administered"
    r"|^treatments?(?: groups?| arms?)?$|contrast|administration$|(?-i:Regimen)$|(?:pre|post)-?treatment|between"
    r"|within"
)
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


def table_comparison(reading: Reading, grid: Grid, found: Found) -> Comparison:
    def treatment(words: Words) -> bool:
        drugs = [m for m in reading.mentions_in(*words.span) if m.family in ("drug", "drug_class")]
        return bool(drugs or CONTROL.search(words.text) or TREATMENT.search(words.text) or _GROUP.search(words.text))

    arms: list[Words] = []
    for column in range(1, grid.width):
        headers = [
            header
            for header in grid.headers(column)
            if not names(header.text) and (title(header) and not _NOT_AN_ARM.search(header.text))
        ]
        sized = _SIZE.search(grid.header_text(column))
        named = [header for header in headers if treatment(header)] or (headers[-1:] if sized else [])
        if named and not names(grid.header_text(column)) and named[-1] not in arms and named[-1].width < grid.width - 1:
            arms.append(named[-1])
    arms = [arm for arm in arms if _parents(grid, arm) == _parents(grid, arm, found.cell.column)]
    stated = _stated_pair(found.label) or next(filter(None, map(_stated_pair, grid.headers(found.cell.column))), None)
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
    return _pair(tested[0], control) if control and len(tested) == 1 else Comparison()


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
