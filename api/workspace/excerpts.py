"""The few lines that stand for a passage in a list: where the query's words weigh most."""

import re
from collections.abc import Collection, Sequence
from itertools import islice, takewhile
from math import log
from typing import NamedTuple

from markupsafe import Markup

from api.workspace.layout import blocks_between, caption_of, marker_over, pieces_of
from api.workspace.marking import Marker
from api.workspace.tables import Table, lines_of, with_headings
from retrieval.rows import Row
from retrieval.search.hits import Hit
from retrieval.snapshot import Snapshot
from retrieval.words import terms_of

_CHARACTERS = 340
_LEAD = 200  # so far back the start of the sentence is sought, which may hold a negation
_ROWS = 4
_AROUND = ("title", "heading", "caption")  # shown above an excerpt
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z(])")


class Excerpt(NamedTuple):
    path: str
    start: int
    end: int
    html: Markup | None = None
    table: Table | None = None
    caption: Markup | None = None


def excerpt_of(snapshot: Snapshot, hit: Hit, terms: Collection[str]) -> Excerpt:
    blocks = blocks_between(snapshot, hit.doc_id, hit.start_char, hit.end_char)
    body = [block for block in blocks if block["block_type"] not in _AROUND] or blocks
    marker = marker_over(snapshot, blocks, hit.highlights)
    marks = [mark for block in body for mark in marker.marks(block["start_char"], block["end_char"])]
    longest = max(body, key=lambda block: block["end_char"] - block["start_char"])
    focus = _focus(snapshot, marker, marks, terms) if marks else max(longest["start_char"], hit.start_char)
    block = next(block for block in body if block["end_char"] > focus)
    first, last = max(block["start_char"], hit.start_char), min(block["end_char"], hit.end_char)
    if block["block_type"] != "table":
        return _prose(block, marker, *_window(marker, first, focus, last))
    header, others = lines_of(block, marker)
    rows = others or header
    ahead = [row for row in rows if row[1] > focus and row[0] < last] or rows[:1]
    # A short table is shown whole, since its rows may be the arms.
    shown = rows if len(rows) <= _ROWS else ([row for row in ahead if marker.marks(*row)] or ahead)[:_ROWS]
    (piece,) = pieces_of(snapshot, [block], marker, with_headings(block, shown, marker))
    return Excerpt(block["path"], *ahead[0], table=piece.table, caption=caption_of(snapshot, block, hit.highlights))


def _focus(snapshot: Snapshot, marker: Marker, marks: Sequence[tuple[int, int]], terms: Collection[str]) -> int:
    """The mark from which the query's rarest words follow within a line. Another name counts as a common word."""
    index = snapshot.chunk_index
    rarity = {term: log(2 + index.size / (1 + index.frequency("text")(term))) for term in terms}
    placed = [(start, set(terms_of(marker.text(start, end)))) for start, end in marks]

    def weight(at: int) -> float:
        start = placed[at][0]
        end = start + len(marker.text(start, start + _CHARACTERS - _LEAD // 2).partition("\n")[0])
        near = set[str]().union(*(own for _, own in takewhile(lambda mark: mark[0] < end, islice(placed, at, None))))
        return sum(rarity.get(term, 0) for term in sorted(near)) + (not near <= rarity.keys())

    return placed[max(range(len(placed)), key=weight)][0]


def _window(marker: Marker, first: int, focus: int, last: int) -> tuple[int, int]:
    """Of whole sentences where they are short enough, and else of whole words."""
    start = max(first, focus - _LEAD)
    if last - first <= _CHARACTERS:
        return first, last
    if ends := list(_SENTENCE_END.finditer(marker.text(start, focus + 1))):
        start += ends[-1].end()
    elif start > first:
        start += marker.text(start, focus).find(" ") + 1
    if last - start <= _CHARACTERS + _LEAD // 2:
        return start, last
    text = marker.text(start, min(last, start + _CHARACTERS + _LEAD))
    if found := _SENTENCE_END.search(text, max(focus - start, _CHARACTERS * 2 // 3)):
        return start, start + found.start() + 1
    return start, start + len(text[:_CHARACTERS].rpartition(" ")[0] or text)


def _prose(block: Row, marker: Marker, start: int, end: int) -> Excerpt:
    before, after = "… " * (start > block["start_char"]), " …" * (end < block["end_char"])
    return Excerpt(block["path"], start, end, before + marker.html(start, end) + after)
