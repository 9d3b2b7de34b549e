"""What each table is about, in words that the model picks from it."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from extraction.assisted.passages import Passage, Shape, Words, checked
from extraction.assisted.questions import question
from inference.language_model.inquiries import Inquiry
from schemas.assisted import TableDigest
from schemas.documents import Block
from schemas.facts import Flag

_Names = Annotated[list[Words], Meta(max_length=8)]


class _Reply(Shape):
    scope: Words | None
    metrics: _Names
    units: _Names
    arms: _Names
    deltas: _Names


def inquiries(passage: Passage) -> Iterator[Inquiry]:
    return (_inquire(passage, table.block) for table in passage.reading.tables if passage.owns(table.block.start_char))


def _inquire(passage: Passage, table: Block) -> Inquiry:
    reply: _Reply = yield question("table_digests", _Reply, passage.shown())
    refusals: list[Struct] = []

    def copied(claims: list[str]) -> list[str]:
        found: dict[str, None] = {}

        def copy(words: str) -> list[Struct]:
            found[passage.words(passage.find(words))] = None
            return []

        refusals.extend(checked(copy, claims))
        return list(found)

    parts = [[reply.scope] if reply.scope else [], reply.metrics, reply.units, reply.arms, reply.deltas]
    scope, metrics, units, arms, deltas = said = list(map(copied, parts))
    if not any(said) or not table.table_id:
        return refusals
    digest = TableDigest(
        **passage.reading.cite(table, *passage.reading.statements(table)[0], "digest", *said),
        flags=(Flag.MODEL_ASSERTED,),
        table_id=table.table_id,
        scope=next(iter(scope), None),
        metrics=metrics,
        units=units,
        arms=arms,
        deltas=deltas,
    )
    return [digest, *refusals]
