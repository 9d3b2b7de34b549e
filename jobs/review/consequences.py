"""The rows that repeat what a reviewed fact says, and so must change with it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from msgspec import Struct, structs

from extraction.facets import FACET_KINDS, facets
from jobs.review.documents import Source
from jobs.review.links import Linked, linked_words, set_concept
from jobs.review.matching import Ruling
from lakehouse.live_rows import row_key
from ontology.catalog import Catalog
from schemas.documents import Chunk
from schemas.doses import Dose
from schemas.eligibility import Criterion, EligibilityFlag, Threshold
from schemas.facets import Facet
from schemas.facts import AdverseEvent, StudyCondition, StudyIntervention
from schemas.links import MentionRow

# For each table, by row key: the rows that are shown in place of the extracted ones.
Replacements = defaultdict[type[Struct], dict[str, list[Any]]]


def add_consequences(replaced: Replacements, ruled: Mapping[str, Ruling], source: Source, catalog: Catalog) -> None:
    if replaced[MentionRow]:
        _follow_mentions(replaced, ruled, source, catalog)
    if replaced[Criterion]:
        _follow_criteria(replaced, ruled, source)
    _follow_facts(replaced, source)


def _shown(kind: type[Struct], replaced: Replacements, source: Source) -> Iterator[Any]:
    for row in source.extracted(kind):
        yield from replaced[kind].get(row_key(row), [row])


def _follow_mentions(replaced: Replacements, ruled: Mapping[str, Ruling], source: Source, catalog: Catalog) -> None:
    """A dose, limit or event that was linked by these very words, and a trial's condition or treatment of that name."""
    moved: defaultdict[tuple[str, str | None], list[tuple[MentionRow, str | None]]] = defaultdict(list)
    for mention in source.extracted(MentionRow):
        if (shown := replaced[MentionRow].get(mention.fact_id)) is not None:
            concept_id = shown[0].concept_id if shown else None
            if concept_id != mention.concept_id:
                moved[mention.quote.lower(), mention.concept_id].append((mention, concept_id))
    if not moved:
        return
    fact: Linked
    for kind in (Dose, Threshold, AdverseEvent):
        for fact in list(_shown(kind, replaced, source)):
            if (ruling := ruled.get(fact.fact_id)) and ruling.holds and "concept_id" in ruling.changes:
                continue
            for mention, concept_id in moved.get(((linked_words(fact) or "").lower(), fact.concept_id), ()):
                named_at = getattr(fact, "drug_start", None), getattr(fact, "subject_start", None)
                if mention.start_char in named_at or fact.start_char <= mention.start_char < fact.end_char:
                    replaced[kind][fact.fact_id] = [relinked := copy(fact)]
                    set_concept(relinked, catalog.get(concept_id) if concept_id else None)
    _follow_design(replaced, moved, source)


def _follow_design(
    replaced: Replacements, moved: Mapping[tuple[str, str | None], list[tuple[MentionRow, str | None]]], source: Source
) -> None:
    for kind, field in ((StudyCondition, "/conditionsModule"), (StudyIntervention, "/armsInterventionsModule")):
        by_name: defaultdict[str, list[Any]] = defaultdict(list)
        for row in source.extracted(kind):
            by_name[row_key(row)].append(row)
        for name, rows in by_name.items():
            concepts = {
                row.concept_id: concept_id
                for row in rows
                for mention, concept_id in moved.get((name.lower(), row.concept_id), ())
                if field in mention.locator
            }
            if concepts:
                replaced[kind][name] = [
                    structs.replace(row, concept_id=concepts.get(row.concept_id, row.concept_id)) for row in rows
                ]


def _follow_criteria(replaced: Replacements, ruled: Mapping[str, Ruling], source: Source) -> None:
    """A criterion's limits go with it, and are of its kind."""
    for threshold in list(_shown(Threshold, replaced, source)):
        shown = replaced[Criterion].get(threshold.criterion_id)
        if shown is None or (threshold.fact_id in ruled and threshold.review in ("accepted", "corrected")):
            continue
        if not shown:
            replaced[Threshold][threshold.fact_id] = []
        elif shown[0].review in ("accepted", "corrected"):
            flags = [flag for flag in threshold.flags if flag != EligibilityFlag.KIND_ASSUMED]
            replaced[Threshold][threshold.fact_id] = [structs.replace(threshold, kind=shown[0].kind, flags=flags)]


def _follow_facts(replaced: Replacements, source: Source) -> None:
    for kind, (facet_type, _) in FACET_KINDS.items():
        if not replaced[kind]:
            continue
        before = {row_key(facet): facet for facet in source.extracted(Facet) if facet.facet_type == facet_type}
        chunks = source.extracted(Chunk)
        after = {row_key(facet): facet for facet in facets(chunks, _shown(kind, replaced, source))}
        for key in sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                replaced[Facet][key] = [after[key]] if key in after else []
