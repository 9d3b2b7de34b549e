"""Whether a link is right by a gold mention. Scoring and the calibration of the linker both go by this."""

from collections.abc import Iterable

from evaluation.pubtator import GoldDocument, GoldMention, Kind
from ontology.catalog import Catalog
from ontology.linking.abbreviations import expansions
from ontology.linking.fields import link_name
from schemas.concepts import Family, Mention

FAMILIES: dict[Kind, tuple[Family, ...]] = {
    "disease": ("condition", "phenotype", "adverse_event"),
    "chemical": ("drug", "drug_class", "lab"),
}
_GOLD_SYSTEMS = ("MESH:", "OMIM:")


def annotated_kinds(documents: Iterable[GoldDocument]) -> list[Kind]:
    return sorted({gold.kind for document in documents for gold in document.mentions})


def judge(
    document: GoldDocument, mentions: Iterable[Mention], kinds: Iterable[Kind], catalog: Catalog
) -> list[tuple[Mention, bool]]:
    """Whether each mention of a disease or a drug overlaps a gold one and has its concept.

    The gold sets cannot judge classes and laboratory tests, of which they mark few; nor a concept outside MeSH
    and OMIM; nor a gold code that MeSH has since withdrawn.
    """
    families = {family for kind in kinds for family in FAMILIES[kind]} - {"drug_class", "lab"}
    judged = []
    for mention in mentions:
        overlapped = [gold for gold in document.mentions if overlap(mention, gold)]
        if mention.family in families and can_judge(mention, overlapped, catalog):
            judged.append((mention, any(is_right(mention, gold, catalog) for gold in overlapped)))
    return judged


def can_judge(mention: Mention, overlapped: list[GoldMention], catalog: Catalog) -> bool:
    concept = catalog.get(mention.candidates[0])
    if not concept or not any(code.startswith(_GOLD_SYSTEMS) for code in concept.exact_codes):
        return False
    return not overlapped or any(catalog.with_code(code) for gold in overlapped for code in gold.codes)


def link_gold_spans(document: GoldDocument, catalog: Catalog) -> list[Mention | None]:
    """The best candidate for each gold mention's words, given its kind and the document's abbreviations."""
    defined = expansions(document.text)
    best = []
    for gold in document.mentions:
        words = document.text[gold.start_char : gold.end_char]
        found = link_name(words, catalog, FAMILIES[gold.kind], expansions=defined, floor=0)
        best.append(max(found, key=lambda mention: len(mention.quote), default=None))
    return best


def is_right(mention: Mention, gold: GoldMention, catalog: Catalog) -> bool:
    """It carries a gold code, or its concept is where the catalog files that code: MEDIC files OMIM ids under MeSH."""
    if not set(gold.codes).isdisjoint(mention.codes):
        return True
    holders = (catalog.with_code(code) if code.startswith("OMIM:") else [catalog.get(code)] for code in gold.codes)
    return any(concept and concept.concept_id == mention.candidates[0] for found in holders for concept in found)


def is_coded(mention: Mention) -> bool:
    return any(code.startswith(_GOLD_SYSTEMS) for code in mention.codes)


def overlap(mention: Mention, gold: GoldMention) -> int:
    return max(0, min(mention.end_char, gold.end_char) - max(mention.start_char, gold.start_char))
