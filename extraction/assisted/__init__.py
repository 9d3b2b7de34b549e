"""What to ask a language model about a document, after the grammars have read it. The model points, and we copy.

Nothing here changes a row that exists. A new fact is flagged `model_asserted`, and a value for an empty column is a
`Suggestion` beside its fact.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from extraction.assisted import concepts, criteria, effect_context, effects, table_digests, thresholds
from extraction.assisted.concepts import Lookup
from extraction.assisted.passages import ModelReading, Passage
from inference.language_model.inquiries import Inquiry
from schemas.assisted import Task
from schemas.documents import Chunk
from schemas.eligibility import Criterion, Threshold
from schemas.facts import Effect
from schemas.links import MentionRow

_RECORDS = ("ctgov", "gudid", "faers")  # their results, tables and lists of criteria were read as data


class Known(NamedTuple):
    effects: Sequence[Effect] = ()
    criteria: Sequence[Criterion] = ()
    thresholds: Sequence[Threshold] = ()
    mentions: Sequence[MentionRow] = ()


def inquiries(
    reading: ModelReading, chunks: Sequence[Chunk], known: Known, lookup: Lookup, tasks: Collection[Task]
) -> Iterator[Inquiry]:
    is_prose = reading.document.source not in _RECORDS
    since = 0
    for chunk in sorted(chunks, key=lambda chunk: chunk.start_char):
        passage, since = Passage(reading, chunk, since), chunk.end_char
        if is_prose and "effect_context" in tasks:
            yield from effect_context.inquiries(passage, known.effects)
        if is_prose and "effects" in tasks:
            yield from effects.inquiries(passage, known.effects)
        if is_prose and "criteria" in tasks and not reading.document.is_label:
            yield from criteria.inquiries(passage, known.criteria)
        if is_prose and "table_digests" in tasks:
            yield from table_digests.inquiries(passage)
        if "thresholds" in tasks:
            yield from thresholds.inquiries(passage, known.criteria, known.thresholds)
        if "grounding" in tasks:
            yield from concepts.grounding_inquiries(passage, known.criteria, lookup)
    if "links" in tasks:
        yield from concepts.link_inquiries(reading, known.mentions, lookup)


def by_kind(rows: Iterable[Struct]) -> dict[type[Struct], list[Struct]]:
    """A model repeats itself, so of two rows with one id the first is kept."""
    kinds: dict[type[Struct], dict[object, Struct]] = {}
    for row in rows:
        kinds.setdefault(type(row), {}).setdefault(getattr(row, "fact_id", id(row)), row)
    return {kind: list(held.values()) for kind, held in kinds.items()}
