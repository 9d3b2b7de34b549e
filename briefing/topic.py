"""The trials that a topic names, by its concepts and by its words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from briefing.dossier import Match, Relation, TopicPart
from extraction.registry.groups import active_parts
from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.linking.fields import link_name
from retrieval.snapshot import Snapshot
from retrieval.words import index_words

_TERM_FIELDS = {"registration": "alias", "condition": "condition", "mesh": "MeSH term", "keyword": "keyword"}
_TREATMENTS = ("drug", "drug_class", "device", "procedure")


class TrialMatch(NamedTuple):
    study: dict[str, Any]
    relation: Relation
    matches: list[Match]


def read_topic(topic: str, catalog: Catalog) -> list[TopicPart]:
    """Each concept that it names, then the words that are left."""
    parts, rest = [], topic
    for mention in link_name(topic, catalog):
        if concept := catalog.get(mention.concept_id or ""):
            parts.append(TopicPart(mention.quote, concept.concept_id, redacted(concept, ()).label, concept.family))
            rest = rest[: mention.start_char] + " " * len(mention.quote) + rest[mention.end_char :]
    return parts + ([TopicPart(" ".join(rest.split()))] if index_words(rest) else [])


def find_trials(snapshot: Snapshot, catalog: Catalog, parts: list[TopicPart]) -> Iterator[TrialMatch]:
    """A trial must meet every part: by having the concept or one below it, or by having all the part's words."""
    below = [set(catalog.descendants(part.concept_id or "")) for part in parts]
    found = [_documents(snapshot, part, concepts) for part, concepts in zip(parts, below, strict=True)]
    for doc_id in sorted(set.intersection(*found) if found else ()):
        (study,) = snapshot.rows("studies", doc_id=doc_id)
        given = snapshot.rows("study_interventions", doc_id=doc_id)
        conditions = snapshot.rows("study_conditions", doc_id=doc_id)
        matches, relations = [], set()
        for part, concepts in zip(parts, below, strict=True):
            words = _words(part.words)
            treatments = [row for row in given if row["concept_id"] in concepts]
            # What is left of the words once the conditions' are taken out may name a drug that the catalog lacks.
            drug = words - _words(" ".join(row["name"] for row in conditions)) if not part.concept_id else words
            if drug and not treatments and part.family in (*_TREATMENTS, None):
                treatments = [
                    row for row in given if drug <= _words(" ".join([active_parts(row["name"]), *row["other_names"]]))
                ]
            treatments.sort(key=lambda row: row["role"] != "tested")
            named = [Match("intervention", row["name"]) for row in treatments]
            named += [Match("condition", row["name"]) for row in conditions if row["concept_id"] in concepts]
            matches += named[:1] or _covering(words, _names(snapshot, study, given))
            relations.add(_relation({row["role"] for row in treatments}))
        yield TrialMatch(study, min(relations, key=lambda relation: relation == "subject"), matches)


def _documents(snapshot: Snapshot, part: TopicPart, concepts: set[str]) -> set[str]:
    table = "study_interventions" if part.family in _TREATMENTS else "study_conditions"
    named = {row["doc_id"] for row in snapshot.scan(table, concept_id=concepts)}
    return named.union(snapshot.trial_index.with_all(part.words, "names"))


def _names(snapshot: Snapshot, study: dict[str, Any], given: list[dict[str, Any]]) -> list[Match]:
    terms = snapshot.rows("stated_terms", doc_id=study["doc_id"])
    return [
        Match("id", study["study_id"]),
        Match("acronym", study["acronym"] or ""),
        *(Match("intervention", name) for row in given for name in (row["name"], *row["other_names"])),
        *(Match(field, term["name"]) for kind, field in _TERM_FIELDS.items() for term in terms if term["kind"] == kind),
        Match("title", study["title"] or ""),
    ]


def _covering(words: set[str], names: list[Match]) -> list[Match]:
    """The few names that hold the words, preferring those listed first."""
    chosen = []
    while words & _words((best := max(names, key=lambda match: len(words & _words(match.name)))).name):
        chosen.append(best)
        words = words - _words(best.name)
    return chosen


def _relation(roles: set[str | None]) -> Relation:
    """A trial that gives the named drug to all its arms, or only to its control arm, does not test it."""
    if not roles or roles - {"background", "comparator"}:
        return "subject"
    return "comparator" if "comparator" in roles else "background"


def _words(name: str) -> set[str]:
    return set(index_words(name))
