"""A chosen chunk as a caller sees it: joined with its neighbours, with its matching words and its facts."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct

from retrieval.filters import lowest_grade
from retrieval.intents import facet_names
from retrieval.rows import Between, Row
from retrieval.search.highlights import Highlighter
from retrieval.search.planning import Plan
from retrieval.search.selection import Choice
from retrieval.snapshot import Snapshot
from retrieval.words import densest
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
_OF_DOCUMENT = ("source", "source_id", "work_id", "title", "year", "url", "retracted")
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


class _Around(NamedTuple):
    """The rows of all the choices and their neighbours, which are quicker to read together."""

    chunks: dict[int, Row]
    documents: dict[str, Row]
    facets: dict[str, list[Row]]  # by chunk


def hits_of(choices: Sequence[Choice], plan: Plan, snapshot: Snapshot, grade_min: int | None) -> list[Hit]:
    chunks = snapshot.rows(
        "chunks", number=[number for choice in choices for number in (choice.number, *choice.beside)]
    )
    documents = snapshot.select("documents", _OF_DOCUMENT, doc_id={chunk["doc_id"] for chunk in chunks})
    facets: dict[str, list[Row]] = {chunk["chunk_id"]: [] for chunk in chunks}
    for facet in snapshot.select("facets", ("chunk_id", "facet_type", "fact_ids"), chunk_id=list(facets)):
        facets[facet["chunk_id"]].append(facet)
    around = _Around({row["number"]: row for row in chunks}, {row["doc_id"]: row for row in documents}, facets)
    highlighter = Highlighter(plan, snapshot)
    return snapshot.each(lambda choice: _hit(choice, around, highlighter, snapshot, grade_min), choices)


def _hit(choice: Choice, around: _Around, highlighter: Highlighter, snapshot: Snapshot, grade_min: int | None) -> Hit:
    chunk = around.chunks[choice.number]
    chunks = _with_neighbours(chunk, [around.chunks[number] for number in choice.beside], snapshot)
    doc_id, start, end = chunk["doc_id"], chunks[0]["start_char"], chunks[-1]["end_char"]
    quote = snapshot.text(doc_id, start, end)
    spans = highlighter.spans(doc_id, start, quote)
    facets = [facet for each in chunks for facet in around.facets[each["chunk_id"]]]
    kinds = sorted({facet["facet_type"] for facet in facets})
    # The facts that are shown begin at the line which the query is most about.
    focus = start + quote.rfind("\n", 0, densest(spans, quote)) + 1
    facts = [
        fact for kind in kinds for fact in _facts(snapshot, _FACT_VIEWS[kind], doc_id, (start, focus, end), grade_min)
    ]
    return Hit(
        **around.documents[doc_id],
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


def _with_neighbours(chunk: Row, beside: Sequence[Row], snapshot: Snapshot) -> list[Row]:
    """Prose that runs on in the same section."""
    merged = [chunk]
    for other in beside:
        same_section = _section(other) == _section(chunk)
        fits = sum(each["tokens"] for each in (*merged, other)) <= _MERGED_TOKENS
        if same_section and fits and not (_has_table(chunk, snapshot) or _has_table(other, snapshot)):
            merged.append(other)
    return sorted(merged, key=itemgetter("number"))


def _section(chunk: Row) -> str:
    return str(chunk["path"].partition(PATH_SEPARATOR)[0])


def _has_table(chunk: Row, snapshot: Snapshot) -> bool:
    return CELL_SEPARATOR in snapshot.text(chunk["doc_id"], chunk["start_char"], chunk["end_char"])


def _facts(
    snapshot: Snapshot, view: str, doc_id: str, places: tuple[int, int, int], grade_min: int | None
) -> Iterator[dict[str, Any]]:
    start, focus, end = places
    stretches = [Between(first, last - 1) for first, last in ((focus, end), (start, focus)) if first < last]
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
