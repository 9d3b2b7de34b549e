"""Which trials a question is about: by id, by acronym, or as those that test a drug."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from retrieval.answers.drugs import Drug
from retrieval.answers.question import Span
from retrieval.phrasing import plain
from retrieval.rows import Row, SnapshotRows
from retrieval.trial_acronyms import acronyms_in, is_medical
from schemas.documents import is_registry_record

_NAME = r"[A-Z]{3}[A-Za-z0-9]*+(?:[- ](?:[A-Z][A-Za-z]*|[0-9]+)){0,2}"
# (EMPEROR-Preserved), The VERTIS CV Study, KEYNOTE-189: …
_IN_TITLE = re.compile(
    rf"[(/]({_NAME})\)\.?$|\b(?:The |\()({_NAME}) (?:Study|Trial)\b|^({_NAME}(?:-[a-z]+)?)(?: ?:| - )"
)
_SOME_TRIAL = re.compile(
    r"\b[A-Z]{3,}[\w-]*(?= (?:trial|study)\b)|(?:(?<=\bin )|(?<=\bin the ))[A-Z]{4,}(?:-[A-Za-z0-9]+)*\b"
)


class TrialNames(Struct):
    study_id: str
    names: Sequence[str]


class NamedTrial(NamedTuple):
    span: Span
    studies: list[Row]  # several, if they share the acronym


def trial_names(snapshot: SnapshotRows, doc_id: str) -> Iterator[TrialNames]:
    for study in snapshot.rows("studies", doc_id=doc_id) if is_registry_record(doc_id) else ():
        in_title = (name for found in _IN_TITLE.findall(study["title"] or "") for name in found)
        if names := {plain(name.replace("™", "")) for name in (study["acronym"], *in_title) if name}:
            yield TrialNames(study["study_id"], sorted(names))


def trials_in(text: str, drugs: Sequence[Drug], snapshot: SnapshotRows) -> list[NamedTrial]:
    """Of those that share an acronym, the ones that test a drug in the text."""
    acronyms = [
        found
        for found in acronyms_in(text, snapshot)
        # The "alfa" of epoetin alfa is no trial.
        if found.is_certain or not any(drug.start <= found.span[0] and found.span[1] <= drug.end for drug in drugs)
    ]
    tested = {study["study_id"] for drug in drugs if acronyms for study in studies_of(drug, snapshot)}
    named = ((found.span, {row["study_id"] for row in found.trials}) for found in acronyms)
    return [NamedTrial(span, snapshot.rows("studies", study_id=ids & tested or ids)) for span, ids in named]


def unknown_trials(text: str, found: Sequence[NamedTrial], snapshot: SnapshotRows) -> list[str]:
    """Words that stand where a trial's name would. Another trial of the same drug must not answer for them."""
    return [
        name[0]
        for name in _SOME_TRIAL.finditer("" if text.isupper() else text)
        if not any(trial.span[0] <= name.start() < trial.span[1] for trial in found)
        if not is_medical(plain(name[0]), snapshot) and not name[0].startswith(("NCT", "PMID", "PMC", "CYP"))
    ]


def studies_of(drug: Drug, snapshot: SnapshotRows) -> list[Row]:
    """Those that test it. As background therapy it does not count."""
    concepts = [drug.concept.concept_id] if drug.concept else []
    given = snapshot.rows("study_interventions", concept_id=concepts, role="tested")
    return snapshot.rows("studies", study_id={row["study_id"] for row in given})
