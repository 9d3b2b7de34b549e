"""One document's rows, read once for all the resources that are wanted from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from fhir_export.codes import coded_concept
from fhir_export.elements import Json, element, markdown, reference
from fhir_export.entries import REGISTRY_SYSTEM, RESOURCE_SYSTEM, address_of, canonical
from retrieval.access import Access
from retrieval.rows import Row
from retrieval.snapshot import Snapshot

PUBLISHER = "medkg"


class Source:
    def __init__(self, snapshot: Snapshot, access: Access, entries: Sequence[Row]) -> None:
        self.snapshot, self.access, self.catalog = snapshot, access, snapshot.catalog
        self.doc_id: str = entries[0]["doc_id"]
        self.text_address = address_of("text", self.doc_id)
        self._fact_ids = list({entry["fact_id"] for entry in entries} - {None})
        self._facts: dict[str, dict[str, Row]] = {}
        self._concepts: dict[tuple[str, str | None], Json | None] = {}

    def rows(self, table: str) -> list[Row]:
        return self.snapshot.rows(table, doc_id=self.doc_id)

    def facts(self, view: str) -> dict[str, Row]:
        """The rows that the wanted resources are built from, by `fact_id`."""
        if view not in self._facts:
            rows = self.snapshot.scan(view, doc_id=self.doc_id, fact_id=self._fact_ids)
            self._facts[view] = {row["fact_id"]: row for row in rows}
        return self._facts[view]

    @cached_property
    def document(self) -> Row:
        return self.rows("documents")[0]

    @cached_property
    def study(self) -> Row | None:
        return next(iter(self.rows("studies")), None)

    @cached_property
    def design(self) -> str:
        """The line of a registry record that gives the study's type, model and enrollment."""
        blocks = self.snapshot.rows("blocks", doc_id=self.doc_id, locator="/protocolSection/designModule")
        return "".join(self.snapshot.text(self.doc_id, block["start_char"], block["end_char"]) for block in blocks)

    @cached_property
    def arm_results(self) -> dict[str, list[Row]]:
        """Of the wanted effects' outcomes, by `outcome_id`."""
        outcomes = list({effect["outcome_id"] for effect in self.facts("effects").values()} - {None})
        found = defaultdict(list)
        for row in self.snapshot.scan("arm_results", doc_id=self.doc_id, outcome_id=outcomes):
            found[row["outcome_id"]].append(row)
        return found

    def concepts(self, concept_ids: Iterable[str | None], text: str | None = None) -> list[Json]:
        """As CodeableConcepts, leaving out what is no concept of the catalog."""
        keys = [(concept_id, text) for concept_id in concept_ids if concept_id]
        for key in keys:
            if key not in self._concepts:
                concept = self.catalog.get(key[0])
                self._concepts[key] = coded_concept(concept, self.access.vocabularies, text) if concept else None
        return [coded for key in keys if (coded := self._concepts[key])]

    def artifact(self, entry: Row, **members: object) -> Json:
        """An Evidence or EvidenceVariable: what they all say of themselves and their source, then their own members."""
        return element(
            url=canonical(entry["id"]),
            identifier=[{"system": RESOURCE_SYSTEM, "value": entry["id"]}],
            title=entry["title"],
            status=entry["status"],
            date=entry["last_updated"],
            publisher=PUBLISHER,
            description=markdown(entry["description"]),
            relatedArtifact=self._origins(entry["study_id"]),
            **members,
        )

    def _origins(self, study_id: str | None) -> list[Json]:
        origins = [reference(address_of("citation", self.doc_id), self.document["title"] or self.doc_id)]
        if study_id:
            # A paper names its trial by identifier alone. That holds whether or not the trial is stored, or stays so.
            stored = {"reference": f"ResearchStudy/{study_id}"} if self.study else {}
            named = {"system": REGISTRY_SYSTEM, "value": study_id}
            origins.insert(0, {**stored, "type": "ResearchStudy", "identifier": named, "display": study_id})
        return [{"type": "derived-from", "resourceReference": origin} for origin in origins]


def identifiers(entry: Row) -> list[Json]:
    pairs = (identifier.split("|", 1) for identifier in entry["identifiers"])
    return [{"system": system, "value": value} for system, value in pairs]
