"""Finds what is printed at the top or foot of page after page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jobs.pdf.layout import caption_kind

_MARGIN = 0.14  # of the page's height
_FEWEST_PAGES = 3
_MOST_PARTS = 3  # left, centre and right
_LEAST_SHARE = 0.3  # of the pages between its first and its last; left and right pages often differ
_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(r"(?i)page \d+(?: of \d+)?|[ivx]{1,5}|- ?\d+ ?-")


class Printed(NamedTuple):
    page: int
    text: str
    top: float  # as fractions of the page
    bottom: float


def running_heads(pages: Sequence[Sequence[Printed]]) -> set[Printed]:
    """They are peeled from the edge inwards, so that a repeated cell or phrase of the body is never taken."""
    edges = [edge for page in pages for edge in _edges(page)]
    seen: dict[tuple[bool, str], set[int]] = defaultdict(set)
    for edge in edges:
        for line in filter(_is_in_margin, edge):
            for key in _keys(line):
                seen[key].add(line.page)
    fewest = 2 if len(pages) <= 2 * _FEWEST_PAGES else _FEWEST_PAGES
    repeated = {key for key, on in seen.items() if len(on) >= max(fewest, _LEAST_SHARE * (max(on) - min(on) + 1))}
    return {line for edge in edges for line in _peeled(edge, repeated)}


def _edges(page: Sequence[Printed]) -> tuple[list[Printed], list[Printed]]:
    return sorted(page, key=lambda line: line.top), sorted(page, key=lambda line: -line.bottom)


def _is_in_margin(line: Printed) -> bool:
    return line.bottom < _MARGIN or line.top > 1 - _MARGIN


def _keys(line: Printed) -> Iterator[tuple[bool, str]]:
    """The text itself, and the text with any one number taken as a page number."""
    at_top, text = line.top < 0.5, line.text
    yield at_top, text
    for found in list(_NUMBER.finditer(text))[:12]:
        yield at_top, f"{text[: found.start()]}\0{int(found[0]) - line.page}\0{text[found.end() :]}"


def _peeled(edge: list[Printed], repeated: set[tuple[bool, str]]) -> list[Printed]:
    def is_head(line: Printed) -> bool:
        recurs = _PAGE_NUMBER.fullmatch(line.text) or not repeated.isdisjoint(_keys(line))
        return bool(recurs) and _is_in_margin(line) and not caption_kind(line.text)

    def row_of(line: Printed) -> list[Printed]:
        return [other for other in edge if _distance(line, other) < 0]

    def is_in_table(line: Printed) -> bool:
        """A table's header recurs too, under the running head."""
        return len(row := row_of(line)) >= _MOST_PARTS and edge[0] not in row

    body = next((line for line in edge if not is_head(line) or is_in_table(line)), None)
    if body is None:
        return [line for line in edge if _is_in_margin(line)]
    peeled, beside = edge[: edge.index(body)], row_of(body)
    is_outermost = edge[0] in beside and len(beside) <= _MOST_PARTS and all(map(_is_in_margin, beside))
    if is_outermost and any(is_head(line) and len(line.text) > 8 for line in beside):
        return list(filter(is_head, beside))  # a head that shares its line with a chapter's name
    # What is set as close to the body as its own lines are belongs to it.
    while peeled and _distance(peeled[-1], body) < 0.45 * min(body.bottom - body.top, 0.015):
        body = peeled.pop()
    return peeled


def _distance(one: Printed, other: Printed) -> float:
    return max(one.top - other.bottom, other.top - one.bottom)
