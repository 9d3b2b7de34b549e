"""A concept's neighbours along the graph's edges, read from the snapshot. Each takes in the concepts below it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from api.operations.concepts import NamedConcept, named
from api.operations.operation import Reader
from api.workspace.names import kind_of
from retrieval.rows import Between, Row, Wanted
from retrieval.snapshot import Snapshot
from schemas.documents import registry_record

_LONGEST_TITLE = 1000


class Neighbour(NamedTuple):
    concept: NamedConcept
    studies: int


def studies_by_role(snapshot: Snapshot, concept_ids: Collection[str]) -> dict[str, set[str]]:
    """Study ids by the edge that reaches them: an intervention's role, `unknown`, or `condition`."""
    found = defaultdict[str, set[str]](set)
    for row in snapshot.select("study_interventions", ("study_id", "role"), concept_id=concept_ids):
        found[row["role"] or "unknown"].add(row["study_id"])
    for row in snapshot.select("study_conditions", ("study_id",), concept_id=concept_ids):
        found["condition"].add(row["study_id"])
    return found


def studies_with_event(snapshot: Snapshot, concept_ids: Collection[str]) -> set[str]:
    """Whose own record has someone affected by it, in any arm."""
    rows = snapshot.select("adverse_events", ("study_id",), concept_id=concept_ids, affected=Between(1))
    return {row["study_id"] for row in rows if row["doc_id"] == registry_record(row["study_id"])}


def commonest(reader: Reader, table: str, study_ids: Collection[str], limit: int, **where: str) -> list[Neighbour]:
    """The concepts that most of these studies have. A count takes in subtypes, as the list behind it does."""
    stated, below = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for row in reader.snapshot.select(
        table, ("study_id", "concept_id"), study_id=study_ids, concept_id=Between(), **where
    ):
        stated[row["concept_id"]].add(row["study_id"])
        for above in reader.snapshot.ancestors(row["concept_id"]):
            below[above].add(row["study_id"])
    concepts = named(reader, sorted(stated, key=lambda each: (-len(stated[each]), each))[:limit])
    return sorted((Neighbour(each, len(below[each.concept_id])) for each in concepts), key=lambda each: -each.studies)


def titled_works(snapshot: Snapshot, concept_ids: Collection[str]) -> dict[str, list[Row]]:
    """By kind, newest first, one document of each work that names the concept in its title. Any tier reads titles."""
    ends: dict[str, int] = {}
    for row in snapshot.select(
        "mentions", ("end_char",), concept_id=concept_ids, end_char=Between(None, _LONGEST_TITLE)
    ):
        ends.setdefault(row["doc_id"], row["end_char"])
    documents = snapshot.scan("documents", doc_id=list(ends))
    titled = (row for row in documents if row["source"] != "ctgov" and ends[row["doc_id"]] <= len(row["title"] or ""))
    found = defaultdict[str, list[Row]](list)
    for row in one_of_each_work(titled):
        found[kind_of(row["source"])].append(row)
    return dict(found)


def one_of_each_work(documents: Iterable[Row]) -> list[Row]:
    """Newest first. Of a work, its newest document, and then its fullest."""
    works: dict[str, Row] = {}
    for row in sorted(documents, key=lambda row: (row["year"] or 0, row["characters"]), reverse=True):
        works.setdefault(row["work_id"], row)
    return list(works.values())


def largest_first(snapshot: Snapshot, study_ids: Wanted) -> list[Row]:
    """Those with results lead, since a planned enrolment is only a plan."""
    studies = snapshot.scan("studies", study_id=study_ids)
    return sorted(studies, key=lambda study: (not study["has_results"], -(study["enrollment"] or 0)))
