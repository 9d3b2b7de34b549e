"""Facets of a list of works. A count is the number of works of that list which a click on it leaves."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from api.operations.concepts import named
from api.operations.operation import Reader
from api.workspace.names import kind_of, name_of
from retrieval.intents import facet_names
from retrieval.rows import Between, Row
from retrieval.search.selection import Choice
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
_SHOWN = ("source", "source_id", "work_id", "title", "year", "retracted")
_GROUP_OF_FAMILY = {"drug": "drug", "drug_class": "drug", "condition": "condition", "phenotype": "condition"}


class Work(NamedTuple):
    document: Row
    passages: list[Choice]  # best first
    stated: Mapping[str, set[str]]  # by group
    values: Mapping[str, set[str]]  # those, and the concepts above them

    def meets(self, chosen: Mapping[str, str]) -> bool:
        return all(value in self.values[group] for group, value in chosen.items())


class Option(NamedTuple):
    value: str
    label: str
    works: int


def works_of(snapshot: Snapshot, passages: Sequence[Choice]) -> list[Work]:
    """All of a work's passages are of one document."""
    chunks = snapshot.select("chunks", ["number"], number=[passage.number for passage in passages])
    doc_ids, grouped = {chunk["number"]: chunk["doc_id"] for chunk in chunks}, defaultdict(list)
    for passage in passages:
        grouped[doc_ids[passage.number]].append(passage)
    documents = {row["doc_id"]: row for row in snapshot.select("documents", _SHOWN, doc_id=list(grouped))}
    stated, works = _stated(snapshot, documents), []
    for doc_id, own in grouped.items():
        values = stated[doc_id]
        values["holds"] = {facet for passage in own for facet in facet_names(passage.intents)} - {"pico"}
        wider = {group: set().union(*map(snapshot.ancestors, values[group])) for group in CONCEPT_GROUPS}
        works.append(Work(documents[doc_id], own, values, {group: wider.get(group, values[group]) for group in GROUPS}))
    return works


def options_of(
    reader: Reader, works: Sequence[Work], group: str, chosen: Mapping[str, str], is_cut: bool
) -> list[Option]:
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
    return [Option(value, label_of(reader, group, value), counts[value]) for value in values]


def label_of(reader: Reader, group: str, value: str) -> str:
    if group in CONCEPT_GROUPS:
        return next((concept.label for concept in named(reader, [value])), value)
    return (
        f"{value}–{int(value) + YEARS - 1}"
        if group == "years"
        else name_of(value, "kinds" if group == "kind" else group)
    )


def _stated(snapshot: Snapshot, documents: Mapping[str, Row]) -> dict[str, defaultdict[str, set[str]]]:
    doc_ids = list(documents)
    stated = {doc_id: defaultdict[str, set[str]](set) for doc_id in doc_ids}
    for doc_id, document in documents.items():
        stated[doc_id]["kind"] = {kind_of(document["source"])}
        stated[doc_id]["years"] = {str(year - year % YEARS)} if (year := document["year"]) else set()
    title_ends = {doc_id: len(document["title"] or "") for doc_id, document in documents.items()}
    in_titles = Between(None, max(title_ends.values(), default=0))
    columns = ("end_char", "family", "concept_id")
    for row in snapshot.select("mentions", columns, doc_id=doc_ids, start_char=in_titles, concept_id=Between()):
        if row["end_char"] <= title_ends[row["doc_id"]] and (group := _GROUP_OF_FAMILY.get(row["family"])):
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
