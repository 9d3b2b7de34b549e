"""Joins FDA's drug classes to MeSH's, and gives them the members that the NDC directory does not."""

import re

from ontology.stems import classes_by_stem
from ontology.vocabularies.curies import code_from_name
from ontology.vocabularies.delimited import split_list
from schemas.concepts import Term
from scripts.default_catalog.curated import listed_names, table
from scripts.default_catalog.namesakes import Bag, bag, by_any_name, by_label

_PHARMACOLOGIC_ACTIONS = "MESH:D020228"
_MECHANISM = re.compile(r"inhibitor|agonist|blocker|modulator")


def curate(
    headings: list[Term], products: list[Term], substances: list[Term], roles: dict[str, list[str]]
) -> list[Term]:
    """Terms, mostly without labels, which add mappings, names and parents to those of the sources."""
    actions = _actions(headings)
    fda = [term for term in products if term.family == "drug_class"]
    established = by_label(term for term in fda if term.code.startswith("EPC:"))
    mechanisms = by_label(term for term in fda if term.code.startswith("MOA:"))
    structural = by_label(term for term in headings if term.family == "drug_class")
    pharmacologic = mechanisms | established | by_any_name(actions) | by_label(actions)
    classes = structural | pharmacologic

    added = [_mapping(term, classes[bag(term.label)]) for term in fda if bag(term.label) in classes]
    for label, same, broader, names in table("classes.tsv"):
        group = classes[bag(label)]
        for text in _items(same):
            added += (_mapping(index[bag(text)], group) for index in (established, mechanisms) if bag(text) in index)
        synonyms = () if names == "-" else listed_names(names)
        added.append(Term(group.code, "drug_class", "", synonyms, tuple(classes[bag(t)].code for t in _items(broader))))

    drugs = by_label(substances)
    for label, names, broader, members in table("further_classes.tsv"):
        code = code_from_name("CLASS", label)
        above = tuple(classes[bag(text)].code for text in _items(broader))
        added.append(Term(code, "drug_class", label, listed_names(names), above))
        added += (Term(drugs[bag(text)].code, "drug", "", parents=(code,)) for text in _items(members))

    classified = {term.code for term in products if term.parents}
    salts_classified = {
        code for term in substances if term.same_as[0] in classified for code in (term.code, *term.same_as)
    }
    for drug in substances:
        parents = [classes[bag(name)].code for name in classes_by_stem(drug.label)]
        known = bool(parents) or drug.code in salts_classified
        parents += _by_role(roles.get(drug.label, []), pharmacologic, known)
        added.append(Term(drug.code, "drug", "", parents=tuple(parents)))
    return added


def _by_role(roles: list[str], classes: dict[Bag, Term], has_class: bool) -> list[str]:
    """ChEBI also lists what a drug does in a test tube, so only its uses count, and only for a drug with no class."""
    names = (role for role in roles if not _MECHANISM.search(role))
    return [] if has_class else [classes[bag(name)].code for name in names if bag(name) in classes]


def _actions(headings: list[Term]) -> list[Term]:
    codes = {_PHARMACOLOGIC_ACTIONS}
    groups = [term for term in headings if term.family == "drug_class"]
    while more := {term.code for term in groups if term.code not in codes and not codes.isdisjoint(term.parents)}:
        codes |= more
    return [term for term in groups if term.code in codes]


def _mapping(term: Term, target: Term) -> Term:
    return Term(term.code, "drug_class", "", same_as=(target.code,) if target is not term else ())


def _items(cell: str) -> list[str]:
    return [] if cell == "-" else split_list(cell)
