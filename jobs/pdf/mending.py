"""Puts together what columns and pages cut apart: paragraphs, tables, and a table's caption and notes."""

import re
from math import inf

from extraction.canonical import canonical
from jobs.pdf.hyphens import Vocabulary, join_lines
from jobs.pdf.layout import CONTENTS_LINE, LINE_END, MARKER, SENTENCE_END, Cell, Item, Piece, caption_kind, text_of

_FARTHEST = 60  # items between the two parts of a paragraph
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|inues|'d|\.)")
_ONLY_SAYS_CONTINUED = re.compile(r"(?i)\(?(?:table \S+ )?\(?continue[ds](?: (?:on|from) \w+ (?:page|column))?\)?\.?")
_NOTE = re.compile(r"\^|[*†‡§¶#¹²³⁴-⁹]|(?i:abbreviations?|notes?|source|data are|values are)\b|[A-Za-z\d%-]{1,8} ?=")
_MAY_GO_ON = re.compile(r"(?:\b(?:vs|al|[a-z]|no|etc)\.|:)$")
_NOTE_WITHIN = 30  # thousandths of the page


def mended(items: list[Item]) -> list[Item]:
    """Afterwards a table's caption stands just before it, its notes just after, and no piece ends a line."""
    items = [item for item in items if item.kind == "table" or (item.text and not _is_signpost(item.text))]
    items = _with_paragraphs_joined(_with_tables_joined(_with_captions_first(items)))
    cells = [cell.pieces for item in items for cell in item.cells]
    vocabulary = Vocabulary([*(item.pieces for item in items), *cells])
    for item in items:
        if item.kind == "figure_text":
            for piece in item.pieces[:-1]:
                piece.text = piece.text.replace(LINE_END, "; ")
        join_lines(item.pieces, vocabulary)
    for pieces in cells:
        join_lines(pieces, vocabulary, in_cell=True)
    return items


def _is_signpost(text: str) -> bool:
    return bool(CONTENTS_LINE.search(text[-40:]) or _ONLY_SAYS_CONTINUED.fullmatch(text))


def _is_table_caption(item: Item) -> bool:
    return item.kind == "caption" and caption_kind(item.text) != "figure"


def _gap(one: list[Piece], other: list[Piece]) -> int:
    """Between their boxes, whichever way the page is turned."""
    near = [piece for piece in one if piece.page == other[0].page]
    gaps = (
        max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) for a in near for b in other[:40]
    )
    return min(gaps, default=1000)


def _with_captions_first(items: list[Item]) -> list[Item]:
    """Also marks the small type under a table as its notes. A document sets all its captions above, or all below."""
    items, usual = list(items), body_size(items)
    below, above = {}, 0
    for number, table in enumerate(items):
        if table.kind != "table":
            continue
        end = number + 1
        while end < len(items) and _is_note(items[end], items[end - 1], table, usual):
            items[end].kind, end = "footnote", end + 1
        # A caption's title may be set apart from its number.
        label, title = items[number - 2 : number] if number > 1 else (table, table)
        is_title = title.kind in ("heading", "paragraph") and len(title.text) < 400
        if is_title and _is_table_caption(label) and len(label.pieces) < 4:
            title.kind, title.pieces, label.kind, label.pieces = "caption", label.pieces + title.pieces, "paragraph", []
        gap_above = (
            _gap(items[number - 1].pieces, table.pieces) if number and _is_table_caption(items[number - 1]) else inf
        )
        gap_below = (
            _gap(items[end - 1].pieces, items[end].pieces) if items[end:] and _is_table_caption(items[end]) else inf
        )
        if gap_below < _NOTE_WITHIN:
            below[number] = end
        above += gap_above < inf and gap_below >= _NOTE_WITHIN
    # Between two tables a caption touches both, so only the first of a run of them tells.
    if sum(not number or not _is_table_caption(items[number - 1]) for number in below) > above:
        for number, end in below.items():
            items.insert(number, items.pop(end))
    return [item for item in items if item.pieces]


def body_size(items: list[Item]) -> float:
    sizes = sorted(item.size for item in items if item.kind == "paragraph" for _ in range(len(item.pieces) // 20))
    return sizes[len(sizes) // 2] if sizes else 0


def _is_note(item: Item, before: Item, table: Item, usual: float) -> bool:
    if item.kind not in ("paragraph", "list_item") or not item.size:
        return False
    is_small = item.size < 0.94 * usual and item.size <= table.size + 0.3
    if _gap(before.pieces, item.pieces) > _NOTE_WITHIN:
        return is_small and item.page == before.pieces[-1].page + 1 and item.size < table.size
    return is_small or bool(_NOTE.match(item.text))


def _with_tables_joined(items: list[Item]) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        if item.kind == "table":
            at = len(kept) - 1
            says_so = at >= 0 and kept[at].kind == "caption" and bool(_CONTINUED.search(kept[at].text))
            at -= says_so
            while at >= 0 and (kept[at].kind == "footnote" or (says_so and kept[at].kind != "table")):
                at -= 1
            if at >= 0 and _carries_on(item, kept[at], says_so):
                _append_rows(kept[at], item)
                del kept[len(kept) - says_so :]
                continue
        kept.append(item)
    return kept


def _header(table: Item, rows: int) -> list[tuple[int, int, str]]:
    return sorted((c.row, c.column, canonical(text_of(c.pieces))) for c in table.cells if c.row < rows and c.pieces)


def _carries_on(item: Item, table: Item, says_so: bool) -> bool:
    if table.kind != "table" or item.page - table.pieces[-1].page not in ((0, 1) if says_so else (1,)):
        return False
    if not item.cells:  # MinerU has moved its rows to the first part
        return True
    # Under other headings it is another table, whatever its caption says.
    repeats = _header(item, table.header_rows) == _header(table, table.header_rows)
    return item.width == table.width and (repeats or not item.header_rows or item.continues)


def _append_rows(table: Item, more: Item) -> None:
    skipped = table.header_rows if _header(more, table.header_rows) == _header(table, table.header_rows) else 0
    shift = max((cell.row + cell.rows for cell in table.cells), default=0) - skipped
    table.cells += [
        Cell(cell.row + shift, cell.column, cell.pieces, cell.rows, cell.columns)
        for cell in more.cells
        if cell.row >= skipped
    ]
    table.pieces += more.pieces
    table.flags = table.flags or more.flags


def _with_paragraphs_joined(items: list[Item]) -> list[Item]:
    kept: list[Item] = []
    for item in items:
        earlier = _unfinished(kept[-_FARTHEST:], item) if item.kind in ("paragraph", "list_item") else None
        if earlier:
            earlier.pieces[-1].text = earlier.pieces[-1].text.rstrip() + LINE_END
            earlier.pieces += item.pieces
        else:
            kept.append(item)
    return kept


def _unfinished(before: list[Item], item: Item) -> Item | None:
    """The paragraph that `item` carries on, past any floats, notes and panels that stand between."""
    text = item.text
    goes_on = text[0].islower() and not MARKER.match(text)
    if item.starts_anew or (item.kind == "list_item" and not text[0].isdigit()):
        return None
    for earlier in reversed(before):
        last = earlier.pieces[-1]
        if item.page - last.page > 4 or (
            earlier.kind == "heading" and earlier.in_panel == item.in_panel and not goes_on
        ):
            return None
        is_alike = (abs(earlier.size - item.size) < 0.4 or not earlier.size * item.size) and earlier.face[
            :6
        ] == item.face[:6]
        if earlier.kind not in ("paragraph", "list_item") or not is_alike or earlier.in_panel != item.in_panel:
            continue
        first, ending = item.pieces[0], text_of(earlier.pieces[-3:])
        margin = min(piece.left for piece in earlier.pieces[-15:] if piece.page == last.page)
        is_cut = item.continues or first.page > last.page or (first.top < last.top and first.left > margin + 100)
        if SENTENCE_END.search(ending) and not (goes_on and _MAY_GO_ON.search(ending)):
            return None
        if item.kind == "list_item":  # "… at Visit" and "2. The next sentence"
            return (
                earlier
                if is_cut and earlier.kind == "paragraph" and ending[-1].isalpha() and len(earlier.text) > 200
                else None
            )
        is_long = len(earlier.text) > 60 or ending.endswith("-")
        return (
            earlier
            if (is_cut and (is_long or goes_on)) or (goes_on and is_long and not SENTENCE_END.search(ending))
            else None
        )
    return None
