"""The rows of a table that a footnote puts on other people than their column counts."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from extraction.arm_values.layout import Layout
from extraction.arm_values.printed import marks_in, read_cell
from extraction.patterns import lowered

_WHO = r"(?:patients|subjects|participants|(?:fe)?males?|(?:wo)?men)"
_OTHER_PEOPLE = re.compile(
    r"denominator(?!.{0,60}\b(?:all (?:treated )?patients|safety population))"
    rf"|\b(?:based on(?! [0-9]| all )|(?:is|are) of the|calculated (?:from|using|among|in)) (?:\S+ ){{0,5}}{_WHO}"
    r"|(?:corrected|adjusted) for (?:gender|sex)\.?$|(?:gender|sex)[- ]specific"
    r"|(?:males?|men) only|only (?:in |for )?(?:(?:fe)?males|(?:wo)?men)"
    rf"|evaluable {_WHO}|{_WHO} with (?:\S+ ){{0,3}}(?:available|measurements?)|data (?:\w+ )?(?:available|missing)"
)
_SIZE = re.compile(r"\b[nN] ?= ?[0-9]")
# "Includes colitis (n=2)" counts cases.
_CASES = re.compile(r"includ|limited to|grade|fatal|death|died|event|reaction|increased|occurred", re.IGNORECASE)
# Several notes may run together in one block.
_NEXT_NOTE = re.compile(r"(?<=\S) (?=(?:\^\w{1,2}|[*†‡§¶#]{1,3}|[¹²³⁴-⁹]{1,2}) ?[A-Z])|(?<=\.) (?=[a-z] [A-Z])")
_PLAIN_MARK = re.compile(r"[a-z0-9](?= ?[A-Z])")
_LONGEST_NOTE = 2000  # characters


class Denominator(NamedTuple):
    note: str
    mark: str | None  # None where the note holds for the whole table

    def governs(self, text: str) -> bool:
        return self.mark is None or self.mark in marks_in(text)


def denominators(layout: Layout) -> Iterator[Denominator]:
    """A note whose mark stands in no row of values may belong to a header, a title or the caption."""
    row_marks = cache(lambda: _row_marks(layout))
    for block in layout.footnotes:
        for note in _NEXT_NOTE.split(block[:_LONGEST_NOTE]):
            plain = _PLAIN_MARK.match(note)
            mark = plain[0] if plain else next(iter(marks_in(note[:3])), None)
            if _OTHER_PEOPLE.search(lowered(note)) or (mark and _SIZE.search(note) and not _CASES.search(note)):
                yield Denominator(note, mark if mark in row_marks() else None)


def _row_marks(layout: Layout) -> set[str]:
    """Those that stand in rows of values, and in no header, title or caption."""
    caption = layout.table.caption
    marks: dict[bool, set[str]] = {True: set(), False: set(marks_in(caption.text if caption else ""))}
    for row in layout.table.rows:
        texts = {cell.text for cell in row if cell}.difference(layout.footnotes)
        marks[any(map(read_cell, texts))].update(mark for text in texts for mark in marks_in(text))
    return marks[True] - marks[False]
