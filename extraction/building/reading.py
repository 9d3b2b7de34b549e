"""Extractors' input from a document just built or a bare text, without a lakehouse."""

from extraction.building.builder import DocumentBuilder
from extraction.building.plain_text import add_plain_text
from extraction.reading import Reading, outermost
from ontology.catalog import Catalog
from ontology.linking.linker import link
from schemas.documents import Document, StatedTerm


def reading_of(built: DocumentBuilder, catalog: Catalog) -> Reading:
    terms = [term for term in built.finish()[StatedTerm] if isinstance(term, StatedTerm)]
    return Reading(built.document, built.blocks, built.cells, terms, outermost(link(built.document.text, catalog)))


def read_text(
    text: str,
    catalog: Catalog,
    source: str = "text",
    path: str = "",
    section_code: str | None = None,
    wrapped: bool = False,
) -> Reading:
    """As if the text stood in that section of a document from that source."""
    built = DocumentBuilder(Document(source=source, source_id="passage"))
    with built.section(path, "", section_code, heading=False):
        add_plain_text(built, text, wrapped=wrapped)
    return reading_of(built, catalog)
