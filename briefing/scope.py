"""A topic's sources in one snapshot, as every section reads them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, cached_property

from briefing.citations import Citations, Statement
from briefing.outcome_kinds import outcome_kind
from briefing.sources.literature import Naming, find_labels, find_papers
from briefing.sources.trial import Trial
from briefing.sources.trials import find_trials
from briefing.topic import TREATMENTS, Topic, stems
from ontology.licences import redacted
from retrieval.access import Access
from retrieval.rows import Row
from retrieval.snapshot import Snapshot

PROFILED = 100  # the trials whose criteria and questions are counted


class Scope:
    def __init__(self, snapshot: Snapshot, topic: Topic, access: Access, max_trials: int) -> None:
        self.snapshot, self.topic, self._access = snapshot, topic, access
        self.today = date.fromisoformat(snapshot.manifest.published_at[:10])
        self.cite = Citations(snapshot, access)
        self.naming = Naming(snapshot, self.cite)
        self.found = find_trials(snapshot, topic)
        self.cite.load(trial.doc_id for trial in self.found)
        self.trials = [trial for trial in self.found if trial.relation == "subject"]
        self.reported = [trial for trial in self.trials if trial.study["has_results"]]
        self.shown = self.reported[:max_trials]
        self.all_papers = find_papers(snapshot, self.cite, self.naming, topic, {t.study_id for t in self.trials})
        self.papers = [p for p in self.all_papers if p.relation == "subject" and not p.document["retracted"]]
        worded = [] if topic.treatment_concepts else [row for trial in self.trials for row in trial.treatments]
        drugs = {row["concept_id"] for row in worded if row["intervention_type"] == "DRUG" and row["concept_id"]}
        self.worded_drugs = drugs if len(drugs) == 1 else set()
        self.labels = find_labels(snapshot, self.cite, self.naming, topic, self.worded_drugs)
        self.rows = cache(self._readable_rows)
        self.outcome_kind = cache(lambda outcome: outcome_kind(outcome, snapshot.catalog, access.vocabularies))
        self.label_of = cache(self._label_of)

    @cached_property
    def under_retraction(self) -> set[str]:
        """The trials with a retracted report, which casts doubt on their records too."""
        return {study_id for paper in self.all_papers if paper.document["retracted"] for study_id in paper.study_ids}

    def effects(self, trial: Trial) -> list[Row]:
        """Unflagged, and of arms that differ by the topic's treatment."""
        return [row for row in self.rows("effects", trial.doc_id) if not row["flags"] and trial.contrasts(row["arms"])]

    def by_document(self, table: str, trials: Iterable[Trial]) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self.snapshot.scan(table, doc_id=[trial.doc_id for trial in trials]):
            found[row["doc_id"]].append(row)
        return found

    def enrollment(self, trial: Trial) -> Statement | None:
        columns = {name: trial.study[name] for name in ("enrollment", "enrollment_type")}
        return None if columns["enrollment"] is None else self.cite.field(trial.doc_id, "/designModule", **columns)

    def status(self, trial: Trial) -> Statement | None:
        columns = {name: trial.study[name] for name in ("status", "why_stopped", "start_date", "completion_date")}
        return self.cite.field(trial.doc_id, "/statusModule", **columns)

    def treatments_of(self, trial: Trial) -> list[Row]:
        """A trial that only speaks of the topic's treatment may test anything; a device may go by its brand."""
        if trial.treatments or not any(each.family for each in self.topic.treatments):
            return trial.tested
        return [row for row in trial.tested if row["intervention_type"] in ("DEVICE", "PROCEDURE")]

    def is_crossover(self, doc_id: str) -> bool:
        design = self.cite.field(doc_id, "/designModule") if self.cite.is_registry(doc_id) else None
        return bool(design and "Model: crossover" in design["quote"])

    def treatment_name(self, intervention: Row) -> str:
        """One that is not linked may still be worded as the topic is."""
        parts = (part for part in self.topic.parts if part.family in TREATMENTS and not intervention["concept_id"])
        same = next((part.label for part in parts if stems(part.words) == stems(intervention["name"])), None)
        return self.label_of(intervention["concept_id"]) or same or str(intervention["name"])

    def _readable_rows(self, table: str, doc_id: str) -> list[Row]:
        return self.cite.readable(self.snapshot.scan(table, doc_id=doc_id))

    def _label_of(self, concept_id: str | None) -> str | None:
        concept = self.snapshot.catalog.get(concept_id or "")
        return redacted(concept, self._access.vocabularies).label if concept else None
