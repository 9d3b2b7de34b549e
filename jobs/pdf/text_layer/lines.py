"""Runs to words and lines. A line ends where a gap is too wide to be a space, so a table's row is several lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from msgspec import Struct

from jobs.pdf.layout import BULLETS
from jobs.pdf.scripts import lowered, raised
from jobs.pdf.text_layer.glyphs import Font, Run

# In ems.
_WIDEST_SPACE = 1.7
_PLAIN_SPACE = 0.55
_NARROWEST_SPACE = 0.16


class Word(Struct, gc=False):
    text: str
    left: float
    right: float
    font: Font
    underlined: bool


class Line(Struct, eq=False):
    words: list[Word]
    text: str
    left: float
    top: float
    right: float
    bottom: float
    base: float
    size: float
    font: Font  # of most of it

    @property
    def width(self) -> float:
        return self.right - self.left


class _Row(Struct, eq=False):
    runs: list[Run]
    base: float
    size: float
    right: float


def line_of(words: list[Word], base: float, size: float) -> Line:
    fonts: Counter[Font] = Counter()
    for word in words:
        fonts[word.font] += len(word.text)
    text, font = " ".join([word.text for word in words]), max(fonts, key=fonts.__getitem__)
    return Line(words, text, words[0].left, base - 0.8 * size, words[-1].right, base + 0.2 * size, base, size, font)


def read_lines(runs: list[Run], underlined: set[int]) -> list[Line]:
    lines = []
    for row in _rows(runs):
        for part in _parts(row):
            on_line = [run for run in part if abs(run.base - row.base) < 0.12 * row.size] or part
            longest = max(on_line, key=lambda run: len(run.text))
            size = longest.size if longest.size > 0.7 * row.size else max(run.size for run in on_line)
            if words := list(_words(part, longest.base, size, underlined)):
                lines.append(line_of(words, longest.base, size))
    return sorted(_with_bullets_joined(lines), key=lambda line: (line.base, line.left))


def _with_bullets_joined(lines: list[Line]) -> Iterator[Line]:
    for row in rows_of(lines):
        bullet: list[Word] = []
        for line, after in zip(row, [*row[1:], None], strict=True):
            if after and line.text in BULLETS and after.left - line.right < 4 * after.size and len(after.text) > 1:
                bullet = line.words
                continue
            yield line_of(bullet + line.words, line.base, line.size) if bullet else line
            bullet = []


def rows_of(lines: list[Line]) -> list[list[Line]]:
    """Lines that share a baseline, from the top down and from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.base):
        if not rows or line.base - rows[-1][0].base > 0.3 * min(line.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.left) for row in rows]


def _rows(runs: list[Run]) -> list[_Row]:
    """By place alone, since a file may draw its text in any order."""
    rows: list[_Row] = []
    by_height: dict[int, list[_Row]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.left):
        height, best, least = int(run.base // 8), None, 9.0
        for row in (*by_height[height - 1], *by_height[height], *by_height[height + 1]):
            if run.left - row.right < 40 and (distance := _distance(row, run)) < least:
                best, least = row, distance
        if best is None:
            rows.append(_Row([run], run.base, run.size, run.right))
            by_height[height].append(rows[-1])
            continue
        last = best.runs[-1]
        if run.text == last.text and run.left - last.left < 0.1 * run.size:
            continue  # printed twice, to look bold
        # A row that began with a mark or a bullet takes its baseline from the words.
        is_larger = run.size > 1.1 * best.size and (len(best.runs) < 5 or abs(run.base - best.base) < 1)
        if is_larger or (len(best.runs) == 1 and run.size > 0.7 * best.size and last.text in BULLETS):
            best.base, best.size = run.base, run.size
        best.runs.append(run)
        best.right = max(best.right, run.right)
    return rows


def _distance(row: _Row, run: Run) -> float:
    """In ems; 9 where the run cannot carry on the row."""
    size = max(row.size, run.size)
    gap, rise = (run.left - row.right) / size, (row.base - run.base) / size
    if gap > _WIDEST_SPACE or gap < -2 or min(row.size, run.size) < 0.4 * size:
        return 9
    if abs(rise) < 0.12:
        return max(gap, 0)
    if run.size < 0.9 * row.size:
        is_script = -0.4 < rise < 0.62 and gap < _PLAIN_SPACE
    elif row.size < 0.9 * run.size:  # the row so far is a mark before its word
        is_script = -0.62 < rise < 0.4 and gap < _PLAIN_SPACE and row.right - row.runs[0].left < 3 * size
    else:
        is_script = abs(rise) < 0.45 and -0.3 < gap < 0.4
    return max(gap, 0) + abs(rise) if is_script else 9


def _parts(row: _Row) -> Iterator[list[Run]]:
    gaps = [(after.left - before.right) / row.size for before, after in pairwise(row.runs)]
    spaces = [gap for gap in gaps if gap > _NARROWEST_SPACE]
    is_wordy = len(spaces) >= 3 and 2 * sum(run.text[0].islower() for run in row.runs) > len(spaces)
    usual = median(spaces) if is_wordy else 0.27
    start = 0
    for index, gap in enumerate(gaps, 1):
        before, after = row.runs[index - 1], row.runs[index]
        follows = 0 < after.first - before.last <= after.spaces + 3
        ends_sentence = is_wordy and before.text[-1] in ".:" and before.text[-2:-1].isalpha() and gap < 1.3
        if gap > _PLAIN_SPACE and (not follows or (gap > usual * (1.5 + (after.spaces > 1)) and not ends_sentence)):
            yield row.runs[start:index]
            start = index
    yield row.runs[start:]


def _words(runs: list[Run], base: float, size: float, underlined: set[int]) -> Iterator[Word]:
    def height(run: Run) -> int:
        rise = (base - run.base) / size
        if run is runs[0] and run.text in BULLETS:
            return 0
        if run.size < 0.9 * size:
            return 1 if rise > 0.15 else -1 if rise < -0.07 else 0
        return 1 if rise > 0.2 and (run.text.isalnum() or run.text == ".") else 0

    groups = [[runs[0]]]
    for before, run in pairwise(runs):
        gap = (run.left - before.right) / size
        is_apart = (
            gap > _NARROWEST_SPACE or (run.spaces and gap > -0.3) or (before is runs[0] and before.text in BULLETS)
        )
        # A raised mark belongs to the word before it, and the decimal point of 0·74 may be set with spaces.
        holds = height(run) == 1 and (height(before) == 1 or gap < 0.2 or not run.text[0].isdigit())
        if is_apart and not holds and not (gap < 0.22 and "·" in (before.text[-1], run.text[0])):
            groups.append([])
        groups[-1].append(run)
    for group in groups:
        text = group[0].text
        if len(group) > 1 or height(group[0]):
            parts = [(level, _joined(list(same), size)) for level, same in groupby(group, height)]
            text = ""
            for (level, part), (_, after) in pairwise([*parts, (0, "")]):
                text += part if not level else (raised if level > 0 else lowered)(text, part, after)
        main = max(group, key=lambda run: len(run.text) * run.size**3) if len(group) > 1 else group[0]
        yield Word(text.strip(), group[0].left, max(run.right for run in group), main.font, main.first in underlined)


def _joined(runs: list[Run], size: float) -> str:
    """Two raised numbers with a space between them stay two."""
    text = runs[0].text
    for before, run in pairwise(runs):
        stay_apart = run.left - before.right > 0.12 * size and text[-1].isdigit() and run.text[0].isdigit()
        text += f",{run.text}" if stay_apart and run.size < 0.9 * size else run.text
    return text
