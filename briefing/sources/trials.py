"""The registered trials of a topic, and those that come near it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from briefing.topic import DRUGS, TREATMENTS, Requirement, Topic, TopicPart, stems
from extraction.registry.groups import active_parts, treatment_words
from ontology.catalog import Catalog
from ontology.identifiers import find_identifiers
from ontology.linking.linker import link
from retrieval.named_documents import named_documents
from retrieval.rows import Row
from retrieval.snapshot import Snapshot

# `named`: the record speaks of the drug and gives it to no arm. `other`: it tests the treatment in another condition.
Relation = Literal["subject", "comparator", "background", "named", "other", "excluded", "withdrawn"]

_TRIAL_WORDS = re.compile(r"^the | (?:trial|study)$", re.IGNORECASE)
_TERM_FIELDS = {"registration": "alias", "condition": "condition", "mesh": "MeSH term", "keyword": "keyword"}
# What a trial's size counts for when it meets a part only by a keyword, its title or one condition of several,
# and when it is not randomised.
_INDIRECT = 0.2
_UNRANDOMISED = 0.25


class Trial:
    def __init__(self, study: Row, given: list[Row], conditions: list[Row], terms: list[Row]) -> None:
        self.study, self.given, self.conditions, self._terms = study, given, conditions, terms
        self.doc_id: str = study["doc_id"]
        self.study_id: str = study["study_id"]
        self.relation: Relation = "subject"
        self.reasons: list[str] = []
        self.treatments: list[Row] = []  # those of `given` that the topic names
        self.weight = float(study["enrollment"] or 0) * (1 if study["allocation"] == "RANDOMIZED" else _UNRANDOMISED)

    @property
    def tested(self) -> list[Row]:
        """The topic's treatments; or, where it names none, all that the trial tests."""
        return [row for row in self.treatments or self.given if row["role"] in ("tested", None)]

    @property
    def is_combination(self) -> bool:
        """Each arm that tests the topic's treatment tests another with it."""
        ours = {row["arm_id"] for row in self.treatments if row["role"] == "tested"}
        tested = (row for row in self.given if row["role"] == "tested" and row["concept_id"])
        return bool(ours) and ours <= {row["arm_id"] for row in tested if row not in self.treatments}

    def narrowed(self, treatments: list[Row]) -> "Trial":
        """As if the topic named only these."""
        trial = Trial(self.study, self.given, self.conditions, self._terms)
        trial.treatments = treatments
        return trial

    def concerns(self, arms: Sequence[str]) -> bool:
        """Not if these arms give only the trial's other treatments."""
        ours, others = self._arm_words
        said = frozenset().union(*map(treatment_words, arms))
        return not self.treatments or bool(said & ours) or not said & others

    @cached_property
    def _arm_words(self) -> tuple[frozenset[str], frozenset[str]]:
        def words(rows: list[Row]) -> frozenset[str]:
            return frozenset().union(*(treatment_words(name) for row in rows for name in _names_of(row)))

        named = {row["name"] for row in self.treatments}
        others = words([row for row in self.given if row["role"] == "tested" and row["name"] not in named])
        return words(self.treatments) - others, others - words(self.treatments)

    def fields(self) -> list[tuple[str, str]]:
        return [
            ("id", self.study_id),
            ("acronym", self.study["acronym"] or ""),
            *(("intervention", name) for row in self.given for name in _names_of(row)),
            *(
                (field, row["name"])
                for kind, field in _TERM_FIELDS.items()
                for row in self._terms
                if row["kind"] == kind
            ),
            ("title", self.study["title"] or ""),
        ]


def named_trial(snapshot: Snapshot, text: str) -> Topic | None:
    """A topic that is only a trial's number or name. As a word, DELIVER would bring all that is delivered."""
    for named in named_documents(text, find_identifiers(text), snapshot):
        if named.scheme in ("nct", "acronym") and named.doc_ids and _TRIAL_WORDS.sub("", text) == named.words:
            part = TopicPart(named.words, label=named.words, family="trial")
            return Topic(text, [part], [Requirement((part,), frozenset(), named.doc_ids)], [])
    return None


def find_trials(snapshot: Snapshot, topic: Topic) -> list[Trial]:
    """Weightiest first. With them come the trials of the topic's treatment in other conditions."""
    meeting = {each.name: trials_meeting(snapshot, each) for each in topic.required}
    within = set.intersection(*meeting.values())
    kept = [meeting[each.name] for each in topic.required if not each.is_finding]
    near = set.intersection(*kept) if kept and topic.conditions else set()
    trials = list(_read(snapshot, sorted(within | near)))
    for trial in trials:
        _judge(trial, [each for each in topic.required if trial.doc_id in meeting[each.name]], snapshot.catalog)
        lacking = [each.name for each in topic.required if trial.doc_id not in meeting[each.name]]
        unwanted = [name for each in topic.excluded for name in _listed(trial, each)]
        if lacking and trial.relation == "subject":
            listed = "; ".join(dict.fromkeys(row["name"] for row in trial.conditions))
            trial.relation, trial.reasons = "other", [f"does not list {' or '.join(lacking)}, but {listed}"]
        elif unwanted:
            trial.relation, trial.reasons = "excluded", [f"lists “{unwanted[0]}”, which the topic excludes"]
        elif trial.study["status"] == "WITHDRAWN" and trial.relation == "subject":
            trial.relation, trial.reasons = "withdrawn", ["withdrawn before anyone was enrolled"]
    found = [trial for trial in trials if trial.doc_id in within or trial.relation == "other"]
    return sorted(found, key=lambda trial: -trial.weight)


def trials_meeting(snapshot: Snapshot, wanted: Requirement) -> set[str]:
    """By having the concept or one below it, or all of a part's words."""
    if wanted.trials:
        return set(wanted.trials)
    table = "study_interventions" if wanted.family in TREATMENTS else "study_conditions"
    linked = {row["doc_id"] for row in snapshot.select(table, ["concept_id"], concept_id=wanted.concepts)}
    return linked.union(*(snapshot.trial_index.with_all(part.words, "names") for part in wanted.parts))


def _read(snapshot: Snapshot, doc_ids: list[str]) -> Iterator[Trial]:
    tables: list[dict[str, list[Row]]] = [defaultdict(list) for _ in range(3)]
    found = (
        snapshot.scan("study_interventions", doc_id=doc_ids),
        snapshot.scan("study_conditions", doc_id=doc_ids),
        (
            row
            for row in snapshot.select("stated_terms", ("kind", "name"), doc_id=doc_ids)
            if row["kind"] in _TERM_FIELDS
        ),
    )
    for table, rows in zip(tables, found, strict=True):
        for row in rows:
            table[row["doc_id"]].append(row)
    for study in snapshot.scan("studies", doc_id=doc_ids):
        yield Trial(study, *(table[study["doc_id"]] for table in tables))


def _judge(trial: Trial, met: list[Requirement], catalog: Catalog) -> None:
    relations: list[Relation] = []
    for wanted in sorted(met, key=lambda each: each.is_finding):
        given = sorted(_given(trial, wanted), key=lambda row: row["role"] != "tested")
        trial.treatments += given
        if wanted.trials:
            trial.reasons.append("the topic names it")
        elif given:
            relations.append(relation := _relation({row["role"] for row in given}))
            verb = {"subject": "tests", "comparator": "compares with", "background": "gives every arm"}[relation]
            trial.reasons.append(f"{verb} “{given[0]['name']}”")
        elif listed := _listed(trial, wanted):
            trial.reasons.append(f"lists the condition “{listed[0]}”")
            if len(listed) < len(trial.conditions) and not _is_in_title(trial, wanted, catalog):
                trial.reasons[-1] += " among others"
                trial.weight *= _INDIRECT
        else:
            fields = max((list(_covering(stems(part.words), trial.fields())) for part in wanted.parts), key=bool)
            trial.reasons += [f"has the {field} “{name}”" for field, name in fields if field != "title"]
            trial.reasons += [f"has “{wanted.name}” in its title" for field, _ in fields if field == "title"]
            if wanted.family in DRUGS:
                relations.append("named")
            if wanted.family:
                trial.weight *= _INDIRECT
    # Of "A versus B", either may be the one that is tested.
    if relations and "subject" not in relations:
        trial.relation = relations[0]
    elif "named" in relations:
        trial.relation = "named"


def _is_in_title(trial: Trial, wanted: Requirement, catalog: Catalog) -> bool:
    title = trial.study["title"] or ""
    return wanted.is_worded_in(title) or any(found.concept_id in wanted.concepts for found in link(title, catalog))


def _given(trial: Trial, wanted: Requirement) -> list[Row]:
    if wanted.family not in (*TREATMENTS, None):
        return []
    if linked := [row for row in trial.given if row["concept_id"] in wanted.concepts]:
        return linked
    # What is left of the words once the conditions' are taken out may name a treatment that the catalog lacks.
    taken = set() if wanted.family else stems(" ".join(row["name"] for row in trial.conditions))
    names = [words for part in wanted.parts if (words := stems(part.words) - taken)]
    return [
        row
        for row in trial.given
        if not (wanted.family and row["concept_id"])
        and any(words <= stems(" ".join([active_parts(row["name"]), *row["other_names"]])) for words in names)
    ]


def _listed(trial: Trial, wanted: Requirement) -> list[str]:
    rows = trial.given if wanted.family in TREATMENTS else trial.conditions
    return [row["name"] for row in rows if row["concept_id"] in wanted.concepts or wanted.is_worded_in(row["name"])]


def _covering(words: set[str], fields: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The few fields that hold the words, preferring those listed first."""
    held = [(field, stems(field[1])) for field in fields]
    while words & (best := max(held, key=lambda each: len(words & each[1])))[1]:
        yield best[0]
        words = words - best[1]


def _relation(roles: set[str | None]) -> Relation:
    """A trial that gives the named drug to all its arms, or only to its control arm, does not test it."""
    if roles - {"background", "comparator"}:
        return "subject"
    return "comparator" if "comparator" in roles else "background"


def _names_of(intervention: Row) -> list[str]:
    return [intervention["name"], *intervention["other_names"]]
