"""Finds the one term that bears a name."""

from collections import defaultdict
from collections.abc import Iterable

from ontology.linking.candidates import is_abbreviation
from ontology.words import spelled
from schemas.concepts import Term

Bag = tuple[str, ...]


def bag(name: str) -> Bag:
    """A name's words without their order, which indexes invert. Numbers keep theirs: 1,2- is not 2,1-."""
    return tuple(sorted(spelled(name), key=lambda word: "" if word.isdigit() else word))


def bags(term: Term, related: bool = False) -> set[Bag]:
    names = (name.text for name in term.synonyms if related or name.kind in ("exact", "systematic"))
    return {bag(term.label), *(bag(text) for text in names if not is_abbreviation(text))}


def by_label(terms: Iterable[Term]) -> dict[Bag, Term]:
    return _unique((bag(term.label), term) for term in terms)


def by_any_name(terms: Iterable[Term], related: bool = False) -> dict[Bag, Term]:
    return _unique((key, term) for term in terms for key in bags(term, related))


def _unique(pairs: Iterable[tuple[Bag, Term]]) -> dict[Bag, Term]:
    found = defaultdict(list)
    for key, term in pairs:
        found[key].append(term)
    return {key: terms[0] for key, terms in found.items() if len(terms) == 1}
