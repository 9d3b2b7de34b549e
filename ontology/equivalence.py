"""Decides which vocabulary entries are one concept."""

from collections import defaultdict

from msgspec.structs import replace

from ontology.vocabularies.curies import NAME_PREFIXES, prefix_of
from schemas.concepts import Concept

# For each retired code, its replacement and the vocabulary that retired it.
Retirements = dict[str, tuple[str | None, str]]


class Groups:
    """Which entries are one concept. Each group is known by its first entry."""

    def __init__(self, entries: list[Concept], base_count: int, retired: Retirements) -> None:
        self._entries = entries
        self._base_count = base_count
        self._retired = retired
        self._leader = list(range(len(entries)))
        self._named: dict[int, list[Concept]] = {}
        self._owner: dict[str, int] = {}
        for index, entry in enumerate(entries[:base_count]):
            self._owner.update((code.curie, index) for code in entry.codes if code.relation != "cross_reference")
        # Terms with one code are one concept, before any mapping is weighed.
        for index, entry in enumerate(entries):
            self._unite(self._owner.setdefault(entry.concept_id, index), index)
        for index, entry in enumerate(entries[base_count:], base_count):
            for code in entry.exact_codes[1:]:
                other = self._owner.setdefault(self._current(code), index)
                if self._may_unite(index, other, within_system=prefix_of(code) == prefix_of(entry.concept_id)):
                    self._unite(index, other)
                elif self._root(index) != self._root(other):
                    entry.codes = tuple(
                        replace(known, relation="cross_reference") if known.curie == code else known
                        for known in entry.codes
                    )
        for index, entry in enumerate(entries):
            if entry.concept_id in retired and (other := self.root_of(entry.concept_id)) >= 0:
                self._unite(index, other)

    def members(self) -> dict[int, list[Concept]]:
        groups = defaultdict(list)
        for index, entry in enumerate(self._entries):
            groups[self._root(index)].append(entry)
        return groups

    def root_of(self, code: str) -> int:
        """The group that a code, or its replacement, belongs to; -1 for none."""
        owner = self._owner.get(self._current(code))
        return -1 if owner is None else self._root(owner)

    def _current(self, code: str) -> str:
        seen = {code}
        while code in self._retired and (replacement := self._retired[code][0]) and replacement not in seen:
            seen.add(code := replacement)
        return code

    def _root(self, index: int) -> int:
        while self._leader[index] != index:
            index = self._leader[index]
        return index

    def _named_entries(self, root: int) -> list[Concept]:
        return self._named.get(root) or [entry for entry in (self._entries[root],) if entry.label]

    def _unite(self, one: int, other: int) -> None:
        first, second = sorted((self._root(one), self._root(other)))
        if first != second:
            self._named[first] = self._named_entries(first) + self._named_entries(second)
            self._named.pop(second, None)
            self._leader[second] = first

    def _may_unite(self, one: int, other: int, within_system: bool) -> bool:
        """A chain of mappings must not join what a vocabulary tells apart, nor a drug and a class."""
        one, other = self._root(one), self._root(other)
        if one == other or max(one, other) < self._base_count:
            return False
        ours, theirs = self._named_entries(one), self._named_entries(other)
        if not ours or not theirs:
            return True
        if {ours[0].family, theirs[0].family} == {"drug", "drug_class"}:
            return False
        return within_system or _systems(ours).isdisjoint(_systems(theirs))


def _systems(entries: list[Concept]) -> set[str]:
    return {
        prefix_of(entry.concept_id) for entry in entries if entry.vocabulary not in entry.user_tables
    } - NAME_PREFIXES
