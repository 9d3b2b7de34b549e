"""The trials that a topic's words name."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from briefing.dossier import Match, Relation
from extraction.registry.groups import is_placebo
from retrieval.lexical import index_words
from retrieval.snapshot import Snapshot

_FIELDS = {"registration": "alias", "condition": "condition", "mesh": "MeSH term", "keyword": "keyword"}


class TrialMatch(NamedTuple):
    study: dict[str, Any]
    relation: Relation
    matches: list[Match]


def find_trials(snapshot: Snapshot, topic: str) -> Iterator[TrialMatch]:
    """Every word must be in the trial's id, title, acronym, conditions, interventions, keywords or MeSH terms."""
    words = _words(topic)
    for number in snapshot.trial_index.with_all(topic, "names"):
        (study,) = snapshot.rows("studies", rowid=number)
        terms = snapshot.rows("stated_terms", doc_id=study["doc_id"])
        given = [
            (name, row["role"])
            for row in snapshot.rows("study_interventions", doc_id=study["doc_id"])
            for name in (row["name"], *row["other_names"])
            if not is_placebo(row["name"])
        ]
        names = [
            Match("id", study["study_id"]),
            Match("acronym", study["acronym"] or ""),
            *(Match("intervention", name) for name, _ in given),
            *(Match(field, term["name"]) for kind, field in _FIELDS.items() for term in terms if term["kind"] == kind),
            Match("title", study["title"] or ""),
        ]
        conditions = " ".join(match.name for match in names if match.field in ("condition", "id", "acronym"))
        yield TrialMatch(study, _relation(words - _words(conditions), given), _covering(words, names))


def _covering(words: set[str], names: list[Match]) -> list[Match]:
    """The few names that hold the words, preferring those listed first."""
    chosen = []
    while words and (
        best := max(names, key=lambda match: len(words & _words(match.name)) - (match.field == "title") * 0.5)
    ):
        if not words & _words(best.name):
            break
        chosen.append(best)
        words = words - _words(best.name)
    return chosen


def _relation(words: set[str], given: list[tuple[str, str | None]]) -> Relation:
    """A trial that gives the named drug to all its arms, or only to its control arm, does not test it."""
    roles = {role for name, role in given if words & _words(name)}
    if not roles or roles - {"background", "comparator"}:
        return "subject"
    return "comparator" if "comparator" in roles else "background"


def _words(name: str) -> set[str]:
    return set(index_words(name))
