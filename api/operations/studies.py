"""Registered studies, and the evidence on each."""

from itertools import groupby
from operator import itemgetter
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from api.operations.concepts import with_descendants
from api.operations.fact_rows import FactSieve, stored_type
from api.operations.operation import NotFoundError, Reader, operation
from api.operations.paging import NextCursor, PageRequest, given, page
from ontology.identifiers import normalise
from retrieval.named_documents import studies_called
from retrieval.rows import Row
from schemas.documents import is_registry_record
from schemas.facts import Arm, OutcomeType, Study, StudyCondition, StudyIntervention
from schemas.links import Relation

Status = Literal[
    "NOT_YET_RECRUITING",
    "RECRUITING",
    "ENROLLING_BY_INVITATION",
    "ACTIVE_NOT_RECRUITING",
    "COMPLETED",
    "SUSPENDED",
    "TERMINATED",
    "WITHDRAWN",
    "AVAILABLE",
    "NO_LONGER_AVAILABLE",
    "TEMPORARILY_NOT_AVAILABLE",
    "APPROVED_FOR_MARKETING",
    "WITHHELD",
    "UNKNOWN",
]
Phase = Literal["EARLY_PHASE1", "PHASE1", "PHASE2", "PHASE3", "PHASE4", "NA"]
_JOINT_PHASES = ("PHASE1/PHASE2", "PHASE2/PHASE3")

_StudyId = Annotated[str, Meta(min_length=1, description="An NCT id, or an alias of one")]
_OUTCOME_ORDER = {"primary": 0, "secondary": 1}
_EXAMPLE = "NCT99999901"


class StudiesRequest(PageRequest, kw_only=True):
    tested: Annotated[
        tuple[str, ...], Meta(description="The concept id or code of a drug or class under test: not a comparator")
    ] = ()
    intervention: Annotated[tuple[str, ...], Meta(description="The same in any role, or in one that is unknown")] = ()
    condition: Annotated[tuple[str, ...], Meta(description="A concept's id or code. It also finds subtypes")] = ()
    status: tuple[Status, ...] = ()
    phase: Annotated[tuple[Phase, ...], Meta(description="`PHASE2` and `PHASE3` both find a study of phase 2/3")] = ()
    sponsor: Annotated[tuple[str, ...], Meta(description="The whole name, as registered")] = ()
    has_results: bool | UnsetType = UNSET


class StudyRequest(Struct, forbid_unknown_fields=True):
    study_id: _StudyId


class EvidenceRequest(StudyRequest):
    outcome_type: tuple[OutcomeType, ...] = ()
    limit: Annotated[int, Meta(ge=1, le=1000, description="Rows of each kind; a table's row is never split")] = 10


class RegisteredStudy(Study, kw_only=True):
    doc_id: str


class Studies(Struct):
    items: list[RegisteredStudy]
    next_cursor: NextCursor


class StudyDocument(Struct):
    doc_id: str
    relation: Relation
    title: str | None
    year: int | None
    retracted: bool


class StudyDesign(RegisteredStudy, kw_only=True):
    arms: list[Arm]
    interventions: list[StudyIntervention]
    conditions: list[StudyCondition]
    documents: list[StudyDocument]


def _section(name: str, view: str) -> Any:
    items: Any = list[stored_type(view)]  # type: ignore[misc]
    more: Any = Annotated[int, Meta(description="Rows past the limit")]
    doubtful: Any = Annotated[int, Meta(description="Rows left out because of a flag or a retraction")]
    return msgspec.defstruct(name, [("items", items), ("more", more), ("doubtful", doubtful)])


_SECTIONS = {
    "effects": _section("StudyEffects", "effects"),
    "arm_results": _section("StudyArmResults", "arm_results"),
    "adverse_events": _section("StudyAdverseEvents", "adverse_events"),
}
_RECORD: Any = Annotated[RegisteredStudy | None, Meta(description="Null where only papers on the study are stored")]
StudyEvidence: Any = msgspec.defstruct("StudyEvidence", [("study_id", str), ("study", _RECORD), *_SECTIONS.items()])


def list_studies(reader: Reader, request: StudiesRequest) -> Studies:
    def studies_with(table: str, codes: tuple[str, ...], **where: str) -> set[str]:
        rows = reader.snapshot.scan(table, concept_id=with_descendants(reader, codes), **where)
        return {row["study_id"] for row in rows}

    where = given(request, ("status", "sponsor", "has_results"))
    if request.phase:
        where["phase"] = [
            *request.phase,
            *(both for both in _JOINT_PHASES if set(both.split("/")) & set(request.phase)),
        ]
    matching = [studies_with("study_interventions", request.tested, role="tested")] if request.tested else []
    matching += [studies_with("study_interventions", request.intervention)] if request.intervention else []
    matching += [studies_with("study_conditions", request.condition)] if request.condition else []
    if matching:
        where["study_id"] = set.intersection(*matching)
    rows, cursor = page(reader, "studies", request, where)
    return Studies(msgspec.convert(rows, list[RegisteredStudy]), cursor)


def read_study(reader: Reader, request: StudyRequest) -> StudyDesign:
    study, rows = _study(reader, request.study_id), reader.snapshot.rows
    tables = {"arms": "arms", "interventions": "study_interventions", "conditions": "study_conditions"}
    parts = {name: rows(table, study_id=study["study_id"]) for name, table in tables.items()}
    links = {link["doc_id"]: link for link in rows("study_documents", study_id=study["study_id"])}
    documents = [document | links[document["doc_id"]] for document in rows("documents", doc_id=list(links))]
    return msgspec.convert(study | parts | {"documents": documents}, StudyDesign)


def study_evidence(reader: Reader, request: EvidenceRequest) -> StudyEvidence:
    study_id, sieve = current_study_id(reader, request.study_id), FactSieve(reader)
    record = next(reader.snapshot.scan("studies", study_id=study_id), None)
    if not record and not reader.snapshot.count("study_documents", study_id=study_id, relation="reports"):
        raise _unknown(request.study_id)

    def section(view: str, **where: Any) -> Any:
        rows = list(filter(sieve.is_readable, reader.snapshot.scan(view, study_id=study_id, **where)))
        sound = sorted((row for row in rows if not sieve.is_doubtful(row)), key=_rank)
        shown: list[Row] = []
        for _, arms in groupby(sound, itemgetter("doc_id", "start_char")):  # one arm's number is no use alone
            if len(shown) < request.limit:
                shown += arms
        return _SECTIONS[view](sieve.typed(view, shown), len(sound) - len(shown), len(rows) - len(sound))

    outcomes = given(request, ("outcome_type",))
    results = section("effects", **outcomes), section("arm_results", **outcomes), section("adverse_events")
    return StudyEvidence(study_id, msgspec.convert(record, RegisteredStudy | None), *results)


def current_study_id(reader: Reader, study_id: str) -> str:
    """An alias gives the id in use. Papers also name studies whose record is not here."""
    wanted = normalise("nct", study_id) or study_id
    found = studies_called(wanted, reader.snapshot)
    return str(found[0]["study_id"]) if found else wanted


def _study(reader: Reader, study_id: str) -> Row:
    for row in reader.snapshot.rows("studies", study_id=current_study_id(reader, study_id)):
        return row
    raise _unknown(study_id)


def _unknown(study_id: str) -> NotFoundError:
    return NotFoundError(f"no record of the study {study_id[:80]!r} is stored; a search finds an NCT id by name")


def outcome_rank(fact: Row) -> int:
    return _OUTCOME_ORDER.get(fact.get("outcome_type", ""), len(_OUTCOME_ORDER))


def _rank(row: Row) -> tuple[int, bool, bool, bool]:
    """Never by a result's size or significance."""
    return (
        outcome_rank(row),
        not is_registry_record(row["doc_id"]),
        not row.get("is_aggregate"),
        not row.get("serious"),
    )


OPERATIONS = (
    operation(list_studies, "GET /v1/studies", "List registered studies", {"has_results": True, "limit": 2}),
    operation(
        read_study,
        "GET /v1/studies/{study_id}",
        "Read a study's design. With its arms, interventions and conditions, and the papers that report or cite it.",
        {"study_id": _EXAMPLE},
    ),
    operation(
        study_evidence,
        "GET /v1/studies/{study_id}/evidence",
        "Read a study's results. Effect estimates, each arm's values and adverse events, copied from its registry "
        "record and the papers that report it, each with its quote. Primary outcomes come first, and totals before "
        "single adverse events. `more` counts the rows past the limit. A p-value under the `hypothesis` "
        "`non_inferiority` does not show benefit, and a null `comparator` means that the source does not say.",
        {"study_id": _EXAMPLE, "limit": 2},
    ),
)
