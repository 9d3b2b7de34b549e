"""Reads a topic's ordinary words as the concepts and the further words that a source must meet."""

import re
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from briefing.grouping import grouped
from ontology.catalog import Catalog
from ontology.licences import redacted
from ontology.linking.fields import link_name
from retrieval.words import index_words
from schemas.concepts import FINDINGS, Family

TREATMENTS: frozenset[Family] = frozenset({"drug", "drug_class", "device", "procedure"})
DRUGS = frozenset({"drug", "drug_class"})

_FILLER = re.compile(
    r"\b(?:vs|versus|compared|trials?|study|studies|patients?|people|evidence|among|efficacy|effects?|role|use|"
    r"treatment of|treating|plus|what|about)\b\.?",
    re.IGNORECASE,
)
_EXCEPT = re.compile(r"\b(?:without|excluding|except|but not)\b", re.IGNORECASE)
_OR = re.compile(r"\W*(?:and/)?or\W*", re.IGNORECASE)


class TopicPart(Struct):
    words: str
    concept_id: str | None = None
    label: str | None = None
    family: str | None = None
    choice: int = 0  # parts that "or" joins share it, and one of them is enough
    excluded: bool = False


class Requirement(NamedTuple):
    """One thing that a source must be about, by any of its parts."""

    parts: tuple[TopicPart, ...]
    concepts: frozenset[str]  # the parts' own, and all below them
    trials: tuple[str, ...] = ()  # the records that it names by id or acronym; nothing else then meets it

    @property
    def name(self) -> str:
        return " or ".join(part.words for part in self.parts)

    @property
    def family(self) -> str | None:
        return self.parts[0].family

    @property
    def is_finding(self) -> bool:
        return self.family in FINDINGS

    def is_worded_in(self, text: str) -> bool:
        """A concept's words must stand together: "hypertension due to heart disease" is no hypertensive one."""
        held = index_words(text)
        for part in self.parts:
            wanted, width = stems(part.words), len(index_words(part.words)) if part.concept_id else len(held)
            if wanted and any(wanted.issubset(held[at : at + width]) for at in range(len(held))):
                return True
        return False


class Topic(NamedTuple):
    text: str
    parts: list[TopicPart]
    required: list[Requirement]
    excluded: list[Requirement]

    @property
    def conditions(self) -> list[Requirement]:
        return [each for each in self.required if each.is_finding]

    @property
    def treatments(self) -> list[Requirement]:
        """Words that name no concept may be a treatment that the catalog lacks."""
        named = [each for each in self.required if each.family in TREATMENTS]
        return named or [each for each in self.required if each.family is None]

    @property
    def treatment_concepts(self) -> frozenset[str]:
        return frozenset().union(*(each.concepts for each in self.treatments))


def stems(text: str) -> set[str]:
    return set(index_words(text))


def read_topic(text: str, catalog: Catalog, vocabularies: Collection[str] = ()) -> list[TopicPart]:
    """Each concept that it names, then the words that are left."""
    cut = _EXCEPT.search(text)
    # "Migraine without aura" is one name.
    if not cut or any(m.start_char < cut.start() < m.end_char and m.concept_id for m in link_name(text, catalog)):
        return _parts(text, catalog, vocabularies)
    unwanted = _parts(text[cut.end() :], catalog, vocabularies)
    for part in unwanted:
        part.excluded = True
    return _parts(text[: cut.start()], catalog, vocabularies) + unwanted


def resolve(text: str, catalog: Catalog, vocabularies: Collection[str] = ()) -> Topic:
    parts = read_topic(text, catalog, vocabularies)

    def requirement(chosen: list[TopicPart]) -> Requirement:
        below = (catalog.descendants(part.concept_id) for part in chosen if part.concept_id)
        return Requirement(tuple(chosen), frozenset().union(*below))

    required = [requirement(chosen) for chosen in choices(parts, excluded=False)]
    return Topic(text, parts, required, [requirement(chosen) for chosen in choices(parts, excluded=True)])


def choices(parts: list[TopicPart], excluded: bool) -> list[list[TopicPart]]:
    """The wanted parts, or the excluded ones, with those that "or" joins together."""
    return list(grouped((part for part in parts if part.excluded == excluded), lambda part: part.choice).values())


def _parts(text: str, catalog: Catalog, vocabularies: Collection[str]) -> list[TopicPart]:
    parts: list[TopicPart] = []
    rest, gaps, end = text, [], 0
    for mention in link_name(text, catalog):
        if concept := catalog.get(mention.concept_id or ""):
            label = redacted(concept, vocabularies).label
            parts.append(TopicPart(mention.quote, concept.concept_id, label, concept.family, len(parts)))
            rest = rest[: mention.start_char] + " " * len(mention.quote) + rest[mention.end_char :]
            gaps.append(text[end : mention.start_char])
            end = mention.end_char
    # From the end, since in "A, B or C" only the last gap says what the commas mean.
    joins = False
    for at in range(len(parts) - 1, 0, -1):
        joins = bool(_OR.fullmatch(gaps[at])) or (joins and gaps[at].strip() == ",")
        if joins:
            parts[at - 1].choice = parts[at].choice
    left = [word for word in _FILLER.sub(" ", rest).split() if index_words(word)]
    return parts + ([TopicPart(" ".join(left), choice=len(parts))] if left else [])
