"""A page as lines and drawings. Text that runs in another direction, as a table set sideways, is a sheet of its own."""

import re
from itertools import pairwise
from typing import Any

from msgspec import Struct

from jobs.pdf.layout import LINE_END, Piece
from jobs.pdf.text_layer.characters import apply_marks, is_garbled, name_characters, seat_odd_glyphs
from jobs.pdf.text_layer.drawings import Drawings, level_rules, read_drawings, upright_rules
from jobs.pdf.text_layer.geometry import Rect, turned
from jobs.pdf.text_layer.glyphs import Run, read_runs
from jobs.pdf.text_layer.lines import Line, read_lines

_FEWEST_SIDEWAYS = 250  # characters; fewer are a chart's axes or a note in the margin
_FEWEST_LINE_NUMBERS = 8
_TYPED_RULE = re.compile(r"[-._—–= ]{15,}")


class Sheet(Struct):
    page: int
    frame: Rect
    to_shown: int  # quarter turns to the page as a viewer shows it
    lines: list[Line]
    drawings: Drawings
    level: list[Rect]  # rules
    upright: list[Rect]

    def piece(self, text: str, box: Rect) -> Piece:
        frame = self.frame
        if self.to_shown:
            frame, box = turned(frame, self.to_shown), turned(box, self.to_shown)
        x, y = 1000 / frame.width, 1000 / frame.height
        left, right = round((box.left - frame.left) * x), round((box.right - frame.left) * x)
        top, bottom = round((box.top - frame.top) * y), round((box.bottom - frame.top) * y)
        return Piece(text, self.page, max(left, 0), max(top, 0), min(right, 1000), min(bottom, 1000))

    def pieces(self, lines: list[Line]) -> list[Piece]:
        return [
            self.piece(
                word.text + (LINE_END if word is line.words[-1] else " "),
                Rect(word.left, line.top, word.right, line.bottom),
            )
            for line in lines
            for word in line.words
        ]


def read_sheets(page: Any, number: int) -> list[Sheet]:
    """At least one, the fullest first. A page whose text is garbled has no lines, and is given one image."""
    shown = page.get_rotation() // 90
    page.set_rotation(0)  # in memory only; PDFium then draws in the page's own coordinates
    left, bottom, right, top = page.get_bbox()
    frame, drawings, text_page = Rect(left, -top, right, -bottom), read_drawings(page), page.get_textpage()
    found = sorted(read_runs(text_page, drawings).items(), key=lambda each: -_characters(each[1])) or [(0, [])]
    if is_garbled(text_page, found[0][1]):
        found, drawings = [(0, [])], Drawings(images=[frame])
    sheets = []
    for quarters, runs in [found[0], *(each for each in found[1:] if _characters(each[1]) >= _FEWEST_SIDEWAYS)]:
        upright, drawn = turned(frame, quarters), drawings.turned(quarters)
        runs = [run for run in runs if upright.holds(run)]
        name_characters(page, text_page, runs, quarters)
        seat_odd_glyphs(runs)
        level = level_rules(drawn.rules)
        lines = read_lines(*apply_marks(_without_line_numbers(runs), level))
        if typed := [line for line in lines if _TYPED_RULE.fullmatch(line.text)]:
            lines = [line for line in lines if line not in typed]
            level = level_rules([*level, *(Rect(line.left, line.base, line.right, line.base) for line in typed)])
        sheets.append(Sheet(number, upright, (shown - quarters) % 4, lines, drawn, level, upright_rules(drawn.rules)))
    return sheets


def _characters(runs: list[Run]) -> int:
    return sum(len(run.text) for run in runs)


def _without_line_numbers(runs: list[Run]) -> list[Run]:
    """A manuscript's would otherwise land in the middle of its sentences."""
    edge = min((run.left for run in runs if not run.text.isdecimal()), default=0)
    margin = sorted((run for run in runs if run.right < edge - 2 and len(run.text) < 6), key=lambda run: run.base)
    numbers = [int(run.text) for run in margin]
    steps = [after - before for before, after in pairwise(numbers)]
    baselines = {round(run.base) for run in runs if run.left >= edge}
    # A numbered list or a table's first column has rules, or lines without a number.
    if steps.count(1) < max(_FEWEST_LINE_NUMBERS, 0.8 * len(steps)) or len(numbers) < 0.5 * len(baselines):
        return runs
    return [run for run in runs if not (run.right < edge - 2 and len(run.text) < 6)]
