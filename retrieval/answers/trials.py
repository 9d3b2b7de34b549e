"""Which trials a question is about: by id, by acronym, or as those that test a drug."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ontology.word_lists import english_words
from ontology.words import name_key
from retrieval.answers.drugs import Drug
from retrieval.answers.question import Span
from retrieval.answers.vocabulary import plain, synonyms, word_runs
from retrieval.rows import Row, SnapshotRows

_NAME = r"[A-Z]{3}[A-Za-z0-9]*+(?:[- ](?:[A-Z][A-Za-z]*|[0-9]+)){0,2}"
# (EMPEROR-Preserved), The VERTIS CV Study, KEYNOTE-189: …
_IN_TITLE = re.compile(
    rf"[(/]({_NAME})\)\.?$|\b(?:The |\()({_NAME}) (?:Study|Trial)\b|^({_NAME}(?:-[a-z]+)?)(?: ?:| - )"
)
_CALLED_TRIAL = re.compile(r"[- ](?:trial|study)\b", re.IGNORECASE)
_SOME_TRIAL = re.compile(
    r"\b[A-Z]{3,}[\w-]*(?= (?:trial|study)\b)|(?:(?<=\bin )|(?<=\bin the ))[A-Z]{4,}(?:-[A-Za-z0-9]+)*\b"
)
_SHORTEST = 4  # letters of an acronym that is not called a trial


class TrialNames(Struct):
    study_id: str
    names: Sequence[str]


class NamedTrial(NamedTuple):
    span: Span
    studies: list[Row]  # several, if they share the acronym


def trial_names(snapshot: SnapshotRows, doc_id: str) -> Iterator[TrialNames]:
    for study in snapshot.rows("studies", doc_id=doc_id) if doc_id.startswith("ctgov:") else ():
        in_title = (name for found in _IN_TITLE.findall(study["title"] or "") for name in found)
        if names := {plain(name.replace("™", "")) for name in (study["acronym"], *in_title) if name}:
            yield TrialNames(study["study_id"], sorted(names))


def trials_in(text: str, drugs: Sequence[Drug], snapshot: SnapshotRows) -> list[NamedTrial]:
    """Acronyms are everyday words too, so SELECT or "the select trial" is a trial, and "select" is not."""
    runs = word_runs(text)
    known = snapshot.rows("trial_names", names={name for _, name in runs})
    tested = {study["study_id"] for drug in drugs if known for study in studies_of(drug, snapshot)}
    found: list[NamedTrial] = []
    for (start, end), name in runs:
        ids = {row["study_id"] for row in known if name in row["names"]}
        if not ids or any(start < other.span[1] and other.span[0] < end for other in found):
            continue
        is_capitals = text[start : start + 3].isupper() and not text.isupper()
        is_distinct = is_capitals or not english_words().issuperset(name.split())
        is_acronym = is_distinct and len(name) >= _SHORTEST and not _is_medical(name, snapshot)
        if _CALLED_TRIAL.match(text, end) or is_acronym:
            found.append(NamedTrial((start, end), snapshot.rows("studies", study_id=ids & tested or ids)))
    return found


def unknown_trials(text: str, found: Sequence[NamedTrial], snapshot: SnapshotRows) -> list[str]:
    """Words that stand where a trial's name would. Another trial of the same drug must not answer for them."""
    return [
        name[0]
        for name in _SOME_TRIAL.finditer("" if text.isupper() else text)
        if not any(trial.span[0] <= name.start() < trial.span[1] for trial in found)
        if not _is_medical(plain(name[0]), snapshot) and not name[0].startswith(("NCT", "PMID", "PMC", "CYP"))
    ]


def studies_of(drug: Drug, snapshot: SnapshotRows) -> list[Row]:
    """Those that test it. As background therapy it does not count."""
    concepts = [drug.concept.concept_id] if drug.concept else []
    given = snapshot.rows("study_interventions", concept_id=concepts, role="tested")
    return snapshot.rows("studies", study_id={row["study_id"] for row in given})


def _is_medical(name: str, snapshot: SnapshotRows) -> bool:
    concepts = snapshot.catalog.with_key(name_key(name))
    is_everyday = name in english_words()  # vocabularies list SELECT and PRISM as brands and syndromes
    return name in synonyms() or (bool(concepts) and not is_everyday)
