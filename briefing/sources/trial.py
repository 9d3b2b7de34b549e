"""One registered trial as a topic sees it: which of its treatments, arms and comparisons are the topic's."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from extraction.registry.groups import treatment_words
from retrieval.rows import Row

# `named`: it speaks of the treatment and gives it to no arm. `other`: it tests the treatment in another condition.
Relation = Literal["subject", "comparator", "background", "named", "other", "excluded", "withdrawn"]

TERM_FIELDS = {"registration": "alias", "condition": "condition", "mesh": "MeSH term", "keyword": "keyword"}
_UNRANDOMISED = 0.25  # what such a trial's size counts for


class Trial:
    def __init__(self, study: Row, given: list[Row], conditions: list[Row], terms: list[Row]) -> None:
        self.study, self.given, self.conditions, self._terms = study, given, conditions, terms
        self.doc_id: str = study["doc_id"]
        self.study_id: str = study["study_id"]
        self.is_randomised: bool = study["allocation"] == "RANDOMIZED"
        self.relation: Relation = "subject"
        self.reasons: list[str] = []
        self.treatments: list[Row] = []  # those of `given` that the topic names
        self.is_in_one_product = False  # the topic's drug is tested only as part of a fixed combination
        self.weight = float(study["enrollment"] or 0) * (1 if self.is_randomised else _UNRANDOMISED)

    @property
    def tested(self) -> list[Row]:
        """The topic's treatments; or, where it names none, all that the trial tests."""
        return [row for row in self.treatments or self.given if row["role"] in ("tested", None)]

    @property
    def is_combination(self) -> bool:
        """Each arm that tests the topic's treatment tests another with it."""
        our_arms = {row["arm_id"] for row in self.treatments if row["role"] == "tested"}
        others = (row for row in self.given if row["role"] == "tested" and row not in self.treatments)
        arms_with_others = {row["arm_id"] for row in others if row["concept_id"]}
        return self.is_in_one_product or (bool(our_arms) and our_arms <= arms_with_others)

    @property
    def indexed_as(self) -> set[str]:
        """The MeSH codes that the registry gives its interventions."""
        return {row["code"] for row in self._terms if (row["kind"], row["subject"]) == ("mesh", "intervention")}

    def narrowed(self, treatments: list[Row]) -> "Trial":
        """As if the topic named only these."""
        trial = Trial(self.study, self.given, self.conditions, self._terms)
        trial.treatments = treatments
        return trial

    def concerns(self, arms: Iterable[str]) -> bool:
        """Not if these arms give only the trial's other treatments."""
        return self._allows(_words_of(arms))

    def contrasts(self, arms: Sequence[str]) -> bool:
        """Whether comparing these arms says anything of the topic's treatment. "A + B against B" is about A."""
        if len(arms) != 2:
            return self.concerns(arms)
        return self.concerns(arms) and self._allows(treatment_words(arms[0]) ^ treatment_words(arms[1]))

    @cached_property
    def intervention_words(self) -> frozenset[str]:
        return _words_of(_names_of(self.given))

    def fields(self) -> list[tuple[str, str]]:
        """Where a topic's words may stand, the most telling first."""
        terms = [
            (field, row["name"]) for kind, field in TERM_FIELDS.items() for row in self._terms if row["kind"] == kind
        ]
        return [
            ("id", self.study_id),
            ("acronym", self.study["acronym"] or ""),
            *(("intervention", name) for name in _names_of(self.given)),
            *terms,
            ("title", self.study["title"] or ""),
        ]

    def _allows(self, words: frozenset[str]) -> bool:
        ours, others = self._telling_words
        return not self.treatments or bool(words & ours) or not words & others

    @cached_property
    def _telling_words(self) -> tuple[frozenset[str], frozenset[str]]:
        """Those that only the topic's treatments have, and those that only the other tested ones have."""
        # "A with B" is listed for both drugs, and tells nothing of A where the record also has A alone.
        with_another = {row["name"] for row in self.given if row["concept_id"] and row not in self.treatments}
        our_rows = [row for row in self.treatments if row["name"] not in with_another] or self.treatments
        our_names = {row["name"] for row in self.treatments}
        tested = [row for row in self.given if row["role"] == "tested"]
        ours = _words_of(_names_of(our_rows))
        theirs = _words_of(_names_of([row for row in tested if row["name"] not in our_names]))
        return ours - theirs, _words_of(_names_of(tested)) - ours


def _names_of(interventions: list[Row]) -> list[str]:
    return [name for row in interventions for name in (row["name"], *row["other_names"])]


def _words_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(treatment_words, names))
