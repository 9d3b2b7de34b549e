"""Verbatim answers: a question in, the source's own sentences out, or the reason why there are none."""

from retrieval.access import Access
from retrieval.answers.drugs import drugs_in, labels_for
from retrieval.answers.labels import from_labels
from retrieval.answers.reply import LONGEST_QUESTION, Interpretation
from retrieval.answers.reply import AnswerReply as AnswerReply
from retrieval.answers.reply import AnswerRequest as AnswerRequest
from retrieval.snapshot import Snapshot
from schemas.errors import UsageError
from schemas.settings import Settings


def answer(snapshot: Snapshot, settings: Settings, request: AnswerRequest, access: Access) -> AnswerReply:
    text = " ".join(request.q.split())
    if not text:
        raise UsageError("the question is empty; ask one, such as “What is the half-life of warfarin?”")
    if len(text) > LONGEST_QUESTION:
        raise UsageError(f"the question has {len(text):,} characters; shorten it to {LONGEST_QUESTION:,}")
    labels, reasons = labels_for(text, drugs_in(text, snapshot, access), snapshot)
    if labels:
        return from_labels(text, labels, snapshot, access, None, request.top_k)
    return AnswerReply(interpretation=Interpretation(), reason=" ".join(reasons) or "The question names no drug.")
