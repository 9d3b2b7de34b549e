"""A label's dosage in unbroken passages. A sentence alone seldom says whose dose it is, or for which disease."""

import re
from collections.abc import Iterator

from msgspec import Struct

from briefing.citations import Statement
from briefing.grouping import firsts
from briefing.layout import Block, Cell, Cite, Fold, Table, note, say
from briefing.scope import Scope
from briefing.sections.safety import verbatim
from briefing.sources.literature import label_part
from retrieval.rows import Row
from schemas.documents import CELL_SEPARATOR

_CHARACTERS = 2200
_TITLE = re.compile(r"(?:\d+\.? )?dosage (?:and|&) administration:? ?", re.IGNORECASE)
_SUBSECTION = re.compile(r"\d+\.\d+ ?[A-Z]")
# openFDA runs a summary's points together. Each ends in a reference such as "( 2.2 , 5.3 )".
_POINT = re.compile(r"\S.*?(?:(?:\( ?2\.\d+|(?<=\. )\( ?2)(?: ?, ?[\d.]+)* ?\)\.?(?= ?[A-Z•])|$)", re.DOTALL)


class LabelDoses(Struct):
    name: str
    passages: list[Statement]  # a table's has `header_rows`
    sentences: list[Statement]  # the rows of `doses` within them
    not_shown: int  # further sentences with a dose


def of_label(scope: Scope, doc_id: str) -> LabelDoses:
    doses = [row for row in scope.rows("doses", doc_id) if not row["flags"]]

    def has_dose(blocks: list[Row]) -> bool:
        return any(is_within(row, blocks) for row in doses)

    def is_on_topic(blocks: list[Row]) -> bool:
        return scope.naming.names_all(scope.topic.conditions, doc_id, blocks)

    parts = list(_parts(scope, doc_id))
    dosed = list(filter(has_dose, parts)) or parts
    chosen = list(filter(is_on_topic, dosed)) or dosed
    # What stands before a label's numbered subsections is its own summary of them.
    is_summary = parts and chosen[0] is parts[0] and not _SUBSECTION.match(scope.cite.block(parts[0][0])["quote"])
    blocks = chosen[0] if is_summary else [block for part in chosen for block in part]
    passages = list(_passages(scope, blocks))
    sentences = firsts(doses, lambda row: row["start_char"])
    shown = [scope.cite.fact(row) for row in sentences if is_within(row, passages)]
    return LabelDoses(scope.cite.name(doc_id), passages, shown, len(sentences) - len(shown))


def is_within(dose: Row, spans: list[Row]) -> bool:
    return any(span["start_char"] <= dose["amount_text_start"] < span["end_char"] for span in spans)


def _parts(scope: Scope, doc_id: str) -> Iterator[list[Row]]:
    """What stands before the first numbered subsection, and then each of those."""
    part: list[Row] = []
    for block in scope.cite.readable(label_part(scope.cite, doc_id, "dosage")):
        said = scope.cite.block(block)["quote"]
        if part and block["block_type"] != "table" and _SUBSECTION.match(said):
            yield part
            part = []
        if not _TITLE.fullmatch(said):
            part.append(block)
    yield from filter(None, [part])


def _passages(scope: Scope, blocks: list[Row]) -> Iterator[Statement]:
    room = _CHARACTERS
    for block in blocks:
        for passage in _pieces(scope, block):
            # Until half of the room is used, a long one is shown whole.
            if len(passage["quote"]) > room and room < _CHARACTERS / 2:
                return
            room -= len(passage["quote"])
            yield passage


def _pieces(scope: Scope, block: Row) -> Iterator[Statement]:
    if block["block_type"] == "table":
        yield scope.cite.block(block, header_rows=scope.cite.header_rows(block))
        return
    text, start, end = scope.cite.text(block["doc_id"]), block["start_char"], block["end_char"]
    title = _TITLE.match(text, start, end)
    for point in _POINT.finditer(text, title.end() if title else start, end):
        stop = point.end()
        if len(point[0]) > _CHARACTERS:
            stop = text.rfind(". ", point.start(), point.start() + _CHARACTERS) + 1 or stop
        yield scope.cite.span(block["doc_id"], point.start(), stop, is_cut=stop < point.end())


def lay_out(label: LabelDoses, is_open: bool) -> Fold:
    blocks: list[Block] = [
        _table(label.name, each) if "header_rows" in each else say(verbatim(each)) for each in label.passages
    ]
    blocks.append(note("Read the whole label for adjustments and other uses."))
    return Fold(label.name, blocks, is_open=is_open)


def _table(name: str, table: Statement) -> Table:
    lines = [line.split(CELL_SEPARATOR) for line in table["quote"].split("\n")]
    width = max(map(len, lines))
    lines = [cells + [""] * (width - len(cells)) for cells in lines]
    columns = lines.pop(0) if table["header_rows"] and lines[1:] else [""] * width
    rows: list[list[Cell]] = [[[Cite(cell, table)] if cell.strip() else [] for cell in cells] for cells in lines]
    return Table(f"Dosage, {name}", columns, rows)
