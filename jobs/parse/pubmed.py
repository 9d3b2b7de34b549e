"""PubMed citations, book records and deletions."""

import re

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from extraction.xml_parser import Element, locate, parse_xml
from jobs.parse.inline import flatten
from schemas.documents import Document
from schemas.errors import BadInputError
from schemas.ledger import RawRecord

_LICENCE = "NLM terms; the abstract may be under its publisher's copyright"
_YEAR = re.compile(r"\b[12][0-9]{3}\b")  # in 2004, or in "2004 Sep-Oct"


def parse_pubmed(raw: RawRecord) -> DocumentBuilder:
    root = parse_xml(raw.content)
    record = root[0] if str(root.tag).endswith("Set") else root
    citation = next(record.iterchildren("MedlineCitation", "BookDocument"), record)
    parts = {str(child.tag): child for child in reversed(citation)}
    pmid = parts["PMID"].text.strip() if "PMID" in parts and parts["PMID"].text else None
    if not pmid:
        raise BadInputError(f"no record: <{record.tag!s}> has no PMID")
    document = Document(
        source="pubmed",
        source_id=pmid,
        pmid=pmid,
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        licence=_LICENCE,
        work_key=f"pmid:{pmid}",
    )
    version = parts["PMID"].get("Version", "1").zfill(4)
    if record.tag == "DeleteCitation":
        # A deletion has no date. It outranks all that was revised before it reached us, and a later return wins.
        document.deleted, document.revision = True, f"{version}|{raw.received_at:%Y-%m-%d}|deleted"
        return DocumentBuilder(document)

    dates = (parts.get(tag) for tag in ("DateRevised", "DateCompleted", "DateCreated", "ContributionDate"))
    document.revision = f"{version}|{next((_date(date) for date in dates if date is not None), '')}"
    article = parts.get("Article", citation)
    title = _describe(document, record, article)
    builder = DocumentBuilder(document, locate(title))
    for abstract in (*article.iterchildren("Abstract"), *citation.iterchildren("OtherAbstract")):
        _add_abstract(builder, abstract)
    _state_terms(builder, parts, article)
    return builder


def _describe(document: Document, record: Element, article: Element) -> Element:
    """Returns the element that holds the title."""
    titles = (article.find(path) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
    title = next((title for title in titles if title is not None and (len(title) or title.text)), None)
    document.title = flatten(title) or None
    container = next(article.iterchildren("Journal", "Book"), article)
    document.publisher = flatten(next(container.iterchildren("Title", "BookTitle"), None)) or None
    published = next(container.iter("PubDate"), None)
    year = _YEAR.search(" ".join(published.itertext())) if published is not None else None
    document.year = int(year[0]) if year else None
    document.language = article.findtext("Language")
    document.document_types = [kind.text for kind in article.iter("PublicationType") if kind.text]
    document.retracted = "Retracted Publication" in document.document_types

    # Only the record's own list: each of its references has one too.
    ids = {
        element.get("IdType"): element.text
        for data in record.iterchildren("PubmedData", "PubmedBookData")
        for element in data.iterfind("ArticleIdList/ArticleId")
    }
    doi = ids.get("doi") or article.findtext("ELocationID[@EIdType='doi']")
    document.doi = doi.strip().lower() if doi else None
    if pmcid := (ids.get("pmc") or "").strip():
        document.pmcid, document.shared_id = pmcid, f"pmcid:{pmcid}"
    return article if title is None else title


def _add_abstract(builder: DocumentBuilder, abstract: Element) -> None:
    name = "Abstract" if abstract.tag == "Abstract" else f"Other abstract ({abstract.get('Language', 'eng')})"
    with builder.section(name, "", heading=False):
        for part in abstract.iterchildren("AbstractText"):
            label, locator = canonical(part.get("Label", "")), locate(part)
            if label and label != "UNLABELLED":
                with builder.section(label, locator):
                    builder.add("paragraph", flatten(part), locator)
            else:
                builder.add("paragraph", flatten(part), locator)


def _state_terms(builder: DocumentBuilder, parts: dict[str, Element], article: Element) -> None:
    for tag in ("MeshHeadingList", "ChemicalList", "SupplMeshList"):
        for term in parts[tag].iter("DescriptorName", "NameOfSubstance", "SupplMeshName") if tag in parts else ():
            builder.state("mesh", term.text, f"MESH:{code}" if (code := term.get("UI")) else None)
    for keyword in parts.get("KeywordList", ()):
        builder.state("keyword", flatten(keyword))
    for bank in article.iterfind("DataBankList/DataBank"):
        for number in bank.iter("AccessionNumber"):
            builder.state("registration", number.text, subject=bank.findtext("DataBankName"))
    for comment in parts.get("CommentsCorrectionsList", ()):
        kind = comment.get("RefType")
        if kind in ("RetractionIn", "RetractedandRepublishedIn"):
            builder.document.retracted = True
        elif kind == "RetractionOf":
            builder.state("retracts", comment.findtext("PMID"))
        elif kind == "ExpressionOfConcernIn":
            builder.flag("expression_of_concern")


def _date(date: Element) -> str:
    return "-".join((part.text or "").strip().zfill(2) for part in date)
