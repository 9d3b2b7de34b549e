"""FDA's National Drug Code directory (`product.txt`): substances, brands and pharmacologic classes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.curies import SUBSTANCE_PREFIX, code_from_name
from ontology.vocabularies.delimited import named_cells, split_list, whole_lines
from ontology.vocabularies.files import find_member
from ontology.word_lists import english_words, words
from schemas.concepts import Name, Term

_EXPECTED = "the NDC directory's product.txt"
_COLUMNS = ("PROPRIETARYNAME", "NONPROPRIETARYNAME", "MARKETINGCATEGORYNAME", "SUBSTANCENAME", "PHARM_CLASSES")
# Sunscreens, homeopathic mixtures and bulk ingredients are listed too, under names such as "Pain Relief".
_APPROVED = ("NDA", "ANDA", "BLA")
_ALLERGEN = "Allergen"  # extracts for skin tests, whose substances are foods, pollens and animals
_CLASS = re.compile(r"(?:^|(?<=\]))[\s,]*+([^\[\]]++)\[([^\]]++)\]")  # Aldosterone Antagonist [EPC]
_WORD = re.compile(r"[a-z]+")

_Ingredients = tuple[str, ...]


def read(path: Path) -> Iterator[Term]:
    """A combination is a term of its own, under its ingredients, and its brand and classes stay with it."""
    file = find_member(path, r"product\.txt", _EXPECTED)
    lines = whole_lines(file, "latin-1")
    classes: defaultdict[_Ingredients, dict[str, Term]] = defaultdict(dict)
    branded: defaultdict[str, set[_Ingredients]] = defaultdict(set)
    for brand, generic, category, substances, stated in named_cells(file, _EXPECTED, lines, _COLUMNS):
        ingredients = tuple(sorted(set(split_list(substances.lower(), ";"))))
        if not ingredients or not category.startswith(_APPROVED) or _ALLERGEN in stated:
            continue
        classes[ingredients].update((term.code, term) for term in class_terms(stated))
        if _is_brand(brand, f"{generic} {substances}"):
            branded[brand.title()].add(ingredients)
    brands = defaultdict(list)
    for brand, products in branded.items():
        plainest = min(products, key=len)
        # A brand's range may add ingredients to one product; otherwise the name alone does not say what it holds.
        if all(set(plainest) <= set(product) for product in products):
            brands[plainest].append(Name(brand, "brand"))
    yield from {code: term for stated_of in classes.values() for code, term in stated_of.items()}.values()
    for name in sorted({name for ingredients in classes for name in ingredients}):
        moiety = () if without_salt(name) == name else (_code(without_salt(name)),)
        yield Term(_code(name), "drug", name, tuple(brands[name,]), tuple(classes.get((name,), ())), same_as=moiety)
    for ingredients, stated_of in classes.items():
        if len(ingredients) > 1:
            moieties = [without_salt(name) for name in ingredients]
            label = "/".join(moieties)
            synonyms = (Name("/".join(reversed(moieties))), *brands[ingredients])
            yield Term(_code("+".join(moieties)), "drug", label, synonyms, (*map(_code, ingredients), *stated_of))


def class_terms(stated: str) -> list[Term]:
    """The established classes and mechanisms in a string such as `Biguanide [EPC],Biguanides [CS]`."""
    return [
        Term(code_from_name(kind.upper(), name.rstrip()), "drug_class", name.rstrip())
        for name, kind in _CLASS.findall(stated)
        if kind in ("EPC", "MoA")
    ]


def without_salt(substance: str) -> str:
    """`metformin hydrochloride` gives `metformin`; `potassium chloride` and `zinc acetate` are left whole."""
    parts = substance.split()
    while len(parts) > 1 and parts[-1] in words("salts.txt"):
        parts.pop()
    moiety = " ".join(parts)
    is_ion = parts[-1] in words("salts.txt") or parts[-1] in words("ions.txt") or parts[-1].endswith("yl")
    return substance if is_ion and not parts[-1].endswith("anyl") else moiety


def _code(substance: str) -> str:
    return code_from_name(SUBSTANCE_PREFIX, substance)


def _is_brand(name: str, generic_names: str) -> bool:
    parts = _WORD.findall(name.lower())
    return (
        0 < len(parts) <= 2
        and parts[0] not in english_words()
        and not any(len(part) > 3 and part[:5] in generic_names.lower() for part in parts)
    )
