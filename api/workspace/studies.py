"""A study with its design, results and neighbours; and lists of studies."""

from typing import Any, Literal

from msgspec import Struct

from api.operations.concepts import named, with_descendants
from api.operations.studies import StudyRequest, read_study
from api.workspace.neighbours import largest_first, one_of_each_work, studies_by_role, studies_with_event
from api.workspace.page import PageNumber, Visit, one_page, page
from api.workspace.results import outcomes_of, safety_of
from retrieval.request import Value
from retrieval.rows import Between, Row
from schemas.links import Relation

_RELATED = 6


class StudyListRequest(Struct):
    drug: Value = ""
    role: Literal["tested", "comparator", "background", "unknown"] = "tested"
    condition: Value = ""
    event: Value = ""
    page: PageNumber = 1


def show_studies(visit: Visit, request: StudyListRequest) -> dict[str, Any]:
    reader = visit.reader
    asked = {request.role: request.drug, "condition": request.condition, "event": request.event}
    edges, reached = {edge: code for edge, code in asked.items() if code}, []
    for edge, code in edges.items():
        below = with_descendants(reader, [code])
        reached.append(
            studies_with_event(reader.snapshot, below)
            if edge == "event"
            else studies_by_role(reader.snapshot, below)[edge]
        )
    studies = largest_first(reader.snapshot, set.intersection(*reached) if reached else Between())
    return {"edges": dict(zip(edges, named(reader, edges.values()), strict=True))} | one_page(studies, request.page)


def show_study(visit: Visit, request: StudyRequest) -> dict[str, Any]:
    snapshot, study = visit.reader.snapshot, read_study(visit.reader, request)
    tested = {given.concept_id for given in study.interventions if given.role == "tested" and given.concept_id}
    conditions = {condition.concept_id for condition in study.conditions if condition.concept_id}
    alike = studies_by_role(snapshot, tested)["tested"] & studies_by_role(snapshot, conditions)["condition"]
    arms: list[tuple[str | None, str]] = [(arm.arm_id, arm.label) for arm in study.arms]
    unplaced = any(given.arm_id is None for given in study.interventions)

    def linked(relation: Relation) -> list[Row]:
        doc_ids = [each.doc_id for each in study.documents if each.relation == relation]
        return one_of_each_work(snapshot.scan("documents", doc_id=doc_ids))

    return {
        "study": study,
        "arms": [*arms, (None, "In no arm")] if unplaced else arms,
        "outcomes": outcomes_of(visit.reader, study.study_id),
        "safety": safety_of(snapshot, study.doc_id),
        "criteria": snapshot.rows("criteria", doc_id=study.doc_id),
        "reports": linked("reports"),
        "citing": linked("cites"),
        "record": snapshot.rows("documents", doc_id=study.doc_id)[0],
        "related": largest_first(snapshot, alike - {study.study_id})[:_RELATED],
    }


PAGES = (page(show_studies, "/studies"), page(show_study, "/studies/{study_id}"))
