"""Which of a table's groups are plainly a study's arms, rather than regions, visits, models or differences."""

import re
from collections.abc import Iterable
from functools import cached_property

from extraction.arm_values.entries import CONTROL
from extraction.arm_values.headings import TOTAL
from extraction.reading import Reading
from extraction.tables import Table

_DOSE = re.compile(r"[0-9][0-9.,/]{0,12} ?(?:mg|mcg|[µμ]g|g|iu|units?)\b")
_IN_BRACKETS = re.compile(r"\([^()]*\)")
_GROUP = re.compile(r"\b(?:groups?|arms?)\b")
# What a header says where it is a measure or a visit, whatever else it names
_NO_ARM = re.compile(
    r"\b(?:change|delta|scores?|rates?|ratio|response|proportion|costs?|within|baseline|before|healthy|effects?"
    r"|adjusted|(?:non-?)?responders?|(?:pre|post)(?:-\w+)?)\b|[δ∆]|^[-−+]?[0-9.]+(?:$| \()"
    r"|(?:^|: )(?:study|trial) \S+$"
    r"|\bcontrol subjects"  # who are healthy, beside patients
    r"|\w (?:group|arm) (?![0-9a-e]\b|\()"  # "Control group IOP"
)
_ASSIGNED = re.compile("randomi[sz]ed|randomly|allocated|assigned")
_IS_TRIAL = re.compile("andomi[sz]|andomly|placebo")
_OPENING = 6000  # characters, in which a paper has said that it reports a trial
_PASSAGE = 250  # characters after a word of assignment


class StudyArms:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    @cached_property
    def is_trial(self) -> bool:
        return self._reading.document.is_label or _IS_TRIAL.search(self._reading.document.text, 0, _OPENING) is not None

    def among(self, names: Iterable[str], table: Table) -> set[str]:
        """A paper's table must set two arms side by side. Their total comes with them."""
        mentions = self._reading.mentions_in(table.block.start_char, table.block.end_char)
        drugs = {found.quote.lower() for found in mentions if found.family == "drug" and found.concept_id}
        if self._reading.document.is_label:
            drugs.update((self._reading.document.title or "").lower().split()[:1])
        totals = set(filter(TOTAL.fullmatch, names := set(names)))
        groups = {name for name in names - totals if not _NO_ARM.search(name.lower())}
        is_controlled_pair = len(groups) == 2 and sum(bool(CONTROL.search(name)) for name in groups) == 1
        arms = {name for name in groups if is_controlled_pair or self._is_arm(name.lower().rpartition(": ")[2], drugs)}
        return arms | totals if len(arms) >= (1 if self._reading.document.is_label else 2) else set()

    def _is_arm(self, name: str, drugs: set[str]) -> bool:
        if _DOSE.search(name) or CONTROL.search(name) or any(drug in name for drug in drugs):
            return True
        return self._is_named(" ".join(_GROUP.sub(" ", _IN_BRACKETS.sub(" ", name)).split()))

    def _is_named(self, name: str) -> bool:
        """As the prose names an arm: "the yoga group", "group B", "were assigned to yoga"."""
        if not name:
            return False
        forms = (f" {name} group", f" {name} arm", f"({name}) group", f" {name}-treated", f"group {name} ")
        return any(form in self._prose for form in forms) or (
            len(name) > 1 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._assignments) is not None
        )

    @cached_property
    def _prose(self) -> str:
        return " ".join(block.text for block in self._reading.blocks if block.block_type == "paragraph").lower()

    @cached_property
    def _assignments(self) -> str:
        ends = (found.end() for found in _ASSIGNED.finditer(self._prose))
        return " ".join(self._prose[end : end + _PASSAGE].partition(". ")[0] for end in ends)
