"""The names under which a label is found. `publish` keeps them as the table `label_names`."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ontology.catalog import Catalog
from ontology.word_lists import english_words, words
from ontology.words import name_key
from retrieval.answers.vocabulary import routes, sections
from retrieval.phrasing import plain
from retrieval.rows import SnapshotRows
from schemas.concepts import Concept
from schemas.documents import LABEL_SOURCES, is_label_row

_SUFFIX = re.compile(r"(?<=mab)-[a-z]{4}\b|\(.*", re.IGNORECASE)  # cemiplimab-rwlc; Zemdri (plazomicin)
_SEVERAL = re.compile(r",? and |, |/", re.IGNORECASE)
_PRODUCTS = "48780-1"
_OPENING = 400  # characters of a section, in which it says what form the product has


class LabelNames(Struct):
    brands: Sequence[str]
    substances: Sequence[str]  # without their salts
    names: Sequence[str]  # both of those, their first words, and the substances' concept ids
    routes: Sequence[str]
    wording: str  # the stated names whole, with their salts and forms


def label_names(snapshot: SnapshotRows, doc_id: str) -> Iterator[LabelNames]:
    source = doc_id.partition(":")[0]
    if source not in LABEL_SOURCES and not (
        source == "pdf" and is_label_row(snapshot.rows("documents", doc_id=doc_id)[0])
    ):
        return
    stated = snapshot.rows("stated_terms", doc_id=doc_id)
    products, generics, ingredients = (
        [_SUFFIX.sub("", term["name"]) for term in stated if term["kind"] == kind]
        for kind in ("product", "generic_name", "ingredient")
    )
    blocks, text = snapshot.rows("blocks", doc_id=doc_id), snapshot.text(doc_id)
    listing = plain(" ".join(text[b["start_char"] : b["end_char"]] for b in blocks if b["section_code"] == _PRODUCTS))
    if not products and not generics:
        products, ingredients = listing.split()[:1], _listed_drugs(listing, snapshot.catalog)
    ingredients = ingredients or [part for name in generics for part in _SEVERAL.split(name)]
    bases = [_without_salt(plain(name)) for name in ingredients]
    concepts = {base: _drug_named(base, snapshot.catalog) for base in bases if base}
    # A drug and its salt, such as ethacrynic acid and ethacrynate sodium, are one substance.
    substances = list({concept.concept_id if concept else base: base for base, concept in concepts.items()}.values())
    brands = [
        name for name in map(plain, products) if name and not any(base.split()[0] in name.split() for base in concepts)
    ]
    known = [concept for concept in concepts.values() if concept]
    brands += (
        name
        for concept in known
        for synonym in concept.synonyms
        if synonym.kind == "brand" and f" {(name := plain(synonym.text))} " in f" {listing} "
    )
    spelled = [*brands, *concepts]
    if len(substances) == 1:
        spelled += (_without_salt(plain(name)) for name in generics)
    first_words = (word for name in spelled if name and _is_coined(word := name.split()[0]))
    # Trastuzumab, which is sold under other brands, is no short name for trastuzumab emtansine.
    short_names = [word for word in first_words if not _is_sold_apart(word, known, snapshot.catalog)]
    openings: dict[str | None, str] = {}
    for block in blocks:
        part = sections().get(block["section_code"])
        openings[part] = f"{openings.get(part, '')} {text[block['start_char'] : block['end_char']]}"[:_OPENING]
    front = plain(
        " ".join(openings.get(part, "") for part in ("forms", "supply", "description", "indications", "dosage"))
    )
    yield LabelNames(
        sorted(set(brands)),
        substances,
        sorted({*spelled, *short_names, *(concept.concept_id for concept in known)} - {""}),
        sorted({routes()[word] for word in front.split() if word in routes()}),
        plain(" ".join([*products, *generics, *ingredients, "" if generics else listing[:_OPENING]])),
    )


def _drug_named(name: str, catalog: Catalog) -> Concept | None:
    found = (concept for concept in catalog.with_key(name_key(name)) if concept.family == "drug")
    return min(found, key=lambda concept: name not in plain(concept.label), default=None)


def _is_sold_apart(word: str, substances: Sequence[Concept], catalog: Catalog) -> bool:
    drug = _drug_named(word, catalog)
    if not drug or plain(drug.label) != word or drug in substances:
        return False
    own = {name.text.lower() for substance in substances for name in substance.synonyms}
    return any(name.kind == "brand" and name.text.lower() not in own for name in drug.synonyms)


def _is_coined(word: str) -> bool:
    return len(word) > 3 and word.isalpha() and word not in english_words() and word not in words("salts.txt")


def _without_salt(name: str) -> str:
    parts = name.split()
    halves = words("salts.txt") | words("ions.txt")  # neither half of sodium benzoate is a drug of its own
    while len(parts) > 1 and parts[-1] in words("salts.txt") and (len(parts) > 2 or parts[0] not in halves):
        parts.pop()
    return " ".join(parts)


def _listed_drugs(listing: str, catalog: Catalog) -> list[str]:
    """Half of openFDA's labels state no names. Their product data gives each active ingredient at least twice."""
    listed = listing.split()
    opening = dict.fromkeys(word for word in listed[:8] if _is_coined(word) and listed.count(word) > 1)
    drugs = ((word, _drug_named(word, catalog)) for word in opening)
    return [word for word, drug in drugs if drug and word in plain(drug.label).split()]
