"""A guideline's web page, as a browser or a crawler saved it."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import Element, locate
from jobs.parse.html import HtmlReader, parse_html
from jobs.parse.inline import flatten
from jobs.parse.licences import creative_commons
from jobs.parse.page_content import page_content
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.identity import digest
from schemas.ledger import RawRecord

_CHARSET = re.compile(rb"(?i)<meta[^<>]{1,200}charset=[\"']?([\w-]{1,20})")
_ERROR_TITLE = re.compile(
    r"(?i)^[45]\d\d\b|\b(?:error|http) [45]\d\d\b|^error\b|\b(?:server|application|proxy) error|not (?:be )?found"
    r"|forbidden|access denied|unauthori[sz]ed|unavailable|bad gateway|gateway time|too many requests|just a moment"
    r"|attention required|captcha|checking your browser|maintenance$|^(?:sign|log) ?in\b"
    r"|(?:can.?t|cannot) (?:be )?f[io]u?nd"
)
_LONGEST_ERROR_PAGE = 2000  # characters of content
_SHORTEST_PROSE = 6  # words in a block
_NEEDS_SCRIPTS = re.compile(r"(?i)(?:enable|requires?|turn on) javascript")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")
_SHARED_ADDRESS = re.compile(r"(?i)share.{0,80}?[?&]u(?:rl)?=(https?(?::|%3A)[^&]+)")
_DATE = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}")
# "Rockville (MD): Agency for Healthcare Research and Quality (AHRQ); 2016 Jul (revised 2017 Jun). [cited"
_CITED_YEAR = re.compile(r"\b((?:19|20)\d\d)\b[^\d\[]{0,12}(?:\d\d?\)?\.? )?\[cited")


def parse_guideline_page(raw: RawRecord) -> DocumentBuilder:
    markup = _decode(raw.content)
    root = parse_html(markup)
    document = _document(root, markup, PurePosixPath(raw.origin).name)
    content = page_content(root)
    headings = [*content.iter("h1"), *root.iterfind("head/title")]
    heading = next(filter(flatten, headings), root)
    document.title = document.source_id if heading is root else flatten(heading)
    builder = DocumentBuilder(document, locate(heading))
    HtmlReader(builder).read(content)
    _refuse_without_content(builder, list(map(flatten, headings)))
    if re.search("(?i)<body", markup) and not re.search("(?i)</(?:body|html)", markup):
        builder.flag("page_may_be_cut_short")
    return builder


def _decode(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        declared = found[1].decode().lower() if (found := _CHARSET.search(content)) else "iso-8859-1"
        try:
            # As in a browser, Latin-1 means Windows-1252, which has the dash in 0.69–0.90.
            return content.decode("cp1252" if declared in ("iso-8859-1", "latin1", "us-ascii") else declared)
        except (UnicodeError, LookupError):
            raise BadInputError(f"not UTF-8: the page is not valid {declared} either; save it as UTF-8") from error


def _document(root: Element, markup: str, file_name: str) -> Document:
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): canonical(tag.get("content", ""))
        for tag in root.iter("meta")
    }

    def stated(*names: str) -> str | None:
        return next(filter(None, map(meta.get, names)), None)

    links = [(link.get("rel"), link.get("href", "")) for link in root.iter("link", "a")]
    addresses = [href for rel, href in links if rel == "canonical"] + [stated("og:url") or ""]
    addresses += _SAVED_FROM.findall(markup)
    addresses += [unquote(found[1]) for _, href in links if (found := _SHARED_ADDRESS.search(href))]
    url = next((address for address in addresses if address.startswith(("http://", "https://"))), None)
    issued = _DATE.search(
        stated("citation_publication_date", "dc.date", "dcterms.issued", "article:published_time") or ""
    )
    changed = _DATE.search(stated("dcterms.modified", "article:modified_time") or "") or issued
    year = issued[0][:4] if issued else next(iter(_CITED_YEAR.findall(markup)), None)
    title = flatten(root.find("head/title"))
    # Some sites give every page the home page's address, and files of one name may be different pages.
    is_own = url is not None and "/" in url.partition("//")[2].strip("/")
    source_id = url if url and is_own else file_name
    return Document(
        source="guideline",
        source_id=source_id,
        doc_id="" if is_own else f"guideline:{file_name}@{digest(title, flatten(root.find('.//h1')))[:8]}",
        year=int(year) if year else None,
        doi=(stated("citation_doi") or "").lower() or None,
        pmid=stated("citation_pmid"),
        url=url,
        licence=creative_commons(" ".join(href for _, href in links))
        or stated("dc.rights", "dcterms.rights", "copyright"),
        publisher=stated("dc.publisher", "dcterms.publisher", "citation_publisher", "og:site_name")
        or (title.rpartition(" | ")[2] if " | " in title else None),
        document_types=["Guideline page"],
        language=root.get("lang"),
        revision=changed[0].replace("/", "-") if changed else "",
    )


def _refuse_without_content(builder: DocumentBuilder, titles: list[str]) -> None:
    prose = [block.text for block in builder.blocks if block.block_type not in ("title", "heading")]
    if sum(map(len, prose)) < _LONGEST_ERROR_PAGE:
        for title in filter(_ERROR_TITLE.search, titles):
            raise BadInputError(f"error page: the site replied “{title[:100]}”; save the guideline's page again")
    if not any(len(text.split()) >= _SHORTEST_PROSE and not _NEEDS_SCRIPTS.search(text) for text in prose):
        raise BadInputError(
            "no prose: the page holds only navigation, or scripts draw its text; save it from a browser once it shows"
        )
