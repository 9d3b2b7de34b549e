"""One of the specific recommendations in the USPSTF's Prevention TaskForce data."""

import msgspec
from msgspec import Struct

from extraction.building.builder import DocumentBuilder
from jobs.parse.ctgov_results import labelled
from jobs.parse.guideline_summary import add_html
from jobs.parse.html import html_text
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.ledger import RawRecord
from schemas.recommendations import USPSTF, USPSTF_TYPE


class _Recommendation(Struct, rename="camel"):
    id: int | str
    title: str  # "Breast Cancer: Screening -- Women aged 50 to 74 years"
    grade: str
    text: str
    serv_freq: str | None = None
    risk_text: str | None = None


def parse_uspstf(raw: RawRecord) -> DocumentBuilder:
    try:
        record = msgspec.json.decode(raw.content, type=_Recommendation)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInputError(f"not a USPSTF recommendation: {error}") from error
    document = Document(
        source="guideline",
        source_id=f"uspstf-{record.id}",
        title=html_text(record.title),
        licence="AHRQ and USPSTF copyright notice",
        publisher=USPSTF,
        document_types=[USPSTF_TYPE],
        language="en",
    )
    builder = DocumentBuilder(document, "/title")
    # Sex and age range are left out: they are filters of the Task Force's app, and differ from the text.
    with builder.section("Recommendation", "/text", heading=False):
        builder.add("paragraph", html_text(record.text), "/text")
        builder.add("paragraph", labelled({"Grade": record.grade}), "/grade")
    for title, markup, locator in (
        ("Frequency of service", record.serv_freq, "/servFreq"),
        ("Risk factors", record.risk_text, "/riskText"),
    ):
        if markup and html_text(markup):
            with builder.section(title, locator):
                add_html(builder, markup, locator)
    return builder
