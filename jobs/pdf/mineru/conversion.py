"""MinerU's output as a layout: repaired, and then held to the gates that fail a bad reading."""

import re
from collections import Counter, defaultdict
from copy import deepcopy
from itertools import groupby, pairwise
from statistics import fmean

from jobs.pdf.layout import CONTENTS_LINE, SENTENCE_END, Item, Layout, Piece
from jobs.pdf.mending import body_size, mended
from jobs.pdf.mineru.formats import Output
from jobs.pdf.mineru.printed_words import skeleton, take_printed_words
from jobs.pdf.running_heads import Printed, running_heads
from jobs.pdf.text_layer.geometry import Rect, around
from jobs.pdf.text_layer.passages import Passage, reading_order
from schemas.errors import BadInputError

_LEAST_IN_ORDER = 0.85
_LEAST_PAGES_WITHOUT_HEADS = 0.6
_LEAST_SCANS_READ = 0.5
_LEAST_WORDS_FOUND = 0.5  # MinerU leaves out margins and the text of figures
_MOST_CHANGED = 0.05
_POINTS = 0.8  # in a thousandth of the usual page
_STEP = 2.0  # points; boxes are rounded, so one size gives two heights
Box = tuple[int, int, int, int]
_BOX = re.compile(r"(?i)(?:box|panel)\b|research in context|summary points|key points")
_WORD = re.compile(r"[^\W\d_]{4,}")


class ThinTextError(BadInputError):
    """OCR may read what is missing."""


def converted(output: Output, printed: Layout) -> Layout:
    """`printed` is the words of the PDF's text layer."""
    items = [item for item in output.items if item.kind == "table" or item.text]
    _check_pages(output, items, printed)
    words: dict[int, list[Piece]] = defaultdict(list)
    for sheet in printed.items:
        words[sheet.page] += sheet.pieces
    unread = _check_coverage(items, printed)
    items, heads = _without_running_heads(items)
    items = [item for _, page in groupby(items, lambda item: item.page) for item in _reflowed(list(page))]
    _check_order(items)
    _check_heads([*output.margins, *heads], items, printed.pages)
    given = _letters(items)
    places = {_place(word) for page in words.values() for word in page}
    for item in items:
        take_printed_words(item, words)
        _measure_type(item, places)
    _mark_boxes(items)
    if abs(_letters(mended(deepcopy(items))) - given) > _MOST_CHANGED * given + 200:
        raise BadInputError("MinerU's output fails a gate: the repairs changed over 5% of its text; please report it")
    return Layout(printed.pages, items, printed.running_heads, printed.properties, unread)


def _box(item: Item) -> Rect:
    return around(item.pieces)


def _letters(items: list[Item]) -> int:
    return sum(len(skeleton(item.all_text)) for item in items if not CONTENTS_LINE.search(item.text[-40:]))


def _check_pages(output: Output, items: list[Item], printed: Layout) -> None:
    if output.pages not in (None, printed.pages) or any(not 1 <= item.page <= printed.pages for item in items):
        raise BadInputError(
            f"MinerU's output fails a gate: it is not of all {printed.pages} pages of this PDF; "
            "`mineru parse` stops at ten, so use `mineru-kit parse`"
        )


def _check_coverage(items: list[Item], printed: Layout) -> list[int]:
    """Returns the scanned pages on which nothing was read."""
    unread = sorted(set(printed.unread_pages) - {item.page for item in items})
    is_a_scan = 2 * len(printed.unread_pages) > printed.pages
    if not items or (is_a_scan and len(unread) > (1 - _LEAST_SCANS_READ) * len(printed.unread_pages)):
        raise ThinTextError(
            f"MinerU's output fails a gate: no text on {len(unread) or printed.pages} pages; it needs OCR"
        )
    ours, theirs = (
        Counter(_WORD.findall(" ".join(item.all_text for item in side).lower())) for side in (printed.items, items)
    )
    if ours.total() > 50 and (share := (ours & theirs).total() / ours.total()) < _LEAST_WORDS_FOUND:
        raise ThinTextError(
            f"MinerU's output fails a gate: it has {share:.0%} of this PDF's words, so it is partial or of another PDF"
        )
    return unread


def _without_running_heads(items: list[Item]) -> tuple[list[Item], list[str]]:
    lines = [
        Printed(item.page, item.text or "table", _box(item).top / 1000, _box(item).bottom / 1000) for item in items
    ]
    heads = running_heads([list(page) for _, page in groupby(lines, lambda line: line.page)])
    kept = [item for item, line in zip(items, lines, strict=True) if line not in heads or item.kind == "table"]
    return kept, [head.text for head in heads]


def _check_heads(margins: list[str], items: list[Item], pages: int) -> None:
    """A head that MinerU ran into the text cannot be taken out again."""
    heads = {text for text, count in Counter(margins).items() if count > 1 and len(text) > 12}
    fused = {
        item.page
        for item in items
        if item.kind == "paragraph" and any(head in (item.text[: len(head)], item.text[-len(head) :]) for head in heads)
    }
    if pages > 2 and len(fused) > (1 - _LEAST_PAGES_WITHOUT_HEADS) * pages:
        raise BadInputError(f"MinerU's output fails a gate: a running head is inside the text of {len(fused)} pages")


def _reflowed(page: list[Item]) -> list[Item]:
    """Where the reading goes back up or back to the left column, the order of the columns is tried too."""
    units: list[list[Item]] = []  # a table stays with its caption and notes
    for item in page:
        is_attached = item.kind == "footnote" or (item.kind == "table" and units and units[-1][-1].kind == "caption")
        units[-1].append(item) if units and is_attached else units.append([item])
    boxes = [around(map(_box, unit)) for unit in units]
    if not any(after.right < before.left or _is_backwards(before, after) for before, after in pairwise(boxes)):
        return page
    passages = reading_order([Passage(box, [], unit) for box, unit in zip(boxes, units, strict=True)])
    by_columns = [item for passage in passages for item in passage.items]
    return by_columns if _broken_sentences(by_columns) <= _broken_sentences(page) else page


def _is_backwards(before: Rect, after: Rect) -> bool:
    return after.bottom <= before.top and after.left < before.right - 20


def _broken_sentences(page: list[Item]) -> int:
    text = [item for item in page if item.kind in ("paragraph", "heading")]
    steps = [
        (before.kind == "paragraph" and not SENTENCE_END.search(before.text), after) for before, after in pairwise(text)
    ]
    return sum(after.kind == "heading" if is_open else after.text[0].islower() for is_open, after in steps)


def _check_order(items: list[Item]) -> None:
    text = [item for item in items if item.kind in ("paragraph", "heading", "list_item")]
    steps = [(before, after) for before, after in pairwise(text) if before.page == after.page]
    backwards = sum(_is_backwards(_box(before), _box(after)) for before, after in steps)
    if backwards > max(2, (1 - _LEAST_IN_ORDER) * len(steps)):
        raise BadInputError(
            f"MinerU's output fails a gate: {backwards} of its {len(steps)} blocks are out of reading order"
        )


def _measure_type(item: Item, words: set[Box]) -> None:
    """By the height of its printed words. That tells a box from the body, and ranks headings that are all level 1."""
    heights = [piece.bottom - piece.top for piece in item.pieces if _place(piece) in words]
    if heights and item.kind != "heading":
        item.size = round(_POINTS * fmean(heights), 1)
    elif heights and item.level < 2:
        item.size, item.level = _STEP * round(_POINTS * fmean(heights) / _STEP), 0
        item.face = "capitals" * item.text.isupper()


def _mark_boxes(items: list[Item]) -> None:
    """A box's heading holds only for the smaller type under it."""
    usual, in_box = body_size(items), False
    for item in items:
        if item.kind == "heading":
            in_box = _BOX.match(item.text) is not None
        else:
            in_box = in_box and 0 < item.size < 0.96 * usual
        item.in_panel = in_box


def _place(piece: Piece) -> Box:
    return piece.page, piece.left, piece.top, piece.right
