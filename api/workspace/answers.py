"""Answers in the source's own words."""

from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any

from msgspec import Meta, Struct

from api.operations.searching import ask
from api.workspace.layout import table_around
from api.workspace.page import Visit, Words, page
from retrieval.answers import AnswerRequest
from retrieval.answers.reply import MOST_ANSWERS


class Question(Struct):
    q: Words = ""
    most: Annotated[int, Meta(ge=1, le=MOST_ANSWERS)] | None = None


def show_answers(visit: Visit, request: Question) -> dict[str, Any]:
    if not request.q:
        return {"reply": None}
    snapshot, reply = visit.reader.snapshot, ask(visit.reader, AnswerRequest(request.q, request.most))
    documents = snapshot.rows("documents", doc_id={answer.doc_id for answer in reply.answers})
    effects = [row["fact_id"] for answer in reply.answers if answer.view == "effects" for row in answer.facts]
    return {
        "reply": reply,
        "more": MOST_ANSWERS if reply.answers and not request.most else None,
        "documents": {document["doc_id"]: document for document in documents},
        "effects": {row["fact_id"]: row for row in snapshot.scan("effects", fact_id=effects)},
        "answers": [
            (
                doc_id,
                [(answer, table_around(snapshot, doc_id, [(answer.start_char, answer.end_char)])) for answer in own],
            )
            for doc_id, own in groupby(reply.answers, attrgetter("doc_id"))
        ],
    }


PAGES = (page(show_answers, "/ask"),)
