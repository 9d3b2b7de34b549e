"""The top of an adverse-event table that a label or a paper prints."""

from briefing.citations import document_kind
from briefing.grouping import grouped
from briefing.scope import Scope
from briefing.sections.adverse_events import EventRow, EventTable
from briefing.sources.literature import label_part
from retrieval.rows import Row

_LISTED = 10


def of_document(scope: Scope, document: Row) -> EventTable | None:
    """Its first table that sets arms side by side; of those on the topic's condition, if any."""
    if not (tables := _tables(scope, document)):
        return None
    block, cells = max(tables, key=lambda table: _is_on_condition(scope, table[0]))
    by_group = grouped(cells, lambda cell: cell["group_id"])
    group_ids = sorted(by_group, key=lambda key: (len(key), key))
    rows_have_grades = len({cell["grade"] for cell in by_group[group_ids[0]]}) > 1
    lines = list(grouped(cells, lambda cell: cell["start_char"]).values())

    def event_row(line: list[Row]) -> EventRow:
        cited = {cell["group_id"]: scope.cite.fact(cell) for cell in reversed(line)}
        grade = line[0]["grade"] if rows_have_grades else None
        return EventRow(line[0]["term"], grade, "listed", [cited.get(key) for key in group_ids])

    caption = scope.cite.caption(block)
    return EventTable(
        name=scope.cite.name(document["doc_id"]),
        doc_id=document["doc_id"],
        caption=caption and scope.cite.block(caption),
        arms=[_heading(by_group[key]) for key in group_ids],
        rows=[event_row(line) for line in lines[:_LISTED]],
        not_shown=len(lines[_LISTED:]),
    )


def _tables(scope: Scope, document: Row) -> list[tuple[Row, list[Row]]]:
    """Each block with its cells. In a label, only those of its adverse reactions."""
    doc_id = document["doc_id"]
    rows = scope.rows("adverse_events", doc_id)
    usable = [row for row in rows if row["arm"] and row["group_id"] and row["cell_text"] and not row["flags"]]
    is_label = document_kind(document) == "label"
    blocks = label_part(scope.cite, doc_id, "adverse") if is_label else scope.cite.blocks(doc_id)
    starts = {block["start_char"] for block in blocks if block["block_type"] == "table"}
    return [
        (block, cells)
        for block, cells in scope.cite.by_block(usable)
        if block["start_char"] in starts and len({cell["arm"] for cell in cells}) > 1
    ]


def _is_on_condition(scope: Scope, table: Row) -> bool:
    return scope.naming.names_all(scope.topic.conditions, table["doc_id"], [scope.cite.caption(table) or table])


def _heading(column: list[Row]) -> str:
    def shared(name: str) -> object:
        values = {cell[name] for cell in column}
        return values.pop() if len(values) == 1 else None

    has_counts = any(cell["affected"] is not None or cell["events"] is not None for cell in column)
    is_bare_percent = not has_counts and not any("%" in cell["cell_text"] for cell in column)
    size = shared("at_risk") and f"N = {shared('at_risk')}"
    return ", ".join(map(str, filter(None, [column[0]["arm"], size, shared("grade"), is_bare_percent and "%"])))
