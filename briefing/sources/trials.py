"""The registered trials of a topic, and those that come near it."""

import re
from collections.abc import Iterator
from operator import itemgetter

from briefing.grouping import grouped
from briefing.sources.trial import TERM_FIELDS, Relation, Trial
from briefing.topic import DRUGS, TREATMENTS, Requirement, Topic, TopicPart, stems
from extraction.registry.groups import active_parts, treatment_words
from ontology.catalog import Catalog
from ontology.identifiers import find_identifiers
from ontology.linking.linker import link
from ontology.word_lists import english_words
from ontology.word_lists import words as word_list
from retrieval.named_documents import named_documents
from retrieval.rows import Row
from retrieval.snapshot import Snapshot

_TRIAL_WORDS = re.compile(r"^the | (?:trial|study)$", re.IGNORECASE)
_INDIRECT = 0.2  # what a trial's size counts for when it meets a part only by a keyword, its title or one condition
_VERBS = {
    "subject": "tests",
    "comparator": "compares with",
    "background": "gives every arm",
    "accessory": "gives its drug with",
}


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
    found = []
    for trial in trials:
        met = [
            each
            for each in topic.required
            if trial.doc_id in meeting[each.name] and _holds(trial, each, snapshot.catalog)
        ]
        lacking = [each for each in topic.required if each not in met]
        _judge(trial, met, snapshot.catalog)
        unwanted = [name for each in topic.excluded for name in _listed(trial, each)]
        if lacking and not (kept and trial.relation == "subject" and all(each.is_finding for each in lacking)):
            continue
        if lacking:
            listed = "; ".join(dict.fromkeys(row["name"] for row in trial.conditions))
            names = " or ".join(each.name for each in lacking)
            trial.relation, trial.reasons = "other", [f"does not list {names}, but {listed}"]
        elif unwanted:
            trial.relation, trial.reasons = "excluded", [f"lists “{unwanted[0]}”, which the topic excludes"]
        elif trial.study["status"] == "WITHDRAWN" and trial.relation == "subject":
            trial.relation, trial.reasons = "withdrawn", ["withdrawn before anyone was enrolled"]
        found.append(trial)
    return sorted(found, key=lambda trial: -trial.weight)


def trials_meeting(snapshot: Snapshot, wanted: Requirement) -> set[str]:
    """By having the concept or one below it, or all of a part's words."""
    if wanted.trials:
        return set(wanted.trials)
    table = "study_interventions" if wanted.family in TREATMENTS else "study_conditions"
    linked = {row["doc_id"] for row in snapshot.select(table, ["concept_id"], concept_id=wanted.concepts)}
    return linked.union(*(snapshot.trial_index.with_all(part.words, "names") for part in wanted.parts))


def _holds(trial: Trial, wanted: Requirement, catalog: Catalog) -> bool:
    """The index also finds a concept's words where they are scattered over a record."""
    if not wanted.concepts or any(row["concept_id"] in wanted.concepts for row in (*trial.conditions, *trial.given)):
        return True
    return any(_is_named_in(words, wanted, catalog) for _, words in trial.fields())


def _read(snapshot: Snapshot, doc_ids: list[str]) -> Iterator[Trial]:
    by_trial = itemgetter("doc_id")
    given = grouped(snapshot.scan("study_interventions", doc_id=doc_ids), by_trial)
    conditions = grouped(snapshot.scan("study_conditions", doc_id=doc_ids), by_trial)
    stated = snapshot.select("stated_terms", ("kind", "name", "code", "subject"), doc_id=doc_ids)
    terms = grouped((row for row in stated if row["kind"] in TERM_FIELDS), by_trial)
    arms = grouped(snapshot.select("arms", ("arm_id", "label"), doc_id=doc_ids), by_trial)
    for study in snapshot.scan("studies", doc_id=doc_ids):
        doc_id = study["doc_id"]
        yield Trial(
            study, given.get(doc_id, []), conditions.get(doc_id, []), terms.get(doc_id, []), arms.get(doc_id, [])
        )


def _judge(trial: Trial, met: list[Requirement], catalog: Catalog) -> None:
    relations: list[Relation] = []
    for wanted in sorted(met, key=lambda each: each.is_finding):
        if wanted.trials:
            trial.reasons.append("the topic names it")
        elif given := _given(trial, wanted) or _indexed_under(trial, wanted, catalog):
            relations.append(_note_treatment(trial, wanted, given, catalog))
        elif wanted.family not in TREATMENTS and (listed := _listed(trial, wanted)):
            is_one_of_many = len(listed) < len(trial.conditions) and not _is_in_title(trial, wanted, catalog)
            trial.reasons.append(f"lists the condition “{listed[0]}”{' among others' if is_one_of_many else ''}")
            trial.weight *= _INDIRECT if is_one_of_many else 1
        else:
            _note_wording(trial, wanted)
            if wanted.family in DRUGS or (wanted.family in TREATMENTS and _tests_other_things(trial, wanted, catalog)):
                relations.append("named")
    # Of "A versus B", either may be the one that is tested.
    if relations and "subject" not in relations:
        trial.relation = relations[0]
    elif "named" in relations:
        trial.relation = "named"


def _note_treatment(trial: Trial, wanted: Requirement, given: list[Row], catalog: Catalog) -> Relation:
    alone = [row for row in given if not _has_another_drug(row, wanted, catalog)]
    # A fixed combination against one of its own ingredients tests the other ingredient.
    if alone and _relation(alone) == "comparator":
        given = alone
    given = sorted(given, key=lambda row: row["role"] != "tested")
    relation = _relation(given)
    trial.treatments += given
    trial.is_in_one_product |= not alone
    trial.reasons.append(f"{_VERBS[relation]} “{given[0]['name']}”")
    return relation


def _has_another_drug(intervention: Row, wanted: Requirement, catalog: Catalog) -> bool:
    """The catalog has a fixed combination under each of its ingredients."""
    if not wanted.concepts:
        return False
    above = {code for part in wanted.parts for code in catalog.ancestors(part.concept_id or "")}
    foreign = (
        set(catalog.ancestors(intervention["concept_id"] or ""))
        - wanted.concepts
        - above
        - {intervention["concept_id"]}
    )
    return any(concept.family == "drug" for code in foreign if (concept := catalog.get(code)))


def _note_wording(trial: Trial, wanted: Requirement) -> None:
    for field, name in max((list(_covering(stems(part.words), trial.fields())) for part in wanted.parts), key=bool):
        trial.reasons.append(f"has “{wanted.name}” in its title" if field == "title" else f"has the {field} “{name}”")
    if wanted.family:
        trial.weight *= _INDIRECT


def _is_in_title(trial: Trial, wanted: Requirement, catalog: Catalog) -> bool:
    return _is_named_in(trial.study["title"] or "", wanted, catalog)


def _is_named_in(text: str, wanted: Requirement, catalog: Catalog) -> bool:
    return wanted.is_worded_in(text) or any(found.concept_id in wanted.concepts for found in link(text, catalog))


def _given(trial: Trial, wanted: Requirement) -> list[Row]:
    if wanted.family not in (*TREATMENTS, None):
        return []
    given = [row for row in trial.given if not _is_only_its_salt(row, wanted)]
    if linked := [row for row in given if row["concept_id"] in wanted.concepts]:
        return linked
    # What is left of the words once the conditions' are taken out may name a treatment that the catalog lacks.
    taken = set() if wanted.family else stems(" ".join(row["name"] for row in trial.conditions))
    names = [words for part in wanted.parts if (words := stems(part.words) - taken)]
    return [row for row in given if any(words <= _wording(row, wanted) for words in names)]


def _wording(intervention: Row, wanted: Requirement) -> set[str]:
    """Where it is known to be another treatment, its other names often list what was given with it."""
    others = [] if wanted.family and intervention["concept_id"] else intervention["other_names"]
    return stems(" ".join([active_parts(intervention["name"]), *others]))


def _is_only_its_salt(intervention: Row, wanted: Requirement) -> bool:
    """Sitaxsentan sodium is no trial of sodium. A low sodium diet is, and calcium chloride is one of calcium."""
    halves = word_list("ions.txt") | word_list("salts.txt")
    if (ion := wanted.name.lower()) not in halves:
        return False
    named = treatment_words(intervention["name"])
    return ion in named and any(word not in halves and word not in english_words() for word in named)


def _indexed_under(trial: Trial, wanted: Requirement, catalog: Catalog) -> list[Row]:
    """The catalog has no class for many new drugs. The registry's MeSH term for a trial's only drug may have one."""
    drugs = {row["concept_id"] for row in trial.given if row["concept_id"]}
    if wanted.family not in DRUGS or len(drugs) != 1 or len(trial.indexed_as) != 1:
        return []
    indexed, drug = catalog.get(*trial.indexed_as), catalog.get(*drugs)
    is_member = (
        indexed and drug and drug.family == "drug" and not drug.parents and indexed.concept_id in wanted.concepts
    )
    return [row for row in trial.given if row["concept_id"]] if is_member else []


def _tests_other_things(trial: Trial, wanted: Requirement, catalog: Catalog) -> bool:
    """As a drug's trial does in people who have a stent."""
    tested = {row["intervention_type"] for row in trial.given if row["role"] == "tested"}
    is_no_device = wanted.family == "device" and not (
        tested & {"DEVICE", "PROCEDURE"} or _is_in_title(trial, wanted, catalog)
    )
    return bool(tested) and (is_no_device or tested <= {"DRUG", "BIOLOGICAL", "DIETARY_SUPPLEMENT"})


def _listed(trial: Trial, wanted: Requirement) -> list[str]:
    rows = trial.given if wanted.family in TREATMENTS else trial.conditions
    return [row["name"] for row in rows if row["concept_id"] in wanted.concepts or wanted.is_worded_in(row["name"])]


def _covering(words: set[str], fields: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The few fields that hold the words, preferring those listed first."""
    held = {field: stems(field[1]) for field in fields}
    while True:
        best = max(held, key=lambda field: len(words & held[field]))
        if not words & held[best]:
            return
        yield best
        words = words - held[best]


def _relation(given: list[Row]) -> Relation:
    """A trial that gives the named drug to all its arms, or only to its control arm, does not test it."""
    roles = {row["role"] for row in given}
    if roles - {"background", "comparator", "accessory"}:
        return "subject"
    return "comparator" if "comparator" in roles else "background" if "background" in roles else "accessory"
