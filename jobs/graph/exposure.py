"""What a group of a results table was given. Results name their own groups, which need not be the protocol's arms.

A group gets a treatment only when its name settles it. Otherwise its exposure is `unknown`, and its rows stay on it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from extraction.registry.groups import active_parts, is_control, is_placebo, mentions_placebo
from ontology.word_lists import entries
from schemas.facts import Arm, Role, StudyIntervention
from schemas.links import MentionRow

Words = tuple[str, ...]
_UNCLEAR = re.compile(rf"\b(?:{'|'.join(sorted(entries('unclear_group_words.txt', Path(__file__).parent)))})\b")
_BESIDE_PLACEBO = re.compile(r"[+&]|\b(?:plus|and|with)\b", re.IGNORECASE)  # `Placebo/Drug` is mostly a sequence
_INERT = re.compile(r"\b(?:saline|observation|healthy)\b")
_WORD = re.compile(r"[^\W\d_]+|[0-9]+")
_LONGEST_NAME = 8  # words


class Exposure(NamedTuple):
    kind: Literal["treated", "control", "unknown"] = "unknown"
    given: tuple[tuple[str, Role | None], ...] = ()  # concept ids
    arm_id: str | None = None


class Treatments:
    """The treatments that one document names, with its arms if it is a trial's record."""

    def __init__(
        self, mentions: Iterable[MentionRow], arms: Sequence[Arm], interventions: Sequence[StudyIntervention]
    ) -> None:
        self._arms = arms
        self._in_arm: dict[str | None, list[StudyIntervention]] = defaultdict(list)
        names: dict[Words, set[str]] = defaultdict(set)
        for quote, concept_id in {(each.quote, each.concept_id) for each in mentions if each.family == "drug"}:
            if concept_id:
                names[_words(quote)].add(concept_id)
        self._names = {words: concepts for words, concepts in names.items() if len(concepts) == 1}
        registered: dict[Words, set[str]] = defaultdict(set)
        for each in interventions:
            self._in_arm[each.arm_id].append(each)
            if each.concept_id:
                registered[_words(each.name)].add(each.concept_id)
        self._names |= registered

    def of_trial_group(self, name: str, is_only_group: bool) -> Exposure:
        namesakes = [arm for arm in self._arms if _words(arm.label) == _words(name)]
        arms = namesakes or (self._arms if is_only_group else ())
        arm = arms[0] if len(arms) == 1 else None
        arm_id = arm.arm_id if arm else None
        if _is_unclear(name):
            return Exposure(arm_id=arm_id)
        in_arm = self._in_arm[arm_id] if arm else []
        named = self._named(name) & {each.concept_id for rows in self._in_arm.values() for each in rows}
        if is_placebo(name) or (is_control(name) and not named):
            # Sponsors list a drug under its placebo's arm too. An active control keeps its own drug.
            kept = ("background",) if mentions_placebo(name) else ("background", "comparator")
            return Exposure("control", _given(each for each in in_arm if each.role in kept), arm_id)
        if named:
            return self._as_named(named, in_arm, arm_id)
        return (
            Exposure("treated", _given(in_arm), arm_id)
            if arm and self._is_plain(arm, name)
            else Exposure(arm_id=arm_id)
        )

    def of_table_groups(self, names: Collection[str]) -> dict[str, Exposure]:
        """In a paper or label, what every column gets is background if the columns differ in something else."""
        named = {name: self._named(name) for name in names if not _is_unclear(name)}
        differ = (
            len({frozenset(concepts) for concepts in named.values()}) > 1 or len(set(map(mentions_placebo, named))) > 1
        )
        treated = [concepts for concepts in named.values() if concepts]
        beside_placebo = [concepts for name, concepts in named.items() if mentions_placebo(name)]
        shared = set.intersection(*treated, *beside_placebo) if differ and len(treated) > 1 else set()
        if len(treated) < len(names) and not beside_placebo:
            shared = set()  # a column that names no drug may lack it
        found = dict.fromkeys(names, Exposure())
        for name, concepts in named.items():
            given = tuple((each, "background" if each in shared else None) for each in sorted(concepts))
            if concepts:
                found[name] = Exposure("treated", given)  # type: ignore[arg-type]
            elif is_control(name):
                found[name] = Exposure("control")
        return found

    def _as_named(self, named: set[str], in_arm: list[StudyIntervention], arm_id: str | None) -> Exposure:
        """The drugs of the name in the roles that they have, and the background of the arms that give them."""
        if not named <= {each.concept_id for each in in_arm}:
            arm_id, in_arm = None, []
        places = (
            [in_arm]
            if in_arm
            else [rows for rows in self._in_arm.values() if named <= {each.concept_id for each in rows}]
        )
        if not places:
            return Exposure()
        offered = [
            _given(each for each in rows if each.concept_id in named or each.role == "background") for rows in places
        ]
        agreed = dict(set(offered[0]).intersection(*offered))
        return Exposure("treated", tuple(sorted((dict.fromkeys(named) | agreed).items())), arm_id)

    def _is_plain(self, arm: Arm, name: str) -> bool:
        """Whether all in an arm got what is listed for it. Some sponsors list everything under every arm."""
        listed = {each.name for each in self._in_arm[arm.arm_id]}
        others = [{each.name for each in self._in_arm[other.arm_id]} for other in self._arms if other is not arm]
        if not listed or any(map(mentions_placebo, listed)) or _INERT.search(name.lower()):
            return False
        return listed not in others or all(other.arm_type == "EXPERIMENTAL" for other in self._arms)

    def _named(self, name: str) -> set[str]:
        """The longest names win, so that `sacubitril/valsartan` is not valsartan."""
        words, start = _words(active_parts(name)), 0
        found: set[str] = set()
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST_NAME), start, -1)
            end = next((end for end in ends if words[start:end] in self._names), start + 1)
            found |= self._names.get(words[start:end], set())
            start = end
        return found


def _is_unclear(name: str) -> bool:
    if is_placebo(name) and not re.search(r"\b(?:then|cross|switch|follow)", name, re.IGNORECASE):
        return False
    return bool(_UNCLEAR.search(" ".join(_words(name)))) or (
        mentions_placebo(name) and not _BESIDE_PLACEBO.search(name)
    )


def _given(interventions: Iterable[StudyIntervention]) -> tuple[tuple[str, Role | None], ...]:
    return tuple(sorted({each.concept_id: each.role for each in interventions if each.concept_id}.items()))


def _words(name: str) -> Words:
    return tuple(_WORD.findall(name.lower()))
