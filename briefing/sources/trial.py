"""One registered trial as a topic sees it: which of its treatments, arms and comparisons are the topic's."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from extraction.registry.groups import treatment_words
from retrieval.rows import Row

# `named`: it speaks of the treatment and gives it to no arm. `other`: it tests the treatment in another condition.
# `accessory`: a device that serves to give the drug that it tests.
Relation = Literal["subject", "comparator", "background", "accessory", "named", "other", "excluded", "withdrawn"]

TERM_FIELDS = {"registration": "alias", "condition": "condition", "mesh": "MeSH term", "keyword": "keyword"}
_UNRANDOMISED = 0.25  # what such a trial's size counts for
_SHORTEST = 3  # letters of a shortened name
_MEDICINES = ("DRUG", "BIOLOGICAL")


class Trial:
    def __init__(
        self, study: Row, given: list[Row], conditions: list[Row], terms: list[Row], arms: Sequence[Row] = ()
    ) -> None:
        self.study, self.conditions, self._terms, self._arms = study, conditions, terms, arms
        self.given = [row | {"role": "accessory"} if _is_accessory(row, given, study) else row for row in given]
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
        trial = Trial(self.study, self.given, self.conditions, self._terms, self._arms)
        trial.treatments = treatments
        return trial

    def concerns(self, arms: Iterable[str]) -> bool:
        """Not if these arms give only the trial's other treatments, or may: "Cohort 1" does not say which it had."""
        titles = list(arms)
        return self._allows(_words_of(titles)) and (not self._has_other_arms or any(map(self._is_ours, titles)))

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
    def _has_other_arms(self) -> bool:
        """Some arm tests another treatment without the topic's."""
        tested = {row["arm_id"] for row in self.given if row["role"] == "tested"}
        return bool(self.treatments) and bool(tested - {row["arm_id"] for row in self.treatments})

    def _is_ours(self, title: str) -> bool:
        """By the treatment's name, the start of that, as in "Dapa 10 mg", or the label of an arm that gives it."""
        ours, others = self._telling_words
        arm_ids = {row["arm_id"] for row in self.treatments}
        labels = {arm["label"].casefold() for arm in self._arms if arm["arm_id"] in arm_ids}
        words = {word for word in treatment_words(title) - others if word in ours or len(word) >= _SHORTEST}
        is_named = any(name.startswith(word) for word in words for name in ours)
        return is_named or any(label in title.casefold() for label in labels)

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


def _is_accessory(row: Row, given: list[Row], study: Row) -> bool:
    """A device that goes with a tested drug in each of its arms, and that the title does not name."""
    if row["intervention_type"] != "DEVICE" or row["role"] != "tested":
        return False
    drugs = [each for each in given if each["role"] == "tested" and each["intervention_type"] in _MEDICINES]
    own_arms = {each["arm_id"] for each in given if each["name"] == row["name"]}
    own_words = _words_of(_names_of([row])) - _words_of(_names_of(drugs))
    return own_arms <= {each["arm_id"] for each in drugs} and not own_words & treatment_words(study["title"] or "")


def _names_of(interventions: list[Row]) -> list[str]:
    return [name for row in interventions for name in (row["name"], *row["other_names"])]


def _words_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(treatment_words, names))
