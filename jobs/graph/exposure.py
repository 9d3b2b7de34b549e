"""What a group of a results table was given. Results name their own groups, which need not be the protocol's arms.

A group gets a treatment only when its name settles it. Otherwise its exposure is `unknown`, and its rows stay on it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from extraction.registry.groups import active_parts, is_control, is_placebo, mentions_placebo
from ontology.word_lists import entries
from schemas.facts import Arm, Role, StudyIntervention
from schemas.links import MentionRow

Words = tuple[str, ...]
_UNCLEAR = re.compile(rf"\b(?:{'|'.join(sorted(entries('unclear_group_words.txt', Path(__file__).parent)))})\b")
_BESIDE_PLACEBO = re.compile(r"[+&]|\b(?:plus|with)\b", re.IGNORECASE)  # `Placebo/Drug` is mostly a sequence
_DESIGN = re.compile(r"\b(?:placebo|sham|vehicle|active)[- ]controlled\b", re.IGNORECASE)
_LATER = re.compile(
    r"\b(?:then|cross|switch|follow|first|prior|former|previous|extension|ole\b|open[- ]label)", re.IGNORECASE
)
# "Placebo for Drug", "Matching Drug placebo", "Placebo (Drug)", "Drug Placebo"
_MIMICS = re.compile(r"match|placebo (?:for |\()|\w placebo$", re.IGNORECASE)
_POOLED = re.compile(r"\b(?:all|any|both|either|total|overall|combined|pooled)\b")
_BARE_DOSE = re.compile(r"[0-9][0-9 .,/–-]*(?:to[0-9 .]+)?(?:mg|mcg|µg|g)\b(?:/\w+| once| twice| daily)*$")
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
        if self._is_unclear(name):
            return Exposure(arm_id=arm_id)
        name = _DESIGN.sub(" ", name)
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
        """In a paper or label, what every column gets is background, if the columns differ in something else."""
        headers = {name: _own_header(name) for name in names}
        named = {name: self._named(headers[name]) for name in names if not self._is_unclear(name)}
        regimens = {(frozenset(concepts), mentions_placebo(headers[name])) for name, concepts in named.items()}
        shared = set.intersection(*named.values()) if len(regimens) > 1 else set()
        # A table may join several trials: what stands beside a placebo and in another column is background too.
        columns = Counter(each for concepts in named.values() for each in concepts)
        shared |= {
            each for name in named if mentions_placebo(headers[name]) for each in named[name] if columns[each] > 1
        }
        found = dict.fromkeys(names, Exposure())
        for name, concepts in named.items():
            if concepts:
                roles: dict[str, Role | None] = {each: "background" if each in shared else None for each in concepts}
                found[name] = Exposure("treated", tuple(sorted(roles.items())))
            elif is_control(headers[name]):
                found[name] = Exposure("control")
        return found

    def _is_unclear(self, name: str) -> bool:
        name = _DESIGN.sub(" ", name)
        if is_placebo(name):
            # `Placebo - Drug` and `Placebo to Drug` may have gone on to the drug.
            return bool(_LATER.search(name) or (self._spelled_in(name) and not _MIMICS.search(name)))
        if mentions_placebo(name) and not _BESIDE_PLACEBO.search(name):
            return True
        words = " ".join(_words(name))
        return bool(
            _UNCLEAR.search(words)
            or (_POOLED.search(words) and (len(self._spelled_in(name)) > 1 or mentions_placebo(name)))
        )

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
        return self._spelled_in(active_parts(name))

    def _spelled_in(self, name: str) -> set[str]:
        """The longest names win, so that `sacubitril/valsartan` is not valsartan."""
        words, start = _words(name), 0
        found: set[str] = set()
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST_NAME), start, -1)
            end = next((end for end in ends if words[start:end] in self._names), start + 1)
            found |= self._names.get(words[start:end], set())
            start = end
        return found


def _own_header(name: str) -> str:
    """Of `Study 2: Drug`, the last part; the wider headers count only above a bare dose, as in `Drug: 40 mg`."""
    parts = _DESIGN.sub(" ", name).split(": ")
    return " ".join(parts[-2:]) if _BARE_DOSE.match(parts[-1]) else parts[-1]


def _given(interventions: Iterable[StudyIntervention]) -> tuple[tuple[str, Role | None], ...]:
    return tuple(sorted({each.concept_id: each.role for each in interventions if each.concept_id}.items()))


def _words(name: str) -> Words:
    return tuple(_WORD.findall(name.lower()))
