"""Answers from a drug's own labels: the sections that the question points to, then the rest."""

from collections.abc import Iterator
from itertools import zip_longest

from retrieval.access import Access
from retrieval.answers.drugs import Label
from retrieval.answers.question import Span, parts_of, read_question
from retrieval.answers.ranking import (
    RERANKED,
    Ranked,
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

_USUAL_ANSWERS = 3
_LISTED_ANSWERS = 10  # for a section that is a list, where three items would pass for all
_LISTS = ("contraindications", "indications")
_FAR_BEHIND = 5.0  # in log odds against the best
_SECOND_DRUG = 1.0  # what the label of a drug named later is set back by
_OWN_BEST = 2.0
_SAME_WORDS = 0.9


def from_labels(
    text: str,
    labels: list[Label],
    snapshot: SnapshotRows,
    access: Access,
    scores: Reranking | None,
    top_k: int | None,
    weights: Weights | None = None,
) -> AnswerReply:
    weights = weights or fitted_weights()
    reply = AnswerReply(interpretation=Interpretation(doc_ids=[label.document["doc_id"] for label in labels]))
    bundle, silences = [], []
    for left_out in parts_of(text, labels[0].spans):
        found = list(rankings(text, left_out, labels, snapshot, access, scores, weights))
        reply.interpretation.topics += (topic.name for topic in found[0].question.topics)
        reply.interpretation.terms += (term.words for term in found[0].question.terms)
        if answering := [ranking for ranking in found if is_possible(ranking) and confidence(ranking, weights) > 0]:
            bundle.append(_best(answering, top_k))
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
        reply.step, reply.warnings = "label_section" if is_routed else "label", silences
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


def _best(answering: list[Ranking], top_k: int | None) -> list[tuple[Ranking, Ranked]]:
    first = min(ranking.label.place for ranking in answering)
    pooled = []
    for ranking in answering:
        for place, found in enumerate(_fitting(ranking)):
            # A drug's products can differ, so each label's best sentence comes before another's third.
            lead = _OWN_BEST * (not place and len(answering) > 1) - _SECOND_DRUG * (ranking.label.place > first)
            pooled.append((ranking, found._replace(score=found.score + lead)))
    pooled.sort(key=lambda pair: -pair[1].score)
    question, best = pooled[0][0].question, pooled[0][1]
    listed = next((topic.sections[0] for topic in question.topics if topic.name in _LISTS and not question.terms), None)
    chosen: list[tuple[Ranking, Ranked]] = []
    for ranking, found in pooled:
        passage = found.candidate.passage
        is_in_list = listed is not None and passage.section == listed
        has_room = len(chosen) < (top_k or (_LISTED_ANSWERS if is_in_list else _USUAL_ANSWERS))
        earlier = (other.candidate.passage.stems for source, other in chosen if source is ranking)
        is_new = not any(_repeats(passage.stems, stems) for stems in earlier)
        if has_room and is_new and (is_in_list or best.score - found.score <= _FAR_BEHIND):
            chosen.append((ranking, found))
    return chosen


def _fitting(ranking: Ranking) -> list[Ranked]:
    """Where some sentence is about the patients or the drug that was named, those that are not could mislead."""
    ranked = ranking.ranked
    for fault in ("group lacking", "named terms lacking"):
        ranked = [found for found in ranked if not found.candidate.features.get(fault)] or ranked
    return ranked


def _repeats(stems: str, earlier: str) -> bool:
    """Highlights say again what the full text says. A sentence with any other figure is not a repeat."""
    words, known = stems.split(), set(earlier.split())
    new = [word for word in words if word not in known]
    return len(new) <= (1 - _SAME_WORDS) * len(words) and all(word.isalpha() for word in new)
