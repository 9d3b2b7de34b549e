"""A document's units, ready to be matched and quoted."""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from retrieval.access import Access
from retrieval.answers.reply import Answer, Context
from retrieval.answers.units import Frame, Unit, units_of
from retrieval.answers.vocabulary import sections, stems
from retrieval.rows import Row, SnapshotRows
from schemas.documents import PATH_SEPARATOR, Block

_BLOCK_COLUMNS = (
    "block_type",
    "path",
    "start_char",
    "end_char",
    "locator",
    "section_code",
    "depth",
    "table_id",
    "header_rows",
    "page",
)
_MOST_ITEMS = 20
_LEAD = 500  # characters around a span, for its caption, lead-in and footnotes


class Passage(NamedTuple):
    unit: Unit
    lower: str
    stems: str
    frame_lower: str  # of its headings, lead-in, caption and header
    frame_stems: str
    section: str | None
    place: int  # among its section's


class Reading(NamedTuple):
    document: Row
    text: str
    passages: Sequence[Passage]

    def around(self, start: int, end: int) -> Unit | None:
        """A fact's own span, framed as the unit that it begins in."""
        unit = next((found.unit for found in self.passages if start < found.unit.end and found.unit.start < end), None)
        return unit and unit._replace(start=start, end=end, text=self.text[start:end])

    def answer(self, unit: Unit) -> Answer:
        items = [
            Frame("item", other.start, other.end)
            for other in (passage.unit for passage in self.passages if unit.text.endswith(":"))
            if any(frame.role == "lead_in" and frame.end == unit.end for frame in other.frames)
        ]
        frames = (*unit.frames, *items[:_MOST_ITEMS])
        document = self.document
        return Answer(
            doc_id=document["doc_id"],
            source_id=document["source_id"],
            path=unit.block.path,
            start_char=unit.start,
            end_char=unit.end,
            quote=self.text[unit.start : unit.end],
            kind=unit.kind,
            title=document["title"],
            url=document["url"],
            year=document["year"],
            page=unit.block.page,
            context=[Context(role, start, end, self.text[start:end]) for role, start, end in frames],
        )


def fullest(documents: Sequence[Row]) -> list[Row]:
    """One document of each work, retracted if any of them is."""
    retracted = {document["work_id"] for document in documents if document["retracted"]}
    works = {document["work_id"]: document for document in sorted(documents, key=itemgetter("characters"))}
    return [document | {"retracted": work in retracted} for work, document in works.items()]


def read_document(
    snapshot: SnapshotRows, document: Row, access: Access, start: int = 0, end: int | None = None
) -> Reading:
    """The blocks that touch the span, as far as the caller may read."""
    readable = access.readable_end(document)
    text = snapshot.text(document["doc_id"])[:readable]
    blocks = tuple(
        tuple(row[column] for column in _BLOCK_COLUMNS)
        for row in snapshot.scan("blocks", doc_id=document["doc_id"])
        if row["end_char"] <= readable
        if start - _LEAD <= row["end_char"] and row["start_char"] <= (end or readable) + _LEAD
    )
    return Reading(document, text, _passages(text, blocks))


@lru_cache(32)  # by content, so that it holds no snapshot open and outlives none
def _passages(text: str, rows: tuple[tuple[Any, ...], ...]) -> list[Passage]:
    fields = (dict(zip(_BLOCK_COLUMNS, row, strict=True)) for row in rows)
    blocks = [Block(text=text[field["start_char"] : field["end_char"]], **field) for field in fields]
    passages = []
    places: dict[str | None, int] = {}
    framing: dict[str, tuple[str, str]] = {}
    for unit in units_of(blocks):
        quoted = (text[start:end] for role, start, end in unit.frames if role != "footnote")
        frame = " ; ".join([*unit.block.path.split(PATH_SEPARATOR)[1:], *quoted])
        if frame not in framing:
            framing[frame] = frame.lower(), stems(frame)
        section = sections().get(unit.block.section_code or "")
        places[section] = places.get(section, -1) + 1
        passages.append(Passage(unit, unit.text.lower(), stems(unit.text), *framing[frame], section, places[section]))
    return passages
