"""The catalog as the lakehouse keeps it: the terms that were loaded, and numbered releases of the concepts."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from schemas.concepts import Family


class VocabularyLoad(Struct, kw_only=True):
    attempt_id: str
    kind: str
    origin: str
    terms: int
    digest: str  # of the terms


class LoadedTerm(Struct, gc=False):
    """A `Term` in flat columns."""

    attempt_id: str  # of its load
    code: str
    family: Family
    label: str
    synonyms: Sequence[str]
    synonym_kinds: Sequence[str]
    parents: Sequence[str]
    same_as: Sequence[str]
    cross_references: Sequence[str]
    retired: bool
    replaced_by: str | None


class Release(Struct, kw_only=True):
    """Written last, which is what makes its loads and its concepts count."""

    attempt_id: str
    release: int
    digest: str  # of the default catalog and the loads
    loads: Sequence[str]  # their attempt ids, in order of precedence
    licences: Sequence[str]  # the restricted vocabularies among them
    concepts: int
    changed_keys: bytes | None  # int64 keys of the names that link otherwise than before; None if any may
    created_at: datetime


class ConceptRow(Struct, kw_only=True):
    concept_id: str
    family: Family
    label: str
    vocabulary: str
    synonyms: Sequence[str]
    codes: Sequence[str]
    parents: Sequence[str]
    licensed: bool  # a release with restricted vocabularies has each concept twice: with their text, and without
    attempt_id: str  # of its release


class ConceptAncestor(Struct, kw_only=True):
    concept_id: str
    ancestor_id: str
    attempt_id: str  # of its release
