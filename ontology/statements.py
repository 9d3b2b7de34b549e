"""Turns what records say about drugs into names for those records, and terms for the catalog.

A registry's "other names" hold classes, placebos, comparators and prose, so a name is taken only when the entry
names one drug and the name could be nothing but a brand or a development code.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ontology.catalog import Catalog
from ontology.linking.candidates import ranked_candidates
from ontology.linking.fields import link_name
from ontology.stems import classes_by_stem
from ontology.vocabularies.curies import SUBSTANCE_PREFIX, code_from_name
from ontology.vocabularies.ndc import class_terms, without_salt
from ontology.word_lists import english_words, words
from ontology.words import WORD, name_key, spelled
from schemas.concepts import Concept, Family, Name, Term

_DRUGS: tuple[Family, ...] = ("drug",)
_CODE = re.compile(r"[A-Za-z]{1,6}[- ]?\d{3,}(?:-\d+)?[A-Z]?|[A-Z]{2,6}[- ]?\d\d-\d{3,}")  # BI 10773, BAY94-8862
_BRAND = re.compile(r"[A-Z][a-z]{4,}|[A-Z]{6,}")
_DESCRIPTIVE = re.compile(r"(?:ical|oid|tic|ive|ing|tion|therapy|s)$", re.IGNORECASE)  # Pharmacological, Bioflavonoid
_MARKS = re.compile(r"[®™]|\((?:R|TM)\)")
_LIST = re.compile(r"[,;()]")
_STRENGTH = re.compile(r"(?<![\w-])\d[\d.,]{0,20}+\s*+(?:mg|mcg|µg|ug|g|ml|iu|units?|%)(?:/\w+)*(?!\w)", re.IGNORECASE)
_NOT_THE_DRUG = re.compile(r"placebo|sham|dummy|vehicle|matching", re.IGNORECASE)


class TrialDrug(Struct, frozen=True):
    """A registry intervention of type drug or biological."""

    name: str
    other_names: tuple[str, ...] = ()


class Ingredient(Struct, frozen=True):
    name: str
    unii: str | None = None


class LabelledProduct(Struct, frozen=True):
    ingredients: tuple[Ingredient, ...]  # the active ones
    brands: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # as FDA writes them: "Aldosterone Antagonist [EPC]"


Statement = TrialDrug | LabelledProduct


def stated_terms(statements: Iterable[Statement], catalog: Catalog) -> list[Term]:
    """Terms to merge on top of `catalog`. A name that is stated for two different drugs is given to neither."""
    terms = [term for statement in dict.fromkeys(statements) for term in _terms(statement, catalog)]
    owners = defaultdict(set)
    for term in terms:
        for name in term.synonyms:
            owners[spelled(name.text)].add(term.code)
    for term in terms:
        term.synonyms = tuple(name for name in term.synonyms if len(owners[spelled(name.text)]) == 1)
    return [term for term in terms if term.label or term.synonyms or term.parents or term.same_as]


def stated_names(statements: Iterable[Statement], catalog: Catalog) -> dict[str, str]:
    """One record's new names for drugs of the catalog, as `link` takes them."""
    terms = stated_terms(statements, catalog)
    return {name.text: term.code for term in terms if not term.label for name in term.synonyms}


def _terms(statement: Statement, catalog: Catalog) -> Iterator[Term]:
    """A term has a label only if it is a new concept."""
    if isinstance(statement, TrialDrug):
        yield from _trial_terms(statement, catalog)
    else:
        yield from _label_terms(statement, catalog)


def _trial_terms(drug: TrialDrug, catalog: Catalog) -> Iterator[Term]:
    if any(map(_NOT_THE_DRUG.search, (drug.name, *drug.other_names))):
        return
    heads = _bare_names(drug.name)
    names = list(dict.fromkeys([*heads, *(name for other in drug.other_names for name in _bare_names(other))]))
    possible = {name: synonym for name in names if (synonym := _new_name(name, catalog))}
    if not heads or not possible:
        return
    known = {name: concept for name in names if (concept := _drug_named(name, catalog))}
    # A list that holds anything else, such as the maker's address, is not a list of names.
    lists = [heads, *map(_bare_names, drug.other_names)]
    doubted = {name for listed in lists if set(listed) - known.keys() - possible.keys() for name in listed}
    new = {name: synonym for name, synonym in possible.items() if synonym.kind != "brand" or name not in doubted}
    if any(head not in known and head not in new for head in heads):
        return
    mentioned = {m.concept_id for text in names for m in link_name(text, catalog, _DRUGS) if m.concept_id}
    ids = {concept.concept_id for concept in known.values()}
    if len(ids) == 1 and mentioned <= ids:
        # An unknown word with a drug for its other name may be a regimen; a development code is that drug.
        if any(head in known or new[head].kind == "code" for head in heads):
            yield Term(ids.pop(), "drug", "", tuple(name for name in new.values() if not classes_by_stem(name.text)))
    elif not mentioned and len(generic := [name for name in new if classes_by_stem(name)]) == 1:
        label = generic[0].lower()
        synonyms = tuple(synonym for name, synonym in new.items() if name.lower() != label)
        yield Term(code_from_name(SUBSTANCE_PREFIX, label), "drug", label, synonyms, _stem_classes(label, catalog))


def _label_terms(product: LabelledProduct, catalog: Catalog) -> Iterator[Term]:
    drugs = {term.code: term for term in (_ingredient_term(each, catalog) for each in product.ingredients)}
    if not drugs:
        return
    groups = []
    for stated in class_terms(",".join(product.classes)):
        known = catalog.get(stated.code) or _class_named(stated.label, catalog)
        groups.append(known.concept_id if known else stated.code)
        if not known:
            yield stated
    bare = (name for brand in product.brands for name in _bare_names(brand))
    brands = tuple(synonym for name in bare if (synonym := _new_name(name, catalog)))
    if len(drugs) == 1:
        (drug,) = drugs.values()
        concept = catalog.get(drug.code)
        drug.synonyms = tuple(brand for brand in brands if spelled(brand.text) != spelled(drug.label))
        drug.parents += tuple(group for group in groups if not concept or group not in concept.ancestors)
    elif brands:
        # A label does not say which ingredient a class belongs to, so they stay with the combination.
        moieties = sorted({without_salt(each.name.lower()) for each in product.ingredients})
        code = code_from_name(SUBSTANCE_PREFIX, "+".join(moieties))
        combination = catalog.get(code)
        label = "" if combination else "/".join(moieties)
        yield Term(combination.concept_id if combination else code, "drug", label, brands, (*drugs, *groups))
    yield from drugs.values()


def _ingredient_term(ingredient: Ingredient, catalog: Catalog) -> Term:
    name = ingredient.name.lower()
    unii = (f"UNII:{ingredient.unii}",) if ingredient.unii else ()
    if unii and (coded := catalog.get(unii[0])):
        return Term(coded.concept_id, "drug", "")
    if named := _drug_named(name, catalog) or _drug_named(without_salt(name), catalog):
        return Term(named.concept_id, "drug", "", cross_references=unii)
    label = without_salt(name)
    return Term(code_from_name(SUBSTANCE_PREFIX, label), "drug", label, (), _stem_classes(label, catalog), unii)


def _bare_names(field: str) -> list[str]:
    """`Finerenone (BAY94-8862) 10 mg tablet` gives `Finerenone` and `BAY94-8862`."""
    items = (_STRENGTH.sub(" ", item).split() for item in _LIST.split(_MARKS.sub(" ", field)))
    names = (" ".join(word for word in item if word.lower() not in words("dose_forms.txt")) for item in items)
    return [name for name in names if WORD.search(name)]


def _drug_named(name: str, catalog: Catalog) -> Concept | None:
    found = link_name(name, catalog, _DRUGS)
    if len(found) == 1 and found[0].concept_id and found[0].quote == name:
        return catalog.get(found[0].concept_id)
    return None


def _class_named(name: str, catalog: Catalog) -> Concept | None:
    named = (c.concept for c in ranked_candidates(name, catalog, in_prose=False))
    return next((concept for concept in named if concept.family == "drug_class"), None)


def _stem_classes(name: str, catalog: Catalog) -> tuple[str, ...]:
    return tuple(group.concept_id for text in classes_by_stem(name) if (group := _class_named(text, catalog)))


def _new_name(text: str, catalog: Catalog) -> Name | None:
    if catalog.with_key(name_key(text)) or not spelled(text):
        return None
    first = WORD.findall(text)[0]
    if _CODE.fullmatch(text):
        return None if first.istitle() and first.lower() in words("dose_forms.txt") else Name(text, "code")
    if text.isalpha() and classes_by_stem(text):
        return Name(text)
    is_word = first.lower() in english_words() or first.lower() in words("dose_forms.txt")
    return Name(text, "brand") if _BRAND.fullmatch(text) and not is_word and not _DESCRIPTIVE.search(text) else None
