"""Documents to facts, each checked against the text before it is stored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from extraction.facets import facets
from extraction.gates import check_quotes
from extraction.reading import Reading, outermost
from extraction.study_links import reported_study
from jobs.catalog import open_catalog
from jobs.stage import Batch, Stage
from lakehouse.batches import StoredRows
from lakehouse.ledger import Outcome, Rows, Version
from ontology.linking.confidence import NEAR_IN_MEANING
from schemas.concepts import NamedSpan
from schemas.documents import Block, Chunk, Document, StatedTerm, TableCell
from schemas.ledger import RawRecord
from schemas.links import MentionRow, StudyLink

Read = TypeVar("Read", bound=Reading)


class _Linked(NamedSpan, frozen=True):
    reasons: Sequence[str]


def extract(batch: Batch) -> list[Outcome]:
    from extraction.facts import document_facts  # its grammars take half a second to compile

    catalog, stored = open_catalog(batch.home), batch.stored

    def facts(version: Version) -> Rows:
        reading = stored_reading(stored, version, Reading)
        found = list(document_facts(reading, catalog, lambda: stored.one(RawRecord, version).content))
        check_quotes(found, reading.document.text)
        rows: dict[type[Struct], list[Struct]] = defaultdict(list)
        for row in (*found, *facets(stored.all(Chunk, version), found)):
            rows[type(row)].append(row)
        return dict(rows)

    return batch.each(facts)


def stored_reading(stored: StoredRows, version: Version, kind: type[Read]) -> Read:
    linked = stored.part(MentionRow, _Linked, version)
    # A lead for review must change no fact.
    mentions = outermost(row for row in linked if NEAR_IN_MEANING not in row.reasons)
    # The registry's tables were made from data, which is read instead.
    cells = [] if version.source == "ctgov" else stored.all(TableCell, version)
    document = stored.one(Document, version)
    study_id = reported_study(document, stored.all(StudyLink, version))
    return kind(
        document,
        stored.all(Block, version),
        cells,
        stored.all(StatedTerm, version),
        mentions,
        study_id,
    )


EXTRACT = Stage("extract", version=4, after="link", batch_size=4_000_000, process=extract)
