"""A study's results by outcome: each estimate as the briefings word it, and each arm's values in the source's table."""

from collections import Counter, defaultdict
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from api.operations.fact_rows import FactSieve
from api.operations.operation import Reader
from api.operations.studies import outcome_rank
from api.workspace.layout import Piece, blocks_between, caption_of, table_around
from api.workspace.neighbours import one_of_each_work
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.documents import is_registry_record, registry_record

_OUTCOMES = 40  # of a document; the rest are counted, and left to the document's own page
_EFFECTS = 12  # of an outcome
_TABLE_CHARACTERS = 3000
_EVENTS = 8


class Estimate(NamedTuple):
    """Rules read a paper's estimates, so these are shown with their sentence, or with their row and its caption."""

    row: Row
    table: Piece | None = None
    caption: Markup | None = None


class Outcome(NamedTuple):
    first: Row  # of its facts
    effects: list[Estimate]
    more_effects: int
    values: Piece | None
    doubts: list[Row]  # one of the arms' values for each set of flags


class Account(NamedTuple):
    """What one document reports."""

    document: Row
    outcomes: list[Outcome]  # the primary first, and else in the document's order
    more: int


class EventTable(NamedTuple):
    caption: Markup | None
    piece: Piece
    first_row: tuple[int, int]
    is_totals: bool
    doubts: list[Row]


def outcomes_of(reader: Reader, study_id: str) -> list[Account]:
    """The registry's account first."""
    snapshot, sieve = reader.snapshot, FactSieve(reader)
    grouped = defaultdict[str, defaultdict[object, list[Row]]](lambda: defaultdict(list))
    record = registry_record(study_id)
    for fact in (*snapshot.scan("arm_results", doc_id=record), *snapshot.scan("effects", study_id=study_id)):
        if sieve.is_readable(fact):
            grouped[fact["doc_id"]][fact["outcome_id"] or (fact["outcome"], fact["time_frame"])].append(fact)
    accounts, documents = [], one_of_each_work(snapshot.scan("documents", doc_id=list(grouped)))
    for document in sorted(documents, key=lambda row: row["doc_id"] != record):
        ranked = sorted(grouped[document["doc_id"]].values(), key=_rank)
        shown = snapshot.each(partial(_outcome, snapshot), ranked[:_OUTCOMES])
        accounts.append(Account(document, shown, len(ranked) - len(shown)))
    return accounts


def safety_of(snapshot: Snapshot, doc_id: str) -> list[EventTable]:
    """Of a registry record's tables: all its totals, and the events that affected the most people."""
    tables = defaultdict[tuple[bool, bool], list[Row]](list)
    columns = ("start_char", "end_char", "affected", "serious", "is_aggregate", "flags")
    for event in snapshot.select("adverse_events", columns, doc_id=doc_id):
        tables[event["is_aggregate"], bool(event["serious"]) and not event["is_aggregate"]].append(event)
    shown = []
    for (is_totals, _), events in tables.items():
        affected = Counter[tuple[int, int]]()
        for event in events:
            affected[event["start_char"], event["end_char"]] += event["affected"] or 0
        spans = [span for span, _ in affected.most_common(None if is_totals else _EVENTS)]
        if piece := table_around(snapshot, doc_id, spans):
            doubts = _doubts([event for event in events if (event["start_char"], event["end_char"]) in spans])
            shown.append(EventTable(caption_of(snapshot, piece.block), piece, min(spans), is_totals, doubts))
    return shown


def _rank(facts: list[Row]) -> tuple[int, int]:
    return outcome_rank(facts[0]), facts[0]["start_char"]


def _outcome(snapshot: Snapshot, facts: list[Row]) -> Outcome:
    effects = [fact for fact in facts if "measure" in fact]
    values, table = [fact for fact in facts if "measure" not in fact], None
    if values:  # from the top of their table, which has the denominators
        block = blocks_between(snapshot, values[0]["doc_id"], values[0]["start_char"], values[0]["end_char"])[0]
        end = min(block["end_char"], values[0]["end_char"] + _TABLE_CHARACTERS)
        table = table_around(snapshot, block["doc_id"], [(block["start_char"], end)])
    return Outcome(
        facts[0],
        [_estimate(snapshot, row) for row in effects[:_EFFECTS]],
        len(effects[_EFFECTS:]),
        table,
        _doubts(values),
    )


def _estimate(snapshot: Snapshot, row: Row) -> Estimate:
    is_registry = is_registry_record(row["doc_id"])
    table = None if is_registry else table_around(snapshot, row["doc_id"], [(row["start_char"], row["end_char"])])
    return Estimate(row, table, table and caption_of(snapshot, table.block))


def _doubts(facts: list[Row]) -> list[Row]:
    return list({tuple(fact["flags"]): fact for fact in facts if fact["flags"]}.values())
