"""What search knows of a chunk besides its text: its concepts, facets and grades, and its document's subject."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from retrieval.rows import Between, Row, SnapshotRows

_START = itemgetter("start_char")


def add_context(chunks: Sequence[Row], document: Row, written: SnapshotRows) -> set[str]:
    """Gives the concepts that the whole document is about."""
    doc_id = document["doc_id"]
    mentions = [
        row for row in written.select("mentions", ("start_char", "concept_id"), doc_id=doc_id) if row["concept_id"]
    ]
    events = written.select("adverse_events", ("start_char", "grade", "flags"), doc_id=doc_id, grade=Between())
    graded = [event for event in events if not event["flags"]]
    facets = defaultdict(list)
    for facet in written.select("facets", ("chunk_id", "facet_type", "summary"), doc_id=doc_id):
        facets[facet["chunk_id"]].append(facet)
    # What the whole document is about, which its later chunks seldom repeat.
    subjects = [*_within(mentions, 0, len(document["title"] or "")), *_study_subjects(doc_id, written)]
    names = {
        name for row in subjects for name in (row.get("name"), row.get("acronym"), *row.get("other_names", ())) if name
    }
    shared = {"names": " ; ".join(sorted(names))}
    for chunk in chunks:
        span, own = (chunk["start_char"], chunk["end_char"]), facets[chunk["chunk_id"]]
        chunk |= shared | {
            "concepts": [mention["concept_id"] for mention in _within(mentions, *span)],
            "grades": {event["grade"] for event in _within(graded, *span)},
            "facets": " ".join(facet["summary"] for facet in own),
            "facet_types": [facet["facet_type"] for facet in own],
        }
    return {row["concept_id"] for row in subjects if row.get("concept_id")}


def _study_subjects(doc_id: str, written: SnapshotRows) -> list[Row]:
    if not (studies := written.rows("studies", doc_id=doc_id)):
        return []
    given = (row for row in written.scan("study_interventions", doc_id=doc_id) if row["role"] != "background")
    return [*studies, *given, *written.scan("study_conditions", doc_id=doc_id)]


def _within(rows: list[Row], start: int, end: int) -> list[Row]:
    return rows[bisect_left(rows, start, key=_START) : bisect_left(rows, end, key=_START)]
