"""Chooses the medicines among FDA's substances, and maps them to MeSH."""

import re
from collections import defaultdict
from pathlib import Path

from ontology.linking.candidates import is_abbreviation
from ontology.vocabularies import unii
from ontology.vocabularies.ndc import without_salt
from ontology.word_lists import english_words
from ontology.words import spelled
from schemas.concepts import Name, Term
from scripts.default_catalog.namesakes import bag, by_any_name, by_label

_NAMED_AS_A_DRUG = re.compile(r"\[(?:INN|USAN|JAN|ORANGE BOOK|PURPLE BOOK(?: CDER)?)\]$")
# A substance's most recent name may not be tagged yet; it then has an official name and a development code.
_NEW_DRUG = {"of", "cd"}
_COMBINATION = " drug combination"


def medicines(path: Path, products: list[Term]) -> list[Term]:
    """Substances with a drug's name or an approved product. A salt is mapped to the drug that it delivers."""
    types: dict[str, set[str]] = {}
    for text, type_, code, display in unii.name_rows(path):
        found = types.setdefault(f"UNII:{code}", set())
        if _NAMED_AS_A_DRUG.search(text):
            found.add("drug")
        elif display.isalpha():
            found.add(type_)
    marketed = {term.code for term in products}
    substances = list(unii.read(path))
    chosen = [
        term
        for term in substances
        if "drug" in types[term.code] or types[term.code] >= _NEW_DRUG or term.same_as[0] in marketed
    ]
    by_name = {term.label: term for term in substances}
    kept = {term.code: term for term in chosen}
    for term in chosen:
        drug = by_name.get(without_salt(term.label), term)
        if drug is not term:
            term.same_as += (drug.code,)
            kept[drug.code] = drug
    for term in kept.values():
        # "Today" and "Muse" are brands, but hardly ever in a paper; and longer brands are mostly shops' names.
        term.synonyms = tuple(
            name
            for name in term.synonyms
            if name.kind != "brand" or (name.text.lower() not in english_words() and " " not in name.text)
        )
    return list(kept.values())


def map_to_mesh(substances: list[Term], headings: list[Term], supplementary: list[Term], measured: set[str]) -> None:
    """A nonproprietary name belongs to one substance, so sharing it is an exact mapping."""
    records = [term for term in headings if term.family in ("drug", "other")] + supplementary
    labels, names = by_label(records), by_any_name(records)
    taken = {code for record in records for code in record.same_as}
    for term in substances:
        if mapped := [code for code in term.same_as if code.startswith("MESH:")]:
            taken |= {term.code, *mapped}
    unmapped = [term for term in substances if term.code not in taken]
    drugs = [term for term in unmapped if not any(code.startswith("UNII:") for code in term.same_as)]
    salts = defaultdict(list)
    for term in substances:
        for code in term.same_as:
            salts[code].append(term.label)

    def own_name(term: Term) -> list[str]:
        return [term.label]

    def salt_names(term: Term) -> list[str]:
        """MeSH has "Raloxifene Hydrochloride" for raloxifene, and "Nitroprusside" for sodium nitroprusside."""
        return [*salts[term.code], term.label.removeprefix("sodium ")]

    def other_names(term: Term) -> list[str]:
        return [name.text for name in term.synonyms if name.kind == "exact" and not is_abbreviation(name.text)]

    for index, texts in ((labels, own_name), (names, own_name), (labels, salt_names), (labels, other_names)):
        for term in drugs:
            found = [index[key] for key in map(bag, texts(term)) if key in index and index[key].code not in taken]
            # MeSH files a recombinant drug under the hormone that a laboratory measures.
            found = [record for record in found if bag(record.label) == bag(term.label) or record.code not in measured]
            descriptors = [record for record in found if record.code.startswith("MESH:D")]
            found = list({record.code: record for record in descriptors or found}.values())
            if term.code not in taken and len(found) == 1 and _is_substance(found[0], term):
                taken |= {term.code, found[0].code}
                term.same_as += (found[0].code,)
                if texts is other_names and found[0].code.startswith("MESH:D"):
                    # Of FDA's names, the one that MeSH prefers is the familiar one: glucose, not anhydrous dextrose.
                    term.synonyms += (Name(term.label),)
                    term.label = next(text for text in texts(term) if index.get(bag(text)) is found[0])


def map_products(products: list[Term], substances: list[Term]) -> None:
    """Some substances have been renamed since the NDC file was made, and a few combinations have a UNII."""
    current = {term.same_as[0] for term in substances}
    names = by_any_name(substances)
    for product in products:
        if product.family == "drug" and product.code not in current and (substance := names.get(bag(product.label))):
            product.same_as += (substance.code,)


def map_combinations(products: list[Term], mesh: list[Term]) -> None:
    """MeSH has "Amlodipine, Valsartan Drug Combination"."""
    records = by_label(record for record in mesh if record.label.lower().endswith(_COMBINATION))
    combinations = [product for product in products if product.family == "drug" and "/" in product.label]
    for product in combinations:
        if record := records.get(bag(product.label + _COMBINATION)):
            product.same_as += (record.code,)


def _is_substance(record: Term, substance: Term) -> bool:
    """A heading outside the chemicals may share a name by chance; a protein such as insulin does not."""
    return (
        record.family == "drug" or record.code.startswith("MESH:C") or spelled(record.label) == spelled(substance.label)
    )
