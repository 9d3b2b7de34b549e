"""What a PDF is, and which paper or label it is a copy of, from what its first pages state."""

import re
from collections import Counter

from extraction.building.builder import DocumentBuilder
from extraction.canonical import canonical
from jobs.parse.labels import label_document
from jobs.parse.licences import creative_commons
from jobs.pdf.layout import Item, Layout
from schemas.documents import PDF_ARTICLE, PDF_GUIDELINE, PDF_LABEL, PDF_PROTOCOL, Document

_DOI = re.compile(r"(?i)(?:\bdoi:? ?|doi\.org/ ?)(10\.\d{4,9}/ ?[^\s;]+(?:;\d-\w)?)")
_BARE_DOI = re.compile(r"10\.\d{4,9}/\S+")
_PMCID, _PMID = re.compile(r"\bPMCID:? ?(PMC\d+)"), re.compile(r"\bPMID:? ?(\d+)")
_SET_ID = re.compile(r"(?i)set ?id[:= ]+([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_APPLICATION = re.compile(r"\b(A?NDA|BLA) ?#? ?(\d{6})\b")
_NDC = re.compile(r"\bNDC:? ?#? ?(\d{4,5}-\d{3,4})-\d{1,2}\b")
_PRODUCT = re.compile(
    r"(?<![\w-])(?P<name>[A-Z][A-Z\d-]{2,}(?: [A-Z\d-]{2,})*) ?[®™]? ?\((?P<generic>[a-z][a-z ,/-]{4,80})\)"
)
_NAMED_IN_HIGHLIGHTS = re.compile(r"needed to use (.{3,80}?) safely")
_LABEL = re.compile(
    r"(?s)HIGHLIGHTS OF PRESCRIBING INFORMATION|INDICATIONS (?:AND|&) USAGE.*DOSAGE (?:AND|&) ADMINISTRATION"
)
_PROTOCOL = re.compile(
    r"(?i)\b(?:(?:clinical|study|trial|research) protocol"
    r"|protocol (?:number|no\b|version|title|amendment|synopsis|id\b))"
)
_GUIDELINE = re.compile(r"(?i)\bguidelines?\b|recommendations?\b|consensus (?:statement|report)|position statement")
_ABOUT_GUIDELINES = re.compile(r"(?i)adherence|implement|guideline-|randomi[sz]ed|\btrial\b|cohort|survey")
_ARTICLE_SECTION = re.compile(r"(?i)[\d.| ]*(abstract|introduction|(?:materials and )?methods|results|discussion)")
_NO_TITLE = re.compile(
    r"(?i)(?:(?:clinical|study|trial|original|research|review) )*(?:protocol|articles?|investigation|research|paper)\W*"
)
_YEAR = re.compile(r"(?:©|Copyright|Published|Revised|Issued|dated|[Vv]ersion|\bVol)[^©]{0,40}?\b((?:19|20)\d\d)\b")
_LICENCE = re.compile(r"\bCC[ -]BY(?:-N[CD]|-SA)*(?: \d\.\d)?")
_LICENCE_IN_WORDS = re.compile(
    r"Creative Commons Attribution([- ]Non-?Commercial)?([- ]No ?Deriv\w+)?([- ]Share ?Alike)?"
)
_PAGES_OF_AN_ARTICLE = 40


def title_item(layout: Layout, items: list[Item]) -> Item | None:
    """The one that the reader or the file names, or else the largest type of the first pages."""
    opening = [
        item
        for item in items[:80]
        if item.page <= items[0].page + 1
        and item.kind in ("title", "heading", "paragraph")
        and 12 < len(item.text) < 450
        and not _NO_TITLE.fullmatch(item.text)
    ]
    stated = _letters(layout.properties.get("Title", ""))
    named = [item for item in opening if item.kind == "title" or (len(stated) > 20 and _letters(item.text) == stated)]
    headings = [
        item for item in opening if item.kind == "heading" and len(item.text.split()) > 2 + 2 * item.text.isupper()
    ]
    largest = max(headings, key=lambda item: (item.size, -item.page), default=None)
    is_a_section = largest and (
        largest.text[0].isdigit() or sum(item.size > largest.size + 1 for item in items[:80]) > 3
    )
    return named[0] if named else None if is_a_section else largest


def identify(key: str, layout: Layout, items: list[Item], title: str | None) -> tuple[Document, list[tuple[str, str]]]:
    """The document without its text, and a label's product and generic names."""
    first_page = items[0].page if items else 1
    front = " ".join([*(item.text for item in items if item.page == first_page), *layout.running_heads])
    opening = " ".join(item.text for item in items if item.page <= first_page + 2)
    document = Document(
        source="pdf", source_id=key, title=title or canonical(layout.properties.get("Title", "")) or key
    )
    document.year = next(map(int, _YEAR.findall(front)), None)
    headings = [item.text for item in items if item.kind == "heading"]
    if _LABEL.search(f"{front} {' '.join(headings)}"):
        return document, _as_label(document, front, " ".join(item.text for item in items))
    doi = key.lower() if _BARE_DOI.fullmatch(key) else _own_doi(layout, front)  # an open copy is stored by its DOI
    sections = {found[1].lower() for text in headings if (found := _ARTICLE_SECTION.fullmatch(text))}
    if _PROTOCOL.search(opening) and not doi and (layout.pages > _PAGES_OF_AN_ARTICLE or "discussion" not in sections):
        document.document_types = [PDF_PROTOCOL]
        return document, []
    if _GUIDELINE.search(title or "") and not _ABOUT_GUIDELINES.search(title or ""):
        document.document_types = [PDF_GUIDELINE]
    elif doi or len(sections) > 2:
        document.document_types = [PDF_ARTICLE]
    document.doi, document.url, document.licence = doi, doi and f"https://doi.org/{doi}", _licence(front)
    document.pmid, document.pmcid = _only(_PMID, front), _only(_PMCID, front)
    document.shared_id = document.pmcid and f"pmcid:{document.pmcid}"
    document.work_key = document.pmid and f"pmid:{document.pmid}"
    return document, []


def state_products(builder: DocumentBuilder, names: list[tuple[str, str]], text: str) -> None:
    for name, generic in names:
        for code in dict.fromkeys(_NDC.findall(text)) or [None]:
            builder.state("product", name, code and f"NDC:{code}")
        builder.state("generic_name", generic, subject=name)


def _as_label(document: Document, front: str, text: str) -> list[tuple[str, str]]:
    product, named = _PRODUCT.search(front), _NAMED_IN_HIGHLIGHTS.search(front)
    names = [(product["name"], product["generic"])] if product else [(named[1], "")] if named else []
    set_id, applications = _only(_SET_ID, text), {"".join(found) for found in _APPLICATION.findall(front)}
    brands, generics = [name for name, _ in names], [generic for _, generic in names]
    known = label_document("dailymed", set_id or "", "", "", brands, generics, list(applications))
    document.title, document.work_key = known.title or document.title, known.work_key
    document.shared_id = known.shared_id if set_id else None
    document.document_types, document.licence = [PDF_LABEL], known.licence
    return names


def _own_doi(layout: Layout, front: str) -> str | None:
    """A first page may also give the DOI of a comment or a data set, so a tie names none."""
    found: Counter[str] = Counter()
    for text, weight in ((" ".join(layout.properties.values()), 3), (" ".join(layout.running_heads), 2), (front, 1)):
        for doi in {doi.replace(" ", "").rstrip(".,").lower() for doi in _DOI.findall(text)}:
            found[doi if doi.count(")") <= doi.count("(") else doi.rstrip(").")] += weight
    ranked = found.most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None


def _licence(front: str) -> str | None:
    if linked := creative_commons(front):
        return linked
    if words := _LICENCE_IN_WORDS.search(front):
        return "CC BY" + "".join(term for term, said in zip(("-NC", "-ND", "-SA"), words.groups(), strict=True) if said)
    return named[0].replace("CC-", "CC ") if (named := _LICENCE.search(front)) else None


def _only(pattern: re.Pattern[str], text: str) -> str | None:
    found = set(pattern.findall(text))
    return found.pop() if len(found) == 1 else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
