"""A PDF's quote on its page. The boxes come from the snapshot, and the page from the raw store.

No licence is checked here. A page shows all its text, so the caller must be free to show that.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from extraction.isolation import run_apart
from retrieval.page_drawing import Box as Box
from retrieval.page_drawing import Drawing
from retrieval.page_drawing import PageImage as PageImage
from retrieval.rows import Between, SnapshotRows
from schemas.documents import PrintedLine
from schemas.errors import BadInputError, MedkgError
from schemas.home import Home
from schemas.ledger import RawRecord

_CONTEXT = 0.05  # of the page's height, above and below a quote
_LINES = msgspec.json.Decoder(list[PrintedLine])


class PageUnavailableError(MedkgError):
    """The document is no PDF, has no such page, or is no longer stored."""


class PageSpan(NamedTuple):
    page: int  # physical, from 1
    boxes: list[Box]  # one for each printed line, from the quote's first word to its last


class Excerpt(NamedTuple):
    page: int
    image: PageImage
    boxes: list[Box]  # as fractions of the image


def page_spans(snapshot: SnapshotRows, doc_id: str, start: int, end: int) -> list[PageSpan]:
    """Empty for a document that is no PDF."""
    if not doc_id.startswith("pdf:"):
        return []
    pages: dict[int, dict[Box, None]] = defaultdict(dict)
    for block in snapshot.rows("blocks", doc_id=doc_id, start_char=Between(None, end - 1), end_char=Between(start + 1)):
        low, high = start - block["start_char"], end - block["start_char"]
        for line in _LINES.decode(block.get("boxes") or "[]"):
            if line.start < high and low < line.end:
                pages[line.page][_part(line, low - line.start, high - line.start)] = None
    return [PageSpan(page, list(boxes)) for page, boxes in sorted(pages.items())]


def page_image(
    home: Home, snapshot: SnapshotRows, doc_id: str, page: int, width: int = 1000, crop: Box | None = None
) -> PageImage:
    return _drawn(home, snapshot, doc_id, [(page, crop or Box(0, 0, 1, 1))], width)[0]


def excerpts_of(
    home: Home, snapshot: SnapshotRows, doc_id: str, quotes: Sequence[tuple[int, int]], width: int
) -> list[list[Excerpt]]:
    """For each quote and each of its pages, the strip that holds it. The file is read once."""
    places = [[(span, _strip(span.boxes)) for span in page_spans(snapshot, doc_id, *quote)] for quote in quotes]
    wanted = [(span.page, crop) for own in places for span, crop in own]
    images = iter(_drawn(home, snapshot, doc_id, wanted, width) if wanted else ())
    return [
        [Excerpt(span.page, next(images), [_within(box, crop) for box in span.boxes]) for span, crop in own]
        for own in places
    ]


def _strip(boxes: list[Box]) -> Box:
    return Box(0, max(0, min(b.top for b in boxes) - _CONTEXT), 1, min(1, max(b.bottom for b in boxes) + _CONTEXT))


def _part(line: PrintedLine, start: int, end: int) -> Box:
    offsets, edges = [0, *line.words[::2]], [line.left, *line.words[1::2], line.right]
    left, right = edges[bisect_right(offsets, max(start, 0)) - 1], edges[bisect_left(offsets, end)]
    return Box(left / 1000, line.top / 1000, right / 1000, line.bottom / 1000)


def _within(box: Box, crop: Box) -> Box:
    height = crop.bottom - crop.top
    return box._replace(top=round((box.top - crop.top) / height, 4), bottom=round((box.bottom - crop.top) / height, 4))


def _drawn(
    home: Home, snapshot: SnapshotRows, doc_id: str, parts: list[tuple[int, Box]], width: int
) -> list[PageImage]:
    from lakehouse.store import Lakehouse

    versions = [row["version_id"] for row in snapshot.rows("documents", doc_id=doc_id) if row["source"] == "pdf"]
    stored = Lakehouse(home.lakehouse_uri).scan(RawRecord, version_id=versions).head(1) if versions else None
    if not stored:
        raise PageUnavailableError(f"{doc_id} is not a stored PDF")
    try:
        drawing = Drawing(stored["content"][0].as_py(), parts, width)
        return run_apart(Drawing.__module__, drawing, list[PageImage], home.settings.pdf)
    except BadInputError as error:
        raise PageUnavailableError(f"{doc_id}: {error}") from error
