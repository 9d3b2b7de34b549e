"""Finding each statement of a guideline, with the grade that belongs to it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extraction.recommendations.grades import Grade, grade_alone, grades, scheme_word
from extraction.tables import Table
from schemas.documents import Block, TableCell

_AFTER_GRADE = re.compile(r"(?:[;,|][^()\[\]]{0,60}(?=[)\]]))?[)\].*†‡;\s]*+")
_GRADES_WHAT_FOLLOWS = re.compile(r"(?i)(?:the )?following (?:recommendations?|conclusions?)\b")
_FOR_WHOM = re.compile(r"For (?P<who>.+)[,:] $")  # For ages 18 to 29, Expert Opinion – Grade E
_FEWEST_WORDS = 3
_COLUMNS = re.compile(
    r"(?i)(?:(?P<statement>(?:\w+ )?(?:recommendations?|statements?))|(?P<population>population)"
    r"|(?P<strength>cor|class(?: of recommendation)?|grade|strength(?: of (?:the )?recommendation)?)"
    r"|(?P<certainty>loe|level|certainty|quality|(?:level|quality|certainty) of (?:the )?evidence))(?:\^\w|[*†‡])?"
)
_LONGEST_GRADE_CELL = 40  # characters


class Statement(NamedTuple):
    block: Block
    start: int
    end: int
    grade: Grade | None = None  # its offsets are the document's
    lead_in: Block | None = None
    population: tuple[int, int] | None = None  # where the source sets it apart from the words
    labels: Sequence[str] = ()  # the headers of its table cell, which may name its issuer


def prose_statements(blocks: Sequence[Block], text: str) -> Iterator[Statement]:
    """A block with the list that it opens is one statement, unless the items have grades of their own."""
    index = 0
    leads: list[Block] = []
    heading_grade: Grade | None = None
    while index < len(blocks):
        block, index = blocks[index], index + 1
        leads = [lead for lead in leads if lead.depth < block.depth]
        if _GRADES_WHAT_FOLLOWS.match(block.text) and (own := _grades(block)):
            heading_grade = own[0]
            continue
        if block.block_type != "list_item":
            heading_grade = None
        if block.block_type not in ("paragraph", "list_item") or grade_alone(block.text):
            continue
        last = _end_of_list(blocks, index)
        graded = [item for item in blocks[index:last] if _grades(item) and not grade_alone(item.text)]
        closes_list = graded == [blocks[last - 1]] and last - index > 1 and block.text.endswith(":")
        if graded and not closes_list:
            last = index
        lead_in = leads[-1] if leads else None
        end = blocks[last - 1].end_char
        found = _grades(block) or [grade for item in blocks[index:last] for grade in _grades(item)]
        following = _grades_below(blocks, last)
        if found:
            yield from _cut(Statement(block, block.start_char, end, lead_in=lead_in), found, text)
        elif following:
            for line, grade in following:
                who = _FOR_WHOM.match(line.text, 0, grade.start - line.start_char)
                people = (line.start_char + who.start("who"), line.start_char + who.end("who")) if who else None
                yield Statement(block, block.start_char, line.end_char, grade, lead_in, people)
        elif not graded or closes_list:
            yield Statement(block, block.start_char, end, heading_grade, lead_in)
        if not found:
            leads.append(block)
        index = last


def table_statements(table: Table, text: str) -> Iterator[Statement]:
    """Rows under headers such as "Class | Level | Recommendation", and any other cell that holds prose."""
    roles: dict[str | None, int] = {}
    for index, row in enumerate(table.rows):
        cells = [
            cell for column, cell in enumerate(row) if cell and (cell.row_index, cell.column_index) == (index, column)
        ]
        named = {found.lastgroup: cell.column_index for cell in cells if (found := _COLUMNS.fullmatch(cell.text))}
        if "statement" in named:
            roles = named
            continue
        for cell in cells:
            if cell.is_header or cell.column_index != roles.get("statement", cell.column_index):
                continue
            parts = {
                role: part for role, column in roles.items() if (part := row[column]) and part.text and part is not cell
            }
            labels = [label.text for label in (*table.headers(cell.column_index), row[0]) if label]
            people = (
                (named_people.start_char, named_people.end_char) if (named_people := parts.get("population")) else None
            )
            whole = Statement(table.block, cell.start_char, cell.end_char, None, None, people, labels)
            if grade := _column_grade(parts.get("strength"), parts.get("certainty")):
                yield whole._replace(grade=grade)
            elif inline := [_moved(grade, cell.start_char) for grade in grades(cell.text)]:
                yield from _cut(whole, inline, text)
            elif roles:
                yield whole


def _column_grade(strength: TableCell | None, certainty: TableCell | None) -> Grade | None:
    cells = [cell for cell in (strength, certainty) if cell and len(cell.text) <= _LONGEST_GRADE_CELL]
    if not cells:
        return None
    start, end = min(cell.start_char for cell in cells), max(cell.end_char for cell in cells)
    if len({cell.row_index for cell in cells}) > 1:  # a merged cell from a row above
        start, end = cells[0].start_char, cells[0].end_char
    if len(cells) == 1 and (whole := grade_alone(cells[0].text)) and whole.scheme:
        return _moved(whole, start)
    firm, sure = (scheme_word(cell.text) if cell in cells and cell else None for cell in (strength, certainty))
    return Grade(start, end, None, firm, sure)


def _cut(whole: Statement, found: Sequence[Grade], text: str) -> Iterator[Statement]:
    """Each grade closes the words since the one before. The last also takes the list that the block opens."""
    start = whole.start
    for grade in found:
        closing = _AFTER_GRADE.match(text, grade.end, whole.end)
        after = closing.end() if closing else grade.end
        opens_list = grade is found[-1] and whole.end > whole.block.end_char
        if len(text[start : grade.start].split()) >= _FEWEST_WORDS or (whole.lead_in and start == whole.start):
            end = whole.end if opens_list else start + len(text[start:after].rstrip())
            yield whole._replace(start=start, end=end, grade=grade)
        start = after


def _end_of_list(blocks: Sequence[Block], first: int) -> int:
    opener, last = blocks[first - 1], first
    if opener.block_type == "list_item" or not opener.text.endswith((".", ")", "]")):
        while last < len(blocks) and blocks[last].depth > opener.depth:
            last += 1
    return last


def _grades_below(blocks: Sequence[Block], index: int) -> list[tuple[Block, Grade]]:
    found = []
    while index < len(blocks) and (grade := grade_alone(blocks[index].text)):
        if blocks[index].block_type == "heading" and not {":", ",", ";"} & set(blocks[index].text):
            break  # "Level A" or "Expert Opinion" heads what follows
        found.append((blocks[index], _moved(grade, blocks[index].start_char)))
        index += 1
    return found


def _grades(block: Block) -> list[Grade]:
    return [_moved(grade, block.start_char) for grade in grades(block.text)]


def _moved(grade: Grade, offset: int) -> Grade:
    return grade._replace(start=grade.start + offset, end=grade.end + offset)
