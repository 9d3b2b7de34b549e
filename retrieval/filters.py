"""Filters, and the tags by which the index knows the chunks that pass them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ontology.identifiers import normalise
from ontology.linking.fields import link_name
from retrieval.access import ALL_TEXTS, Access
from retrieval.lexical import Condition, Keys, Years
from retrieval.named_documents import studies_called
from retrieval.request import DocumentType, Filters
from retrieval.rows import Row
from retrieval.snapshot import Snapshot
from schemas.documents import LABEL_SOURCES, PDF_ARTICLE, PDF_GUIDELINE, PDF_LABEL
from schemas.identity import digest

_SOURCES: dict[DocumentType, tuple[str, ...]] = {
    "imrad": ("pubmed", "pmc"),
    "registry": ("ctgov",),
    "spl": LABEL_SOURCES,
    "guideline": ("guideline",),
    "device": ("gudid",),
}
_PDF_TYPES: dict[DocumentType, str] = {"imrad": PDF_ARTICLE, "spl": PDF_LABEL, "guideline": PDF_GUIDELINE}
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5"}
_PHASES = {"0": "EARLY_PHASE1", "EARLY1": "EARLY_PHASE1", "NA": "NA"} | {
    written: f"PHASE{number}" for roman, number in list(_ROMAN.items())[:4] for written in (number, roman)
}
_GRADE = re.compile(r"(?<![0-9.])[1-5](?![0-9]|\.[0-9])|\b(?:I{1,3}|IV|V)\b")
_SYSTEMS = {"snomed": "SNOMEDCT", "hpo": "HP"}  # where the usual name is not the catalog's prefix


def work_key(work_id: str) -> int:
    return int(digest(work_id)[:16], 16)


def tagged(name: str, values: Iterable[object], absent: bool = False) -> Keys:
    return Keys(("tags",), frozenset(f"{name}:{value}" for value in values), absent)


def conditions_of(filters: Filters, access: Access, snapshot: Snapshot, warnings: list[str]) -> Iterator[Condition]:
    """A value that means nothing here lets nothing pass, and a warning names it."""
    if withheld := ALL_TEXTS - access.texts:
        yield tagged("terms", withheld, absent=True)
    if sources := [source.lower() for source in _listed(filters.source)]:
        unknown = (source for source in sources if not snapshot.chunk_index.frequency("tags")(f"source:{source}"))
        warnings += (f"filter source: nothing is stored from {source!r}" for source in unknown)
        yield tagged("source", sources)
    if filters.doc_types:
        sourced = tagged("source", (source for kind in filters.doc_types for source in _SOURCES[kind]))
        printed = tagged("pdf", (_PDF_TYPES[kind] for kind in filters.doc_types if kind in _PDF_TYPES))
        yield sourced._replace(keys=sourced.keys | printed.keys)
    if (filters.year_from, filters.year_to) != (None, None):
        years = Years(filters.year_from or 0, 9999 if filters.year_to is None else filters.year_to)
        if years.first > years.last:
            warnings.append(f"filter year_from: {years.first} is after year_to, {years.last}")
        yield years
    for choices in _code_groups(filters.codes):
        concepts = {code: _concept_ids(code, snapshot) for code in choices}
        warnings += (f"filter codes: the catalog has no {code!r}" for code, found in concepts.items() if not found)
        yield Keys(("classes", "subjects"), frozenset().union(*concepts.values()))
    if studies := {written: _study_id(written, snapshot) for written in _listed(filters.nct)}:
        warnings += (f"filter nct: nothing is stored of {written!r}" for written, found in studies.items() if not found)
        yield tagged("study", studies.values())
    if phases := {
        part: _PHASES.get(re.sub(r"PHASE|[\W_]", "", part.upper()))
        for written in _listed(filters.phase)
        for part in re.split("/(?![Aa])", written)
    }:
        warnings += (
            f"filter phase: {written!r} is none of 0 to 4 and NA" for written, found in phases.items() if not found
        )
        yield tagged("phase", phases.values())
    if filters.grade_min:
        yield tagged("grade", range(filters.grade_min, 6))


def _listed(given: str | int | tuple[str, ...] | None) -> tuple[str, ...]:
    return given if isinstance(given, tuple) else () if given is None else (str(given),)


def _code_groups(codes: tuple[str, ...] | Mapping[str, tuple[str, ...]]) -> list[list[str]]:
    if isinstance(codes, tuple):
        return [[code] for code in codes]
    return [
        [code if ":" in code else f"{_SYSTEMS.get(system.lower(), system)}:{code}" for code in listed]
        for system, listed in codes.items()
        if listed
    ]


def _concept_ids(code: str, snapshot: Snapshot) -> set[str]:
    if concepts := snapshot.catalog.with_code(code):
        return {concepts[0].concept_id}
    named = link_name(code, snapshot.catalog)
    return {mention.concept_id for mention in named if mention.concept_id and mention.quote == code.strip()}


def _study_id(written: str, snapshot: Snapshot) -> str | None:
    given = normalise("nct", written) or written
    known = (study["study_id"] for study in studies_called(given, snapshot))
    return given if snapshot.chunk_index.frequency("tags")(f"study:{given}") else next(known, None)


def chunk_tags(document: Row, chunk: Row) -> list[str]:
    terms = "open" if chunk["end_char"] <= document["open_end"] else document["text_terms"]
    return [
        f"source:{document['source']}",
        f"work:{work_key(document['work_id'])}",
        f"terms:{terms}",
        *(f"pdf:{kind}" for kind in (document["document_types"] if document["source"] == "pdf" else ())),
        *(f"study:{study_id}" for study_id in chunk["study_ids"] or ()),
        *(f"phase:{phase}" for phase in chunk["phases"] or ()),
        *(f"grade:{grade}" for grade in set(map(lowest_grade, chunk["grades"] or ()))),
    ]


def lowest_grade(grade: str | None) -> int:
    """3 for "Grades 3-4", and 0 where no number is given, as in "All grades"."""
    named = (grade or "").partition("(")[0]  # brackets hold the laboratory limits of the grade
    if not (numbers := _GRADE.findall(named)):
        return 0
    lowest = min(int(_ROMAN.get(number, number)) for number in numbers)
    return 1 if re.search("[<≤]", named) else lowest + bool(re.search(">(?! ?=)", named))
