"""RxNorm's ingredients, salts and combinations, with their brands. Strengths and dose forms are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ontology.vocabularies.delimited import read_records
from ontology.vocabularies.files import cut_short, find_members, require_member, require_release, wrong_kind
from ontology.vocabularies.rrf import read_atoms, read_relations
from ontology.vocabularies.terms import alone_in_vocabulary, names, prefixed
from schemas.concepts import Name, Term

EXPECTED = "an RxNorm release (full or prescribable), or its rrf folder"
INGREDIENT, SALT, COMBINATION, BRAND = "IN", "PIN", "MIN", "BN"
# How a salt, a combination and a brand each relate to an ingredient, and how it relates back.
INVERSE = {"form_of": "has_form", "has_part": "part_of", "tradename_of": "has_tradename"}
# Only codes are taken from other sources, some of whose names are restricted. MeSH's other term types are entry
# terms, which may be narrower than their heading.
EXACT_SOURCES = {("MTHSPL", "SU"): "UNII", ("MSH", "MH"): "MESH", ("MSH", "NM"): "MESH"}
CROSS_REFERENCED_SOURCES = {"MSH": "MESH", "ATC": "ATC"}


def read(path: Path) -> Iterator[Term]:
    require_release(path, r"RXN(CONSO|REL)\.RRF", EXPECTED)
    terms, term_types = _read_concepts(path)
    ingredients = _read_ingredients(path, term_types)
    by_ingredients = {frozenset([rxcui]): rxcui for rxcui in terms if term_types[rxcui] == INGREDIENT}
    by_ingredients |= {
        frozenset(parts): rxcui for rxcui, parts in ingredients.items() if term_types[rxcui] == COMBINATION
    }
    for rxcui, parts in ingredients.items():
        term = terms[rxcui]
        generic = by_ingredients.get(frozenset(parts))
        if term_types[rxcui] == SALT:
            term.parents = prefixed("RXCUI", parts)
        elif term_types[rxcui] == BRAND and generic:
            # Only the concept with exactly the brand's ingredients takes its name.
            terms[generic].synonyms += (Name(term.label, "brand"),)
            terms[generic].cross_references += (term.code,)
            del terms[rxcui]
        else:
            term.cross_references += prefixed("RXCUI", parts)
    yield from terms.values()
    for file in find_members(path, r"RXNCUI\.RRF")[:1]:
        for old, _, _, successors, new, _ in read_records(file, EXPECTED, 5):
            if successors == "1" and new in terms and old not in term_types:
                yield Term(f"RXCUI:{old}", "drug", terms[new].label, retired=True, replaced_by=f"RXCUI:{new}")


def _read_concepts(path: Path) -> tuple[dict[str, Term], dict[str, str]]:
    file = require_member(path, r"RXNCONSO\.RRF", EXPECTED)
    terms: dict[str, Term] = {}
    term_types: dict[str, str] = {}
    for atom in read_atoms(file, EXPECTED):
        if not atom.concept.isdecimal():
            raise wrong_kind(file, EXPECTED, f"{atom.concept!r} is not an RxCUI")
        if atom.source == "RXNORM" and atom.term_type in (INGREDIENT, SALT, COMBINATION, BRAND):
            # A discontinued drug is suppressed as obsolete, but older trials still name it.
            terms[atom.concept] = Term(f"RXCUI:{atom.concept}", "drug", atom.text)
            term_types[atom.concept] = atom.term_type

    synonyms: defaultdict[str, list[str]] = defaultdict(list)
    exact: defaultdict[str, set[str]] = defaultdict(set)
    related: defaultdict[str, set[str]] = defaultdict(set)
    for atom in read_atoms(file, EXPECTED):
        if atom.concept not in terms or atom.code == "NOCODE":
            continue
        if atom.source == "RXNORM" and atom.term_type == "SY":
            synonyms[atom.concept].append(atom.text)
        elif prefix := EXACT_SOURCES.get((atom.source, atom.term_type)):
            exact[atom.concept].add(f"{prefix}:{atom.code}")
        elif prefix := CROSS_REFERENCED_SOURCES.get(atom.source):
            related[atom.concept].add(f"{prefix}:{atom.code}")
    claims = Counter(code for codes in exact.values() for code in codes)
    for rxcui, term in terms.items():
        term.synonyms = names(synonyms[rxcui], term.label)
        term.same_as = tuple(code for code in alone_in_vocabulary(exact[rxcui]) if claims[code] == 1)
        term.cross_references = tuple(sorted((exact[rxcui] | related[rxcui]).difference(term.same_as)))
    return terms, term_types


def _read_ingredients(path: Path, term_types: dict[str, str]) -> dict[str, set[str]]:
    """The ingredients of each salt, combination and brand."""
    file = require_member(path, r"RXNREL\.RRF", EXPECTED)
    forward: set[tuple[str, str]] = set()
    backward: set[tuple[str, str]] = set()
    inverses = set(INVERSE.values())
    for first, second, attribute, source, _ in read_relations(file, EXPECTED):
        if source == "RXNORM" and attribute in INVERSE:
            forward.add((second, first))
        elif source == "RXNORM" and attribute in inverses:
            backward.add((first, second))
    ingredients: defaultdict[str, set[str]] = defaultdict(set)
    for link in sorted(forward | backward):
        rxcui, ingredient = link
        if term_types.get(rxcui, INGREDIENT) == INGREDIENT:
            continue
        # Each link is stated both ways. A lost one could make a combination's brand pass for one ingredient's.
        if link not in forward or link not in backward:
            raise cut_short(file, f"it relates {rxcui} and {ingredient} in one direction only")
        ingredients[rxcui].add(ingredient)
    return ingredients
