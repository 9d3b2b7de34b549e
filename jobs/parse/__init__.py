"""Raw records to the one document model."""

from collections.abc import Callable

from msgspec import structs

from extraction.building.builder import DocumentBuilder
from jobs.parse.ctgov import parse_ctgov
from jobs.parse.faers import parse_faers
from jobs.parse.fetched import parse_fetched_page, parse_withdrawal
from jobs.parse.gudid import parse_gudid
from jobs.parse.guideline_page import parse_guideline_page
from jobs.parse.guideline_summary import parse_guideline_summary
from jobs.parse.jats import parse_jats
from jobs.parse.mapped import parse_mapped
from jobs.parse.openfda import parse_openfda
from jobs.parse.pubmed import parse_pubmed
from jobs.parse.spl import parse_spl
from jobs.parse.text import parse_json_text, parse_markdown, parse_text
from jobs.parse.uspstf import parse_uspstf
from jobs.stage import Batch, Stage
from lakehouse.ledger import Outcome, Version
from schemas.documents import Document
from schemas.ledger import Format, RawRecord
from schemas.pdfs import ReleasedPdf
from schemas.settings import MEGABYTE

PARSERS: dict[Format, Callable[[RawRecord], DocumentBuilder]] = {
    "ctgov": parse_ctgov,
    "pubmed": parse_pubmed,
    "jats": parse_jats,
    "spl": parse_spl,
    "openfda": parse_openfda,
    "faers": parse_faers,
    "gudid": parse_gudid,
    "guideline_page": parse_guideline_page,
    "guideline_summary": parse_guideline_summary,
    "uspstf": parse_uspstf,
    "text": parse_text,
    "markdown": parse_markdown,
    "json_text": parse_json_text,
    "fetched_page": parse_fetched_page,
    "mapped": parse_mapped,
    "withdrawal": parse_withdrawal,
}


def parse_record(raw: RawRecord) -> DocumentBuilder:
    return PARSERS[raw.format](raw)


def parse(batch: Batch) -> list[Outcome]:
    return [_identified(outcome) for outcome in batch.each(lambda version: _built(batch, version).finish())]


def _built(batch: Batch, version: Version) -> DocumentBuilder:
    if version.source != "pdf":
        return parse_record(batch.stored.one(RawRecord, version))
    from jobs.pdf.document import parse_layout  # which imports this package

    return parse_layout(version.source_id or "", batch.stored.one(ReleasedPdf, version).layout)


def _identified(outcome: Outcome) -> Outcome:
    """The ledger carries each version's identity and date, so that it alone decides which is current."""
    match outcome.rows.get(Document):
        case [Document() as document]:
            outcome.version = structs.replace(
                outcome.version,
                doc_id=document.doc_id,
                source=document.source,
                source_id=document.source_id,
                revision=document.revision,
                deleted=document.deleted,
                size=len(document.text),
            )
    return outcome


PARSE = Stage("parse", version=1, after="ingest", batch_size=8 * MEGABYTE, process=parse)
