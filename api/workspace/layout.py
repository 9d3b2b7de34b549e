"""A stretch of a document as headings, paragraphs and tables."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from api.workspace.marking import Marker
from api.workspace.tables import Table, table_of, with_headings
from retrieval.rows import Between, Row
from retrieval.snapshot import Snapshot


class Piece(NamedTuple):
    block: Row
    html: Markup | None
    table: Table | None


def blocks_between(snapshot: Snapshot, doc_id: str, start: int, end: int) -> list[Row]:
    return snapshot.rows("blocks", doc_id=doc_id, start_char=Between(None, end - 1), end_char=Between(start + 1))


def marker_over(
    snapshot: Snapshot, blocks: Sequence[Row], spans: Sequence[tuple[int, int]], anchored: bool = False
) -> Marker:
    start, end = blocks[0]["start_char"], blocks[-1]["end_char"]
    return Marker(snapshot.text(blocks[0]["doc_id"], start, end), start, spans, anchored)


def pieces_of(
    snapshot: Snapshot, blocks: Sequence[Row], marker: Marker, spans: Sequence[tuple[int, int]]
) -> list[Piece]:
    """Whole blocks, but of a table only its header and the rows that these spans touch."""
    irregular = {}
    if tables := [block for block in blocks if block["block_type"] == "table"]:
        within = Between(tables[0]["start_char"], tables[-1]["end_char"])
        cells = snapshot.scan("irregular_cells", doc_id=blocks[0]["doc_id"], start_char=within)
        irregular = {cell["start_char"]: cell for cell in cells}
    return [
        Piece(block, None, table_of(block, spans, marker, irregular))
        if block["block_type"] == "table"
        else Piece(block, marker.html(block["start_char"], block["end_char"]), None)
        for block in blocks
    ]


def caption_of(snapshot: Snapshot, table: Row, marked: Sequence[tuple[int, int]] = ()) -> Markup | None:
    """It often says what the numbers count."""
    for caption in snapshot.scan("blocks", doc_id=table["doc_id"], table_id=table["table_id"], block_type="caption"):
        return marker_over(snapshot, [caption], marked).html(caption["start_char"], caption["end_char"])
    return None


def table_around(snapshot: Snapshot, doc_id: str, spans: Sequence[tuple[int, int]]) -> Piece | None:
    """The table in which the first span lies, if it lies in one."""
    blocks = blocks_between(snapshot, doc_id, *spans[0])
    if [block["block_type"] for block in blocks] != ["table"]:
        return None
    marker = marker_over(snapshot, blocks, ())
    return pieces_of(snapshot, blocks, marker, with_headings(blocks[0], spans, marker))[0]
