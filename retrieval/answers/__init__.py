"""Verbatim answers: a question in, the source's own sentences out, or the reason why there are none."""

from retrieval.access import Access
from retrieval.answers.reply import MOST_ANSWERS
from retrieval.answers.reply import AnswerReply as AnswerReply
from retrieval.answers.reply import AnswerRequest as AnswerRequest
from retrieval.answers.steps import Inquiry
from retrieval.answers.vocabulary import synonyms
from retrieval.phrasing import fillers
from retrieval.request import checked_query
from retrieval.snapshot import Snapshot
from retrieval.spelling import corrections_of, mended
from schemas.errors import UsageError
from schemas.settings import Settings


def answer(snapshot: Snapshot, settings: Settings, request: AnswerRequest, access: Access) -> AnswerReply:
    text = " ".join(checked_query(request.q, "question").split())
    if request.top_k is not None and not 1 <= request.top_k <= MOST_ANSWERS:
        raise UsageError(f"the number of answers must be from 1 to {MOST_ANSWERS}, not {request.top_k}")
    corrections = corrections_of(text, snapshot, fillers() | synonyms().keys())
    text = mended(text, corrections)
    reply = Inquiry(text, snapshot, settings, access, request.top_k).reply()
    reply.interpretation.corrections = corrections
    return reply
