"""Journal articles in JATS, as PubMed Central serves them. Reference lists stay in the raw record."""

import re

from extraction.building.builder import DocumentBuilder
from extraction.xml_parser import Element, locate, parse_xml
from jobs.parse.inline import flatten
from jobs.parse.licences import article_licence
from jobs.parse.markup import MarkupReader
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.ledger import RawRecord

_HREF = "{http://www.w3.org/1999/xlink}href"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SECTION_NAMES = {
    "sec": None,
    "body": None,
    "back": None,
    "floats-group": "Tables and figures",
    "floats-wrap": "Tables and figures",
    "table-wrap-group": None,
    "fig-group": None,
    "abstract": "Abstract",
    "trans-abstract": "Translated abstract",
    "ack": "Acknowledgements",
    "app-group": None,
    "app": "Appendix",
    "boxed-text": "Box",
    "fn-group": "Notes",
    "glossary": "Glossary",
    "notes": "Notes",
    "bio": "Biography",
    "def-list": None,
}
_NOT_CONTENT = ("ref-list", "sec-meta", "object-id", "permissions", "graphic")


def parse_jats(raw: RawRecord) -> DocumentBuilder:
    root = parse_xml(raw.content)
    article = root[0] if root.tag == "pmc-articleset" else root
    meta = article.find("front/article-meta")
    if meta is None:
        raise BadInputError(f"no record: <{article.tag!s}> is not a JATS article: {flatten(article)[:200]}")
    title = meta.find("title-group/article-title")
    builder = DocumentBuilder(_document(article, meta, raw), locate(meta if title is None else title))
    for keyword in meta.iterfind("kwd-group/kwd"):
        builder.state("keyword", flatten(keyword))
    for related in meta.iterfind("related-article[@related-article-type='retracted-article']"):
        builder.state("retracts", related.get(_HREF))

    reader = _ArticleReader(builder)
    for part in (*meta.iterchildren("abstract", "trans-abstract"), *article.iterchildren(*_SECTION_NAMES)):
        reader.section(part)
    for attached in article.iterchildren("sub-article", "response"):
        with builder.section(flatten(attached.find("*//article-title")) or "Attached article", locate(attached)):
            for part in (*attached.iterfind("*//abstract"), *attached.iterchildren(*_SECTION_NAMES)):
                reader.section(part)
    if article.find("body") is None:
        builder.flag("no_body")
    return builder


def _document(article: Element, meta: Element, raw: RawRecord) -> Document:
    ids = {element.get("pub-id-type"): flatten(element) for element in meta.iterchildren("article-id")}
    number = (ids.get("pmcid") or ids.get("pmc") or "").upper().removeprefix("PMC")
    pmcid, pmid, doi = f"PMC{number}" if number else None, ids.get("pmid") or None, ids.get("doi", "").lower() or None
    dates = [date for date in meta.iterchildren("pub-date") if "release" not in date.get("pub-type", "")]
    years = [int(year) for date in dates if re.fullmatch("[0-9]{4}", year := date.findtext("year", "").strip())]
    changed = meta.find("pub-history/event[@event-type='pmc-last-change']/date")
    retracted = meta.find("related-article[@related-article-type='retraction-forward']") is not None
    version = ids.get("pmcid-ver", "").partition(".")[2] or "1"
    return Document(
        source="pmc",
        source_id=pmcid or doi or pmid or raw.content_hash[:16],
        title=": ".join(filter(None, map(flatten, meta.xpath("title-group/article-title|title-group/subtitle"))))
        or None,
        year=min(years, default=None),
        doi=doi,
        pmid=pmid,
        pmcid=pmcid,
        url=f"https://pmc.ncbi.nlm.nih.gov/articles/{pmcid}/" if pmcid else doi and f"https://doi.org/{doi}",
        licence=article_licence(meta),
        publisher=flatten(article.find("front/journal-meta//journal-title")) or None,
        document_types=[kind] if (kind := article.get("article-type")) else [],
        language=article.get(_LANGUAGE),
        revision=f"{version:0>4}|{'' if changed is None else changed.get('iso-8601-date', '')}|{retracted:d}",
        retracted=retracted,
        shared_id=pmcid and f"pmcid:{pmcid}",
        work_key=pmid and f"pmid:{pmid}",
    )


class _ArticleReader:
    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder
        self._markup = MarkupReader(
            builder,
            {
                **dict.fromkeys(_SECTION_NAMES, self.section),
                **dict.fromkeys(("fig", "supplementary-material", "media"), self._figure),
                **dict.fromkeys(_NOT_CONTENT, lambda _: None),
                "table-wrap": self._table,
                "fn": lambda note: self._markup.footnote(note),
                "def-item": self._definition,
            },
        )

    def section(self, element: Element) -> None:
        tag = str(element.tag)
        title, name = flatten(element.find("title")), _SECTION_NAMES[tag]
        if tag == "abstract":
            # One name for the abstract in every path, however the journal heads it.
            title = ""
        with self._builder.section(title or name, locate(element), heading=bool(title)):
            for child in element:
                if child.tag not in ("title", "label"):
                    self._markup.read(child, "caption" if child.tag == "caption" else "paragraph")

    def _figure(self, element: Element) -> None:
        self._builder.add("caption", _caption(element), locate(element))
        for child in element.iterchildren("p", "media", "table-wrap"):
            self._markup.read(child, "caption")

    def _definition(self, element: Element) -> None:
        text = ": ".join(filter(None, map(flatten, element)))
        self._builder.add("list_item", text, locate(element), depth=1)

    def _table(self, wrap: Element) -> None:
        builder = self._builder
        table_id = builder.new_table_id()
        caption = builder.add("caption", _caption(wrap), locate(wrap), table_id=table_id)
        tables = wrap.findall("table") or wrap.findall("alternatives/table")[:1]
        read = [self._markup.table(table, builder.new_table_id() if n else table_id) for n, table in enumerate(tables)]
        for content in wrap.iterchildren("list", "def-list", "preformat", "array"):
            self._markup.read(content)
            read.append(True)
        if not any(read):
            builder.flag("unread_table" if wrap.find(".//graphic") is None else "image_only_table", caption)
        for note in wrap.xpath("table-wrap-foot/*[not(self::fn-group)]|table-wrap-foot/fn-group/*"):
            self._markup.footnote(note, table_id)


def _caption(element: Element) -> str:
    return " ".join(filter(None, map(flatten, element.iterchildren("label", "caption"))))
