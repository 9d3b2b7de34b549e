"""Answers from a trial's rows: effects, values by arm, adverse events, criteria and doses."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from retrieval.access import Access
from retrieval.answers.drugs import Drug
from retrieval.answers.fact_answers import stated
from retrieval.answers.fact_relevance import COLUMNS, relevance
from retrieval.answers.question import Question
from retrieval.answers.reading import fullest, read_document
from retrieval.answers.reply import Answer
from retrieval.answers.vocabulary import stems
from retrieval.rows import Row, SnapshotRows

_RESULTS = ("effects", "arm_results")
_USUAL = {"criteria": 50, "doses": 3}  # answers; of other views, 10


class Found(NamedTuple):
    score: float
    document: Row
    rows: list[Row]  # of one span: a table's row has one for each arm


def views_for(question: Question) -> list[str]:
    """None, if it asks for something that only the record's sentences hold."""
    if any(topic.kind == "fact" for topic in question.topics):
        return []
    named = [view for topic in question.topics for view in topic.sections if view in COLUMNS]
    if named and named[0] not in _RESULTS and not question.asks("incidence"):
        return named[:1]
    return list(dict.fromkeys([*named, *_RESULTS, *(["adverse_events"] if question.terms else [])]))


def from_facts(
    question: Question,
    studies: Sequence[Row],
    drug: Drug | None,
    snapshot: SnapshotRows,
    access: Access,
    top_k: int | None,
) -> tuple[list[Answer], list[str]]:
    """The answers of the first view that has any, and warnings. `drug` is given when it alone chose the trials."""
    for view in views_for(question):
        found = [each for study in studies for each in _in_study(view, question, study, drug, snapshot, access)]
        if question.terms and (totals := [each for each in found if each.rows[0].get("is_aggregate")]):
            found = totals  # the event called "Death" is only those deaths that were given no cause
        sound = [each for each in found if not any(_is_doubtful(row) for row in each.rows)]
        warnings = []
        if doubtful := len(found) - len(sound):
            warnings.append(f"matching rows of {view} left out as doubtful: {doubtful}; `med sql` shows their flags")
        sound.sort(key=lambda each: -each.score)
        shown = sound[: top_k or _USUAL.get(view, 10)]
        if len(shown) < len(sound):
            warnings.append(
                f"{len(shown)} of {len(sound):,} matching rows of {view} are shown; ask more narrowly, or for more"
            )
        if found:
            return [answer for each in shown for answer in _answer(view, each, snapshot, access)], warnings
    return [], []


def _in_study(
    view: str, question: Question, study: Row, drug: Drug | None, snapshot: SnapshotRows, access: Access
) -> Iterator[Found]:
    given = snapshot.rows("study_interventions", study_id=study["study_id"])
    conditions = [row["name"] for row in snapshot.scan("study_conditions", study_id=study["study_id"])]
    treatments = stems(" ; ".join(name for row in given for name in (row["name"], *row["other_names"])))
    about = stems(" ; ".join([study["title"] or "", *conditions]))
    terms = [term for term in question.terms if not term.found_in(treatments) or view == "criteria"]
    tests_others = len({row["concept_id"] or row["name"] for row in given if row["role"] == "tested"}) > 1
    for document in _documents(study, view, snapshot):
        rows = snapshot.scan(view, doc_id=document["doc_id"])
        usable = [
            row for row in rows if row["end_char"] <= access.readable_end(document) and _is_asked(view, row, question)
        ]
        for _, placed in groupby(usable, itemgetter("fact_id" if view == "effects" else "start_char")):
            same = list(placed)
            arms = stems(" ; ".join(str(row.get(column) or "") for row in same for column in ("arms", "arm", "drug")))
            is_background = drug and _names(drug, stems(same[0].get("comparator") or ""))
            if drug and tests_others and (is_background or not _names(drug, arms)):
                continue
            if (score := relevance(view, same, terms, about, question)) is not None:
                is_record = document["doc_id"] == study["doc_id"]
                yield Found(score + is_record + min(study["enrollment"] or 0, 10_000) / 5_000, document, same)


def _documents(study: Row, view: str, snapshot: SnapshotRows) -> list[Row]:
    """The record, and for effects each paper that reports the trial: in its fullest form, unless retracted."""
    links = (
        snapshot.rows("study_documents", study_id=study["study_id"], relation="reports") if view == "effects" else []
    )
    documents = snapshot.rows("documents", doc_id=[study["doc_id"], *(link["doc_id"] for link in links)])
    return [document for document in fullest(documents) if not document["retracted"]]


def _is_asked(view: str, row: Row, question: Question) -> bool:
    if "total_group" in row["flags"] or "cited_result" in row["flags"]:
        return False
    if view == "criteria":
        kinds = [kind for kind in ("inclusion", "exclusion") if question.asks(f"{kind} criteria")]
        return not kinds or row["kind"] in kinds or bool(question.terms)
    if view == "adverse_events":
        return bool(row["serious"] or row["is_aggregate"] or not question.asks("serious"))
    if view in _RESULTS:
        types = [kind for kind in ("primary", "secondary") if question.asks(f"{kind} outcome")]
        return bool(row["outcome"] and (row.get("arms") or row.get("arm"))) and (
            not types or row["outcome_type"] in types
        )
    return True


def _names(drug: Drug, stemmed: str) -> bool:
    names = [drug.name, *(name.text for name in (drug.concept.synonyms if drug.concept else ()))]
    return any(len(phrase := stems(name)) > 4 and phrase in stemmed for name in names)


def _is_doubtful(row: Row) -> bool:
    return bool(set(row["flags"]) - {"unlinked"})


def _answer(view: str, found: Found, snapshot: SnapshotRows, access: Access) -> Iterator[Answer]:
    start, end = found.rows[0]["start_char"], found.rows[0]["end_char"]
    reading = read_document(snapshot, found.document, access, start, end)
    if unit := reading.around(start, end):
        yield stated(reading.answer(unit), view, found.rows)
