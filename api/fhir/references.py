"""Following references: searching by them, and fetching what they name."""

from collections.abc import Collection, Iterable

from api.fhir.filters import Filter, any_of
from api.fhir.index import Index
from fhir_export.entries import address
from retrieval.rows import Row

STUDY = "ResearchStudy"


def referring_to(index: Index, targets: Collection[str], references: Iterable[str]) -> Filter:
    """Each reference is an id, `Type/id` or a whole URL. `targets` are the types that the parameter can name."""
    steps = (reference.split("/")[-2:] for reference in references)
    addresses = [f"{target}/{path[-1]}" for path in steps for target in targets if path[:-1] in ([], [target])]
    if list(targets) == [STUDY]:
        return of_studies(index, [each.partition("/")[2].upper() for each in addresses])
    found = index.at(addresses)
    linked = any_of("links", map(address, found))
    # A link stays within its document, which the snapshot has an index of.
    return Filter(linked.holds, {"doc_id": sorted({entry["doc_id"] for entry in found}), **(linked.where or {})})


def of_studies(index: Index, study_ids: list[str]) -> Filter:
    """A paper may name a trial by another of its ids, or one whose record is not stored."""
    aliases = (each.partition("|")[2] for study in index.studies(study_ids) for each in study["identifiers"])
    return any_of("study_id", [*study_ids, *aliases])


def referred_to(index: Index, targets: Collection[str], entries: Iterable[Row]) -> list[Row]:
    if list(targets) == [STUDY]:
        return index.studies({entry["study_id"] for entry in entries} - {None})
    return index.at(link for entry in entries for link in entry["links"] if link.partition("/")[0] in targets)


def study_entries(index: Index, study: Row) -> list[Row]:
    """The study, its Evidence from every document, their Provenance, and all that these refer to."""
    evidence = list(index.scan(type="Evidence", **(of_studies(index, [study["id"]]).where or {})))
    documents = sorted({entry["doc_id"] for entry in (study, *evidence)})
    found: dict[str, Row] = {}
    added = [study, *evidence, *index.scan(type="Provenance", doc_id=documents)]
    while added:
        found |= {address(entry): entry for entry in added}
        added = index.at({link for entry in added for link in entry["links"]} - found.keys())
    return list(found.values())
