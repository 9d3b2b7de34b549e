"""The drugs and conditions that a result is about, from its own document."""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from extraction.registry.groups import active_parts, is_control, treatment_words
from ontology.catalog import Catalog
from ontology.linking.fields import link_name
from ontology.words import spelled
from retrieval.rows import Between, Row, SnapshotRows
from schemas.concepts import FINDINGS, Family
from schemas.documents import LABEL_SOURCES

NAME_PREFIX = "name "
DRUGS: tuple[Family, ...] = ("drug", "drug_class")
_ALREADY_TAKEN = re.compile(
    r"\b(?:added to|add-on to|addition to|top of|on|despite|receiving|taking|using|controlled (?:with|by)|background"
    r"|(?:refractory|resistant|intolerant) to|after|plus|without|(?<!compared )(?<!treatment )with)(?: \w+)? $",
    re.IGNORECASE,
)
_HEAD_TO_HEAD = re.compile(r"\b(?:vs|versus|compared)\b", re.IGNORECASE)
_HEADING_LENGTH = 50  # characters in which a label's subsection names its condition, before its prose runs on


def name_term(name: str) -> str:
    """Stands in the index for a name that no concept has, such as a drug's code name."""
    return f"{NAME_PREFIX}{' '.join(spelled(name))}"


def without_background(arms: list[list[str]]) -> list[str]:
    """What every group gets is not what they compare, unless nothing else differs, as between two doses."""
    named = list(dict.fromkeys(drug for arm in arms for drug in arm))
    differing = [drug for drug in named if not all(drug in arm for arm in arms)]
    return differing or named


class RegistrySubjects:
    def __init__(self, rows: SnapshotRows, doc_id: str) -> None:
        self._rows, self._doc_id = rows, doc_id
        self._given = rows.rows("study_interventions", doc_id=doc_id)
        conditions = rows.rows("study_conditions", doc_id=doc_id)
        self.conditions = list(dict.fromkeys(row["concept_id"] or name_term(row["name"]) for row in conditions))
        self._received = cache(self._match)
        self.drugs = _terms([row for row in self._given if row["role"] != "background"])

    def of_arm(self, effect: Row, name: str) -> list[str]:
        return _terms(self._received(name))

    def of_effect(self, effect: Row) -> tuple[list[str], list[str]]:
        arms = [self._received(name) for name in effect["arms"]]
        compared = without_background([_terms([row for row in arm if row["role"] != "background"]) for arm in arms])
        # "Arm A" and "Dapa 10" name nothing, and then only the study tells what was tested.
        is_known = compared and _are_known(effect["arms"], arms)
        tested = [] if is_known else _terms([row for row in self._given if row["role"] == "tested"])
        return list(dict.fromkeys(compared + tested)), self.conditions

    def _match(self, name: str) -> list[Row]:
        """Results name their own groups, which are matched with the protocol by label, else by what they name."""
        if arm_id := self._arm_ids.get(name.casefold()):
            return [row for row in self._given if row["arm_id"] == arm_id]
        words, concepts = treatment_words(name), _linked(name, self._rows.catalog)
        return [
            row
            for row in self._given
            if row["concept_id"] in concepts
            or any(
                (own := treatment_words(other)) and own <= words and not is_control(row["name"])
                for other in (row["name"], *row["other_names"])
            )
        ]

    @cached_property
    def _arm_ids(self) -> dict[str, str]:
        return {arm["label"].casefold(): arm["arm_id"] for arm in self._rows.scan("arms", doc_id=self._doc_id)}


class ProseSubjects:
    """Of a paper, label or guideline."""

    def __init__(self, rows: SnapshotRows, document: Row) -> None:
        self._rows, self._document, self._doc_id = rows, document, document["doc_id"]
        self._is_label = document["source"] in LABEL_SOURCES
        self._mentions = cache(self._read_mentions)  # most of a document's results share their spans

    def of_arm(self, effect: Row, name: str) -> list[str]:
        given = active_parts(name)
        role = next((role for role in ("intervention", "comparator") if effect[role] == name), None)
        if not role or effect[f"{role}_start"] is None or given != name:
            return list(_linked(name, self._rows.catalog))
        # Its mentions know the document's own abbreviations and brands.
        return _ids(self._mentions(DRUGS, effect[f"{role}_start"], effect[f"{role}_end"]))

    def of_effect(self, effect: Row) -> tuple[list[str], list[str]]:
        arms = [self.of_arm(effect, name) for name in effect["arms"]]
        drugs = without_background(arms)
        if not (drugs and _are_known(effect["arms"], arms)):
            drugs = list(dict.fromkeys([*self._own_drugs, *drugs]))
        return drugs, self._conditions(effect)

    def of_recommendation(self, row: Row) -> tuple[list[str], list[str]]:
        return _ids(self._mentions(DRUGS, row["start_char"], row["end_char"])), self._conditions(row)

    def _conditions(self, row: Row) -> list[str]:
        found = self._heading_conditions(row["start_char"]) if self._is_label else self._in_title(tuple(FINDINGS))
        if row["population_start"] is not None:
            found = found + self._mentions(tuple(FINDINGS), row["population_start"], row["population_end"])
        return _ids(found)

    @cached_property
    def _own_drugs(self) -> list[str]:
        """A label's product; the drug that a title names, or the two that it compares, but not as background."""
        if self._is_label:
            terms = self._rows.rows("stated_terms", doc_id=self._doc_id, kind="generic_name")
            return list(dict.fromkeys(drug for term in terms for drug in _linked(term["name"], self._rows.catalog)))
        title = self._document["title"] or ""
        mentions = self._in_title(DRUGS)
        taken = _ids([each for each in mentions if _ALREADY_TAKEN.search(title[: each["start_char"]])])
        named = [drug for drug in _ids(mentions) if drug not in taken]
        return named if len(named) <= (2 if _HEAD_TO_HEAD.search(title) else 1) else []

    def _in_title(self, families: tuple[Family, ...]) -> list[Row]:
        return self._mentions(families, 0, len(self._document["title"] or ""))

    def _heading_conditions(self, offset: int) -> list[Row]:
        """ "14.2 Heart Failure", among a label's clinical studies."""
        start, path = next((start, path) for start, path in reversed(self._sections) if start <= offset)
        if " > " not in path or "clinical studies" not in path.lower():
            return []
        named = self._mentions(tuple(FINDINGS), start, start + 3 * _HEADING_LENGTH)[:1]
        return [each for each in named if each["start_char"] < start + _HEADING_LENGTH and each["quote"][0].isupper()]

    @cached_property
    def _sections(self) -> list[tuple[int, str]]:
        sections = [(0, "")]
        for block in self._rows.scan("blocks", doc_id=self._doc_id):
            if (path := " > ".join(block["path"].split(" > ")[:2])) != sections[-1][1]:
                sections.append((block["start_char"], path))
        return sections

    def _read_mentions(self, families: tuple[Family, ...], start: int, end: int) -> list[Row]:
        where = {"start_char": Between(start, end), "end_char": Between(start, end)}
        return self._rows.rows(
            "mentions", doc_id=self._doc_id, family=families, assertion=("present", "history"), **where
        )


def _are_known(names: list[str], received: Sequence[object]) -> bool:
    return all(given or is_control(name) for name, given in zip(names, received, strict=True))


def _terms(given: list[Row]) -> list[str]:
    """A placebo or usual care has none."""
    names = (
        (row["concept_id"] or name_term(row["name"]), *map(name_term, row["other_names"]))
        for row in given
        if not is_control(row["name"])
    )
    return list(dict.fromkeys(term for terms in names for term in terms))


def _ids(mentions: list[Row]) -> list[str]:
    return list(dict.fromkeys(mention["concept_id"] for mention in mentions if mention["concept_id"]))


@lru_cache(maxsize=1024)
def _linked(name: str, catalog: Catalog) -> tuple[str, ...]:
    mentions = [] if is_control(name) else link_name(active_parts(name), catalog, DRUGS)
    return tuple(dict.fromkeys(mention.concept_id for mention in mentions if mention.concept_id))
