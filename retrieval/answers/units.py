"""A document cut into what may be an answer: sentences, list items and table rows, each with what frames it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extraction.sentences import split_sentences
from retrieval.answers.headings import run_in_heading, section_name_end
from retrieval.answers.reply import ContextRole, UnitKind
from schemas.documents import CELL_SEPARATOR, Block

LONGEST = 600  # characters; a longer stretch is a list or a table that lost its marks, and is cut again
_LONGEST_ROW = 450
_LONGEST_LEAD = 300
_MOST_HEADER_ROWS = 4
_HEADING_REACH = 5  # sentences; further on, the next heading has often passed unnoticed

_REFERENCE = r"\( ?[0-9]{1,2}(?:\.[0-9]{1,2})?(?: ?, ?[0-9]{1,2}(?:\.[0-9]{1,2})?)* ?\)"  # ( 2.1 , 5.3 )
_LEADING_REFERENCE = re.compile(rf"(?:(?:{_REFERENCE}|\[ ?[Ss]ee [^\[\]]{{0,200}}\]|[.•]) ?)+")
# openFDA drops the marks between a list's items, but an item's cross-reference still shows where it ends.
_ITEM_END = re.compile(
    rf"(?:{_REFERENCE}|\) ?\])(?: ?\.)? (?=[A-Z])|(?<=[a-z0-9)%] \.) (?=[A-Z])|(?<=[CFLg]\.) (?=[A-Z][a-z])"
)
_LAST_RESORTS = tuple(
    re.compile(pattern)
    for pattern in (
        r"[.;•] ",
        r"(?<=[a-z)]) (?=[A-Z][a-z]+(?: [A-Za-z]+){0,3} ?:)",
        r"(?<=[a-z)]) (?=[A-Z][a-z])",
        ", ",
        " ",
    )
)
_LIST_OPENING = re.compile(
    r"[^:]{0,250}\b(?:with|in|of|to|who|for|if|are|is|follow(?:s|ing)[a-z ]{0,60}|includ(?:es?|ing)) ?:"
)
_NEXT_NUMBER = re.compile(r"(?<=[a-z)][:.]) [0-9]{1,2}\.$")  # of the next item in a numbered list
_VALUE = re.compile(r"[<>≤≥−–(-]? ?[0-9.]++(?! ?(?:mg|mcg|g)\b.*\b[Nn] ?=)")
_MARK = re.compile(r"\^[a-z0-9*†‡§¶#]+|[*†‡§¶#]")


class Frame(NamedTuple):
    role: ContextRole
    start: int
    end: int


class Unit(NamedTuple):
    start: int
    end: int
    text: str
    kind: UnitKind
    block: Block
    frames: tuple[Frame, ...] = ()


def units_of(blocks: Sequence[Block]) -> list[Unit]:
    units: list[Unit] = []
    leads: list[Frame | None] = []  # what introduces a list item, for each depth
    headings: dict[str, Frame] = {}  # of the subsections that the parser knows only by number
    for index, block in enumerate(blocks):
        if block.block_type == "table":
            near = [other for other in blocks[max(index - 2, 0) : index + 20] if other.table_id == block.table_id]
            units += _rows(block, near, headings.get(block.path))
            leads = []
        elif block.block_type in ("paragraph", "list_item", "footnote"):
            depth = block.depth if block.block_type == "list_item" else 0
            same_section = bool(units) and units[-1].block.path == block.path
            lead = next(filter(None, reversed(leads[:depth])), None) if same_section else None
            found = list(_prose(block, lead, headings))
            units += found
            introduces = found and (depth or found[-1].text.endswith(":") or not found[-1].text.endswith("."))
            leads = [*leads[:depth], *[None] * (depth - len(leads))]
            leads.append(Frame("lead_in", found[-1].start, found[-1].end) if introduces else None)
    return units


def _prose(block: Block, lead: Frame | None, headings: dict[str, Frame]) -> Iterator[Unit]:
    heading, reach = None, 0
    is_item = block.block_type == "list_item"
    for number, (start, end) in enumerate(_pieces(block)):
        words = block.text[start - block.start_char : end - block.start_char]
        if number == 0:
            skipped = section_name_end(words, block.path)
            start, words = start + skipped, words[skipped:]
        own = run_in_heading(words) if block.section_code else 0
        if own:
            heading, reach = Frame("heading", start, start + own), number + _HEADING_REACH
            if number == 0 and block.path[-1:].isdigit():
                headings[block.path] = heading
        heading = heading if number <= reach else None
        if not re.search(r"[^\W\d]", words):
            continue
        above = dict.fromkeys(frame for frame in (headings.get(block.path), heading) if frame and frame.start < start)
        is_listed = is_item or _is_fragment(words)
        frames = (*above, *([lead] if lead and is_listed else []))
        yield Unit(start, end, words, "list_item" if is_item and not number else "sentence", block, frames)
        if not is_item:
            if opening := _LIST_OPENING.match(words, own):
                lead = Frame("lead_in", start + own, start + opening.end())
            elif own and not _is_fragment(words):
                lead = None


def _is_fragment(words: str) -> bool:
    return not re.search(r"\b(?:is|are|was|were|may|can|should|has|have|must|will)\b", words)


def _pieces(block: Block) -> Iterator[tuple[int, int]]:
    for sentence in split_sentences(block):
        cuts = [0, *(found.end() for found in _ITEM_END.finditer(sentence.text)), len(sentence.text)]
        for start, end in pairwise(cuts):
            if reference := _LEADING_REFERENCE.match(sentence.text, start, end):
                start = reference.end()
            for first, last in _shortened(sentence.text, start, end):
                if words := _NEXT_NUMBER.sub("", sentence.text[first:last].rstrip()):
                    yield sentence.start + first, sentence.start + first + len(words)


def _shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        breaks = (list(pattern.finditer(text, start + LONGEST // 5, start + LONGEST)) for pattern in _LAST_RESORTS)
        cut = next((found[-1].end() for found in breaks if found), start + LONGEST)
        yield start, cut
        start = cut
    yield start, end


def _rows(table: Block, near: Sequence[Block], heading: Frame | None) -> Iterator[Unit]:
    lines = table.text.split("\n")
    starts = [table.start_char]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    header_rows = table.header_rows or unmarked_header_rows(lines)
    frames = [Frame("caption", block.start_char, block.end_char) for block in near if block.block_type == "caption"]
    if heading:
        frames.insert(0, heading)
    if header_rows:
        frames.append(Frame("header", starts[0], starts[min(header_rows, len(lines))] - 1))
    notes = {mark[0]: block for block in near if block.block_type == "footnote" and (mark := _MARK.match(block.text))}
    group: list[Frame] = []
    for line, start in list(zip(lines, starts, strict=False))[header_rows:]:
        cells = line.split(CELL_SEPARATOR)
        filled = [cell for cell in cells if cell.strip(" |")]
        if len(line) > _LONGEST_ROW:
            yield from _long_row(table, cells, start, (*frames, *group))
        elif filled:
            marked = (notes[mark] for mark in dict.fromkeys(_MARK.findall(line)) if mark in notes)
            footnotes = (Frame("footnote", note.start_char, note.end_char) for note in marked)
            is_title = len(filled) == 1 and bool(cells[0]) and len(cells) > 1
            words = line.rstrip(" |")
            yield Unit(
                start,
                start + len(words),
                words,
                "table_row",
                table,
                (*frames, *([] if is_title else group), *footnotes),
            )
            if is_title and len(words) < _LONGEST_LEAD:
                group = [Frame("heading", start, start + len(words))]


def _long_row(table: Block, cells: list[str], start: int, frames: tuple[Frame, ...]) -> Iterator[Unit]:
    """Medication guides and tables of interactions hold whole paragraphs in a cell."""
    for cell in cells:
        if len(cell) < _LONGEST_LEAD // 2 and cell.strip():
            frames = (*frames, Frame("lead_in", start, start + len(cell)))
        else:
            prose = Block("paragraph", table.path, start, start + len(cell), cell, "", table.section_code)
            for unit in _prose(prose, None, {}):
                yield unit._replace(block=table, frames=(*frames, *unit.frames))
        start += len(cell) + len(CELL_SEPARATOR)


def unmarked_header_rows(lines: list[str]) -> int:
    """Where none is marked: those above the first row of values, or else a first row of short names."""
    rows = [line.split(CELL_SEPARATOR) for line in lines[: _MOST_HEADER_ROWS + 1]]
    for index, (label, *others) in enumerate(rows):
        if len(lines[index]) > _LONGEST_ROW:
            return min(index, 1)
        if label and any(_VALUE.match(cell) for cell in others):
            # A row that only names a group of rows is no header.
            return index - (index > 1 and not any(rows[index - 1][1:]))
    return int(len(lines) > 1 and not lines[0].endswith(".") and ":" not in rows[0][0])
