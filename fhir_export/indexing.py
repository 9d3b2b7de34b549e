"""Which resources a document gives, and what each is found by."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from fhir_export.elements import one_line
from fhir_export.entries import (
    ACTIVITY_SYSTEM,
    TYPES,
    Entry,
    Kind,
    address_of,
    document_identifiers,
    id_of,
    instant,
    study_identifiers,
)
from fhir_export.subjects import ProseSubjects, RegistrySubjects
from fhir_export.variables import Variable, effect_variables, outcome_description
from fhir_export.wording import (
    RETRACTED,
    effect_description,
    effect_title,
    recommendation_title,
    recommendation_words,
)
from retrieval.rows import Between, Row, SnapshotRows

Subjects = RegistrySubjects | ProseSubjects


def document_entries(rows: SnapshotRows, doc_id: str) -> Iterator[Entry]:
    """None for a document that has no study, estimate, graded recommendation or criterion."""
    studies = rows.rows("studies", doc_id=doc_id)
    effects = _sound(rows.scan("effects", doc_id=doc_id, value=Between()))
    graded = _sound(rows.scan("recommendations", doc_id=doc_id, certainty=Between()))
    criteria = _sound(rows.scan("criteria", doc_id=doc_id))
    if not (studies or effects or graded or criteria):
        return
    (document,) = rows.rows("documents", doc_id=doc_id)
    index = _DocumentIndex(rows, document)
    prose = ProseSubjects(rows, document)
    registry = RegistrySubjects(rows, doc_id) if studies else None
    if criteria:
        index.add_eligibility(criteria)
    if registry:
        index.add_study(studies[0], registry)
    for effect in effects:
        index.add_effect(effect, registry or prose)
    for recommendation in graded:
        index.add_recommendation(recommendation, prose)
    index.add_sources()
    yield from index.entries.values()


def _sound(rows: Iterator[Row]) -> list[Row]:
    return [row for row in rows if not row["flags"]]


class _DocumentIndex:
    def __init__(self, rows: SnapshotRows, document: Row) -> None:
        self._document, self._doc_id = document, document["doc_id"]
        self._citation, self._text = address_of("citation", self._doc_id), address_of("text", self._doc_id)
        self._status, self._warning = ("retired", RETRACTED) if document["retracted"] else ("active", "")
        self._open_text = "" if document["text_terms"] == "open" else rows.text(self._doc_id)[: document["open_end"]]
        self._updated = instant(datetime.fromisoformat(document["updated_at"]))
        self._eligibility: list[str] = []
        self._read_by: dict[str, str] = {}  # the activity behind each resource that stands for rows
        self.entries: dict[str, Entry] = {}

    def add_eligibility(self, criteria: list[Row]) -> None:
        study_id = criteria[0]["study_id"]
        self._eligibility = [address_of("eligibility", self._doc_id)]
        self._add(
            "eligibility",
            id_of("eligibility", self._doc_id),
            self._terms(*criteria),
            criteria[0],
            status=self._status,
            title=f"{self._warning}Eligibility criteria in {self._document['source_id']}",
            study_id=study_id,
            links=[self._citation, self._text],
        )

    def add_study(self, study: Row, subjects: RegistrySubjects) -> None:
        self._add(
            "study",
            study["study_id"],
            "open",
            study,
            status="active",
            title=one_line(study["title"]),
            study_id=study["study_id"],
            phase=study["phase"],
            progress=study["status"],
            identifiers=study_identifiers(study),
            drugs=subjects.drugs,
            conditions=subjects.conditions,
            links=[self._citation, *self._eligibility],
        )

    def add_effect(self, effect: Row, subjects: Subjects) -> None:
        terms, variables = self._terms(effect), effect_variables(effect)
        drugs, conditions = subjects.of_effect(effect)
        self._add(
            "effect",
            effect["fact_id"],
            terms,
            effect,
            status=self._status,
            title=self._warning + effect_title(effect),
            description=self._warning + effect_description(effect),
            **{name: effect[name] for name in ("fact_id", "study_id", "outcome_type", "measure", "hypothesis")},
            outcome=one_line(effect["outcome"]) or None,
            drugs=drugs,
            conditions=conditions,
            links=[*dict.fromkeys(variable.address for variable in variables), self._citation, self._text],
        )
        for variable in variables:
            known = self.entries.get(variable.address)
            # A variable is open as soon as one open result uses it.
            if not known or (terms == "open" and known.terms != "open"):
                self._add_variable(variable, effect, terms, subjects)

    def add_recommendation(self, row: Row, subjects: ProseSubjects) -> None:
        drugs, conditions = subjects.of_recommendation(row)
        self._add(
            "recommendation",
            row["fact_id"],
            self._terms(row),
            row,
            fact_id=row["fact_id"],
            status=self._status,
            title=self._warning + recommendation_title(row),
            description=self._warning + recommendation_words(row),
            drugs=drugs,
            conditions=conditions,
            links=[self._citation, self._text],
        )

    def add_sources(self) -> None:
        title = self._warning + (one_line(self._document["title"]) or self._doc_id)
        identifiers = document_identifiers(self._document)
        citation, text = id_of("citation", self._doc_id), id_of("text", self._doc_id)
        self._add("citation", citation, status="active", title=title, identifiers=identifiers, links=[self._text])
        self._add("text", text, status="current", description=title, identifiers=identifiers)
        # One for what all may read and one for the rest, so that no reader is shown a target that is hidden from them.
        for terms in sorted({self.entries[target].terms for target in self._read_by}):
            targets = [target for target in self._read_by if self.entries[target].terms == terms]
            activities = sorted({f"{ACTIVITY_SYSTEM}|{self._read_by[target]}" for target in targets})
            provenance = id_of("provenance", self._doc_id, terms)
            self._add("provenance", provenance, terms, identifiers=activities, links=[*targets, self._text])

    def _add_variable(self, variable: Variable, effect: Row, terms: str, subjects: Subjects) -> None:
        members: dict[str, Any] = {"title": one_line(variable.words), "study_id": effect["study_id"]}
        if variable.kind == "population":
            # A paper's criteria may be those of another of its cohorts.
            members["links"] = self._eligibility if isinstance(subjects, RegistrySubjects) else []
        else:
            members |= {"status": self._status, "links": [self._citation], "fact_id": effect["fact_id"]}
        if variable.kind == "arm":
            members["drugs"] = subjects.of_arm(effect, variable.words)
        elif variable.kind == "outcome":
            members |= {"description": outcome_description(effect), "outcome": members["title"]}
        self._add(variable.kind, variable.address.partition("/")[2], terms, **members)

    def _add(self, kind: Kind, resource_id: str, terms: str = "open", row: Row | None = None, **members: Any) -> None:
        address = f"{TYPES[kind]}/{resource_id}"
        self.entries[address] = Entry(
            kind=kind, type=TYPES[kind], id=resource_id, terms=terms, last_updated=self._updated, **members
        )
        if row:
            self._read_by[address] = row["activity_id"]

    def _terms(self, *facts: Row) -> str:
        """Open only if all that was read for it is, since a row's arms and outcome may lie outside its quote."""
        ends = (end for fact in facts for name, end in fact.items() if name == "end_char" or name.endswith("_end"))
        names = (name for fact in facts for name in fact.get("arms", ()))
        is_open = self._document["text_terms"] == "open" or (
            max(filter(None, ends), default=0) <= self._document["open_end"]
            and all(name in self._open_text for name in names)
        )
        return "open" if is_open else str(self._document["text_terms"])
