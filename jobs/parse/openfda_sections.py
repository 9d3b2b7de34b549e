"""Gives openFDA's flat sections back their structure.

A section is one string that also holds the words of its tables and subsections, which other fields repeat. Each is
put in its place once: left in the prose, a table would be a run of numbers that belong to nothing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs.parse.builder import DocumentBuilder
from jobs.parse.markup import MarkupReader
from jobs.xml_parser import Element

_MIN_NESTED = 30  # characters; a shorter text, such as "None.", can recur by chance
_SECTION_NUMBER = re.compile(r"([0-9]{1,2})\.? [A-Z]")
_BULLET = re.compile(r"(?:^| )[•●▪■◦] ?")
# openFDA sets a superscript off with spaces, as in "100 x 10 9 /L" and "mg/m 2".
_POWER_OF_TEN = re.compile(r"(?<=[x×X] 10) ([0-9]{1,2})(?: (?=/)|(?= [A-Za-z/]))|(?<=[x×]10) ([0-9]{1,2}) (?=/)")
_SQUARE_METRE = re.compile(r"(?:(?<=/m)|(?<=1\.73 m)|(?<=1\.73m)) 2(?![0-9]|[.,][0-9])")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Part(NamedTuple):
    locator: str
    title: str
    code: str | None
    text: str
    table: Element | None = None
    is_table: bool = False


class _Nested(NamedTuple):
    start: int
    end: int
    part: Part


def add_parts(builder: DocumentBuilder, parts: list[Part]) -> None:
    nested, placed = _nest(parts)
    for part in parts:
        if part.locator not in placed:
            _add(builder, part, nested, is_top=True)


def _nest(parts: list[Part]) -> tuple[dict[str, list[_Nested]], set[str]]:
    """Finds for each part the shortest other that contains it. Longer parts are placed first."""
    nested: dict[str, list[_Nested]] = {part.locator: [] for part in parts}
    placed: set[str] = set()
    holders: list[Part] = []
    for part in sorted(parts, key=lambda part: (-len(part.text), part.is_table)):
        if len(part.text) >= _MIN_NESTED or (part.is_table and part.text):
            for holder in reversed(holders):
                if (start := _free_place(holder.text, part.text, nested[holder.locator])) is not None:
                    nested[holder.locator].append(_Nested(start, start + len(part.text), part))
                    placed.add(part.locator)
                    break
            else:
                # openFDA lists a subsection's table under the section as well.
                if part.is_table and any(other.is_table and other.text == part.text for other in _all(nested)):
                    placed.add(part.locator)
        if not part.is_table:
            holders.append(part)
    return nested, placed


def _all(nested: dict[str, list[_Nested]]) -> Iterator[Part]:
    return (inner.part for held in nested.values() for inner in held)


def _free_place(text: str, wanted: str, taken: list[_Nested]) -> int | None:
    start = text.find(wanted)
    while start >= 0:
        if not any(start < other.end and other.start < start + len(wanted) for other in taken):
            return start
        start = text.find(wanted, start + 1)
    return None


def _add(builder: DocumentBuilder, part: Part, nested: dict[str, list[_Nested]], is_top: bool) -> None:
    title = part.title if is_top or not part.is_table else None
    with builder.section(title, part.locator, part.code if title else None, heading=False):
        if part.is_table:
            _add_table(builder, part)
            return
        inner = sorted(nested[part.locator], key=lambda inner: inner.start)
        for number, start, end in _numbered_subsections(part.text, inner):
            with builder.section(number, part.locator, heading=False):
                for held in (held for held in inner if start <= held.start < end):
                    _add_prose(builder, part.text[start : held.start], part.locator)
                    _add(builder, held.part, nested, is_top=False)
                    start = held.end
                _add_prose(builder, part.text[start:end], part.locator)


def _numbered_subsections(text: str, inner: list[_Nested]) -> Iterator[tuple[str | None, int, int]]:
    """Section 6 is cut at `6.1 Clinical…`, then `6.2 Post…`. Where a heading ends is lost, so its number names it."""
    name, start, last = None, 0, 0
    if section := _SECTION_NUMBER.match(text):
        for found in re.finditer(
            rf"(?<= )(?<![(,;] )(?<!Table )(?<!Figure ){section[1]}\.([0-9]{{1,2}})(?= [A-Z][A-Za-z])", text
        ):
            at = found.start()
            if last < int(found[1]) <= last + 3 and not any(held.start < at < held.end for held in inner):
                yield name, start, at
                named_by_field = any(held.start == at and not held.part.is_table for held in inner)
                name, start, last = None if named_by_field else found[0], at, int(found[1])
    yield name, start, len(text)


def _add_prose(builder: DocumentBuilder, text: str, locator: str) -> None:
    text = _POWER_OF_TEN.sub(lambda found: (found[1] or found[2]).translate(_RAISED), text) if "10 " in text else text
    lead, *items = _BULLET.split(_SQUARE_METRE.sub("²", text) if "m 2" in text else text)
    builder.add("paragraph", lead.strip(), locator)
    for item in items:
        builder.add("list_item", item.strip(), locator, depth=1)


def _add_table(builder: DocumentBuilder, part: Part) -> None:
    if part.table is None:
        builder.flag("unread_table")
        return
    first = len(builder.blocks)
    markup = MarkupReader(builder, {})
    markup.mark_footnotes(part.table)
    markup.read(part.table)
    for block in builder.blocks[first:]:
        block.locator = part.locator
