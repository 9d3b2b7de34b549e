"""Finds the criteria in a document, with their kind and their place in a nested list."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import NamedTuple

from extraction.eligibility.headings import ends_criteria, heading_kind, is_lead_in, line_heading, stated_kind
from extraction.eligibility.lines import Line, lines, listed_parts, mentions_criteria
from extraction.reading import Reading
from schemas.documents import PATH_SEPARATOR, Block
from schemas.eligibility import Kind


class Item(NamedTuple):
    line: Line
    kind: Kind | None  # None where no heading says
    heading: str | None


_ELIGIBILITY = re.compile(r"(?i)(?P<not>in)?eligibility (?:criteria|requirements)$")
_CHANGES = re.compile(r"(?i)amendment|changes|revision|version history")
_SUMMARY = re.compile(r"(?i)synopsis|summary|schema|appendi|checklist|sub-?study")


def items(reading: Reading) -> Iterator[Item]:
    if reading.document.source == "ctgov":
        yield from _registered(reading)
    elif reading.document.is_protocol:
        yield from _of_the_protocol(list(_published(reading)))
    elif mentions_criteria(reading.document.text):
        yield from _published(reading)


def _of_the_protocol(found: list[Item]) -> list[Item]:
    """A protocol has its criteria again in its synopsis, and old ones in its amendments. One chapter is the rule."""
    chapters: dict[str, list[Item]] = defaultdict(list)
    for item in found:
        titles = item.line.block.path.split(PATH_SEPARATOR)
        # Inclusion and exclusion criteria may be two chapters side by side.
        chapters["" if heading_kind(titles[0]) else titles[0]].append(item)

    def standing(chapter: list[Item]) -> tuple[bool, bool, bool, int]:
        path = chapter[0].line.block.path
        has_both = len({item.kind for item in chapter}) > 1
        return not _CHANGES.search(path), has_both, not _SUMMARY.search(path), len(chapter)

    return max(chapters.values(), key=standing, default=[])


def _registered(reading: Reading) -> Iterator[Item]:
    kind: Kind | None = None
    heading = None
    for block in reading.blocks:
        if not block.locator.endswith("/eligibilityCriteria"):
            continue
        for line in lines(block):
            named = heading_kind(line.text) if block.block_type == "heading" else line_heading(line.text)
            if named and (named != kind or line.level[0] == 0 or not line.style):
                kind, heading = named, line.text.rstrip(": ")
            elif block.block_type != "heading" and not is_lead_in(line):
                yield Item(line, kind, heading)


def _published(reading: Reading) -> Iterator[Item]:
    """A section's heading holds for the section; a heading that is only a line, until something else begins."""
    path, heading, in_list = None, None, False
    kind: Kind | None = None
    section_kind: Kind | None = None
    for block in reading.blocks:
        if block.path != path or block.block_type == "heading":
            path, in_list = block.path, False
            titles = (title for title in reversed(path.split(PATH_SEPARATOR)) if heading_kind(title))
            heading = next(titles, None) if mentions_criteria(path) else None
            kind = section_kind = heading_kind(heading) if heading else None
            if not kind and reading.document.is_protocol and (named_so := _ELIGIBILITY.search(path)):
                kind, heading = "exclusion" if named_so["not"] else "inclusion", named_so[0]
        if block.block_type == "title" and (named := line_heading(block.text)):
            kind, heading = named, block.text.rstrip(": ")
        if block.block_type not in ("paragraph", "list_item") or not (kind or _may_state_criteria(block)):
            continue
        if block.block_type == "paragraph" and reading.document.is_paper:
            opened = yield from _prose(reading, block, section_kind, heading)
            kind = opened or section_kind
            continue
        for line in lines(block):
            if named := line_heading(line.text):
                kind, heading, in_list = named, line.text.rstrip(": "), False
            elif not section_kind and ends_criteria(line, in_list):
                kind = None
            elif kind and not is_lead_in(line):
                in_list = block.block_type == "list_item"
                yield Item(line, kind, heading)


def _may_state_criteria(block: Block) -> bool:
    return mentions_criteria(block.text) or "criteria" in block.path.lower()


def _prose(
    reading: Reading, block: Block, kind: Kind | None, heading: str | None
) -> Generator[Item, None, Kind | None]:
    """Returns the kind of the list that the paragraph's last words announce."""
    if named := line_heading(block.text):
        return named
    opened = None
    under_heading = kind is not None or mentions_criteria(block.path.replace("onclusion", ""))
    for sentence in reading.sentences(block):
        stated, start = stated_kind(sentence.text, under_heading) or (opened or kind, 0)
        if not stated:
            continue
        # A sentence splitter takes "1. Adults. 2. Consent." for several.
        opened = stated if sentence.text.endswith(":") or len(sentence.text) - start <= len("1.") else None
        if not opened:
            for line in listed_parts(block, sentence.start + start, sentence.end):
                yield Item(line, stated, heading)
            opened = stated if sentence.text.endswith((",", ";", " and")) else None  # and "(a) adults, (b) …"
    return opened
