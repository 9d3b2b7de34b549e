"""Gives openFDA's flat sections back their structure.

A section is one string that also holds the words of its tables and subsections, which other fields repeat. Each is
put in its place once: left in the prose, a table would be a run of numbers that belong to nothing.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from extraction.building.builder import DocumentBuilder
from extraction.canonical import raise_text
from extraction.xml_parser import Element
from jobs.parse.markup import MarkupReader

_MIN_NESTED = 30  # characters; a shorter text, such as "None.", can recur by chance
_DEEPEST = 50  # copies of one text nest in each other, and are then added by recursion
_SECTION_NUMBER = re.compile(r"([0-9]{1,2})\.? [A-Z]")
_BULLET = re.compile(r"(?:^| )[•●▪■◦] ?")
# openFDA flattens a superscript, with or without spaces: "100 x 10 9 /L", "100 x 109/L", "mg/m 2".
_POWER_OF_TEN = re.compile(
    r"(?P<times>[x×X] ?10)"
    r"(?: (?P<spaced>[0-9]{1,2})(?: (?=/)|(?=/| (?:cells|copies|per|IU|[CP]FU|vg)\b))|(?P<fused>3|6|9|12) ?(?=/))"
)
_SQUARE_METRE = re.compile(r"(?:(?<=/m)|(?<=1\.73 m)|(?<=1\.73m)) 2(?![0-9]|[.,][0-9])")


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
            _add(builder, part, nested, part.title)


class _Holder:
    """A section's text, searched without its spaces: openFDA does not space a table the same way in both fields."""

    def __init__(self, text: str, depth: int) -> None:
        self._text, self.depth = text, depth
        self._squeezed = text.replace(" ", "")
        self.nested: list[_Nested] = []

    def take(self, part: Part, squeezed: str) -> bool:
        """Gives the part the first place that has its words and is still free."""
        at = self._squeezed.find(squeezed)
        while at >= 0:
            start, end = self._spaced(at), self._spaced(at + len(squeezed) - 1) + 1
            if (other := next((held for held in self.nested if start < held.end and held.start < end), None)) is None:
                self.nested.append(_Nested(start, end, part))
                return True
            at = self._squeezed.find(squeezed, other.end - self._text.count(" ", 0, other.end))
        return False

    def _spaced(self, index: int) -> int:
        return index + bisect_right(self._word_ends, index)

    @cached_property
    def _word_ends(self) -> list[int]:
        return list(accumulate(map(len, self._text.split(" "))))


def _nest(parts: list[Part]) -> tuple[dict[str, list[_Nested]], set[str]]:
    """Finds for each part the shortest other that contains it. Longer parts are placed first."""
    holders: dict[str, _Holder] = {}
    placed: set[str] = set()
    placed_tables: set[str] = set()
    squeezed = {part.locator: part.text.replace(" ", "") for part in parts}
    for part in sorted(parts, key=lambda part: (-len(squeezed[part.locator]), part.is_table)):
        words = squeezed[part.locator]
        can_nest = len(words) >= (1 if part.is_table else _MIN_NESTED)
        shallow = (holder for holder in reversed(holders.values()) if can_nest and holder.depth < _DEEPEST)
        taken = next((holder for holder in shallow if holder.take(part, words)), None)
        # openFDA lists a subsection's table under the section as well.
        if taken or (part.is_table and words in placed_tables):
            placed.add(part.locator)
        if not part.is_table:
            holders[part.locator] = _Holder(part.text, taken.depth + 1 if taken else 0)
        elif words:
            placed_tables.add(words)
    return {locator: holder.nested for locator, holder in holders.items()}, placed


def _add(builder: DocumentBuilder, part: Part, nested: dict[str, list[_Nested]], title: str | None) -> None:
    with builder.section(title, part.locator, part.code if title else None, heading=False):
        if part.is_table:
            _add_table(builder, part)
            return
        inner = sorted(nested[part.locator], key=lambda inner: inner.start)
        for number, start, end in _numbered_subsections(part.text, inner):
            with builder.section(number, part.locator, heading=False):
                for held in (held for held in inner if start <= held.start < end):
                    _add_prose(builder, part.text[start : held.start], part.locator)
                    is_subsection = not held.part.is_table and held.part.title != part.title
                    _add(builder, held.part, nested, held.part.title if is_subsection else None)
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
    text = _POWER_OF_TEN.sub(lambda found: found["times"] + raise_text(found["spaced"] or found["fused"]), text)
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
