"""One question's way through the steps: a named trial or document, the drug's label, its trials, then search."""

import re
from functools import cached_property

from inference.model_files import ModelUnavailableError
from ontology.identifiers import find_identifiers
from retrieval.access import Access
from retrieval.answers.drugs import Drug, Label, drugs_in, labels_for
from retrieval.answers.facts import from_facts, views_for
from retrieval.answers.labels import from_labels
from retrieval.answers.passages import from_documents, from_hits
from retrieval.answers.question import Question, Span, read_question
from retrieval.answers.ranking import Reranking
from retrieval.answers.reading import fullest, read_document
from retrieval.answers.reasons import silence_of_document, silence_of_search
from retrieval.answers.reply import Answer, AnswerReply, Interpretation, Step
from retrieval.answers.trials import studies_of, trials_in, unknown_trials
from retrieval.answers.vocabulary import topics
from retrieval.failures import WITHOUT
from retrieval.named_documents import named_documents
from retrieval.request import Filters, SearchRequest
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.concepts import FINDINGS
from schemas.documents import is_label_row, is_registry_record
from schemas.settings import Settings

_HITS = 10
_LABEL_HINTS = ("dose", "starting dose", "dose adjustment", "dosing interval", "interactions", "side effects", "route")
_WHICH_DRUG = re.compile(r"\b(?:which|what) (?:\w+ )?(?:drug|medic|product|label)", re.IGNORECASE)


class Inquiry:
    def __init__(self, text: str, snapshot: Snapshot, settings: Settings, access: Access, top_k: int | None) -> None:
        self._text, self._snapshot, self._settings, self._access, self._top_k = text, snapshot, settings, access, top_k
        self._warnings: list[str] = []
        self._drugs = drugs_in(text, snapshot, access)
        self._trials = trials_in(text, self._drugs, snapshot)
        self._unknown_trials = unknown_trials(text, self._trials, snapshot)

    def reply(self) -> AnswerReply:
        reply = self._by_name() or self._by_drug() or self._by_search()
        reply.interpretation.drugs = [self._text[drug.start : drug.end] for drug in self._drugs]
        reply.warnings += self._warnings
        return reply

    def _by_name(self) -> AnswerReply | None:
        """A question that names its trial or document is answered from that, or not at all."""
        found = named_documents(self._text, find_identifiers(self._text), self._snapshot)
        named = [each for each in found if each.scheme != "acronym"]  # `trials_in` also takes the less certain
        if lacking := [each.value for each in named if not each.doc_ids]:
            return AnswerReply(interpretation=Interpretation(), reason=f"{', '.join(lacking)} is not in this corpus.")
        spans = [(at := self._text.find(each.words), at + len(each.words)) for each in named]
        spans += (trial.span for trial in self._trials)
        doc_ids = [doc_id for each in named for doc_id in each.doc_ids]
        doc_ids += (study["doc_id"] for trial in self._trials if not named for study in trial.studies)
        if not (documents := fullest(self._snapshot.rows("documents", doc_id=doc_ids))):
            return None
        if rows := self._snapshot.rows("label_names", doc_id=documents[0]["doc_id"]):
            spans += ((drug.start, drug.end) for drug in self._drugs if rows[0] in drug.rows)
            return self._from_labels([Label(documents[0], rows[0], spans, 0)])
        reply = self._from_named(documents, self._read(spans))
        if not reply.answers and not named and (labels := labels_for(self._text, self._drugs, self._snapshot)[0]):
            return self._from_labels(labels)  # which may describe the trial
        return reply

    def _from_named(self, documents: list[Row], question: Question) -> AnswerReply:
        doc_ids = [document["doc_id"] for document in documents]
        studies = self._snapshot.rows("studies", doc_id=doc_ids)
        reply = self._from_facts(question, studies, None)
        # Where the rows have no result, a sentence of the record would state only an aim.
        is_for_rows = bool(studies and views_for(question)) and any(topic.sections for topic in question.topics)
        is_plan = question.asks("primary outcome", "secondary outcome", "dose") and not question.asks("effect size")
        if not reply.answers and not reply.warnings and (is_plan or not is_for_rows):
            readings = [read_document(self._snapshot, row, self._access) for row in documents if not row["retracted"]]
            answers = from_documents(question, readings, self._scores, self._snapshot, self._top_k)
            reply = _replied(answers, "document", question)
        reply.interpretation.trials, reply.interpretation.doc_ids = [study["study_id"] for study in studies], doc_ids
        if not reply.answers:
            reply.reason = " ".join(silence_of_document(document, studies, question) for document in documents)
        return reply

    def _by_drug(self) -> AnswerReply | None:
        """What a label would state is taken from the drug's own label or from nowhere. Results may come from trials."""
        if not self._drugs:
            return None
        subject = [(self._drugs[0].start, self._drugs[0].end)]
        of_trials = self._read(subject)
        if of_trials.asks("guideline"):
            return None
        of_labels = read_question(self._text, subject, self._snapshot.catalog, self._access, topics())
        is_for_label = of_labels.asks(*_LABEL_HINTS) or any(t.kind not in ("group", "hint") for t in of_labels.topics)
        is_for_label |= any(topic.kind == "group" for topic in of_labels.topics) and not of_trials.asks("effect")
        wants_trials = of_trials.asks("effect size", "trial", "primary outcome")
        labels, reasons = labels_for(self._text, self._drugs, self._snapshot)
        names_event = not labels and any(term.family in FINDINGS for term in of_trials.terms)
        names_outcome = names_event or (of_trials.asks("effect") and bool(of_trials.terms or not labels))
        may_use_trials = wants_trials or (names_outcome and not is_for_label)
        reply = self._from_labels(labels) if labels else _replied([], "label", of_labels)
        if may_use_trials and not self._unknown_trials:
            results = self._from_facts(of_trials, studies_of(self._drugs[0], self._snapshot), self._drugs[0])
            if results.answers:
                reply = _joined(results, reply, self._top_k) if wants_trials else _joined(reply, results, self._top_k)
        if reply.step != "facts" and reply.answers and labels[0].place:
            reply.warnings += reasons  # the answer is from the label of a drug that was named later
        reasons += filter(None, [reply.reason])
        if not reply.answers and (may_use_trials or not (labels or is_for_label)):
            reply = self._by_search()
            reasons += filter(None, [reply.reason])
        reply.reason = None if reply.answers else " ".join(reasons)
        return reply

    def _by_search(self) -> AnswerReply:
        from retrieval.search import search

        question = self._read([])
        filters = Filters(doc_types=("guideline",)) if question.asks("guideline") else None
        found = search(self._snapshot, self._settings, SearchRequest(self._text, _HITS, filters=filters), self._access)
        self._warnings += (warning for warning in found.warnings if warning.startswith(WITHOUT))
        # A label speaks only for its own drug, and a registry record's sentences of what its trial hopes for.
        takes_labels = bool(_WHICH_DRUG.search(self._text)) and not self._drugs
        readings = []
        for hit in found.hits:
            (document,) = self._snapshot.rows("documents", doc_id=hit.doc_id)
            if not (hit.retracted or is_registry_record(hit.doc_id)) and (takes_labels or not is_label_row(document)):
                reading = read_document(self._snapshot, document, self._access, hit.start_char, hit.end_char)
                readings += [reading] if all(name in reading.text for name in self._unknown_trials) else []
        answers = from_hits(self._text, question, readings, self._scores, self._snapshot, self._top_k)
        reply = _replied(answers, "search", question)
        reply.reason = None if answers else silence_of_search(found.hits, self._unknown_trials)
        return reply

    def _from_labels(self, labels: list[Label]) -> AnswerReply:
        return from_labels(self._text, labels, self._snapshot, self._access, self._scores, self._top_k)

    def _from_facts(self, question: Question, studies: list[Row], drug: Drug | None) -> AnswerReply:
        answers, warnings = from_facts(question, studies, drug, self._snapshot, self._access, self._top_k)
        reply = _replied(answers, "facts", question)
        reply.interpretation.trials = list(dict.fromkeys(answer.nct_id for answer in answers if answer.nct_id))
        reply.warnings = warnings
        return reply

    def _read(self, subject: list[Span]) -> Question:
        return read_question(self._text, subject, self._snapshot.catalog, self._access, topics("trial_topics.tsv"))

    @cached_property
    def _scores(self) -> Reranking | None:
        from inference.reranker import open_reranker

        try:
            return open_reranker(self._settings.reranker).scores
        except ModelUnavailableError as error:
            self._warnings.append(f"answered without the reranker: {error}")
            return None


def _replied(answers: list[Answer], step: Step, question: Question) -> AnswerReply:
    interpretation = Interpretation(
        topics=[topic.name for topic in question.topics],
        terms=[term.words for term in question.terms],
        doc_ids=list(dict.fromkeys(answer.doc_id for answer in answers)),
    )
    return AnswerReply(answers=answers, interpretation=interpretation, step=step if answers else None)


def _joined(first: AnswerReply, second: AnswerReply, top_k: int | None) -> AnswerReply:
    reply = first if first.answers else second
    reply.answers, reply.warnings = [*first.answers, *second.answers][:top_k], [*first.warnings, *second.warnings]
    reply.interpretation.trials = first.interpretation.trials or second.interpretation.trials
    reply.interpretation.doc_ids = list(dict.fromkeys([*first.interpretation.doc_ids, *second.interpretation.doc_ids]))
    return reply
