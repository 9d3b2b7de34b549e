"""What a reviewer is shown of one fact: the span in its context, what was read from it, and its history."""

from datetime import datetime

import msgspec
from msgspec import Struct

from briefing.phrases import doubts
from jobs.review.cases import Case, Order
from jobs.review.columns import as_typed, choices, correctable
from jobs.review.context import Paragraph, context_of
from jobs.review.desk import Desk
from jobs.review.outcomes import ruled_fact
from lakehouse.tables import TABLES
from ontology.licences import redacted
from schemas.assisted import Suggestion
from schemas.errors import UsageError
from schemas.facts import Fact
from schemas.links import MentionRow

_CANDIDATES = 9  # one for each digit's key


class Column(Struct):
    name: str
    value: str
    choices: list[str]


class Candidate(Struct):
    concept_id: str
    label: str
    family: str
    parents: list[str]


class Earlier(Struct):
    decided_at: datetime
    author: str
    verdict: str
    changes: dict[str, str]
    note: str | None
    quote: str


class Card(Struct, kw_only=True):
    fact_view: str
    fact_id: str
    doc_id: str
    seen: str  # changes with what is shown, so that a decision can be tied to it
    title: str | None
    url: str | None
    path: str
    page: int | None
    context: list[Paragraph]
    quote: str
    columns: list[Column]
    flags: list[str]
    doubts: str
    review: str | None  # as in the views, or `rejected`
    cannot_accept: str | None  # why it could not stand as plain fact
    candidates: list[Candidate]
    same_in_document: int  # further mentions that are decided with it
    suggested: dict[str, str]
    read_by: str
    history: list[Earlier]


def card_of(case: Case, desk: Desk) -> Card:
    source, ruling = case.source, case.ruled.get(case.fact.fact_id)
    shown = ruled_fact(ruling, source, desk.catalog) if ruling else case.fact
    fact, passage = shown or case.fact, source.passage(case.fact)
    own = {fact.fact_id, *([ruling.decision.fact_id] if ruling else [])}
    concepts = [getattr(fact, "concept_id", None), *getattr(case.fact, "candidates", ())]
    return Card(
        fact_view=TABLES[type(fact)].name,
        fact_id=fact.fact_id,
        doc_id=source.version.doc_id,
        seen=case.seen,
        title=source.document.title,
        url=source.document.url,
        path=passage.blocks[0].path,
        page=passage.blocks[0].page,
        context=context_of(fact, source),
        quote=fact.quote,
        columns=[
            Column(column, as_typed(getattr(fact, field.name)), choices(field))
            for column, field in correctable(type(fact)).items()
            if column != "flags"
        ],
        flags=list(fact.flags),
        doubts=doubts({"flags": fact.flags}).replace("_", " "),
        review=shown.review if shown else "rejected",
        cannot_accept=_refusal(case, desk),
        candidates=described([each for each in dict.fromkeys(concepts) if each], desk),
        same_in_document=sum(1 for _ in case.same_wording(case.fact)) if isinstance(case.fact, MentionRow) else 0,
        suggested={} if case.standing else _suggested(case),
        read_by=source.read_by(case.fact),
        history=[
            Earlier(
                *(each.decided_at, each.author, each.verdict, msgspec.json.decode(each.changes), each.note),
                msgspec.json.decode(each.fact)["quote"],
            )
            for each in sorted(case.decisions, key=lambda each: each.decision_id)
            if each.fact_id in own
        ],
    )


def described(concept_ids: list[str], desk: Desk) -> list[Candidate]:
    def label(concept_id: str) -> str:
        concept = desk.catalog.get(concept_id)
        return redacted(concept, desk.home.settings.licences.held).label if concept else concept_id

    concepts = filter(None, map(desk.catalog.get, concept_ids[:_CANDIDATES]))
    return [
        Candidate(each.concept_id, label(each.concept_id), each.family, [label(parent) for parent in each.parents[:3]])
        for each in concepts
    ]


def _refusal(case: Case, desk: Desk) -> str | None:
    try:
        desk.judged(case, Order("accept"))
    except UsageError as error:
        return str(error)
    return None


def _suggested(case: Case) -> dict[str, str]:
    fact: Fact = case.fact
    found = (each.changes for each in case.source.extracted(Suggestion) if each.fact_id == fact.fact_id)
    changes = msgspec.json.decode(next(found, "{}"))
    return {column: as_typed(value) for column, value in changes.items() if column in correctable(type(fact))}
