"""Extractors' input from a parsed record, without a lakehouse."""

from datetime import UTC, datetime

from extraction.building.reading import reading_of
from extraction.reading import Reading
from jobs.parse import parse_record
from ontology.catalog import Catalog
from schemas.ledger import Format, RawRecord


def read_record(record_format: Format, origin: str, content: bytes, catalog: Catalog) -> Reading:
    return reading_of(parse_record(RawRecord(record_format, origin, "", content, datetime.now(UTC))), catalog)
