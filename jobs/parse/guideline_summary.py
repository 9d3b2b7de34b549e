"""A National Guideline Clearinghouse summary: XML fields whose values are escaped HTML."""

import re
from calendar import month_abbr
from pathlib import PurePosixPath

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import Element, locate, parse_xml
from jobs.parse.html import HtmlReader, html_text, parse_html
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.identity import digest
from schemas.ledger import RawRecord

_NGC_NUMBER = re.compile(r"(?i)ngc-\d+")  # which only the file's name gives
_DATE = re.compile(r"((?:19|20)\d\d)(?: ([A-Z][a-z]{2})(?: (\d\d?)\b)?)?")  # 2002 Jul (revised 2013 Nov 19)
_MONTHS = {name: number for number, name in enumerate(month_abbr)}
# The Clearinghouse wrote some UTF-8 as Latin-1, so that ≥ or a dash became three characters.
_MISREAD = re.compile("\xe2[\x80-\xbf]{2}|[\xc2\xc3\xce][\x80-\xbf]")
_LEFT_OUT = frozenset({"Guideline Title", "NGC Disclaimer"})


def parse_guideline_summary(raw: RawRecord) -> DocumentBuilder:
    root = parse_xml(raw.content)
    title = root.find("Section/Field[@Name='Guideline Title']")
    if title is None or not _values(root, "Guideline Title"):
        raise BadInputError("not a guideline summary: it has no Guideline Title")
    builder = DocumentBuilder(_document(root, PurePosixPath(raw.origin).name), locate(title))
    for section in root.iterfind("Section"):
        with builder.section(canonical(section.get("Name", "")), locate(section), heading=False):
            for field in section.iterfind("Field"):
                if field.get("Name") not in _LEFT_OUT:
                    with builder.section(canonical(field.get("Name", "")), locate(field)):
                        for value in field.iterfind("FieldValue"):
                            add_html(builder, value.get("Value", ""), f"{locate(value)}/@Value")
    return builder


def add_html(builder: DocumentBuilder, markup: str, locator: str) -> None:
    """A block's locator is that of the escaped HTML, then `#` and an XPath within it."""
    reader = HtmlReader(builder, lambda element: f"{locator}#{locate(element).removeprefix('/html/body')}".rstrip("#"))
    reader.read(parse_html(_repaired(markup)))


def _repaired(markup: str) -> str:
    return _MISREAD.sub(lambda found: found[0].encode("latin-1").decode(), markup)


def _document(root: Element, file_name: str) -> Document:
    title = _values(root, "Guideline Title")[0]
    # "U.S. Preventive Services Task Force - Independent Expert Panel" ends with the kind of body.
    developers = [name.rsplit(" - ", 1)[0] for name in _values(root, "Guideline Developer(s)")]
    dates = _DATE.findall(" ".join(_values(root, "Date Released")))
    released = max((f"{year}-{_MONTHS.get(month, 0):02}-{day:0>2}" for year, month, day in dates), default="")
    number = _NGC_NUMBER.match(file_name)
    return Document(
        source="guideline",
        source_id=number[0].lower() if number else file_name,
        doc_id="" if number else f"guideline:{file_name}@{digest(title, *developers)[:8]}",
        title=title,
        year=int(released[:4]) if released else None,
        licence=" ".join(_values(root, "Copyright Statement")) or None,
        publisher="; ".join(developers) or None,
        document_types=["Guideline summary"],
        language="en",
        revision=released,
    )


def _values(root: Element, name: str) -> list[str]:
    values = root.iterfind(f"Section/Field[@Name='{name}']/FieldValue")
    return [text for value in values if (text := html_text(_repaired(value.get("Value", ""))))]
