"""A chosen chunk as a caller sees it: joined with its neighbours, with its matching words and its facts."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from msgspec import Struct

from retrieval.filters import lowest_grade
from retrieval.intents import facet_names
from retrieval.planning import Plan
from retrieval.rows import Between, Row
from retrieval.selection import Choice
from retrieval.snapshot import Snapshot
from retrieval.words import densest, matching_spans, terms_of
from schemas.documents import CELL_SEPARATOR, PATH_SEPARATOR

_MERGED_TOKENS = 1200
_FACTS = 8  # of each view, and then the rest of a table's row, so that no arm is shown without the others
_FACT_VIEWS = {
    "endpoint": "effects",
    "ae": "adverse_events",
    "dose": "doses",
    "pico": "pico",
    "eligibility": "thresholds",
    "recommendation": "recommendations",
}
_BOOKKEEPING = frozenset({"doc_id", "locator", "version_id", "activity_id", "flags"})


class Hit(Struct, kw_only=True, frozen=True):
    doc_id: str
    source: str
    source_id: str
    work_id: str
    title: str | None
    year: int | None
    url: str | None
    retracted: bool
    chunk_id: str  # of the best chunk; the quote may take in its neighbours
    path: str
    score: float
    components: dict[str, float]
    start_char: int
    end_char: int
    quote: str
    header: str | None
    highlights: list[tuple[int, int]]  # offsets into the document, like the quote's
    facets: list[str]
    facts: list[dict[str, Any]]  # unflagged rows, each with its `view`
    more_facts: int  # how many further rows the quote holds


def hit_of(choice: Choice, plan: Plan, snapshot: Snapshot, grade_min: int | None) -> Hit:
    (chunk,) = snapshot.rows("chunks", number=choice.number)
    (document,) = snapshot.rows("documents", doc_id=chunk["doc_id"])
    chunks = _with_neighbours(chunk, choice, snapshot)
    doc_id, start, end = chunk["doc_id"], chunks[0]["start_char"], chunks[-1]["end_char"]
    quote = snapshot.text(doc_id, start, end)
    spans = _highlights(plan, snapshot, doc_id, start, quote)
    facets = snapshot.rows("facets", chunk_id=[each["chunk_id"] for each in chunks])
    kinds = sorted({facet["facet_type"] for facet in facets})
    # The facts that are shown begin at the line which the query is most about.
    focus = start + quote.rfind("\n", 0, densest(spans, quote)) + 1
    facts = [
        fact for kind in kinds for fact in _facts(snapshot, _FACT_VIEWS[kind], doc_id, (start, focus, end), grade_min)
    ]
    return Hit(
        **{
            name: document[name]
            for name in ("doc_id", "source", "source_id", "work_id", "title", "year", "url", "retracted")
        },
        chunk_id=chunk["chunk_id"],
        path=chunk["path"] if all(each["path"] == chunk["path"] for each in chunks) else _section(chunk),
        score=round(choice.score, 6),
        components=choice.components,
        start_char=start,
        end_char=end,
        quote=quote,
        header=chunks[0]["header"],
        highlights=[(start + first, start + last) for first, last in spans],
        facets=facet_names(choice.intents),
        facts=facts,
        more_facts=len({fact_id for facet in facets for fact_id in facet["fact_ids"]}) - len(facts),
    )


def _with_neighbours(chunk: Row, choice: Choice, snapshot: Snapshot) -> list[Row]:
    """Prose that runs on in the same section."""
    merged = [chunk]
    for other in snapshot.scan("chunks", number=choice.beside) if choice.beside else ():
        same_section = _section(other) == _section(chunk)
        fits = sum(each["tokens"] for each in (*merged, other)) <= _MERGED_TOKENS
        if same_section and fits and not (_has_table(chunk, snapshot) or _has_table(other, snapshot)):
            merged.append(other)
    return sorted(merged, key=itemgetter("number"))


def _section(chunk: Row) -> str:
    return str(chunk["path"].partition(PATH_SEPARATOR)[0])


def _has_table(chunk: Row, snapshot: Snapshot) -> bool:
    return CELL_SEPARATOR in snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])


def _highlights(plan: Plan, snapshot: Snapshot, doc_id: str, start: int, quote: str) -> list[tuple[int, int]]:
    """The query's words, and other names of its concepts and of those below them."""
    spans = matching_spans(
        plan.terms
        | {
            term
            for part in plan.parts
            for other in part.other_words
            if len(words := list(terms_of(other))) == 1
            for term in words
        },
        quote,
    )
    if wanted := {concept.concept_id for concept in plan.concepts}:
        for row in snapshot.select(
            "mentions",
            ("start_char", "end_char", "concept_id"),
            doc_id=doc_id,
            start_char=Between(start, start + len(quote)),
        ):
            first, last = row["start_char"] - start, row["end_char"] - start
            is_meant = row["concept_id"] and not wanted.isdisjoint(snapshot.ancestors(row["concept_id"]))
            if is_meant and last <= len(quote) and not any(left < last and first < right for left, right in spans):
                spans.append((first, last))
    return sorted(spans)


def _facts(
    snapshot: Snapshot, view: str, doc_id: str, places: tuple[int, int, int], grade_min: int | None
) -> Iterator[dict[str, Any]]:
    start, focus, end = places
    stretches = Between(focus, end - 1), Between(start, focus - 1)
    rows = chain.from_iterable(snapshot.scan(view, doc_id=doc_id, start_char=stretch) for stretch in stretches)
    graded = grade_min if view == "adverse_events" else None
    usable = (row for row in rows if not row["flags"] and not (graded and lowest_grade(row["grade"]) < graded))
    count = 0
    for _, same_place in groupby(usable, itemgetter("start_char")):
        for row in same_place:
            count += 1
            yield {"view": view} | {
                name: held for name, held in row.items() if held is not None and name not in _BOOKKEEPING
            }
        if count >= _FACTS:
            return
