"""One question's way through the steps: a named trial or document, the drug's label, its trials, then search."""

from functools import cached_property

from inference.model_files import ModelUnavailableError
from ontology.identifiers import find_identifiers
from retrieval.access import Access
from retrieval.answers.drugs import Label, drugs_in, labels_for
from retrieval.answers.facts import from_facts, views_for
from retrieval.answers.labels import from_labels
from retrieval.answers.names import LABEL_SOURCES
from retrieval.answers.passages import from_documents, from_hits
from retrieval.answers.question import Question, Span, read_question
from retrieval.answers.ranking import Reranking
from retrieval.answers.reading import read_document
from retrieval.answers.reply import Answer, AnswerReply, Interpretation, Step
from retrieval.answers.trials import studies_of, trials_in, unknown_trials
from retrieval.answers.vocabulary import topics
from retrieval.named_documents import named_documents
from retrieval.request import Filters, SearchRequest
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.settings import Settings

_HITS = 10
_RESULT_TOPICS = ("effect size", "effect", "primary outcome", "secondary outcome")


class Inquiry:
    def __init__(self, text: str, snapshot: Snapshot, settings: Settings, access: Access, top_k: int | None) -> None:
        self._text, self._snapshot, self._settings, self._access, self._top_k = text, snapshot, settings, access, top_k
        self._warnings: list[str] = []
        self._drugs = drugs_in(text, snapshot, access)
        self._trials = trials_in(text, self._drugs, snapshot)

    def reply(self) -> AnswerReply:
        reply = self._by_name() or self._by_drug() or self._by_search()
        reply.interpretation.drugs = [self._text[drug.start : drug.end] for drug in self._drugs]
        reply.warnings += self._warnings
        return reply

    def _by_name(self) -> AnswerReply | None:
        """A question that names its trial or document is answered from that, or not at all."""
        snapshot = self._snapshot
        named = list(named_documents(self._text, find_identifiers(self._text), snapshot))
        if lacking := [each.value for each in named if not each.doc_ids]:
            return AnswerReply(interpretation=Interpretation(), reason=f"{', '.join(lacking)} is not in this corpus.")
        spans = [(at := self._text.find(each.words), at + len(each.words)) for each in named]
        spans += (trial.span for trial in self._trials)
        doc_ids = [doc_id for each in named for doc_id in each.doc_ids]
        doc_ids = doc_ids or [study["doc_id"] for trial in self._trials for study in trial.studies]
        if not doc_ids:
            return None
        documents = {row["work_id"]: row for row in snapshot.rows("documents", doc_id=doc_ids)[::-1]}.values()
        if rows := snapshot.rows("label_names", doc_id=[document["doc_id"] for document in documents]):
            spans += ((drug.start, drug.end) for drug in self._drugs if rows[0] in drug.rows)
            return self._from_labels(
                [Label(*snapshot.rows("documents", doc_id=row["doc_id"]), row, spans, 0) for row in rows]
            )
        question, studies = self._read(spans), snapshot.rows("studies", doc_id=doc_ids)
        reply = self._from_facts(question, studies, by_drug=False)
        if (
            not reply.answers
            and not reply.warnings
            and not (studies and views_for(question)[:1] in (["criteria"], ["adverse_events"]))
        ):
            readings = [read_document(snapshot, row, self._access) for row in documents if not row["retracted"]]
            reply = self._replied(
                from_documents(question, readings, self._scores, snapshot, self._top_k), "document", question
            )
        reply.interpretation.trials, reply.interpretation.doc_ids = [study["study_id"] for study in studies], doc_ids
        if not reply.answers:
            if not named and (labels := labels_for(self._text, self._drugs, snapshot)[0]):
                return self._from_labels(labels)  # which may describe the trial
            reply.reason = " ".join(_silence(document, studies, question) for document in documents)
        return reply

    def _by_drug(self) -> AnswerReply | None:
        if not self._drugs:
            return None
        labels, reasons = labels_for(self._text, self._drugs, self._snapshot)
        subject = [(self._drugs[0].start, self._drugs[0].end)]
        of_trials = self._read(subject)
        of_labels = read_question(self._text, subject, self._snapshot.catalog, self._access, topics())
        is_for_label = any(topic.kind in ("fact", "section") for topic in of_labels.topics) or of_labels.asks(
            "dose", "starting dose", "dose adjustment", "interactions", "side effects"
        )
        if of_trials.asks("recommendation") and "guideline" in self._text.lower():
            return None
        replies = [self._from_labels(labels)] if labels else []
        if (
            not is_for_label
            and of_trials.asks(*_RESULT_TOPICS, "trial")
            and not unknown_trials(self._text, self._trials, self._snapshot)
        ):
            results = self._from_facts(of_trials, studies_of(self._drugs, self._snapshot), by_drug=True)
            replies.insert(0 if of_trials.asks("effect size", "trial") else 1, results)
        if answered := [reply for reply in replies if reply.answers]:
            first, *others = answered
            for other in others:
                first.answers = [*first.answers, *other.answers][: self._top_k]
                first.warnings += other.warnings
                first.interpretation.doc_ids += other.interpretation.doc_ids
            return first
        reason = " ".join([*reasons, *(reply.reason for reply in replies if reply.reason)])
        if (not is_for_label and of_trials.asks(*_RESULT_TOPICS, "trial", "recommendation")) or not (
            labels or of_labels.topics
        ):
            reply = self._by_search()
        else:
            reply = replies[0] if replies else self._replied([], "label", of_labels)
        reply.reason = (
            None
            if reply.answers
            else " ".join(dict.fromkeys(filter(None, [reason, reply.reason if reply.reason not in reason else None])))
            if reply.reason
            else reason
        )
        return reply

    def _by_search(self) -> AnswerReply:
        from retrieval.search import search

        question = self._read([])
        trials = unknown_trials(self._text, self._trials, self._snapshot)
        filters = Filters(doc_types=("guideline",)) if question.asks("recommendation") else None
        found = search(self._snapshot, self._settings, SearchRequest(self._text, _HITS, filters=filters), self._access)
        self._warnings += (warning for warning in found.warnings if warning.startswith("searched without"))
        # A label speaks for its own drug, and a registry record of what its trial hopes for.
        barred = ("ctgov", *LABEL_SOURCES) if self._drugs else ("ctgov",)
        readings = []
        for hit in found.hits:
            (document,) = self._snapshot.rows("documents", doc_id=hit.doc_id)
            if not hit.retracted and hit.source not in barred:
                reading = read_document(self._snapshot, document, self._access, hit.start_char, hit.end_char)
                readings += [reading] if all(name.lower() in reading.text.lower() for name in trials) else []
        answers = from_hits(self._text, question, readings, self._scores, self._snapshot, self._top_k)
        reply = self._replied(answers, "search", question)
        if not answers:
            unknown = f"No registry record here is called {', '.join(trials)}. " if trials else ""
            reply.reason = (
                f"{unknown}No sentence among the best hits of a search answers this; `med search` shows them."
            )
        return reply

    def _from_labels(self, labels: list[Label]) -> AnswerReply:
        return from_labels(self._text, labels, self._snapshot, self._access, self._scores, self._top_k)

    def _from_facts(self, question: Question, studies: list[Row], by_drug: bool) -> AnswerReply:
        drug = next((drug for drug in self._drugs if drug.concept), None) if by_drug else None
        answers, warnings = from_facts(question, studies, drug, self._snapshot, self._access, self._top_k)
        reply = self._replied(answers, "facts", question)
        reply.interpretation.trials = list(dict.fromkeys(answer.nct_id for answer in answers if answer.nct_id))
        reply.warnings = warnings
        return reply

    def _read(self, subject: list[Span]) -> Question:
        return read_question(self._text, subject, self._snapshot.catalog, self._access, topics("trial_topics.tsv"))

    def _replied(self, answers: list[Answer], step: Step, question: Question) -> AnswerReply:
        interpretation = Interpretation(
            topics=[topic.name for topic in question.topics],
            terms=[term.words for term in question.terms],
            doc_ids=list(dict.fromkeys(answer.doc_id for answer in answers)),
        )
        return AnswerReply(answers=answers, interpretation=interpretation, step=step if answers else None)

    @cached_property
    def _scores(self) -> Reranking | None:
        from inference.reranker import open_reranker

        try:
            reranker = open_reranker(self._settings.reranker)
            reranker.scores("", [""])  # it loads on first use
        except ModelUnavailableError as error:
            self._warnings.append(f"answered without the reranker: {error}")
            return None
        return reranker.scores


def _silence(document: Row, studies: list[Row], question: Question) -> str:
    name = document["source_id"]
    if document["retracted"]:
        return f"{name} is retracted, so it is not quoted."
    has_results = all(study["has_results"] for study in studies if study["doc_id"] == document["doc_id"])
    if not has_results and {"effects", "adverse_events"}.intersection(views_for(question)):
        return f"{name} has no posted results, and no report of it here answers this."
    unlisted = (
        " An event that is not listed may be under the reporting threshold."
        if studies and question.asks("adverse events", "incidence")
        else ""
    )
    return f"Nothing that answers this was found in {name}.{unlisted}"
