"""Cuts a block into the lines that are criteria or headings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from schemas.documents import Block


class Line(NamedTuple):
    block: Block
    start: int
    text: str  # without its number or bullet
    style: str  # of the marker that it had: "1", "1.1", "a" or ""

    @property
    def level(self) -> tuple[int, bool]:
        """Lettered items are often typed without an indent."""
        return self.block.depth, self.style in ("a", "1.1")


_MARKER = re.compile(
    r"(?:[•●▪·*◦○]+ ?|-(?=[^\d.]) ?|o (?=[A-Z]))?"
    r"(?:(?P<dotted>\d{1,2}(?:\.\d{1,2}){2,4}\.? |\d{1,2}\.\d{1,2}(?:\. |\.? (?=[A-Z][a-z]{3})))"
    r"|(?P<number>\(?\d{1,3}(?:\)\.? ?|\.(?: |(?=[A-Za-z]))))"
    r"|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)] |\(?[A-H]\) ))?"
)
# Markdown joins lines, so a heading may stand in the middle of a block.
_INLINE_HEADING = re.compile(
    r"(?:(?:Key|Main|Major|Non)[ -](?i:in|ex)|In|Ex|IN|EX|^(?i:(?:key |main )?(?:in|ex)))"
    r"(?i:clusions?(?: criteri(?:a|on))?) ?[:：]"
)
_UNFINISHED = re.compile(r"(?:[(<>≤≥=/-]|\b(?:of|the|an?|to|with|in|for|by|than|as|at|from|within|least))$")
_WRAPPED_WIDTH = 60  # a shorter line was not broken to fit a page
_ENUMERATOR = re.compile(r"(?:^|(?<= ))(?:\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|\d{1,2}\.(?= )) ?|[();]")
_EDGES = re.compile(r"[ ,;:]*(?:(?:and|or) )?")
_CLOSING = re.compile(r"[ ,;]{0,3}(?: (?:and|or|and/or))?[ ,;]{0,3}$")


def mentions_criteria(text: str) -> bool:
    return "clusion" in text or "CLUSION" in text


def lines(block: Block) -> Iterator[Line]:
    text = block.text
    cuts = {0, len(text)}
    if "\n" in text:
        start = 0
        for above, below in pairwise(text.split("\n")):
            start += len(above) + 1
            if _begins_anew(above, below, block.block_type == "list_item"):
                cuts.add(start)
    if block.block_type != "heading" and mentions_criteria(text):
        for found in _INLINE_HEADING.finditer(text):
            # "Part 1 Exclusion Criteria:" is one heading.
            is_whole_line = (
                found.end() == len(text)
                and block.block_type == "paragraph"
                and found.start() < _WRAPPED_WIDTH
                and ":" not in text[:-1]
            )
            if not is_whole_line and not text.endswith(("/", "and ", "or "), 0, found.start()):
                cuts.update(found.span())
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end].strip()
        marker = _MARKER.match(piece)
        assert marker  # every part of it is optional
        if words := piece[marker.end() :].lstrip():
            style = "1.1" if marker["dotted"] else "1" if marker["number"] else "a" if marker["letter"] else ""
            yield Line(block, block.start_char + start + len(text[start:end].rstrip()) - len(words), words, style)


def _begins_anew(above: str, below: str, in_item: bool) -> bool:
    marker = _MARKER.match(below)
    if (marker and marker.end()) or any(_is_title(line) for line in (above, below)):
        return True
    if in_item or _UNFINISHED.search(above[-10:]):
        return False
    return (
        len(above) < _WRAPPED_WIDTH or above.endswith((".", ";", ":")) or not (below[:1].islower() or below[:1] == "(")
    )


def _is_title(line: str) -> bool:
    return len(line) < _WRAPPED_WIDTH and line[:1].isupper() and (line.endswith(":") or "clusion" in line.lower())


def listed_parts(block: Block, start: int, end: int) -> Iterator[Line]:
    """A sentence's criteria, which semicolons or (1), (2) set apart. Commas do not: they also list examples."""
    text = block.text[start - block.start_char : end - block.start_char]
    spans, begin, depth = [], 0, 0
    for found in _ENUMERATOR.finditer(text):
        if found[0] in "()":
            depth = depth + 1 if found[0] == "(" else max(0, depth - 1)
        elif not depth:
            spans.append((begin, found.start()))
            begin = found.end()
        elif "(" not in found[0] and ")" in found[0]:  # (grade 2)
            depth -= 1
    for first, last in [*spans, (begin, len(text))]:
        opening = _EDGES.match(text, first, last)
        closing = _CLOSING.search(text, max(first, last - len(", and/or, ")), last)
        assert opening and closing  # both match the empty string
        if len(words := text[opening.end() : closing.start()]) > len("and") and not words.endswith(":"):
            yield Line(block, start + opening.end(), words, "")
