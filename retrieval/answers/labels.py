"""Answers from a drug's own labels: the sections that the question points to, then the rest."""

from collections.abc import Iterator
from itertools import zip_longest

from retrieval.access import Access
from retrieval.answers.choice import best_of, listed
from retrieval.answers.drugs import Label
from retrieval.answers.question import Span, parts_of, read_question
from retrieval.answers.ranking import (
    RERANKED,
    Ranking,
    Reranking,
    Weights,
    confidence,
    fitted_weights,
    rank,
    rerank,
)
from retrieval.answers.reading import read_document
from retrieval.answers.reasons import silence_of_labels
from retrieval.answers.reply import AnswerReply, Interpretation
from retrieval.answers.vocabulary import topics
from retrieval.rows import SnapshotRows

_SURE = 1.7  # log odds of five to one: a wrong answer costs more than none
_MOST_LABELS = 5
_LISTED_ANSWERS = 10


def from_labels(
    text: str,
    labels: list[Label],
    snapshot: SnapshotRows,
    access: Access,
    scores: Reranking | None,
    top_k: int | None,
) -> AnswerReply:
    weights = fitted_weights()
    labels, unread = labels[:_MOST_LABELS], labels[_MOST_LABELS:]
    reply = AnswerReply(interpretation=Interpretation(doc_ids=[label.document["doc_id"] for label in labels]))
    if unread:
        reply.warnings.append(f"{len(unread):,} more labels were not read; name a brand, a form or a set id")
    bundle, silences = [], []
    for left_out in parts_of(text, labels[0].spans):
        found = list(rankings(text, left_out, labels, snapshot, access, scores, weights))
        reply.interpretation.topics += (topic.name for topic in found[0].question.topics)
        reply.interpretation.terms += (term.words for term in found[0].question.terms)
        if answering := [ranking for ranking in found if is_possible(ranking) and confidence(ranking, weights) > _SURE]:
            items = listed(answering[0]) if len(answering) == 1 else []
            bundle.append(items[: top_k or _LISTED_ANSWERS] or best_of(answering, top_k))
            if len(items) > len(bundle[-1]):
                reply.warnings.append(f"{len(bundle[-1])} of the section's {len(items)} items are shown; ask for more")
        else:
            silences.append(silence_of_labels(found))
    chosen = [found for rank_alike in zip_longest(*bundle) for found in rank_alike if found][:top_k]
    for ranking, (_, candidate) in chosen:
        answer = ranking.reading.answer(candidate.passage.unit)
        if lacking := [f"“{term.words}”" for term in ranking.matches.absent if term.is_specific or term.is_object]:
            answer.notes.append(f"The label does not mention {' or '.join(lacking)}.")
        if answer not in reply.answers:
            reply.answers.append(answer)
    if chosen:
        ranking, (_, candidate) = chosen[0]
        is_routed = any(candidate.passage.section in topic.sections for topic in ranking.question.topics)
        reply.step = "label_section" if is_routed else "label"
        reply.warnings += silences
    else:
        reply.reason = " ".join(silences)
    return reply


def rankings(
    text: str,
    left_out: list[Span],
    labels: list[Label],
    snapshot: SnapshotRows,
    access: Access,
    scores: Reranking | None,
    weights: Weights,
) -> Iterator[Ranking]:
    for start, end in left_out:
        text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
    for label in labels:
        question = read_question(text, label.spans, snapshot.catalog, access, topics())
        ranking = rank(label, read_document(snapshot, label.document, access), question, weights)
        is_worth_it = scores and is_possible(ranking)
        yield rerank(ranking, scores, weights, max(RERANKED // len(labels), 6)) if scores and is_worth_it else ranking


def is_possible(ranking: Ranking) -> bool:
    """A label that never speaks of the topic, or of the other drug, cannot answer."""
    lacks_drug = any(term.family == "drug" for term in ranking.matches.absent)
    return bool(ranking.ranked) and not ranking.matches.unstated and not lacks_drug
