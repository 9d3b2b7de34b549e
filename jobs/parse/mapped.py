"""A record of a user's own source, read by the mapping that was stored with it."""

import json
import re

import msgspec

from extraction.building.builder import DocumentBuilder
from extraction.building.plain_text import add_plain_text
from extraction.canonical import canonical
from jobs.parse.fields import pick, pick_text, pick_texts
from jobs.parse.guideline_summary import add_html
from jobs.parse.html import html_text
from ontology.identifiers import normalise
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.fetching import MappedRecord
from schemas.ledger import RawRecord


def parse_mapped(raw: RawRecord) -> DocumentBuilder:
    mapped = msgspec.json.decode(raw.content, type=MappedRecord)
    fields, record = mapped.fields, _decoded(bytes(mapped.record))
    title, year = pick_text(fields.title, record) or "", re.search("[12][0-9]{3}", pick_text(fields.year, record) or "")
    pmid, url = normalise("pmid", pick_text(fields.pmid, record) or ""), pick_text(fields.url, record)
    document = Document(
        source=mapped.source,
        source_id=mapped.source_id,
        title=(html_text(title) if fields.html else canonical(title)) or None,
        year=int(year[0]) if year else None,
        doi=normalise("doi", pick_text(fields.doi, record) or ""),
        pmid=pmid,
        work_key=pmid and f"pmid:{pmid}",
        url=url if url and url.startswith(("http://", "https://")) else None,
        publisher=pick_text(fields.publisher, record),
        licence=pick_text(fields.licence, record),
        retracted=pick(fields.retracted, record) is True,
        deleted=pick(fields.deleted, record) is True,
    )
    builder = DocumentBuilder(document, fields.title or "")
    for heading, expression in fields.sections.items():
        with builder.section(heading, expression, heading=False):
            for text in pick_texts(expression, record):
                if fields.html:
                    add_html(builder, text, expression)
                else:
                    add_plain_text(builder, text, expression, wrapped=False)
    if not builder.blocks and not document.deleted:
        raise BadInputError(f"no text: the adapter of {mapped.source} finds no title or section in this record")
    return builder


def _decoded(content: bytes) -> object:
    try:
        msgspec.json.decode(content)  # unlike `json`, it refuses half a surrogate pair, which could not be stored
        return json.loads(content, parse_float=str)  # a decimal stays as it was written: 0.50 is not 0.5
    except ValueError as error:
        raise BadInputError(f"not valid JSON: {error}") from error
