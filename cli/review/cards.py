"""A fact and its context, for a terminal."""

import re
import shutil
import sys
import textwrap

from cli.printing import printable
from jobs.review.cards import Card
from jobs.review.context import Cell
from schemas.documents import CELL_SEPARATOR

_BETWEEN_CELLS = re.compile(r"⟧([ |]+)⟦")


def print_card(card: Card) -> None:
    _say(f"{card.doc_id}  {card.title or ''}")
    _say(card.path + (f", page {card.page}" if card.page else ""))
    print()
    for paragraph in card.context:
        for line in paragraph.lines:
            _say(_BETWEEN_CELLS.sub(r"\1", CELL_SEPARATOR.join(map(_marked, line.cells))) or "…", 4)
    print()
    _say(f"{card.fact_view} {card.fact_id}, from {card.read_by}" + (f"; {card.review}" if card.review else ""))
    for column in card.columns:
        if column.value:
            _say(f"{column.name}={column.value}", 2)
    for number, candidate in enumerate(card.candidates if card.fact_view == "mentions" else (), 1):
        kinds = "; ".join([candidate.family, *candidate.parents])
        _say(f"{number}  {candidate.label} ({candidate.concept_id}): {kinds}", 2)
    if card.doubts:
        _say(f"Flagged: {card.doubts}")
    if card.suggested:
        _say(f"A model suggests: {_assignments(card.suggested)}")
    for each in card.history:
        said = [_assignments(each.changes), each.note, f"the quote was “{each.quote}”" * (each.quote != card.quote)]
        _say("; ".join(filter(None, [f"{each.decided_at:%Y-%m-%d} {each.author}: {each.verdict}", *said])))


def _assignments(changes: dict[str, str]) -> str:
    return ", ".join(f"{column}={value}" for column, value in changes.items())


def _marked(cell: Cell) -> str:
    text = "".join(f"⟦{piece.text}⟧" if piece.is_quoted else piece.text for piece in cell.pieces)
    return text + CELL_SEPARATOR * (cell.columns - 1)


def _say(text: str, indent: int = 0) -> None:
    margin = " " * indent
    width = min(shutil.get_terminal_size().columns, 140)
    lines = textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=f"{margin}  ")
    print(lines.replace("⟦", "\x1b[7m").replace("⟧", "\x1b[27m") if sys.stdout.isatty() else lines)
