"""Facets of a list of works. A count is the number of works of that list which a click on it leaves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from api.operations.concepts import named
from api.operations.operation import Reader
from api.workspace.names import kind_of, name_of
from retrieval.hits import Hit
from retrieval.rows import Between
from retrieval.snapshot import Snapshot

GROUPS = {
    "kind": "Kind of source",
    "holds": "Passage holds",
    "drug": "Drug in the title, or tested",
    "condition": "Condition",
    "phase": "Trial phase",
    "years": "Year",
}
CONCEPT_GROUPS = ("drug", "condition")
YEARS = 5  # in a period
_MOST_VALUES = 6
_GROUP_OF_FAMILY = {"drug": "drug", "drug_class": "drug", "condition": "condition", "phenotype": "condition"}


class Work(NamedTuple):
    hits: list[Hit]  # best first
    stated: Mapping[str, set[str]]  # by group
    values: Mapping[str, set[str]]  # those, and the concepts above them

    def meets(self, chosen: Mapping[str, str]) -> bool:
        return all(value in self.values[group] for group, value in chosen.items())


class Choice(NamedTuple):
    value: str
    label: str
    works: int


def works_of(snapshot: Snapshot, hits: Iterable[Hit]) -> list[Work]:
    grouped = defaultdict[str, list[Hit]](list)
    for hit in hits:
        grouped[hit.work_id].append(hit)
    stated = _stated(snapshot, {own[0].doc_id: own[0] for own in grouped.values()})
    works = []
    for own in grouped.values():
        values = stated[own[0].doc_id]
        values["holds"] = {facet for hit in own for facet in hit.facets} - {"pico"}
        wider = {group: set().union(*map(snapshot.ancestors, values[group])) for group in CONCEPT_GROUPS}
        works.append(Work(own, values, {group: wider.get(group, values[group]) for group in GROUPS}))
    return works


def choices_of(
    reader: Reader, works: Sequence[Work], group: str, chosen: Mapping[str, str], is_cut: bool
) -> list[Choice]:
    """Under the choices made in the other groups. The one made in this group is always among them."""
    others = {name: value for name, value in chosen.items() if name != group}
    left = [work for work in works if work.meets(others)]
    counts = Counter(value for work in left for value in work.values[group])
    # The commonest by their own name: counted with what is below them, the vaguest concepts would lead.
    stated = Counter(value for work in left for value in sorted(work.stated[group]))
    values = [value for value, _ in stated.most_common(_MOST_VALUES if group in CONCEPT_GROUPS else None)]
    # A kind that is not among the best is still a way into the rest of the collection.
    kinds = map(kind_of, reader.snapshot.manifest.coverage.sources) if group == "kind" and is_cut else ()
    values = list(dict.fromkeys([*values, *kinds, *([chosen[group]] if group in chosen else [])]))
    values.sort(key=lambda value: value if group in ("years", "phase") else counts[value], reverse=True)
    return [Choice(value, label_of(reader, group, value), counts[value]) for value in values]


def label_of(reader: Reader, group: str, value: str) -> str:
    if group in CONCEPT_GROUPS:
        return next((concept.label for concept in named(reader, [value])), value)
    return (
        f"{value}–{int(value) + YEARS - 1}"
        if group == "years"
        else name_of(value, "kinds" if group == "kind" else group)
    )


def _stated(snapshot: Snapshot, leads: Mapping[str, Hit]) -> dict[str, defaultdict[str, set[str]]]:
    doc_ids = list(leads)
    stated = {doc_id: defaultdict[str, set[str]](set) for doc_id in doc_ids}
    for doc_id, hit in leads.items():
        stated[doc_id]["kind"] = {kind_of(hit.source)}
        stated[doc_id]["years"] = {str(hit.year - hit.year % YEARS)} if hit.year else set()
    in_titles = Between(None, max((len(hit.title or "") for hit in leads.values()), default=0))
    columns = ("end_char", "family", "concept_id")
    for row in snapshot.select("mentions", columns, doc_id=doc_ids, start_char=in_titles, concept_id=Between()):
        if row["end_char"] <= len(leads[row["doc_id"]].title or "") and (group := _GROUP_OF_FAMILY.get(row["family"])):
            stated[row["doc_id"]][group].add(row["concept_id"])
    for row in snapshot.scan("study_interventions", doc_id=doc_ids, role="tested", concept_id=Between()):
        if row["intervention_type"] not in ("DEVICE", "PROCEDURE", "DIAGNOSTIC_TEST"):
            stated[row["doc_id"]]["drug"].add(row["concept_id"])
    for row in snapshot.scan("study_conditions", doc_id=doc_ids, concept_id=Between()):
        stated[row["doc_id"]]["condition"].add(row["concept_id"])
    links = snapshot.rows("study_documents", doc_id=doc_ids, relation=("record", "reports"))
    studies = snapshot.select("studies", ("study_id", "phase"), study_id={link["study_id"] for link in links})
    phases = {study["study_id"]: study["phase"].split("/") for study in studies if study["phase"]}
    for link in links:
        stated[link["doc_id"]]["phase"].update(phases.get(link["study_id"], ()))
    return stated
