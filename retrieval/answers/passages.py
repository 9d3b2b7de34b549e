"""Answers from any document's sentences: those of a document that the question names, or of search's best hits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retrieval.answers.fact_answers import stated
from retrieval.answers.question import Question
from retrieval.answers.ranking import RERANKED, Reranking, readable
from retrieval.answers.reading import Passage, Reading
from retrieval.answers.reply import Answer
from retrieval.answers.units import LONGEST, Unit
from retrieval.answers.vocabulary import stems
from retrieval.rows import Between, Row, SnapshotRows
from schemas.documents import is_label_row

_USUAL_ANSWERS = 3
_IN_TITLE = 0.5  # what a term counts for when only the title has it
_LEAST_COVERED = 0.7
_LEAST_COVERED_UNREAD = 0.9  # when no reranker reads the sentence
_LEAST_LOGIT = 3.0
# A sentence that announces a question has all of its words, and no answer.
_ANNOUNCES = re.compile(
    r"\?$|^to \w+ |\b(?:aim(?:s|ed)?|objectives?|purpose|goal|sought|hypothesi[sz]\w+|whether|unclear|unknown"
    r"|little is known|will"
    r"|(?:was|were|is) (?:\w+ )?to (?:\w+ )?(?:assess|evaluate|determine|investigate|compare|examine|test|describe)"
    r"|this (?:\w+ )?(?:study|review|article|paper) (?:examin|assess|evaluat|investigat|compar|explor|describ)\w*"
    r"|we (?:\w+ )?(?:assess|evaluat|investigat|compar|examin|test|stud|review)\w*)\b"
)
_CONCLUDES = re.compile(r"conclusion|interpretation|results|findings|recommendation", re.IGNORECASE)
_BACKGROUND = re.compile(r"background|introduction", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:do|does|did|is|are|was|were|can|should)\b", re.IGNORECASE)
_PLANS = re.compile(r"method|design|objective|purpose|\baims?\b|setting|references|keywords", re.IGNORECASE)


class Scored(NamedTuple):
    score: float
    reading: Reading
    passage: Passage


def from_documents(
    question: Question, readings: Sequence[Reading], scores: Reranking | None, snapshot: SnapshotRows, top_k: int | None
) -> list[Answer]:
    """Of documents that the question names."""
    found = list(_covering(question, readings, _LEAST_COVERED))
    if question.terms and scores:
        found = _reranked(question.text, found, scores)
    whole = {
        (each.reading.document["doc_id"], (item := _whole_item(each)).unit.start): (each, item)
        for each in _ordered(found)
    }
    return [_with_facts(each.reading, item, snapshot) for each, item in list(whole.values())[: top_k or _USUAL_ANSWERS]]


def from_hits(
    text: str,
    question: Question,
    readings: Sequence[Reading],
    scores: Reranking | None,
    snapshot: SnapshotRows,
    top_k: int | None,
) -> list[Answer]:
    """One sentence of each work, if it states something on all that was asked."""
    found = [
        each._replace(score=each.score + bool(_CONCLUDES.search(each.passage.unit.block.path)) / 4)
        for each in _covering(question, readings, _LEAST_COVERED if scores else _LEAST_COVERED_UNREAD)
        if len(question.terms) + question.asks("guideline") > 1 and _states(each.passage, each.reading.document)
    ]
    if _YES_OR_NO.match(text):
        found = [each for each in found if not _is_background(each.passage.unit)]
    if question.asks("guideline"):
        found = [each for each in found if _rows("recommendations", each.reading, each.passage, snapshot)]
    if scores:
        found = [
            each
            for each in _reranked(text, found, scores)
            if each.score >= _LEAST_LOGIT or (question.asks("guideline") and each.score > 0)
        ]
    works: dict[str, Scored] = {}
    for each in _ordered(found):
        # One guideline recommends different things for different people.
        works.setdefault(each.passage.stems if question.asks("guideline") else each.reading.document["work_id"], each)
    return [
        _with_facts(each.reading, each.passage, snapshot) for each in list(works.values())[: top_k or _USUAL_ANSWERS]
    ]


def _with_facts(reading: Reading, passage: Passage, snapshot: SnapshotRows) -> Answer:
    """A sentence that holds one effect or recommendation is given with its row."""
    answer = reading.answer(passage.unit)
    for view in ("effects", "recommendations"):
        # What a model says of a sentence is no doubt about it.
        rows = [row for row in _rows(view, reading, passage, snapshot) if "model_asserted" not in row["flags"]]
        if flags := sorted({flag.replace("_", " ") for row in rows for flag in row["flags"]}):
            answer.notes.append(f"Flagged: {', '.join(flags)}.")
        elif len(rows) == 1 and (view != "effects" or rows[0]["value"] is not None):
            return stated(answer, view, rows)
    return answer


def _whole_item(found: Scored) -> Passage:
    """A registry's item is a run of fields that belong together: an arm, its type, what it receives."""
    block = found.passage.unit.block
    if block.block_type != "list_item" or len(block.text) > LONGEST:
        return found.passage
    unit = found.passage.unit._replace(start=block.start_char, end=block.end_char, text=block.text, kind="list_item")
    return found.passage._replace(unit=unit)


def _rows(view: str, reading: Reading, passage: Passage, snapshot: SnapshotRows) -> list[Row]:
    unit = passage.unit
    rows = snapshot.scan(
        view, doc_id=reading.document["doc_id"], start_char=Between(unit.block.start_char, unit.end - 1)
    )
    return [row for row in rows if unit.start < row["end_char"] <= len(reading.text)]


def _covering(question: Question, readings: Sequence[Reading], least: float) -> Iterator[Scored]:
    needed = [
        topic for topic in question.topics if topic.kind == "fact" or topic.name == "effect" or not question.terms
    ]
    for reading in readings:
        title = stems(
            f"{reading.document['title']} ; {reading.document['publisher'] or ''} ; {reading.document['source_id']}"
        )
        for passage in reading.passages:
            framed = f"{passage.unit.block.path.lower()} {passage.frame_lower}"
            if not all(re.search(topic.said, passage.lower) or re.search(topic.said, framed) for topic in needed):
                continue
            found = [
                max(term.found_in(passage.stems + passage.frame_stems), _IN_TITLE * term.found_in(title))
                for term in question.terms
            ]
            lacks_name = any(not value and term.is_specific for term, value in zip(question.terms, found, strict=True))
            if not lacks_name and (covered := sum(found) / len(found) if found else float(bool(needed))) >= least:
                yield Scored(covered, reading, passage)


def _states(passage: Passage, document: Row) -> bool:
    if is_label_row(document):
        return passage.section not in ("package", "patient") and len(passage.lower.split()) > 5
    is_plan = _PLANS.search(passage.unit.block.path) and not _CONCLUDES.search(passage.unit.block.path)
    is_sentence = passage.unit.kind != "sentence" or len(passage.lower.split()) > 5
    return is_sentence and not is_plan and not _ANNOUNCES.search(passage.lower)


def _is_background(unit: Unit) -> bool:
    opens_abstract = (
        unit.block.path == "Abstract" and unit.start == unit.block.start_char and unit.end < unit.block.end_char
    )
    return opens_abstract or bool(_BACKGROUND.search(unit.block.path))


def _reranked(text: str, found: Sequence[Scored], scores: Reranking) -> list[Scored]:
    best = _ordered(found)[:RERANKED]
    logits = scores(text, [readable(each.passage) for each in best])
    return [each._replace(score=logit + 4 * (each.score - 1)) for each, logit in zip(best, logits, strict=True)]


def _ordered(found: Sequence[Scored]) -> list[Scored]:
    return sorted(found, key=lambda each: -each.score)
