"""The stored tables: their names, the stage that writes each, and their Arrow form."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from itertools import repeat
from operator import attrgetter
from types import NoneType
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import pyarrow as pa
from msgspec import Struct, structs

from schemas.assisted import ASSIST_STAGE, ModelCall, Suggestion, TableDigest
from schemas.catalog import ConceptAncestor, ConceptRow, LoadedTerm, Release, VocabularyLoad
from schemas.custody import Run
from schemas.devices import Device
from schemas.documents import Block, Chunk, Document, Embedding, StatedTerm, TableCell
from schemas.doses import Dose
from schemas.eligibility import Criterion, Threshold
from schemas.facets import Facet
from schemas.facts import AdverseEvent, Arm, ArmResult, Effect, Fact, Study, StudyCondition, StudyIntervention
from schemas.faers import FaersDrug, FaersReaction, FaersReport
from schemas.fetching import FetchedItem, FetchRun, Lookup, SavedRequest
from schemas.ledger import LedgerEntry, RawRecord
from schemas.letters import LetterNote
from schemas.links import MentionRow, StudyLink
from schemas.pdfs import READ_STAGE, RELEASE_STAGE, PdfReading, ReleasedPdf
from schemas.pico import Pico
from schemas.quality import Measurement
from schemas.recommendations import Recommendation
from schemas.review import REVIEW_STAGE, Decision, ReviewMark

Row = TypeVar("Row", bound=Struct)


class Table(NamedTuple):
    name: str
    stage: str | None


TABLES: dict[type[Struct], Table] = {
    LedgerEntry: Table("ledger", None),
    LetterNote: Table("letter_notes", None),
    Release: Table("catalog_releases", None),
    VocabularyLoad: Table("vocabulary_loads", None),
    LoadedTerm: Table("vocabulary_terms", None),
    ConceptRow: Table("concepts", None),
    ConceptAncestor: Table("concept_ancestors", None),
    FetchRun: Table("fetch_runs", None),
    FetchedItem: Table("fetch_items", None),
    Lookup: Table("lookups", None),
    SavedRequest: Table("saved_requests", None),
    ModelCall: Table("model_calls", None),
    Decision: Table("review_decisions", None),
    Run: Table("runs", None),
    Measurement: Table("quality_figures", None),
    RawRecord: Table("raw", "ingest"),
    PdfReading: Table("pdf_readings", READ_STAGE),
    ReleasedPdf: Table("released_pdfs", RELEASE_STAGE),
    Document: Table("documents", "parse"),
    Block: Table("blocks", "parse"),
    TableCell: Table("table_cells", "parse"),
    StatedTerm: Table("stated_terms", "parse"),
    Chunk: Table("chunks", "chunk"),
    MentionRow: Table("mentions", "link"),
    StudyLink: Table("study_links", "link"),
    Study: Table("studies", "extract"),
    Arm: Table("arms", "extract"),
    StudyIntervention: Table("study_interventions", "extract"),
    StudyCondition: Table("study_conditions", "extract"),
    Effect: Table("effects", "extract"),
    ArmResult: Table("arm_results", "extract"),
    AdverseEvent: Table("adverse_events", "extract"),
    Dose: Table("doses", "extract"),
    Criterion: Table("criteria", "extract"),
    Threshold: Table("thresholds", "extract"),
    Pico: Table("pico", "extract"),
    Recommendation: Table("recommendations", "extract"),
    Device: Table("devices", "extract"),
    FaersReport: Table("faers_reports", "extract"),
    FaersDrug: Table("faers_drugs", "extract"),
    FaersReaction: Table("faers_reactions", "extract"),
    Facet: Table("facets", "extract"),
    Suggestion: Table("suggestions", ASSIST_STAGE),
    TableDigest: Table("table_digests", ASSIST_STAGE),
    ReviewMark: Table("review_marks", REVIEW_STAGE),
    Embedding: Table("embeddings", "embed"),
}
STAGE_TABLES = {kind: table for kind, table in TABLES.items() if table.stage}
FACT_VIEWS = {table.name: kind for kind, table in TABLES.items() if issubclass(kind, Fact)}
# The tables whose rows a review can replace, with the columns that say which of a document's rows are meant.
REVIEW_KEYS: dict[type[Struct], tuple[str, ...]] = {
    **dict.fromkeys(FACT_VIEWS.values(), ("fact_id",)),
    Facet: ("chunk_id", "facet_type"),
    StudyCondition: ("name",),
    StudyIntervention: ("name",),
}

_SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    bytes: pa.binary(),
    datetime: pa.timestamp("us", "UTC"),
}


def _arrow_type(annotation: Any) -> pa.DataType:
    origin = get_origin(annotation)
    if origin is None:
        return _SCALARS[annotation]
    if origin is Literal:
        return pa.string()
    (inner,) = (argument for argument in get_args(annotation) if argument is not NoneType)
    return pa.list_(_arrow_type(inner)) if origin is Sequence else _arrow_type(inner)


@cache
def record_schema(kind: type[Struct]) -> pa.Schema:
    return pa.schema([(field.encode_name, _arrow_type(field.type)) for field in structs.fields(kind)])


def stored_schema(kind: type[Struct]) -> pa.Schema:
    """A stage's rows also name the document version and the attempt that they belong to."""
    keys = [("version_id", pa.string()), ("attempt_id", pa.string())] if kind in STAGE_TABLES else []
    return pa.schema([*record_schema(kind), *keys])


def to_arrow(kind: type[Row], rows: Sequence[Row]) -> pa.Table:
    schema = record_schema(kind)
    columns = zip(kind.__struct_fields__, schema.types, strict=True)
    return pa.table([pa.array(list(map(attrgetter(name), rows)), type_) for name, type_ in columns], schema=schema)


def from_arrow(kind: type[Row], table: pa.Table | pa.RecordBatch) -> list[Row]:
    """A column added to a record type since the rows were written is null in them."""
    columns = [table[name].to_pylist() for name in record_schema(kind).names]
    if kind.__match_args__ == kind.__struct_fields__:  # none is keyword-only
        return list(map(kind, *columns))
    return [kind(**row) for row in map(dict, map(zip, repeat(kind.__struct_fields__), zip(*columns, strict=True)))]
