"""Lines that stand under one another, and the order in which a page's parts are read."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from jobs.pdf.layout import MARKER, SECTION_NUMBER, Item, caption_kind
from jobs.pdf.text_layer.geometry import Rect, around, shared_width
from jobs.pdf.text_layer.lines import Line, line_of, rows_of

_NARROWEST_GUTTER = 4.0


class Passage(Struct, eq=False):
    box: Rect
    lines: list[Line]
    items: list[Item] = []  # of a table or figure, which has no lines


def running_text(lines: list[Line]) -> set[Line]:
    """The lines of paragraphs: long, of words, and flush with another such line; and each paragraph's last."""
    wordy = {
        line
        for line in lines
        if line.width > 13 * line.size and sum(word.text[:2].isalpha() for word in line.words) >= 4
    }
    prose = set()
    for number, line in enumerate(lines):
        for below in lines[number + 1 : number + 40] if line in wordy else ():
            step = (below.base - line.base) / line.size
            if (
                0.8 < step < 2.5
                and abs(below.size - line.size) < 0.4
                and -2.5 < (below.left - line.left) / line.size < 2.5
            ):
                if below in wordy and (step < 1.8 or abs(below.right - line.right) < 8 * line.size):
                    prose |= {line, below}
                elif line in prose and step < 1.8 and not _has_neighbour(below, line, lines[number : number + 60]):
                    prose.add(below)
                break
    prose |= _captions_continued(lines)
    # A table's long labels have numbers beside them.
    return {line for row in rows_of(lines) for line in row if line in prose and not _is_label(line, row)}


def _captions_continued(lines: list[Line]) -> set[Line]:
    continued = set()
    for caption in (line for line in lines if caption_kind(line.text)):
        last = caption
        for row in rows_of(
            [line for line in lines if line.base > caption.base + 2 and shared_width(line, caption) > 0]
        ):
            is_next = row[0].base - last.base < 1.55 * last.size and abs(row[0].size - last.size) < 0.3
            if len(row) > 1 or not is_next or abs(row[0].left - caption.left) > 1 or last.width < 15 * last.size:
                break
            continued.add(last := row[0])
    return continued


def _has_neighbour(line: Line, above: Line, lines: list[Line]) -> bool:
    return any(abs(other.base - line.base) < 2 and line.right < other.left < above.right for other in lines)


def _is_label(line: Line, row: list[Line]) -> bool:
    after = row[row.index(line) + 1 :][:2]
    return len(after) == 2 and all(
        abs(other.size - line.size) < 0.2
        and abs(other.base - line.base) < 0.3
        and other.width < 11 * other.size
        and not other.text[:3].isalpha()
        for other in after
    )


def whole_lines(lines: list[Line]) -> list[Line]:
    """Joins a marker to its item, and the parts of a line whose spaces were stretched."""
    joined: list[Line] = []
    rows = rows_of(lines)
    for number, row in enumerate(rows):
        near = [line for other in rows[max(0, number - 4) : number + 5] if other is not row for line in other]
        joined.append(row[0])
        for line in row[1:]:
            if _is_one_line(joined[-1], line, near):
                main = max(joined[-1], line, key=lambda each: len(each.text))
                joined[-1] = line_of(joined[-1].words + line.words, main.base, main.size)
            else:
                joined.append(line)
    return joined


def _is_one_line(left: Line, right: Line, near: list[Line]) -> bool:
    gap, start = (right.left - left.right) / right.size, f"{left.text} {right.text}"
    found = MARKER.match(start) or SECTION_NUMBER.match(start)
    is_marker = (found and found.end() >= len(left.text)) or len(left.text) == 1 or left.text[0] == "^"
    is_label = len(left.words) <= 3 and (caption_kind(left.text) or SECTION_NUMBER.match(f"{left.text} A"))
    if (is_marker or is_label) and len(left.words) <= 3:
        return gap < (8 if is_label else 4.5)
    close = [line for line in near if abs(line.base - right.base) < 1.9 * right.size]
    is_bridged = any(line.left <= left.right and right.left <= line.right for line in close)
    # A gutter has other lines that begin at it.
    is_gutter = sum(abs(line.left - right.left) < 0.5 for line in near) >= 2
    return abs(left.size - right.size) < 1.5 and not (is_gutter and not is_bridged) and gap < (4 if is_bridged else 1)


def passages_of(lines: list[Line], pitch: float, size: float) -> list[Passage]:
    """`pitch` is the usual distance between the lines of the document's paragraphs, in ems of their `size`."""

    def is_open(last: Line, base: float) -> bool:
        return 0.5 < (base - last.base) / last.size < 1.22 * max(pitch, 1.5 if last.size < 0.8 * size else 1.35)

    passages: list[Passage] = []
    for row in rows_of(lines):
        open_ones = [p for p in passages if is_open(p.lines[-1], row[0].base)]
        above = [[p for p in open_ones if shared_width(p.box, line) > 0] for line in row]
        for line, over in zip(row, above, strict=True):
            is_only = len(over) == 1 and sum(over[0] in each for each in above) == 1
            if is_only and abs(over[0].lines[-1].size - line.size) < 0.08 * line.size:
                over[0].lines.append(line)
                over[0].box = around([over[0].box, line])
            else:
                passages.append(Passage(around([line]), [line]))
    return passages


def reading_order(passages: Sequence[Passage]) -> list[Passage]:
    """Cuts the page at its gutters, and across wherever something spans them."""
    if len(passages) < 2:
        return list(passages)
    if columns := _columns(passages):
        return [passage for column in columns for passage in reading_order(column)]
    bands = _bands(passages)
    # Paragraphs of two columns may end at the same height by chance.
    merged = bands[:1]
    for band in bands[1:]:
        if _columns([*merged[-1], *band]) and (_columns(merged[-1]) or _columns(band)):
            merged[-1] = [*merged[-1], *band]
        else:
            merged.append(band)
    if len(merged) == 1:
        return _untangled(passages)
    return [passage for band in merged for passage in reading_order(band)]


def _untangled(passages: Sequence[Passage]) -> list[Passage]:
    """No straight cut parts them, so each waits for those above it in its column and those beside it on the left."""
    waiting, ordered = sorted(passages, key=lambda passage: (passage.box.left, passage.box.top)), []
    while waiting:
        free = (
            p for p in waiting if not any(q.box.top < p.box.top - 2 and shared_width(p.box, q.box) > 0 for q in waiting)
        )
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _columns(passages: Sequence[Passage]) -> list[list[Passage]]:
    ordered = sorted(passages, key=lambda passage: passage.box.left)
    edge = ordered[0].box.right
    for number, passage in enumerate(ordered[1:], 1):
        left, right = ordered[:number], ordered[number:]
        if passage.box.left - edge > _NARROWEST_GUTTER and (len(_bands(passages)) == 1 or not _are_labels(left, right)):
            return [left, right]
        edge = max(edge, passage.box.right)
    return []


def _are_labels(left: list[Passage], right: list[Passage]) -> bool:
    """Headings in the margin, each level with the start of its text, are read across."""
    starts = [passage.lines[0].base for passage in right if passage.lines]
    return len(left) > 1 and all(
        0 < len(p.lines) <= 3
        and p.box.width < 14 * p.lines[0].size
        and any(abs(p.lines[0].base - y) < 3 for y in starts)
        for p in left
    )


def _bands(passages: Sequence[Passage]) -> list[list[Passage]]:
    bands: list[list[Passage]] = []
    edge = 0.0
    for passage in sorted(passages, key=lambda passage: passage.box.top):
        if not bands or passage.box.top > edge - 1:
            bands.append([])
            edge = passage.box.bottom
        bands[-1].append(passage)
        edge = max(edge, passage.box.bottom)
    return bands


def usual_pitch(pages: list[list[Line]], size: float) -> float:
    steps = sorted(
        step
        for lines in pages
        for above, below in pairwise(
            sorted(
                (line for line in lines if abs(line.size - size) < 0.3 and len(line.words) > 5),
                key=lambda line: (line.left // 150, line.base),
            )
        )
        if 0.9 < (step := (below.base - above.base) / size) < 2.8
    )
    return steps[len(steps) // 3] if steps else 1.2
